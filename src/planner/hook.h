/*
 * hook.h
 *		Where the time rewrite enters the planner.
 */
#ifndef KSID_HOOK_H
#define KSID_HOOK_H

extern void install_planner_hooks(void);

#endif /* KSID_HOOK_H */
