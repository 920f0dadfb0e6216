/*
 * definitions.c
 *		Checks for things that the server lets a user define, but that do not work.
 */
#include "postgres.h"

#include "tools/check/check.h"

/*
 * Up to version 17, the implicit casts from text are enough for such a key to be
 * accepted.  Changing the column's type makes the key again, with its actions.
 */
void
check_foreign_keys(const Checker *checker)
{
	report_rows(
		checker, "text_foreign_key",
		"SELECT k.tableoid, k.oid, 0,"
		"  format('A string column refers to an ID in %s. Deleting a row there fails,"
		" and so does an upgrade to PostgreSQL 18.', confrelid::regclass),"
		"  format('ALTER TABLE %s %s;', coalesce(pg_partition_root(conrelid), conrelid::regclass),"
		"    string_agg(format('ALTER %1$I TYPE %2$s USING %1$I::%2$s',"
		"      child.attname, parent.atttypid::regtype), ', ' ORDER BY child.attnum))"
		" FROM pg_constraint k, unnest(conkey, confkey) pair (child_number, parent_number),"
		"  pg_attribute child, pg_attribute parent, pg_type t"
		" WHERE contype = 'f' AND conparentid = 0"
		"  AND (child.attrelid, child.attnum) = (conrelid, child_number)"
		"  AND (parent.attrelid, parent.attnum) = (confrelid, parent_number)"
		"  AND parent.atttypid = ANY ($3) AND t.oid = child.atttypid AND typcategory = 'S'"
		" GROUP BY k.tableoid, k.oid, conrelid, confrelid ORDER BY k.oid");
}

/*
 * The minmax classes look their operators up by the type of the index's column,
 * and find none for a domain.  The remedy is the same index on a cast.
 */
void
check_brin_indexes(const Checker *checker)
{
	report_rows(
		checker, "brin_on_domain",
		"WITH keys AS NOT MATERIALIZED ("
		"  SELECT indexrelid, a.attnum, attoptions, attcollation, opcnamespace, opcname, opcintype,"
		"    opcintype = ANY ($3) AND atttypid = ANY ($3) AND atttypid <> opcintype"
		"      AND opcname ~ 'minmax' AS fails"
		"  FROM pg_index JOIN pg_attribute a ON attrelid = indexrelid"
		"    JOIN pg_opclass o ON o.oid = indclass[a.attnum - 1])"
		" SELECT c.tableoid, c.oid, 0,"
		"  'BRIN cannot compare a domain over an ID, so inserts into the table will fail.',"
		"  concat_ws(chr(10), 'BEGIN;', format('DROP INDEX %s;', c.oid::regclass),"
		"    format('CREATE INDEX %I ON %s USING brin (%s)%s%s%s;', relname, indrelid::regclass,"
		"      (SELECT string_agg(concat("
		"          '((', pg_get_indexdef(c.oid, attnum, false), ')',"
		"          CASE WHEN fails THEN '::' || opcintype::regtype END, ')',"
		"          ' COLLATE ' || nullif(attcollation, 0)::regcollation,"
		"          ' ', opcnamespace::regnamespace, '.', quote_ident(opcname),"
		"          ' (' || array_to_string(attoptions, ', ') || ')'), ', ' ORDER BY attnum)"
		"        FROM keys WHERE keys.indexrelid = c.oid),"
		"      ' WITH (' || array_to_string(reloptions, ', ') || ')',"
		"      (SELECT format(' TABLESPACE %I', spcname) FROM pg_tablespace s"
		"        WHERE s.oid = reltablespace),"
		"      ' WHERE ' || pg_get_expr(indpred, indrelid)),"
		"    'COMMIT;')"
		" FROM pg_class c JOIN pg_index ON indexrelid = c.oid"
		" WHERE relam = (SELECT oid FROM pg_am WHERE amname = 'brin') AND NOT relispartition"
		"  AND EXISTS (SELECT FROM keys WHERE keys.indexrelid = c.oid AND fails)"
		" ORDER BY c.oid");
}
