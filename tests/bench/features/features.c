/* The features, each as the work of one trial. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "load/workload.h"
#include "support/files.h"
#include "support/system.h"
#include "trial.h"

enum { TICKS = 30, QUERIES = 200, CHURNED_ONE_IN = 100, SIGNALLED_ONE_IN = 10 };

#define SET_COMMAND(trial, ...) snprintf((trial)->command, sizeof(trial)->command, __VA_ARGS__)

/* ---- Ticks ---- */

/* A game that `thicket load` makes up for a brain. */
typedef struct {
    const char *brain;
    uint32_t ticks;
    Clock first, later;
    /* Changes a later tick's input; may be NULL. */
    void (*reshape)(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick);
} Game;

static char *read_brain(const char *name) {
    char path[PATH_MAX];
    size_t size;
    snprintf(path, sizeof path, SOURCE_ROOT "/tests/bench/features/brains/%s.brain", name);
    return read_file(path, &size);
}

static bool play(Trial *trial, Game game) {
    char *source = read_brain(game.brain);
    bool played = source && trial_load(trial, source, UNTIMED);
    free(source);
    if (!played) return false;
    trial_create(trial);
    Workload *workload = generated_workload_create(NULL, 0, trial->brain, NULL, trial->size);
    void *state = workload->open_game(workload, 1);
    Arena arena = {0};
    for (uint32_t tick = 0; played && tick < game.ticks; tick++) {
        thk_tick_input input = workload->next_input(state);
        if (tick && game.reshape) game.reshape(&arena, &input, trial->size, tick);
        thk_tick_output output;
        played = trial_tick(trial, input, &output, tick ? game.later : game.first);
        if (played) workload->take_output(state, &output);
        scratch_reset(&arena);
    }
    scratch_free(&arena);
    workload->close_game(state);
    workload->destroy(workload);
    trial->units = (double)trial->size * (game.later == TIMED ? game.ticks - 1 : 1);
    return played;
}

static bool think(Trial *trial) {
    SET_COMMAND(trial, "load b.brain --quiet --connections 1 --rate 0 --ticks %d --agents %" PRIu32,
                TICKS, trial->size);
    return play(trial, (Game){trial->feature, TICKS, UNTIMED, TIMED, NULL});
}

static bool spawn(Trial *trial) {
    return play(trial, (Game){"sequences", 1, TIMED, UNTIMED, NULL});
}

static thk_value row_of(Arena *arena, thk_value columns, size_t row) {
    size_t rows = thk_get(columns, "id").count;
    thk_entry *entries = TAKE_ARRAY(arena, thk_entry, columns.count);
    for (size_t k = 0; k < columns.count; k++) {
        thk_value column = columns.as.entries[k].value;
        size_t width = column.count / rows;
        thk_value *parts = TAKE_ARRAY(arena, thk_value, width);
        for (size_t i = 0; i < width; i++) parts[i] = thk_item(column, row * width + i);
        entries[k].key = columns.as.entries[k].key;
        entries[k].value = width > 1 ? thk_array(parts, width) : parts[0];
    }
    return thk_map(entries, columns.count);
}

static void send_rows(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick) {
    (void)agents, (void)tick;
    thk_value columns = thk_item(input->update, 0);
    size_t count = thk_get(columns, "id").count;
    thk_value *rows = TAKE_ARRAY(arena, thk_value, count);
    for (size_t i = 0; i < count; i++) rows[i] = row_of(arena, columns, i);
    input->update = thk_array(rows, count);
}

static bool update_by_rows(Trial *trial) {
    return play(trial, (Game){"sequences", TICKS, UNTIMED, TIMED, send_rows});
}

/* Agents from all over the world are removed, and come back as new ones. */
static void replace_some(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick) {
    size_t count = agents / CHURNED_ONE_IN;
    uint32_t *ids = TAKE_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i * CHURNED_ONE_IN + mix(tick * agents + i) % CHURNED_ONE_IN;
    input->remove = thk_packed(THK_U32, ids, count);
    thk_entry *entries = TAKE_ARRAY(arena, thk_entry, 2);
    entries[0] = thk_pair("id", input->remove);
    entries[1] = thk_pair("tree", thk_string("agent"));
    thk_value *updates = TAKE_ARRAY(arena, thk_value, 2);
    updates[0] = thk_item(input->update, 0);
    updates[1] = thk_map(entries, 2);
    input->update = thk_array(updates, 2);
}

static bool churn(Trial *trial) {
    return play(trial, (Game){"queues", TICKS, UNTIMED, TIMED, replace_some});
}

static void signal_some(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick) {
    size_t count = agents / SIGNALLED_ONE_IN;
    thk_value *signals = TAKE_ARRAY(arena, thk_value, count);
    for (uint32_t i = 0; i < count; i++) {
        thk_entry *entries = TAKE_ARRAY(arena, thk_entry, 4);
        entries[3] = thk_pair("against", thk_uint(i));
        entries[0] = thk_pair("signal", thk_string("help"));
        entries[1] = thk_pair("to", thk_uint(mix(tick * agents + i) % agents));
        entries[2] = thk_pair("args", thk_map(&entries[3], 1));
        signals[i] = thk_map(entries, 3);
    }
    input->signals = thk_array(signals, count);
}

static bool signal_from_game(Trial *trial) {
    return play(trial, (Game){"signals", TICKS, UNTIMED, TIMED, signal_some});
}

