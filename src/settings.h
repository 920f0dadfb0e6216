/*
 * settings.h
 *		The ksid.* configuration parameters.
 */
#ifndef KSID_SETTINGS_H
#define KSID_SETTINGS_H

#define NODE_ID_UNSET (-1)

/* Workers are not negative. */
#define WORKER_ID_UNSET INT64CONST(-1)
#define WORKER_ID_REJECTED INT64CONST(-2)
#define WORKER_ID_SHARED INT64CONST(-3) /* see citus_node.c */

extern int setting_node_id;
extern int64 setting_flake_worker_id;
extern int setting_citus_base_node;
extern int setting_max_clock_drift; /* milliseconds */
extern bool setting_enable_time_rewrite;

/* Is the value from this server's configuration files or command line? */
extern bool setting_node_id_is_own;
extern bool setting_flake_worker_id_is_own;

extern void define_settings(void);
extern bool is_restoring(void);
extern int errhint_configure(const char *name, const char *example);

#endif /* KSID_SETTINGS_H */
