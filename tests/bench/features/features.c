/* The list of features, and the work that is timed for each. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "feature_run.h"
#include "load/workload.h"
#include "support/files.h"
#include "support/system.h"

enum {
    TICKS = 30,
    QUERIES = 200,
    CHURNED_ONE_IN = 100,
    SIGNALLED_ONE_IN = 10,
    AGENTS_PER_WALL = 4
};

#define SET_COMMAND(run, ...) snprintf((run)->command, sizeof(run)->command, __VA_ARGS__)

/* ---- Ticks ---- */

/* A game that `thicket load` makes up for a brain. */
typedef struct {
    const char *brain;
    uint32_t ticks;
    TimingMode first, later;
    /* Changes a later tick's input; may be NULL. */
    void (*reshape)(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick);
} Game;

static char *read_brain(const char *name) {
    char path[PATH_MAX];
    size_t size;
    snprintf(path, sizeof path, SOURCE_ROOT "/tests/bench/features/brains/%s.brain", name);
    return read_file(path, &size);
}

static bool play(FeatureRun *run, Game game) {
    char *source = read_brain(game.brain);
    bool played = source && feature_run_load(run, source, UNTIMED);
    free(source);
    if (!played) return false;
    feature_run_create(run);
    Workload *workload = generated_workload_create(NULL, 0, run->brain, NULL, run->size);
    void *state = workload->open_game(workload, 1);
    Arena arena = {0};
    for (uint32_t tick = 0; played && tick < game.ticks; tick++) {
        thk_tick_input input = workload->next_input(state);
        if (tick && game.reshape) game.reshape(&arena, &input, run->size, tick);
        thk_tick_output output;
        played = feature_run_tick(run, input, &output, tick ? game.later : game.first);
        if (played) workload->take_output(state, &output);
        scratch_reset(&arena);
    }
    scratch_free(&arena);
    workload->close_game(state);
    workload->destroy(workload);
    run->units = (double)run->size * (game.later == TIMED ? game.ticks - 1 : 1);
    return played;
}

static bool think(FeatureRun *run) {
    SET_COMMAND(run, "load b.brain --quiet --connections 1 --rate 0 --ticks %d --agents %" PRIu32,
                TICKS, run->size);
    return play(run, (Game){run->feature, TICKS, UNTIMED, TIMED, NULL});
}

