/* The memory check may refuse at any allocation. Each call is refused at its first check, then at
 * its second, and so on until it succeeds. The sanitizers find what a stopped call leaks. */
#include "random_tree.h"

#include "state/tick.h"
#include "value/convert.h"

#include <glob.h>
#include <thicket/plugin.h>

enum { RANDOM_BRAINS = 24, TICKS = 6, AGENTS = 10, ENTITIES = 30, MOST_OPEN = 256 };

typedef struct {
    Fixture fixture;
    uint64_t random;
    Arena arena;
    uint64_t open[MOST_OPEN];
    size_t open_count;
    size_t checks_left; /* the last of them is refused */
    size_t refusals;
} Game;

static bool count_down(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)world_bytes, (void)scratch_bytes;
    Game *game = context;
    assert_true(game->checks_left > 0);
    game->refusals += game->checks_left == 1;
    return --game->checks_left > 0;
}

static void refuse_check(Game *game, size_t nth) {
    game->checks_left = nth;
    thk_workspace_limit_memory(game->fixture.workspace, count_down, game);
}

/* Ends the limit. Returns whether the call was stopped. */
static bool was_refused(Game *game, thk_status status) {
    thk_workspace_limit_memory(game->fixture.workspace, NULL, NULL);
    assert_int_equal(status, game->checks_left ? THK_OK : THK_LIMIT);
    return status == THK_LIMIT;
}

static void expect_image(Game *game, thk_world *world, thk_image expected) {
    thk_image image = thk_world_save(world, game->fixture.workspace);
    assert_int_equal(image.size, expected.size);
    assert_memory_equal(image.bytes, expected.bytes, image.size);
    free((void *)image.bytes);
}

/* ---- Input that suits any brain ---- */

static thk_value any_of(Game *game, thk_value list) {
    return list.count ? thk_item(list, random_below(&game->random, list.count)) : thk_nil();
}

static thk_value random_row(Game *game, thk_value brain, uint64_t id) {
    Arena *arena = &game->arena;
    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(id));
    thk_value trees = thk_get(brain, "trees"), fields = thk_get(brain, "fields");
    if (id <= AGENTS && trees.count)
        wire_put(arena, &row, "tree", thk_item(trees, id % trees.count));
    else wire_put(arena, &row, "tags", any_of(game, thk_get(brain, "tags")));
    WireArray pos = {0};
    for (int axis = 0; axis < 2; axis++)
        PUSH_IN(arena, pos, thk_uint(random_below(&game->random, 12)));
    wire_put(arena, &row, "pos", wire_array(pos));
    for (size_t i = 0; i < fields.count; i++) {
        thk_value field = thk_item(fields, i);
        thk_value value = thk_is_text(thk_get(field, "type"), "bool")
                              ? thk_bool(random_below(&game->random, 2))
                              : thk_uint(1 + random_below(&game->random, ENTITIES));
        PUSH_IN(arena, row, (thk_entry){thk_get(field, "name"), value});
    }
    return wire_map(row);
}

static thk_tick_input random_input(Game *game, int tick) {
    Arena *arena = &game->arena;
    thk_value brain = thk_brain_describe(game->fixture.brain);
    WireArray rows = {0}, signals = {0}, removed = {0};
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        if (tick && random_below(&game->random, 15) == 0) PUSH_IN(arena, removed, thk_uint(id));
        else PUSH_IN(arena, rows, random_row(game, brain, id));
    }
    for (uint64_t id = 1; id <= AGENTS; id += 2) {
        WireMap signal = {0};
        wire_put(arena, &signal, "signal", any_of(game, thk_get(brain, "signals")));
        wire_put(arena, &signal, "to", thk_uint(id));
        PUSH_IN(arena, signals, wire_map(signal));
    }
    bool is_full = tick % 3 == 2;
    return (thk_tick_input){.dt = 0.3,
                            .full = is_full,
                            .succeeded = thk_packed(THK_U64, game->open, game->open_count),
                            .remove = is_full ? thk_nil() : wire_array(removed),
                            .update = wire_array(rows),
                            .signals = wire_array(signals)};
}

/* ---- The calls ---- */

static thk_status restore(Game *game, thk_image image, thk_world **world) {
    thk_world_def def = thk_world_def_default();
    return thk_world_restore(game->fixture.brain, &def, game->fixture.workspace, image, world,
                             NULL);
}

/* The tick that is not refused must give the same world as one without a limit. */
static void refuse_ticks(Game *game, thk_image before, const thk_tick_input *input,
                         thk_image after) {
    bool is_refused = true;
    for (size_t nth = 1; is_refused; nth++) {
        thk_world *world = NULL;
        thk_tick_output output;
        assert_int_equal(restore(game, before, &world), THK_OK);
        refuse_check(game, nth);
        is_refused =
            was_refused(game, thk_world_tick(world, game->fixture.workspace, input, &output, NULL));
        assert_true(is_refused || !thk_world_is_incomplete(world));
        if (!thk_world_is_incomplete(world)) expect_image(game, world, is_refused ? before : after);
        thk_world_destroy(world);
    }
}

static void refuse_restores(Game *game, thk_image image) {
    thk_world *world = NULL;
    for (size_t nth = 1; !world; nth++) {
        refuse_check(game, nth);
        bool is_refused = was_refused(game, restore(game, image, &world));
        assert_int_equal(is_refused, world == NULL);
    }
    expect_image(game, world, image);
    thk_world_destroy(world);
}

