/*
 * hook.h
 *		Where the time rewrite enters the planner.
 */
#ifndef KSID_HOOK_H
#define KSID_HOOK_H

extern void install_rewrite_hook(void);

#endif /* KSID_HOOK_H */
