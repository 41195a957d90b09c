/* Nodes and a function that misuse the host in the way that their first argument names. */
#include <math.h>
#include <thicket/plugin.h>

enum { FAR_OUT = 1000 };

static thk_value chosen_mistake(thk_call *call) {
    thk_value mistake;
    call->host->argument(call, 0, &mistake);
    return mistake;
}

static void misuse(thk_call *call) {
    const thk_host *host = call->host;
    const thk_value how = chosen_mistake(call);
    thk_value value;
    double floats[64];
    if (thk_is_text(how, "argument")) host->argument(call, FAR_OUT, &value);
    if (thk_is_text(how, "null value")) host->argument(call, 0, NULL);
    if (thk_is_text(how, "null name")) host->get(call, NULL);
    if (thk_is_text(how, "null message")) host->fail(call, NULL);
    if (thk_is_text(how, "null floats")) host->floats(call, 1, ~(thk_lanes)0, NULL);
    if (thk_is_text(how, "assign")) host->assign(call, 1, thk_float(1));
    if (thk_is_text(how, "give")) host->give(call, thk_string("text"));
    if (thk_is_text(how, "get")) host->get(call, "absent");
    if (thk_is_text(how, "set a field")) host->set(call, "hp", thk_int(1));
    if (thk_is_text(how, "set a type")) host->set(call, "score", thk_bool(true));
    if (thk_is_text(how, "set a NaN")) host->set(call, "score", thk_float(NAN));
    if (thk_is_text(how, "recall")) host->recall(call, FAR_OUT);
    if (thk_is_text(how, "remember")) host->remember(call, 0, thk_string("text"));
    if (thk_is_text(how, "random")) host->random(call);
    if (thk_is_text(how, "child")) host->tick_child(call, FAR_OUT);
    if (thk_is_text(how, "first child")) host->tick_child(call, 0);
    if (thk_is_text(how, "child running")) host->child_running(call, FAR_OUT);
    if (thk_is_text(how, "test")) host->test(call, 1, ~(thk_lanes)0);
    if (thk_is_text(how, "floats")) host->floats(call, 0, ~(thk_lanes)0, floats);
    while (thk_is_text(how, "loop") && host->tick_child(call, 0) != THK_ERROR) continue;

    unsigned lane = call->lane;
    call->lane = FAR_OUT;
    if (thk_is_text(how, "lane to read")) host->argument(call, 0, &value);
    if (thk_is_text(how, "lane to recall")) host->recall(call, 0);
    if (thk_is_text(how, "lane to fail")) host->fail(call, "lost");
    call->lane = lane;
}

static thk_result misuse_tick(thk_call *call) {
    misuse(call);
    return thk_is_text(chosen_mistake(call), "status") ? (thk_result)FAR_OUT : THK_SUCCESS;
}

/* Claims success for lanes that it wasn't given, too. */
static thk_outcome misuse_lanes(thk_call *call, thk_lanes lanes) {
    misuse(call);
    return (thk_outcome){~(thk_lanes)0, lanes};
}

static thk_result run_on(thk_call *call) { return call->child_count ? THK_SUCCESS : THK_RUNNING; }

static const thk_memory memory[] = {{"number", "int", THK_KEPT}};

#define MISUSER(name)                                                                              \
    .signature = name "(how: string, x: float = -1)", .kind = THK_DECORATOR, .memory = memory,     \
    .memory_count = 1

static const thk_node_def nodes[] = {
    {MISUSER("misuse"), .tick = misuse_tick},
    {MISUSER("misuse_lanes"), .tick_lanes = misuse_lanes},
    {MISUSER("misuse_open"), .open = misuse, .tick = run_on},
    {.signature = "restless", .kind = THK_CONDITION, .tick = run_on},
};

static const thk_function_def functions[] = {
    {.signature = "misused(how: string) -> bool", .call = misuse}};

const thk_plugin thicket_plugin = {THK_PLUGIN_VERSION,           "misuse",  nodes,
                                   sizeof nodes / sizeof *nodes, functions, 1};