static void refuse_migrations(Game *game, thk_brain *brain) {
    thk_world *moved = NULL;
    for (size_t nth = 1; !moved; nth++) {
        refuse_check(game, nth);
        bool is_refused =
            was_refused(game, thk_world_migrate(game->fixture.world, brain, game->fixture.workspace,
                                                &moved, NULL));
        assert_int_equal(is_refused, moved == NULL);
    }
    thk_world_destroy(moved);
}

static void refuse_inspections(Game *game) {
    thk_value report;
    for (uint64_t id = 1; id <= AGENTS; id++) {
        if (!entity_find(&game->fixture.world->entities, id)) continue;
        size_t nth = 1;
        do refuse_check(game, nth++);
        while (was_refused(game, thk_world_inspect(game->fixture.world, game->fixture.workspace, id,
                                                   &report, NULL)));
        assert_int_equal(thk_get(report, "agent").as.uint, id);
    }
}

/* `other` is the brain to migrate to, or NULL for the same one. Takes over `registry`. */
static void play(thk_registry *registry, const char *source, thk_brain *other, uint64_t seed) {
    Game game = {fixture_open(registry, source), seed};
    Fixture *fixture = &game.fixture;
    fixture->workspace->limit.bytes_between_checks = 0;
    thk_image image = thk_world_save(fixture->world, fixture->workspace);
    for (int tick = 0; tick < TICKS; tick++) {
        thk_tick_input input = random_input(&game, tick);
        /* Node memory that is not in use can differ between a world and its restored copy. So the
         * expected image comes from a restored world too. */
        fixture_save_and_restore(fixture);
        fixture_tick_input(fixture, input);
        uint64_t started[MOST_OPEN];
        size_t count =
            fixture->output.start.count < MOST_OPEN ? fixture->output.start.count : MOST_OPEN;
        memcpy(started, fixture->output.start.ticket, count * sizeof *started);
        thk_image next = thk_world_save(fixture->world, fixture->workspace);
        refuse_ticks(&game, image, &input, next);
        free((void *)image.bytes);
        image = next;
        game.open_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (started[i] % 4) game.open[game.open_count++] = started[i];
        }
    }
    refuse_restores(&game, image);
    refuse_migrations(&game, other ? other : fixture->brain);
    refuse_inspections(&game);
    expect_image(&game, fixture->world, image);
    assert_true(game.refusals > 30);
    free((void *)image.bytes);
    scratch_free(&game.arena);
    fixture_close(fixture);
}

static void random_trees_stop_anywhere(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= RANDOM_BRAINS; seed++) {
        Text source = random_brain(seed, true), other_source = random_brain(seed + 1000, true);
        Fixture other = fixture_open(NULL, text_of(&other_source));
        play(NULL, text_of(&source), other.brain, seed);
        fixture_close(&other);
        text_free(&source);
        text_free(&other_source);
    }
}

extern const char zone_brain[];

static void demos_and_features_stop_anywhere(void **state) {
    (void)state;
    glob_t paths;
    assert_int_equal(glob(SOURCE_FOLDER "/clients/examples/*/*.brain", 0, NULL, &paths), 0);
    assert_int_equal(
        glob(SOURCE_FOLDER "/tests/bench/features/brains/*.brain", GLOB_APPEND, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = fopen(paths.gl_pathv[i], "r");
        assert_non_null(file);
        char *source = NULL;
        size_t capacity = 0;
        assert_true(getdelim(&source, &capacity, '\0', file) > 0);
        assert_int_equal(fclose(file), 0);
        play(NULL, source, NULL, i);
        free(source);
    }
    globfree(&paths);
    play(NULL, zone_brain, NULL, 1);
}

/* ---- A plugin's hook always returns ---- */

static int unfinished_hooks;

static thk_result collect_tick(thk_call *call) {
    const thk_host *host = call->host;
    unfinished_hooks++;
    thk_value items;
    if (host->argument(call, 0, &items)) {
        host->remember(call, 0, items);
        host->set(call, "kept", items);
    }
    assert_int_equal(host->recall(call, 0).kind, THK_ARRAY);
    assert_int_equal(host->get(call, "pos").count, 3);
    thk_result result = host->tick_child(call, 0);
    unfinished_hooks--;
    return result;
}

static void echo(thk_call *call) {
    unfinished_hooks++;
    thk_value items;
    if (call->host->argument(call, 0, &items)) call->host->give(call, items);
    unfinished_hooks--;
}

static void plugins_are_never_jumped_over(void **state) {
    (void)state;
    static const thk_memory memory = {"items", "list<int>", THK_KEPT};
    static const thk_node_def node = {.signature = "collect(items: list<int>)",
                                      .kind = THK_DECORATOR,
                                      .memory = &memory,
                                      .memory_count = 1,
                                      .tick = collect_tick};
    static const thk_function_def function = {.signature = "echo(items: list<int>) -> list<int>",
                                              .call = echo};
    static const thk_plugin plugin = {THK_PLUGIN_VERSION, "collector", &node, 1, &function, 1};
    thk_registry *registry = thk_registry_create();
    assert_int_equal(thk_registry_add_plugin(registry, &plugin, NULL), THK_OK);
    play(registry,
         "tag thing  signal hit  field hp: int  var kept: list<int>  action go(to: list<int>)\n"
         "tree t { collect(echo(range(0, hp * 50))) { collect(kept + [hp]) { add(kept, 1)  "
         "go(kept) } } }",
         NULL, 1);
    assert_int_equal(unfinished_hooks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_stop_anywhere),
                                       cmocka_unit_test(demos_and_features_stop_anywhere),
                                       cmocka_unit_test(plugins_are_never_jumped_over)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
