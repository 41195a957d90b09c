/* Every method of the protocol. To add one, write its Method and list it in methods.c. */
#ifndef THICKETD_METHODS_H
#define THICKETD_METHODS_H

#include "rpc/call.h"

extern const Method hello_method, stats_method;
extern const Method brain_load_method, brain_list_method, brain_drop_method;
extern const Method world_create_method, world_list_method, world_drop_method;
extern const Method world_save_method, world_restore_method, world_history_method;
extern const Method world_attach_method, world_detach_method, world_flush_method;
extern const Method world_tick_method, agent_inspect_method, plan_method;

/* The last is NULL. */
extern const Method *const all_methods[];

/* world.tick is the first, since it is looked for most often. */
enum { TICK_METHOD_NUMBER = 0 };

#endif