static bool spawn(FeatureRun *run) {
    return play(run, (Game){"sequences", 1, TIMED, UNTIMED, NULL});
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

static bool update_by_rows(FeatureRun *run) {
    return play(run, (Game){"sequences", TICKS, UNTIMED, TIMED, send_rows});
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

static bool churn(FeatureRun *run) {
    return play(run, (Game){"queues", TICKS, UNTIMED, TIMED, replace_some});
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

static bool signal_from_game(FeatureRun *run) {
    return play(run, (Game){"signals", TICKS, UNTIMED, TIMED, signal_some});
}

static thk_value copy_map(Arena *arena, const thk_entry *entries, size_t count) {
    return thk_map(memcpy(TAKE_ARRAY(arena, thk_entry, count), entries, count * sizeof *entries),
                   count);
}

/* Triangles on a square that is `side` wide. Their ids come after the agents'. */
static thk_value walls_of(Arena *arena, uint32_t agents, uint32_t side) {
    enum { NUMBERS = 9 };
    uint32_t count = agents / AGENTS_PER_WALL, *ids = TAKE_ARRAY(arena, uint32_t, count);
    thk_value *boundaries = TAKE_ARRAY(arena, thk_value, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = mix(2 * i) % side, y = mix(2 * i + 1) % side;
        uint32_t corners[NUMBERS] = {x, y, 0, x + 6, y + 1, 0, x + 1, y + 6, 0};
        ids[i] = agents + i;
        boundaries[i] = thk_packed(
            THK_U32, memcpy(TAKE_ARRAY(arena, uint32_t, NUMBERS), corners, sizeof corners),
            NUMBERS);
    }
    thk_entry entries[] = {thk_pair("id", thk_packed(THK_U32, ids, count)),
                           thk_pair("tags", thk_string("wall")),
                           thk_pair("boundary", thk_array(boundaries, count))};
    return copy_map(arena, entries, COUNT_OF(entries));
}

/* Tick 1 brings the walls and a whole heatmap, and each later tick a patch. */
static void send_terrain(Arena *arena, thk_tick_input *input, uint32_t agents, uint32_t tick) {
    enum { CELL = 4, PATCH_SIDE = 16 };
    uint32_t side = (uint32_t)(10 * sqrt(agents)), cells = side / CELL;
    uint32_t *numbers = TAKE_ARRAY(arena, uint32_t, 4), *size = &numbers[2];
    numbers[0] = numbers[1] = mix(tick) % (cells - PATCH_SIDE);
    size[0] = size[1] = tick == 1 ? cells : PATCH_SIDE;
    size_t count = (size_t)size[0] * size[1];
    uint8_t *values = TAKE_ARRAY(arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++) values[i] = (uint8_t)mix(tick + i);
    thk_entry parts[] = {tick == 1 ? thk_pair("cell", thk_uint(CELL))
                                   : thk_pair("at", thk_packed(THK_U32, numbers, 2)),
                         thk_pair("size", thk_packed(THK_U32, size, 2)),
                         thk_pair("values", thk_packed(THK_U8, values, count))};
    thk_entry danger = thk_pair("danger", copy_map(arena, parts, COUNT_OF(parts)));
    input->globals = copy_map(arena, &danger, 1);
    if (tick > 1) return;
    thk_value *updates = TAKE_ARRAY(arena, thk_value, 2);
    updates[0] = thk_item(input->update, 0);
    updates[1] = walls_of(arena, agents, side);
    input->update = thk_array(updates, 2);
}

static bool choose_positions(FeatureRun *run) {
    return play(run, (Game){"positions", TICKS, UNTIMED, TIMED, send_terrain});
}

/* ---- Calls on a world that is under way ---- */

static bool set_up(FeatureRun *run, const char *brain) {
    return play(run, (Game){brain, TICKS, UNTIMED, UNTIMED, NULL});
}

static bool save(FeatureRun *run) {
    SET_COMMAND(run, "call world.save '{\"world\": \"w\"}'");
    return set_up(run, "maps") && feature_run_save_and_restore(run, TIMED, UNTIMED);
}

static bool restore(FeatureRun *run) {
    return set_up(run, "maps") && feature_run_save_and_restore(run, UNTIMED, TIMED);
}

static bool recover(FeatureRun *run) { return set_up(run, "maps"); }

static bool reload(FeatureRun *run) {
    SET_COMMAND(run, "push b.brain");
    char *source = read_brain("maps"), *number = source ? strstr(source, "> 4") : NULL;
    if (number) number[2] = '5';
    bool done = number && set_up(run, "maps") && feature_run_load(run, source, TIMED);
    free(source);
    return done;
}

static bool inspect(FeatureRun *run) {
    bool done = set_up(run, "tasks");
    for (uint32_t i = 0; done && i < QUERIES; i++)
        done = feature_run_inspect(run, mix(i) % run->size);
    run->units = QUERIES;
    return done;
}

static bool plan(FeatureRun *run) {
    bool done = play(run, (Game){"roles", 1, UNTIMED, UNTIMED, NULL});
    for (uint32_t i = 0; done && i < QUERIES; i++)
        done = feature_run_plan(run, 1 + mix(i) % (run->size - 1), "warm and wood == 2");
    run->units = QUERIES;
    return done;
}

/* ---- Source ---- */

enum { NODES_PER_TREE = 5 };

/* Each format is given the tree's number, as "%1$u". The caller frees the result. */
static char *repeat(const FeatureRun *run, const char *before, const char *each,
                    const char *after) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) abort();
    fputs(before, out);
    for (unsigned i = 0; i < run->size / NODES_PER_TREE; i++) fprintf(out, each, i);
    fputs(after, out);
    fclose(out);
    return text;
}

static bool compile(FeatureRun *run) {
    SET_COMMAND(run, "check b.brain");
    run->units = run->size;
    char *source = repeat(run, "field hp: int\naction rest\n",
                          "action work%1$u(speed: float)\n"
                          "tree t%1$u { selector { when(hp * 2 > %1$u) { work%1$u(hp / 3) }  "
                          "cooldown(2s) { rest } } }\n",
                          "");
    bool done = feature_run_load(run, source, TIMED);
    free(source);
    return done;
}

/* Frees `text`. */
static bool import(FeatureRun *run, char *text) {
    SET_COMMAND(run, "import trees");
    run->units = run->size;
    bool written = feature_run_write(run, "trees", text, strlen(text));
    free(text);
    return written;
}

static bool import_xml(FeatureRun *run) {
    return import(run, repeat(run, "<root BTCPP_format='4'>\n",
                              "<BehaviorTree ID='T%1$u'><Fallback><Inverter><Work%1$u/></Inverter>"
                              "<Repeat num_cycles='3'><Rest/></Repeat></Fallback>"
                              "</BehaviorTree>\n",
                              "</root>\n"));
}

static bool import_json(FeatureRun *run) {
    return import(run,
                  repeat(run, "{\"trees\": [",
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
    THINKING("keys"),
    THINKING("records"),
    THINKING("tables"),
    THINKING("tasks"),
    THINKING("bound_names"),
    THINKING("tree_reuse"),
    THINKING("space"),
    THINKING("searches"),
    THINKING("maths"),
    {"positions", "agent-tick", choose_positions, AGENTS},
    THINKING("signals"),
    THINKING("kept_signals"),
    THINKING("cleanup"),
    THINKING("abilities"),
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
