/*
 * key.c
 *		The table that holds a database's key for public IDs.
 *
 * It is an ordinary table and no part of the extension, so a dump includes it
 * and DROP EXTENSION leaves it.  It is made only on request: a key made at
 * first use would change every public ID after a partial restore, in silence.
 *
 * It has no constraint.  A failed one would print the secret, and a unique one
 * would let a restore over another key carry on under the wrong one.  Instead,
 * such a restore adds a row, and we refuse to choose between the two.
 *
 * The secret never passes through SQL, so no plan or log of statements shows it.
 * sql/ksid-portable.sql makes and reads the same table.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "spelling/spelling.h"

/* True also of a superuser, and of whoever inherits the owner's rights. */
static bool
owns_database(Oid role)
{
	return has_privs_of_role(role, ROLE_PG_DATABASE_OWNER);
}

/* Whoever may create a schema could make a table of this name, with a key that they know. */
static void
check_key_table(Relation table)
{
	TupleDesc columns = RelationGetDescr(table);

	if (!owns_database(table->rd_rel->relowner))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the key for public IDs is not trusted"),
				errdetail("Table %s belongs to role \"%s\", which does not own the database.",
						  KEY_TABLE, GetUserNameFromId(table->rd_rel->relowner, false)),
				errhint("If the key is the right one, make pg_database_owner the table's owner."));

	if (table->rd_rel->relkind != RELKIND_RELATION || table->rd_rel->relam != HEAP_TABLE_AM_OID ||
		columns->natts < 1 || TupleDescAttr(columns, 0)->atttypid != BYTEAOID)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the key for public IDs has been altered"),
				errdetail("%s must be a heap table whose first column is of type bytea.", KEY_TABLE));
}

static bool
is_key_table(Relation table)
{
	HeapTuple schema = SearchSysCache1(NAMESPACEOID, ObjectIdGetDatum(RelationGetNamespace(table)));
	bool matches;

	if (!HeapTupleIsValid(schema))
		return false;
	matches = strcmp(NameStr(((Form_pg_namespace) GETSTRUCT(schema))->nspname), KEY_SCHEMA) == 0 &&
			  strcmp(RelationGetRelationName(table), KEY_TABLE_NAME) == 0;
	ReleaseSysCache(schema);
	return matches;
}

/* NULL if there is none.  The caller's privileges do not matter. */
static Relation
open_key_table(LOCKMODE lock)
{
	/* Every lookup comes here, and checking a table's name costs less than searching for it. */
	static Oid last_found;
	Relation table = OidIsValid(last_found) ? try_relation_open(last_found, lock) : NULL;

	if (table == NULL || !is_key_table(table))
	{
		if (table != NULL)
			relation_close(table, lock);
		last_found = get_relname_relid(KEY_TABLE_NAME, get_namespace_oid(KEY_SCHEMA, true));
		table = OidIsValid(last_found) ? try_relation_open(last_found, lock) : NULL;
	}
	if (table != NULL)
		check_key_table(table);
	return table;
}

/* The row's page is locked, so a value that is stored elsewhere cannot be fetched. */
static void
take_secret(Relation table, HeapTuple row, bool is_first, Secret *secret)
{
	bool isnull;
	Datum value = heap_getattr(row, 1, RelationGetDescr(table), &isnull);
	const bytea *stored =
		isnull || VARATT_IS_EXTERNAL(DatumGetPointer(value)) ? NULL : DatumGetByteaPP(value);

	if (stored == NULL || VARSIZE_ANY_EXHDR(stored) != sizeof(Secret))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the key for public IDs has been altered"),
				errdetail("The secret in %s must be %zu bytes long.", KEY_TABLE, sizeof(Secret)));
	if (!is_first && memcmp(secret, VARDATA_ANY(stored), sizeof(Secret)) != 0)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("this database has more than one key for public IDs"),
				errdetail("A dump may have been restored into a database that had a key."),
				errhint("Delete from %s all but the key that your public IDs were made with.",
						KEY_TABLE));
	memcpy(secret, VARDATA_ANY(stored), sizeof(Secret));
}

/*
 * Returns false if the table is empty.  Every lookup comes here, and setting up
 * one of the server's scans costs more than reading the pages ourselves.
 */
static bool
scan_key_table(Relation table, Snapshot snapshot, Secret *secret)
{
	BlockNumber blocks = RelationGetNumberOfBlocks(table);
	bool found = false;

	for (BlockNumber block = 0; block < blocks; block++)
	{
		Buffer buffer = ReadBuffer(table, block);
		Page page = BufferGetPage(buffer);
		OffsetNumber last;

		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		last = PageGetMaxOffsetNumber(page);
		for (OffsetNumber at = FirstOffsetNumber; at <= last; at++)
		{
			ItemId item = PageGetItemId(page, at);
			HeapTupleData row = {.t_len = ItemIdGetLength(item), .t_tableOid = table->rd_id};

			if (!ItemIdIsNormal(item))
				continue;
			row.t_data = (HeapTupleHeader) PageGetItem(page, item);
			ItemPointerSet(&row.t_self, block, at);
			if (HeapTupleSatisfiesVisibility(&row, snapshot, buffer))
			{
				take_secret(table, &row, !found, secret);
				found = true;
			}
		}
		UnlockReleaseBuffer(buffer);
		CHECK_FOR_INTERRUPTS();
	}
	return found;
}

