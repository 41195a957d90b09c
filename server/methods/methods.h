/* The handler of every method. docs/architecture.md says how to add one. */
#ifndef THICKETD_METHODS_H
#define THICKETD_METHODS_H

#include "rpc/call.h"

extern const MethodHandler hello_handler, stats_handler;
extern const MethodHandler brain_load_handler, brain_list_handler, brain_drop_handler;
extern const MethodHandler world_create_handler, world_list_handler, world_drop_handler;
extern const MethodHandler world_save_handler, world_restore_handler, world_history_handler;
extern const MethodHandler world_attach_handler, world_detach_handler, world_flush_handler;
extern const MethodHandler world_tick_handler, agent_inspect_handler, agent_save_handler,
    world_query_handler, plan_handler;

extern const MethodHandler *const method_handlers[THK_METHOD_COUNT];

#endif
