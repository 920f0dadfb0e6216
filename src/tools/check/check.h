/*
 * check.h
 *		What the checks of ksid_check() share.
 */
#ifndef KSID_CHECK_H
#define KSID_CHECK_H

#include "catalog/objectaddress.h"
#include "executor/spi.h"
#include "nodes/execnodes.h"

#include "formats/kind.h"

/* One call of ksid_check(). */
typedef struct Checker
{
	const ReturnSetInfo *result;
	Oid extension;
	const char *schema; /* the extension's, quoted */
	Datum id_types;		/* oid[] of ulid, ksuid, flake and the domains over them */
} Checker;

typedef void (*Check)(const Checker *checker);

/*
 * A check runs with the caller's rights, and with only pg_catalog on the search
 * path, so the server prints every other name with its schema.  Its queries can
 * use $1 for the extension, $2 for the schema and $3 for the ID types.
 */
extern SPITupleTable *run_query(const Checker *checker, const char *query);
extern void report_problem(const Checker *checker, const char *problem, ObjectAddress object,
						   const char *detail, const char *remedy);
extern void report_rows(const Checker *checker, const char *problem, const char *query);

extern void run_checks(FunctionCallInfo fcinfo, const Check *checks);

/* The objects of the extension, for use in a query. */
#define MEMBERS \
	"(SELECT classid, objid FROM pg_depend" \
	" WHERE refclassid = 'pg_extension'::regclass AND refobjid = $1 AND deptype = 'e')"

/* Rows and columns count from 0.  A null is 0 or NULL. */
extern Datum result_value(const SPITupleTable *rows, uint64 row, int column);
extern char *result_text(const SPITupleTable *rows, uint64 row, int column);
extern ObjectAddress result_object(const SPITupleTable *rows, uint64 row);

/* installation.c */
extern void check_version(const Checker *checker);
extern void check_without_overlaps(const Checker *checker);
extern void check_mark(const Checker *checker);

/* definitions.c */
extern void check_foreign_keys(const Checker *checker);
extern void check_brin_indexes(const Checker *checker);

/* namesakes.c */
extern void check_overloads(const Checker *checker);

/* trees.c */
extern void check_trees(const Checker *checker);

/* restore.c */
extern const char *find_unrestorable(const Checker *checker, Node *definition);

/* columns.c */
extern void check_columns(const Checker *checker);

/* feeds.c */
extern void check_feeds(const Checker *checker);

/* loading.c */
extern void check_loading(const Checker *checker);

/* citus.c */
extern void check_citus_settings(const Checker *checker);
extern const char *citus_remedy(void);

/* public_id_key.c */
extern void check_public_id_key(const Checker *checker);

/* statistics.c */
extern double fraction_without_time(Oid relid, AttrNumber attnum, const IdFormat *format);

#endif /* KSID_CHECK_H */
