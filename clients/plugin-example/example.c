/* One of each thing that a plugin can add. `steps`, `negate`, `pause` and `provided` decide exactly
 * as `sequence`, `invert`, `wait` and `when` do. */
#include <thicket/plugin.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* ---- A composite ---- */

enum { STEPS_CURRENT };
static const thk_memory steps_memory[] = {[STEPS_CURRENT] = {"current", "int", THK_WHILE_RUNNING}};

static thk_result steps_tick(thk_call *call) {
    const thk_host *host = call->host;
    for (size_t i = host->recall(call, STEPS_CURRENT).as.uint; i < call->child_count; i++) {
        thk_result result = host->tick_child(call, i);
        if (result == THK_RUNNING) host->remember(call, STEPS_CURRENT, thk_uint(i));
        if (result != THK_SUCCESS) return result;
    }
    return THK_SUCCESS;
}

/* ---- A decorator ---- */

static thk_result negate_tick(thk_call *call) {
    thk_result result = call->host->tick_child(call, 0);
    return result == THK_SUCCESS ? THK_FAILURE : result == THK_FAILURE ? THK_SUCCESS : result;
}

/* ---- An action with a parameter and memory ---- */

enum { PAUSE_UNTIL, NO_DEADLINE = -1 };
static const thk_memory pause_memory[] = {[PAUSE_UNTIL] = {"until", "int", THK_WHILE_RUNNING}};

/* A deadline in game time is exact at any tick rate, where a sum of seconds would drift. */
static void pause_open(thk_call *call) {
    const thk_host *host = call->host;
    thk_value seconds;
    bool has_value = host->argument(call, 0, &seconds);
    thk_time until = has_value ? call->now + host->duration(seconds.as.real) : NO_DEADLINE;
    host->remember(call, PAUSE_UNTIL, thk_int(until));
}

static thk_result pause_tick(thk_call *call) {
    thk_time until = call->host->recall(call, PAUSE_UNTIL).as.integer;
    if (until == NO_DEADLINE) return THK_FAILURE;
    return call->now >= until ? THK_SUCCESS : THK_RUNNING;
}

/* ---- A condition that reads the blackboard ---- */

static thk_result wounded_tick(thk_call *call) {
    const thk_host *host = call->host;
    double hp;
    thk_value limit;
    if (!thk_to_float(host->get(call, "hp"), &hp)) return host->fail(call, "'hp' is no number");
    return host->argument(call, 0, &limit) && hp < limit.as.real ? THK_SUCCESS : THK_FAILURE;
}

/* ---- A decorator for 64 agents at once ---- */

/* The lanes that it leaves out fail, and the engine interrupts their child. */
static thk_outcome provided_tick(thk_call *call, thk_lanes lanes) {
    return call->host->tick_child_lanes(call, 0, call->host->test(call, 0, lanes));
}

/* ---- A function ---- */

static void falloff(thk_call *call) {
    const thk_host *host = call->host;
    thk_value distance, range;
    if (!host->argument(call, 0, &distance) || !host->argument(call, 1, &range)) return;
    if (range.as.real <= 0) {
        host->fail(call, "the range of 'falloff' must be above 0");
        return;
    }
    double left = 1 - distance.as.real / range.as.real;
    host->give(call, thk_float(left <= 0 ? 0 : left >= 1 ? 1 : left * left));
}

static const thk_node_def nodes[] = {
    {.signature = "steps",
     .help = "Ticks its children in order until one doesn't succeed.",
     .example = "steps { aim  shoot }",
     .kind = THK_COMPOSITE,
     .memory = steps_memory,
     .memory_count = COUNT_OF(steps_memory),
     .tick = steps_tick},
    {.signature = "negate",
     .help = "Swaps its child's success and failure.",
     .example = "negate { shoot }",
     .kind = THK_DECORATOR,
     .tick = negate_tick},
    {.signature = "pause(duration: float = 1)",
     .help = "Running until the duration has passed since entry, then success.",
     .example = "pause(500ms)",
     .kind = THK_ACTION,
     .memory = pause_memory,
     .memory_count = COUNT_OF(pause_memory),
     .open = pause_open,
     .tick = pause_tick},
    {.signature = "wounded(limit: float = 25)",
     .help = "Success if the agent's `hp` is below the limit.",
     .example = "wounded(50)  flee",
     .kind = THK_CONDITION,
     .tick = wounded_tick},
    {.signature = "provided(condition: bool)",
     .help = "Tests the condition on every tick; false is failure.",
     .example = "provided(not night) { patrol }",
     .kind = THK_DECORATOR,
     .tick_lanes = provided_tick},
};

static const thk_function_def functions[] = {
    {.signature = "falloff(distance: float, range: float) -> float",
     .help = "From 1 at no distance down to 0 at the range, along a square.",
     .call = falloff},
};

const thk_plugin thicket_plugin = {.version = THK_PLUGIN_VERSION,
                                   .name = "example",
                                   .nodes = nodes,
                                   .node_count = COUNT_OF(nodes),
                                   .functions = functions,
                                   .function_count = COUNT_OF(functions)};
