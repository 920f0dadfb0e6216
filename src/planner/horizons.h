/*
 * horizons.h
 *		Refusing to compare a horizon with a column that it cannot cover.
 */
#ifndef KSID_HORIZONS_H
#define KSID_HORIZONS_H

#include "nodes/primnodes.h"

extern void notice_horizon(FuncExpr *call);
extern void install_horizon_hook(void);

#endif /* KSID_HORIZONS_H */
