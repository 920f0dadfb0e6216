/*
 * column_default.h
 *		Which generator, with which layout or epoch, is a column's default.
 */
#ifndef KSID_COLUMN_DEFAULT_H
#define KSID_COLUMN_DEFAULT_H

#include "nodes/primnodes.h"

#include "formats/kind.h"

typedef struct GeneratorCall
{
	const IdKind *kind;
	Oid function;
	const char *variant; /* what follows F_generate: "", "_random", "_monotonic" or "_at" */
	List *args;			 /* in the declared order, with those left out filled in */

	/* The rest is set unless the kind takes a layout or epoch and that is not a constant. */
	bool format_known;
	IdFormat format;
	Datum option; /* the layout or epoch, if the kind takes one */
	Oid option_type;
} GeneratorCall;

extern bool read_generator_call(Node *expression, GeneratorCall *call);
extern bool read_format_call(Node *expression, GeneratorCall *call);
extern const IdKind *read_horizon_call(Node *expression);
extern Node *column_default(Oid table, AttrNumber column);
extern bool column_generator(Oid table, AttrNumber column, GeneratorCall *call);

#endif /* KSID_COLUMN_DEFAULT_H */
