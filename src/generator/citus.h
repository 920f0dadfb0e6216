/*
 * citus.h
 *		This database's place in a Citus cluster.
 */
#ifndef KSID_CITUS_H
#define KSID_CITUS_H

#define CITUS_NO_GROUP (-1)

typedef enum CitusRole
{
	CITUS_ABSENT,	   /* this database does not have the extension */
	CITUS_ALONE,	   /* it has, but no node has been added and no table distributed */
	CITUS_COORDINATOR, /* perhaps the only node */
	CITUS_WORKER,
} CitusRole;

typedef struct CitusPlace
{
	CitusRole role;
	int32 group; /* unique to a node and its standbys, and never reused; or CITUS_NO_GROUP */
} CitusPlace;

/* False once citus_place() has found no Citus library, so that hot paths can skip the call. */
extern bool citus_possible;

extern CitusPlace citus_place(void);

static inline bool
citus_is_clustered(CitusPlace place)
{
	return place.role == CITUS_COORDINATOR || place.role == CITUS_WORKER;
}

#endif /* KSID_CITUS_H */
