/*
 * hooks.h
 *		Where ksid enters the planner.
 */
#ifndef KSID_HOOKS_H
#define KSID_HOOKS_H

extern void install_planner_hooks(void);

#endif /* KSID_HOOKS_H */
