#include "methods/methods.h"

const Method *const all_methods[] = {
    &world_tick_method,    &agent_inspect_method, &world_create_method,
    &world_list_method,    &world_drop_method,    &brain_load_method,
    &brain_list_method,    &brain_drop_method,    &hello_method,
    &stats_method,         &plan_method,          &world_save_method,
    &world_restore_method, &world_history_method, &world_attach_method,
    &world_detach_method,  &world_flush_method,   NULL};

_Static_assert(THK_LENGTH(all_methods) <= MOST_METHODS, "the totals have no room for every method");
