#include <thicket/wire/methods.h>

#define REQUIRED(name, member, type)                                                               \
    { name, offsetof(thk_params, member), THK_PARAM_##type, true }
#define OPTIONAL(name, member, type)                                                               \
    { name, offsetof(thk_params, member), THK_PARAM_##type, false }

static const thk_param no_params[] = {{0}};

const thk_param thk_hello_params[] = {
    OPTIONAL("token", token, TEXT), OPTIONAL("text_errors", text_errors, FLAG), {0}};

static const thk_param brain_load_params[] = {REQUIRED("name", brain, NAME),
                                              REQUIRED("source", source, ANY),
                                              OPTIONAL("discard", discard, PART),
                                              OPTIONAL("dry_run", dry_run, FLAG),
                                              {0}};

const thk_param thk_source_file_params[] = {
    {"file", offsetof(thk_source_file, file), THK_PARAM_TEXT, false},
    {"text", offsetof(thk_source_file, text), THK_PARAM_TEXT, true},
    {0}};

static const thk_param brain_drop_params[] = {REQUIRED("name", brain, NAME), {0}};

const thk_param thk_world_create_params[] = {REQUIRED("world", world, NAME),
                                             REQUIRED("brain", brain, NAME),
                                             OPTIONAL("seed", seed, UINT),
                                             OPTIONAL("planning_budget", planning_budget, SERIAL),
                                             {0}};

static const thk_param world_drop_params[] = {REQUIRED("world", world, NAME), {0}};

static const thk_param world_attach_params[] = {REQUIRED("world", world, NAME),
                                                REQUIRED("holder", holder, NAME),
                                                OPTIONAL("epoch", epoch, SERIAL),
                                                OPTIONAL("answered", answered, UINT),
                                                {0}};

static const thk_param world_detach_params[] = {REQUIRED("world", world, NAME), {0}};

static const thk_param world_flush_params[] = {REQUIRED("world", world, NAME), {0}};

static const thk_param world_save_params[] = {REQUIRED("world", world, NAME), {0}};

static const thk_param world_restore_params[] = {
    REQUIRED("world", world, NAME), REQUIRED("image", image, TEXT),
    OPTIONAL("brain", brain, NAME), OPTIONAL("offset", offset, UINT),
    OPTIONAL("more", more, FLAG),   {0}};

static const thk_param world_history_params[] = {REQUIRED("world", world, NAME),
                                                 OPTIONAL("from", from_tick, UINT),
                                                 OPTIONAL("page", page, TEXT),
                                                 {0}};

const thk_param thk_world_tick_params[] = {
    REQUIRED("world", world, NAME),
    OPTIONAL("seq", seq, SERIAL),
    REQUIRED("dt", tick.dt, SECONDS),
    OPTIONAL("reply", columns, FORM),
    OPTIONAL("succeeded", tick.succeeded, PART),
    OPTIONAL("failed", tick.failed, PART),
    OPTIONAL("remove", tick.remove, PART),
    OPTIONAL("update", tick.update, PART),
    OPTIONAL("globals", tick.globals, PART),
    OPTIONAL("signals", tick.signals, PART),
    OPTIONAL("claims", tick.claims, PART),
    OPTIONAL("full", tick.full, FLAG),
    OPTIONAL("resync", tick.resync, FLAG),
    OPTIONAL("last_ticket", last_ticket, UINT),
    {0},
};

const thk_param thk_agent_inspect_params[] = {REQUIRED("world", world, NAME),
                                              REQUIRED("agent", agent, UINT),
                                              OPTIONAL("outline", outline, FLAG),
                                              {0}};

static const thk_param agent_save_params[] = {
    REQUIRED("world", world, NAME), REQUIRED("agent", agent, UINT), {0}};

static const thk_param world_query_params[] = {REQUIRED("world", world, NAME),
                                               REQUIRED("expression", expression, TEXT),
                                               OPTIONAL("agent", optional_agent, ANY),
                                               {0}};

const thk_param thk_plan_params[] = {
    OPTIONAL("world", world, NAME),
    OPTIONAL("agent", agent, UINT),
    OPTIONAL("brain", brain, NAME),
    OPTIONAL("state", state, PART),
    OPTIONAL("entities", entities, PART),
    REQUIRED("goal", goal, TEXT),
    OPTIONAL("search", fast, SEARCH),
    OPTIONAL("budget", budget, SERIAL),
    {0},
};

const thk_method thk_methods[THK_METHOD_COUNT] = {
    [THK_METHOD_WORLD_TICK] = {"world.tick", thk_world_tick_params, THK_EFFECT_CHANGES_WORLD,
                               .names_world = true, .takes_large_requests = true},
    [THK_METHOD_AGENT_INSPECT] = {"agent.inspect", thk_agent_inspect_params, THK_EFFECT_READS,
                                  .names_world = true, .is_resendable = true,
                                  .takes_large_requests = true},
    [THK_METHOD_WORLD_CREATE] = {"world.create", thk_world_create_params, THK_EFFECT_REPLACES_WORLD,
                                 .ordering = THK_ORDER_BEFORE_LATER, .names_world = true,
                                 .is_resendable = true},
    [THK_METHOD_WORLD_LIST] = {"world.list", no_params, THK_EFFECT_READS,
                               .ordering = THK_ORDER_AFTER_EARLIER, .is_resendable = true},
    [THK_METHOD_WORLD_DROP] = {"world.drop", world_drop_params, THK_EFFECT_REPLACES_WORLD,
                               .ordering = THK_ORDER_BEFORE_LATER, .names_world = true,
                               .is_resendable = true},
    [THK_METHOD_BRAIN_LOAD] = {"brain.load", brain_load_params, THK_EFFECT_CHANGES_BRAIN,
                               .ordering = THK_ORDER_BEFORE_LATER, .is_resendable = true,
                               .takes_large_requests = true},
    [THK_METHOD_BRAIN_LIST] = {"brain.list", no_params, THK_EFFECT_READS, .is_resendable = true},
    [THK_METHOD_BRAIN_DROP] = {"brain.drop", brain_drop_params, THK_EFFECT_CHANGES_BRAIN,
                               .ordering = THK_ORDER_BEFORE_LATER, .is_resendable = true},
    [THK_METHOD_HELLO] = {"hello", thk_hello_params, THK_EFFECT_READS, .is_resendable = true},
    [THK_METHOD_STATS] = {"stats", no_params, THK_EFFECT_READS, .ordering = THK_ORDER_AFTER_EARLIER,
                          .is_resendable = true},
    [THK_METHOD_PLAN] = {"plan", thk_plan_params, THK_EFFECT_READS, .is_resendable = true,
                         .takes_large_requests = true},
    [THK_METHOD_WORLD_SAVE] = {"world.save", world_save_params, THK_EFFECT_READS,
                               .names_world = true, .is_resendable = true},
    [THK_METHOD_WORLD_RESTORE] = {"world.restore", world_restore_params, THK_EFFECT_REPLACES_WORLD,
                                  .ordering = THK_ORDER_BEFORE_LATER, .names_world = true,
                                  .is_resendable = true, .takes_large_requests = true},
    [THK_METHOD_WORLD_HISTORY] = {"world.history", world_history_params, THK_EFFECT_READS,
                                  .names_world = true, .is_resendable = true},
    /* A resent attach could take the world back from a game that has attached meanwhile. */
    [THK_METHOD_WORLD_ATTACH] = {"world.attach", world_attach_params, THK_EFFECT_CHANGES_WORLD,
                                 .names_world = true},
    [THK_METHOD_WORLD_DETACH] = {"world.detach", world_detach_params, THK_EFFECT_CHANGES_WORLD,
                                 .names_world = true, .is_resendable = true},
    [THK_METHOD_WORLD_FLUSH] = {"world.flush", world_flush_params, THK_EFFECT_READS,
                                .names_world = true, .is_resendable = true},
    [THK_METHOD_AGENT_SAVE] = {"agent.save", agent_save_params, THK_EFFECT_READS,
                               .names_world = true, .is_resendable = true},
    [THK_METHOD_WORLD_QUERY] = {"world.query", world_query_params, THK_EFFECT_READS,
                                .names_world = true, .is_resendable = true,
                                .takes_large_requests = true},
};

thk_method_id thk_find_method(thk_value name) {
    thk_method_id id = 0;
    while (id < THK_METHOD_COUNT && !thk_is_text(name, thk_methods[id].name)) id++;
    return id;
}
