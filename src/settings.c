/*
 * settings.c
 *		The ksid.* configuration parameters.
 *
 * The generators' settings are PGC_SUSET because stricter contexts do not work
 * for a library that is loaded late: PGC_POSTMASTER ends the session that loads
 * it, and PGC_SIGHUP discards what ALTER DATABASE had accepted.
 *
 * Loading can happen during a parallel query, when the first ID is printed.
 * Without GUC_ALLOW_IN_PARALLEL the configured values would then be dropped.
 */
#include "postgres.h"

#include <limits.h>

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/rls.h"

#include "core/hex.h"
#include "server.h"
#include "settings.h"

#define DEFAULT_MAX_CLOCK_DRIFT 10000

/* A rejected value falls back to the default, so that must not be a node. */
int setting_node_id = NODE_ID_UNSET;
int64 setting_flake_worker_id = WORKER_ID_UNSET;
int setting_citus_base_node = NODE_ID_UNSET;
int setting_max_clock_drift = DEFAULT_MAX_CLOCK_DRIFT;
bool setting_enable_time_rewrite = true;

bool setting_node_id_is_own;
bool setting_flake_worker_id_is_own;

static char *flake_worker_id_text;

/*
 * Only a check hook is told where a value comes from.  Keep that in "extra", which
 * the server restores together with the value after SET LOCAL or RESET.
 */
static bool
record_source(void **extra, GucSource source)
{
	bool *is_own = guc_malloc(LOG, sizeof(bool));

	if (is_own == NULL)
		return false;
	*is_own = source == PGC_S_FILE || source == PGC_S_ARGV;
	*extra = is_own;
	return true;
}

static bool
check_node_id(int *newval, void **extra, GucSource source)
{
	return record_source(extra, source);
}

static void
assign_node_id(int newval, void *extra)
{
	setting_node_id_is_own = *(const bool *) extra;
}

static bool
parse_worker_id(const char *text, int64 *worker)
{
	uint8 word[sizeof(uint64)] = {0};

	*worker = WORKER_ID_UNSET;
	if (text == NULL || text[0] == '\0')
		return true;
	if (hex_decode_mac(text, strlen(text), word + sizeof(word) - MAC_WIDTH).status != PARSE_OK)
		return false;
	*worker = (int64) load_be64(word);
	return true;
}

static bool
check_worker_id(char **newval, void **extra, GucSource source)
{
	int64 worker;

	if (parse_worker_id(*newval, &worker))
		return record_source(extra, source);
	GUC_check_errdetail("The value must be a MAC address, such as 02:00:00:00:00:01.");
	return false;
}

static void
assign_worker_id(const char *newval, void *extra)
{
	parse_worker_id(newval, &setting_flake_worker_id);
	setting_flake_worker_id_is_own = *(const bool *) extra;
}

void
define_settings(void)
{
	const char *placeholder = GetConfigOption("ksid.flake_worker_id", true, false);
	bool worker_given = placeholder != NULL && placeholder[0] != '\0';

	DefineCustomIntVariable("ksid.node_id", "Sets this server's node in Snowflake IDs.",
							"Servers whose IDs meet need different nodes. -1 means unset.",
							&setting_node_id, NODE_ID_UNSET, NODE_ID_UNSET, PG_UINT16_MAX,
							PGC_SUSET, GUC_ALLOW_IN_PARALLEL, check_node_id, assign_node_id, NULL);

	DefineCustomIntVariable(
		"ksid.citus_base_node", "Gives each Citus server this node plus the number of its group.",
		"It takes the place of ksid.node_id and ksid.flake_worker_id. -1 means unset.",
		&setting_citus_base_node, NODE_ID_UNSET, NODE_ID_UNSET, PG_UINT16_MAX, PGC_SUSET,
		GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);

	DefineCustomStringVariable(
		"ksid.flake_worker_id", "Sets this server's worker in Flake IDs.",
		"Six bytes, written as a MAC address. If empty, it is random for each start.",
		&flake_worker_id_text, "", PGC_SUSET, GUC_ALLOW_IN_PARALLEL, check_worker_id,
		assign_worker_id, NULL);

	/* Whoever set it may rely on finding it in the IDs, so do not fall back on a random one. */
	if (worker_given && setting_flake_worker_id == WORKER_ID_UNSET)
		setting_flake_worker_id = WORKER_ID_REJECTED;

	DefineCustomIntVariable(
		"ksid.max_clock_drift",
		"Sets how far the clock may step back while generators keep counting.",
		"Beyond this, Snowflake and Flake raise an error and the others follow the clock.",
		&setting_max_clock_drift, DEFAULT_MAX_CLOCK_DRIFT, 0, INT_MAX, PGC_SUSET,
		GUC_UNIT_MS | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);

	DefineCustomBoolVariable(
		"ksid.enable_time_rewrite",
		"Enables using an ID's keys for conditions on, and ordering by, its time.", NULL,
		&setting_enable_time_rewrite, true, PGC_USERSET, GUC_EXPLAIN | GUC_ALLOW_IN_PARALLEL, NULL,
		NULL, NULL);

	MarkGUCPrefixReserved("ksid");
}

/* Before version 17, ALTER SYSTEM knows only the loaded libraries' settings. */
int
errhint_configure(const char *name, const char *example)
{
	return errhint(
		"Choose a value that no other server has, and run these one at a time as a superuser: LOAD 'ksid'; ALTER SYSTEM SET %s = %s; SELECT pg_reload_conf();",
		name, example);
}

/*
 * Has this session the settings that a dump starts with?  Migration tools turn
 * check_function_bodies off too, so that is not enough.  A dump also turns row_security
 * off, unless it was told not to, and it always empties the search path.  But the server
 * sets a path of its own while it builds an index or fills a materialized view.
 */
bool
is_restoring(void)
{
	return !check_function_bodies &&
		   (!row_security || namespace_search_path[0] == '\0' || InSecurityRestrictedOperation());
}
