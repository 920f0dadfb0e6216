/*
 * public_id_key.c
 *		Checks of the table that holds the key for public IDs; see spelling/key.c.
 */
#include "postgres.h"

#include "spelling/spelling.h"
#include "tools/check/check.h"

/* Not by a cast to regclass, for which the caller would need rights on the schema. */
#define FROM_KEY_TABLE \
	" FROM pg_namespace n JOIN pg_class c ON relnamespace = n.oid" \
	"  AND (nspname, relname) = ('" KEY_SCHEMA "', '" KEY_TABLE_NAME "')"

static const char *const wrong_owner =
	"SELECT class, object, 0,"
	"  format('It belongs to %s, which does not own the database, so %s."
	" Run the remedy only if the key is yours.', owner::regrole, effect),"
	"  format('ALTER %s OWNER TO pg_database_owner;', name)" FROM_KEY_TABLE ", LATERAL (VALUES"
	"   (n.tableoid, n.oid, nspowner, 'SCHEMA " KEY_SCHEMA "', 'that role can drop the key'),"
	"   (c.tableoid, c.oid, relowner, 'TABLE " KEY_TABLE "', 'public IDs fail')"
	"  ) objects (class, object, owner, name, effect)"
	" WHERE NOT pg_has_role(owner, 'pg_database_owner', 'USAGE')";

/* Any privilege counts: a role that can write the table can put in a key that it knows. */
static const char *const readable =
	"SELECT c.tableoid, c.oid, 0,"
	"  format('Privileges on it were granted to %s. Whoever reads or sets the key can decode"
	" every public ID. For backups, use the role pg_read_all_data.', roles),"
	"  format('REVOKE ALL ON " KEY_TABLE " FROM %s CASCADE;', roles)" FROM_KEY_TABLE ", LATERAL ("
	"   SELECT string_agg(DISTINCT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), ', ')"
	"   FROM (SELECT relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid)"
	"    lists (acl), aclexplode(acl)"
	"   WHERE grantee <> relowner) grantees (roles)"
	" WHERE roles IS NOT NULL";

void
check_public_id_key(const Checker *checker)
{
	report_rows(checker, "key_wrong_owner", wrong_owner);
	report_rows(checker, "key_readable", readable);
}