void
read_secret(Secret *secret)
{
	Relation table = open_key_table(AccessShareLock);

	if (table == NULL || !scan_key_table(table, GetActiveSnapshot(), secret))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("this database has no key for public IDs"),
				errhint("If it had public IDs before, restore table %s. Otherwise, call ksid_create_public_id_key().",
						KEY_TABLE));
	relation_close(table, NoLock);
}

/* An empty table, as a dump of the schema leaves, is no key. */
static bool
has_key(void)
{
	Relation table = open_key_table(ExclusiveLock);
	Snapshot latest;
	Secret unused;
	bool found;

	if (table == NULL)
		return false;
	latest = RegisterSnapshot(GetLatestSnapshot());
	found = scan_key_table(table, latest, &unused);
	UnregisterSnapshot(latest);
	relation_close(table, NoLock);
	return found;
}

static void
check_key_schema(void)
{
	Oid owner =
		GetSysCacheOid1(NAMESPACENAME, Anum_pg_namespace_nspowner, CStringGetDatum(KEY_SCHEMA));

	/* A schema's owner can drop any table in it. */
	if (OidIsValid(owner) && !owns_database(owner))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("schema \"%s\" belongs to role \"%s\", which does not own the database",
					   KEY_SCHEMA, GetUserNameFromId(owner, false)));
}

/*
 * pg_database_owner owns it, so that the database's owner, now or later, can dump
 * and restore it.  The loop takes back what default privileges have granted.
 */
static const char *const make_key_table =
	"DO $$ DECLARE grantee text; BEGIN"
	" CREATE SCHEMA IF NOT EXISTS " KEY_SCHEMA " AUTHORIZATION pg_database_owner;"
	" DROP TABLE IF EXISTS " KEY_TABLE ";"
	" CREATE TABLE " KEY_TABLE " (secret bytea) USING heap;"
	" ALTER TABLE " KEY_TABLE " OWNER TO pg_database_owner, ALTER secret SET STATISTICS 0;"
	" FOR grantee IN SELECT coalesce(nullif(a.grantee, 0)::regrole::text, 'PUBLIC')"
	"  FROM pg_class c, aclexplode(relacl) a"
	"  WHERE c.oid = '" KEY_TABLE "'::regclass AND a.grantee <> relowner"
	" LOOP EXECUTE 'REVOKE ALL ON " KEY_TABLE " FROM ' || grantee; END LOOP;"
	" END $$";

static void
store_key(const bytea *secret)
{
	int nest_level = NewGUCNestLevel();
	Relation table;
	Datum value = PointerGetDatum(secret);
	bool isnull = false;

	(void) set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_SAVE, true, 0, false);
	(void) set_config_option("client_min_messages", "warning", PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_SAVE, true, 0, false);
	SPI_connect();
	if (SPI_execute(make_key_table, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not create table %s", KEY_TABLE);
	SPI_finish();
	AtEOXact_GUC(true, nest_level);

	/* The table is new, so it has no index to keep up. */
	table = open_key_table(RowExclusiveLock);
	simple_heap_insert(table, heap_form_tuple(RelationGetDescr(table), &value, &isnull));
	relation_close(table, NoLock);
	CommandCounterIncrement();
}

static bytea *
random_secret(void)
{
	bytea *secret = palloc(VARHDRSZ + sizeof(Secret));

	SET_VARSIZE(secret, VARHDRSZ + sizeof(Secret));
	if (!pg_strong_random(VARDATA(secret), sizeof(Secret)))
		ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR), errmsg("could not generate a random key"));
	return secret;
}

/* The server logs a failed statement, and this one may have the secret in it. */
static void
hide_statement(void *unused)
{
	errhidestmt(true);
	errhidecontext(true);
}

PG_FUNCTION_INFO_V1(ksid_create_public_id_key);
Datum
ksid_create_public_id_key(PG_FUNCTION_ARGS)
{
	const bytea *secret = PG_ARGISNULL(0) ? random_secret() : PG_GETARG_BYTEA_PP(0);
	ErrorContextCallback hider = {.previous = error_context_stack, .callback = hide_statement};

	error_context_stack = &hider;
	if (!owns_database(GetUserId()))
		ereport(ERROR,
				errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of the database to create its key for public IDs"));
	if (VARSIZE_ANY_EXHDR(secret) != sizeof(Secret))
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the secret must be %zu bytes long, not %zu", sizeof(Secret),
					   (size_t) VARSIZE_ANY_EXHDR(secret)));
	PreventCommandIfReadOnly("ksid_create_public_id_key()");

	/* Of two calls at once, the second waits here and then finds the first one's key. */
	LockDatabaseObject(ProcedureRelationId, fcinfo->flinfo->fn_oid, 0, ExclusiveLock);
	check_key_schema();
	if (has_key())
		ereport(ERROR,
				errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("this database already has a key for public IDs"));
	store_key(secret);

	error_context_stack = hider.previous;
	PG_RETURN_VOID();
}