/* ---- Calls on a world that is under way ---- */

static bool set_up(Trial *trial, const char *brain) {
    return play(trial, (Game){brain, TICKS, UNTIMED, UNTIMED, NULL});
}

static bool save(Trial *trial) {
    SET_COMMAND(trial, "call world.save '{\"world\": \"w\"}'");
    return set_up(trial, "maps") && trial_save_and_restore(trial, TIMED, UNTIMED);
}

static bool restore(Trial *trial) {
    return set_up(trial, "maps") && trial_save_and_restore(trial, UNTIMED, TIMED);
}

static bool recover(Trial *trial) { return set_up(trial, "maps"); }

static bool reload(Trial *trial) {
    SET_COMMAND(trial, "push b.brain");
    char *source = read_brain("maps"), *number = source ? strstr(source, "> 4") : NULL;
    if (number) number[2] = '5';
    bool done = number && set_up(trial, "maps") && trial_load(trial, source, TIMED);
    free(source);
    return done;
}

static bool inspect(Trial *trial) {
    bool done = set_up(trial, "tasks");
    for (uint32_t i = 0; done && i < QUERIES; i++)
        done = trial_inspect(trial, mix(i) % trial->size);
    trial->units = QUERIES;
    return done;
}

static bool plan(Trial *trial) {
    bool done = play(trial, (Game){"roles", 1, UNTIMED, UNTIMED, NULL});
    for (uint32_t i = 0; done && i < QUERIES; i++)
        done = trial_plan(trial, 1 + mix(i) % (trial->size - 1), "warm and wood == 2");
    trial->units = QUERIES;
    return done;
}

/* ---- Source ---- */

enum { NODES_PER_TREE = 5 };

/* Each format is given the tree's number, as "%1$u". The caller frees the result. */
static char *repeat(const Trial *trial, const char *before, const char *each, const char *after) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) abort();
    fputs(before, out);
    for (unsigned i = 0; i < trial->size / NODES_PER_TREE; i++) fprintf(out, each, i);
    fputs(after, out);
    fclose(out);
    return text;
}

static bool compile(Trial *trial) {
    SET_COMMAND(trial, "check b.brain");
    trial->units = trial->size;
    char *source = repeat(trial, "field hp: int\naction rest\n",
                          "action work%1$u(speed: float)\n"
                          "tree t%1$u { selector { when(hp * 2 > %1$u) { work%1$u(hp / 3) }  "
                          "cooldown(2s) { rest } } }\n",
                          "");
    bool done = trial_load(trial, source, TIMED);
    free(source);
    return done;
}

/* Frees `text`. */
static bool import(Trial *trial, char *text) {
    SET_COMMAND(trial, "import trees");
    trial->units = trial->size;
    bool written = trial_write(trial, "trees", text, strlen(text));
    free(text);
    return written;
}

static bool import_xml(Trial *trial) {
    return import(trial,
                  repeat(trial, "<root BTCPP_format='4'>\n",
                         "<BehaviorTree ID='T%1$u'><Fallback><Inverter><Work%1$u/></Inverter>"
                         "<Repeat num_cycles='3'><Rest/></Repeat></Fallback>"
                         "</BehaviorTree>\n",
                         "</root>\n"));
}

static bool import_json(Trial *trial) {
    return import(trial,
                  repeat(trial, "{\"trees\": [",
                         "{\"id\": \"t%1$u\", \"title\": \"T%1$u\", \"root\": \"a\", \"nodes\": {"
                         "\"a\": {\"name\": \"MemPriority\", \"children\": [\"b\", \"d\", \"e\"]},"
                         "\"b\": {\"name\": \"Inverter\", \"child\": \"c\"},"
                         "\"c\": {\"name\": \"Work%1$u\"}, \"d\": {\"name\": \"Rest\"},"
                         "\"e\": {\"name\": \"Runner\"}}},\n",
                         "{\"id\": \"z\", \"title\": \"Z\", \"root\": \"a\", \"nodes\": "
                         "{\"a\": {\"name\": \"Rest\"}}}]}\n"));
}

#define AGENTS .sizes = {100, 10000, 100000}
#define NODES .sizes = {50, 2000, 20000}
#define THINKING(name)                                                                             \
    { name, "agent-tick", think, AGENTS }

const Feature features[] = {
    THINKING("expressions"),
    THINKING("sequences"),
    THINKING("concurrent"),
    THINKING("choosers"),
    THINKING("machines"),
    THINKING("decorators"),
    THINKING("lists"),
    THINKING("maps"),
    THINKING("tasks"),
    THINKING("space"),
    THINKING("signals"),
    THINKING("claims"),
    THINKING("queues"),
    THINKING("achieve"),
    THINKING("roles"),
    {"rows", "agent-tick", update_by_rows, AGENTS},
    {"churn", "agent-tick", churn, AGENTS},
    {"stimuli", "agent-tick", signal_from_game, AGENTS},
    {"spawn", "agent", spawn, AGENTS},
    {"plan", "query", plan, AGENTS},
    {"inspect", "query", inspect, AGENTS},
    {"compile", "node", compile, NODES},
    {"reload", "agent", reload, AGENTS},
    {"save", "agent", save, AGENTS},
    {"restore", "agent", restore, AGENTS},
    {"recover", "agent", recover, AGENTS, .is_recovery = true},
    {"import-xml", "node", import_xml, NODES},
    {"import-json", "node", import_json, NODES},
    {0},
};
