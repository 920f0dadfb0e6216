/*
 * ksid.c
 *		Module start-up.
 *
 * The library is usually loaded in the middle of a query, by the first call of
 * one of its functions.  Nothing here may depend on being preloaded.
 */
#include "postgres.h"

#include "feed/hold.h"
#include "feed/registry.h"
#include "feed/statement.h"
#include "generator/shared.h"
#include "formats/kind.h"
#include "server.h"
#include "planner/horizons.h"
#include "planner/hooks.h"
#include "planner/wrong_layout.h"
#include "settings.h"

KSID_MODULE_MAGIC;

void
_PG_init(void)
{
	check_id_kinds();
	define_settings();
	install_shared_state_hook();
	install_registry_hook();
	install_hold_callback();
	install_statement_hooks();
	install_planner_hooks();
	install_layout_hooks();
	install_horizon_hook();
}
