/*
 * citus_node.c
 *		Which node and Flake worker a server may use under Citus.
 *
 * Citus runs the same SQL on many servers, and copies to all of them the settings
 * of databases, roles and transactions.  So a number from any of those sources may
 * be in use elsewhere at the same moment.  We leave such numbers to the coordinator,
 * of which there is only one.  A worker may use only what is its own: a number from
 * its configuration files or command line, or ksid.citus_base_node plus its group.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/bytes.h"
#include "generator/citus_node.h"
#include "settings.h"

/* A locally administered address, apart from the 02:... that the manual suggests. */
#define GROUP_WORKER_PREFIX INT64CONST(0x060000000000)

/* This leaves room below for the nodes that were given out by hand. */
#define SUGGESTED_BASE_NODE 100

static bool
has_base(CitusPlace place)
{
	return place.role != CITUS_ABSENT && setting_citus_base_node != NODE_ID_UNSET;
}

static int64
node_of_group(CitusPlace place)
{
	if (place.group == CITUS_NO_GROUP)
		return NODE_ID_UNSET;
	return (int64) setting_citus_base_node + place.group;
}

/* The statement that gives every server its own node and worker. */
char *
citus_base_statement(void)
{
	return psprintf("ALTER DATABASE %s SET ksid.citus_base_node = %d;",
					quote_identifier(get_database_name(MyDatabaseId)),
					Max(SUGGESTED_BASE_NODE, setting_node_id + 1));
}

/* Report that this worker has no usable value for the setting. */
static void
refuse_setting(CitusPlace place, const char *name, bool is_set)
{
	if (has_base(place))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("this Citus worker does not know its group"),
				errdetail("ksid.citus_base_node needs the group, which is part of Citus's metadata."),
				errhint("Run this on the coordinator: SELECT start_metadata_sync_to_all_nodes();"));
	ereport(ERROR,
			errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this Citus worker has no %s of its own", name),
			is_set ? errdetail("The value was set for a database, a role or a session. Citus copies such settings to other servers, which would make the same IDs.") : 0,
			errhint("Give every server a node of its own, above those now in use. Run this on the coordinator as a superuser, and reconnect: %s",
					citus_base_statement()));
}

/* What ksid.node_id amounts to on this server; NODE_ID_UNSET if there is none it may use. */
int64
citus_node_in_use(void)
{
	CitusPlace place = citus_place();

	if (has_base(place))
		return node_of_group(place);
	if (place.role == CITUS_WORKER && !setting_node_id_is_own)
		return NODE_ID_UNSET;
	return setting_node_id;
}

/* IDs with nothing to tell servers apart can be made on only one of them. */
void
citus_check_nodeless(const char *format)
{
	if (citus_place().role == CITUS_WORKER)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot generate %s on a Citus worker", format),
				errdetail("Other servers could make the same IDs."),
				errhint("Use a Snowflake layout with node bits, or generate on the coordinator: with VALUES, with COPY, or with INSERT ... SELECT from a subquery that has OFFSET 0."));
}

/* For a Snowflake with no node argument.  Returns false if ksid.node_id applies as usual. */
bool
citus_choose_node(int node_bits, int *node)
{
	CitusPlace place = citus_place();
	int64 own;

	if (node_bits == 0)
	{
		citus_check_nodeless("a Snowflake without node bits");
		return false;
	}

	own = citus_node_in_use();
	if (own == NODE_ID_UNSET && place.role == CITUS_WORKER)
		refuse_setting(place, "ksid.node_id", setting_node_id != NODE_ID_UNSET);
	if (!has_base(place))
		return false;

	if ((uint64) own > LOW_BITS(node_bits))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("node %lld of Citus group %d is out of range for this layout",
					   (long long) own, place.group),
				errdetail("It must be between 0 and %d.", (int) LOW_BITS(node_bits)),
				errhint("Lower ksid.citus_base_node while no IDs are being made, or use a layout with more node bits."));
	*node = (int) own;
	return true;
}

void
citus_check_node_argument(int node_bits, int node)
{
	CitusPlace place = citus_place();

	if (node_bits == 0)
		citus_check_nodeless("a Snowflake without node bits");
	else if (place.role == CITUS_WORKER)
	{
		/*
		 * A match with the worker's ksid.node_id is not enough.  The coordinator cannot
		 * know that number, and would accept the same argument.
		 */
		if (!has_base(place) || node != node_of_group(place))
			ereport(ERROR,
					errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("cannot pass node %d on a Citus worker", node),
					errdetail("Citus runs the same call on other servers, which would make the same IDs."),
					errhint("Leave out the argument, and set ksid.citus_base_node for the database."));
	}
	else if (has_base(place) && node > setting_citus_base_node)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("node %d is reserved for a Citus worker", node),
				errdetail("All nodes above ksid.citus_base_node, which is %d, belong to workers.",
						  setting_citus_base_node),
				errhint("Leave out the argument, or pass a lower node."));
}

/*
 * Returns WORKER_ID_UNSET if Flake's worker is chosen as usual, and WORKER_ID_SHARED
 * if that choice may be another server's too.
 */
int64
citus_flake_worker(void)
{
	CitusPlace place = citus_place();

	if (has_base(place))
		return place.group == CITUS_NO_GROUP ? WORKER_ID_SHARED
											 : GROUP_WORKER_PREFIX | node_of_group(place);
	if (place.role == CITUS_WORKER && setting_flake_worker_id >= 0 &&
		!setting_flake_worker_id_is_own)
		return WORKER_ID_SHARED;
	return WORKER_ID_UNSET;
}

void
citus_refuse_flake_worker(void)
{
	refuse_setting(citus_place(), "ksid.flake_worker_id", true);
}
