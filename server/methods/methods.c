#include "methods/methods.h"

const MethodHandler *const method_handlers[THK_METHOD_COUNT] = {
    [THK_METHOD_WORLD_TICK] = &world_tick_handler,
    [THK_METHOD_AGENT_INSPECT] = &agent_inspect_handler,
    [THK_METHOD_AGENT_SAVE] = &agent_save_handler,
    [THK_METHOD_WORLD_CREATE] = &world_create_handler,
    [THK_METHOD_WORLD_LIST] = &world_list_handler,
    [THK_METHOD_WORLD_DROP] = &world_drop_handler,
    [THK_METHOD_BRAIN_LOAD] = &brain_load_handler,
    [THK_METHOD_BRAIN_LIST] = &brain_list_handler,
    [THK_METHOD_BRAIN_DROP] = &brain_drop_handler,
    [THK_METHOD_HELLO] = &hello_handler,
    [THK_METHOD_STATS] = &stats_handler,
    [THK_METHOD_WORLD_QUERY] = &world_query_handler,
    [THK_METHOD_PLAN] = &plan_handler,
    [THK_METHOD_WORLD_SAVE] = &world_save_handler,
    [THK_METHOD_WORLD_RESTORE] = &world_restore_handler,
    [THK_METHOD_WORLD_HISTORY] = &world_history_handler,
    [THK_METHOD_WORLD_ATTACH] = &world_attach_handler,
    [THK_METHOD_WORLD_DETACH] = &world_detach_handler,
    [THK_METHOD_WORLD_FLUSH] = &world_flush_handler,
};
