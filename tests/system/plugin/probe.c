/* Nodes that show a test what the engine does with them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/plugin.h>

static thk_value argument(thk_call *call, size_t nth) {
    thk_value value;
    call->host->argument(call, nth, &value);
    return value;
}

/* A short string argument, terminated. */
typedef struct {
    char text[64];
} Word;

static Word word(thk_call *call, size_t nth) {
    Word word;
    thk_value value = argument(call, nth);
    snprintf(word.text, sizeof word.text, "%.*s", (int)value.count,
             value.count ? value.as.text : "");
    return word;
}

/* ---- `trace` appends "AGENT LABEL.HOOK" to the file "hooks" ---- */

enum { TRACE_AGENT, TRACE_LABEL, TRACE_FAIL_IN };

static void note(thk_call *call, const char *hook) {
    FILE *log = fopen("hooks", "a");
    if (!log) abort();
    fprintf(log, "%" PRIu64 " %s.%s\n", argument(call, TRACE_AGENT).as.uint,
            word(call, TRACE_LABEL).text, hook);
    fclose(log);
    if (thk_is_text(argument(call, TRACE_FAIL_IN), hook)) call->host->fail(call, hook);
}

static void trace_enter(thk_call *call) { note(call, "enter"); }
static void trace_open(thk_call *call) { note(call, "open"); }
static void trace_close(thk_call *call) { note(call, "close"); }
static void trace_exit(thk_call *call) { note(call, "exit"); }

static thk_result trace_tick(thk_call *call) {
    note(call, "tick");
    return call->host->tick_child(call, 0);
}

/* ---- `tally` counts its ticks under each lifetime, and writes the counts to its vars ---- */

static const thk_memory tallies[] = {{"running", "int", THK_WHILE_RUNNING},
                                     {"resumed", "int", THK_RESET_ON_RESUME},
                                     {"kept", "int", THK_KEPT},
                                     {"words", "list<string>", THK_WHILE_RUNNING}};
enum { TALLY_WORDS = 3 };

static thk_result tally_tick(thk_call *call) {
    const thk_host *host = call->host;
    thk_value counts[TALLY_WORDS + 1], words[] = {thk_string("one"), thk_string("two")};
    for (size_t i = 0; i < TALLY_WORDS; i++) {
        counts[i] = thk_int(host->recall(call, i).as.integer + 1);
        host->remember(call, i, counts[i]);
    }
    counts[TALLY_WORDS] = thk_uint(host->recall(call, TALLY_WORDS).count);
    host->remember(call, TALLY_WORDS, thk_array(words, 2));
    host->assign(call, 0, thk_array(counts, TALLY_WORDS + 1));
    return host->tick_child(call, 0);
}

/* ---- The blackboard, chance and lanes ---- */

static thk_result copy_tick(thk_call *call) {
    thk_value value = call->host->get(call, word(call, 0).text);
    return call->host->set(call, word(call, 1).text, value) ? THK_SUCCESS : THK_FAILURE;
}

static void copy_close(thk_call *call) { copy_tick(call); }
static thk_result stay(thk_call *call) {
    return call->host->errors(call) ? THK_ERROR : THK_RUNNING;
}

static thk_result roll_tick(thk_call *call) {
    call->host->assign(call, 0, thk_float(call->host->random(call)));
    return THK_SUCCESS;
}

/* `latch(x > 0)`, for 64 agents at once. */
static thk_outcome latch_positive_tick(thk_call *call, thk_lanes lanes) {
    const thk_host *host = call->host;
    double x[64];
    thk_lanes admitted = host->child_running(call, 0);
    thk_lanes known = host->floats(call, 0, lanes & ~host->running(call), x);
    for (unsigned lane = 0; lane < 64; lane++) {
        if ((known >> lane & 1) && x[lane] > 0) admitted |= (thk_lanes)1 << lane;
    }
    return host->tick_child_lanes(call, 0, admitted);
}

static void same(thk_call *call) { call->host->give(call, argument(call, 0)); }

static const thk_node_def nodes[] = {
    {.signature = "trace(agent: entity, label: string, fail_in: string = \"\")",
     .kind = THK_DECORATOR,
     .enter = trace_enter,
     .open = trace_open,
     .tick = trace_tick,
     .close = trace_close,
     .exit = trace_exit},
    {.signature = "tally(var counts: list<int>)",
     .kind = THK_DECORATOR,
     .memory = tallies,
     .memory_count = sizeof tallies / sizeof *tallies,
     .tick = tally_tick},
    {.signature = "copy(from: string, to: string)", .kind = THK_CONDITION, .tick = copy_tick},
    {.signature = "copy_on_close(from: string, to: string)", .tick = stay, .close = copy_close},
    {.signature = "roll(var into: float)", .tick = roll_tick},
    {.signature = "latch_positive(x: float)",
     .kind = THK_DECORATOR,
     .tick_lanes = latch_positive_tick},
};

static const thk_function_def functions[] = {{.signature = "same(x: T) -> T", .call = same}};

const thk_plugin thicket_plugin = {THK_PLUGIN_VERSION,           "probe",   nodes,
                                   sizeof nodes / sizeof *nodes, functions, 1};
