/* Properties that hold for any tree, on seeded random ones. */
#include "random_tree.h"

#include "eval/life_cycle.h"

enum {
    BRAINS = 120,
    TICKS = 40,
    THINGS = 24,
    FIRST_THING = 1000,
    MOST_AGENTS = 201,
    MOST_OPEN = 64
};

/* A game whose input to an agent depends only on the seed, the tick and that agent's own commands.
 */
typedef struct {
    Fixture fixture;
    uint64_t seed;
    int tick;
    struct {
        bool exists;
        struct {
            uint64_t ticket, serial;
        } open[MOST_OPEN];
        size_t open_count;
        uint64_t starts;
        int64_t claims;
        Text history;
    } agents[MOST_AGENTS];
    uint64_t last_ticket;
    size_t cancels, amends;
    VECTOR(thk_value) updates, results[2], removals, signals;
    Arena arena;
} Game;

static uint64_t fate(const Game *game, uint64_t id, uint64_t topic, unsigned bound) {
    uint64_t state = game->seed * 1000003 + id * 10007 + topic * 101;
    state = random_next(&state) + (uint64_t)game->tick;
    return random_below(&state, bound);
}

static thk_value entity_row(Game *game, uint64_t id, bool is_new) {
    Arena *arena = &game->arena;
    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(id));
    if (id >= FIRST_THING) wire_put(arena, &row, "tags", thk_string("thing"));
    else if (is_new || fate(game, id, 1, 40) == 0)
        wire_put(arena, &row, "tree", thk_string(fate(game, id, 2, 6) ? "main" : "other"));
    if (id < FIRST_THING && fate(game, id, 3, 30) == 0)
        wire_put(arena, &row, "think", thk_float(0.1 * (double)fate(game, id, 4, 3)));
    if (fate(game, id, 5, 4) == 0) wire_put(arena, &row, "a", thk_bool(fate(game, id, 6, 2)));
    if (fate(game, id, 7, 6) == 0) wire_put(arena, &row, "b", thk_bool(fate(game, id, 8, 2)));
    if (is_new || fate(game, id, 9, 5) == 0)
        wire_put(arena, &row, "hp", thk_uint(fate(game, id, 10, 10)));
    if (is_new || fate(game, id, 11, 8) == 0)
        wire_put(arena, &row, "foe", thk_uint(FIRST_THING + fate(game, id, 12, THINGS)));
    WireArray pos = {0};
    for (uint64_t axis = 0; axis < 2; axis++)
        PUSH_IN(arena, pos, thk_uint(fate(game, id, 13 + axis, 12)));
    if (is_new || fate(game, id, 15, 3) == 0) wire_put(arena, &row, "pos", wire_array(pos));
    return wire_map(row);
}

static void report_results(Game *game, uint64_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < game->agents[id].open_count; i++) {
        uint64_t serial = game->agents[id].open[i].serial,
                 outcome = fate(game, id, 100 + serial, 9);
        game->agents[id].open[kept] = game->agents[id].open[i];
        WireMap result = {0};
        wire_put(&game->arena, &result, "ticket", thk_uint(game->agents[id].open[i].ticket));
        if (outcome < 2) wire_put(&game->arena, &result, "value", thk_uint(serial));
        if (outcome < 3) PUSH_IN(&game->arena, game->results[outcome == 2], wire_map(result));
        else kept++;
    }
    game->agents[id].open_count = kept;
}

static void prepare_agent(Game *game, uint64_t id) {
    report_results(game, id);
    if (fate(game, id, 16, 60) == 0) {
        PUSH_IN(&game->arena, game->removals, thk_uint(id));
        game->agents[id].exists = false;
        game->agents[id].open_count = 0;
    }
    PUSH_IN(&game->arena, game->updates, entity_row(game, id, !game->agents[id].exists));
    game->agents[id].exists = true;
    WireMap signal = {0};
    wire_put(&game->arena, &signal, "signal", thk_string("hit"));
    wire_put(&game->arena, &signal, "to", thk_uint(id));
    if (fate(game, id, 17, 5) == 0) PUSH_IN(&game->arena, game->signals, wire_map(signal));
}

/* Fails unless the ticket is open, and this agent's. */
static size_t find_open(const Game *game, uint64_t agent, uint64_t ticket) {
    size_t at = 0;
    while (at < game->agents[agent].open_count && game->agents[agent].open[at].ticket != ticket)
        at++;
    if (at == game->agents[agent].open_count)
        fail_msg("brain %d: ticket %d is not open", (int)game->seed, (int)ticket);
    return at;
}

static void take_starts(Game *game, const thk_starts *starts, bool are_amends) {
    const thk_value *argument = starts->arguments;
    for (size_t i = 0; i < starts->count; i++) {
        uint64_t id = starts->agent[i];
        assert_true(i == 0 || starts->agent[i - 1] <= id);
        text_add(&game->agents[id].history, " %d:%c%u", game->tick, are_amends ? '~' : '+',
                 starts->action[i]);
        for (size_t k = 0; k < game->fixture.output.actions[starts->action[i]].parameter_count; k++)
            text_add_value(&game->agents[id].history, *argument++);
        if (are_amends) find_open(game, id, starts->ticket[i]);
        if (are_amends || !starts->ticket[i]) continue;
        assert_int_equal(starts->ticket[i], ++game->last_ticket);
        size_t at = game->agents[id].open_count++;
        assert_true(at < MOST_OPEN);
        game->agents[id].open[at].ticket = starts->ticket[i];
        game->agents[id].open[at].serial = game->agents[id].starts++;
    }
}

static void take_output(Game *game) {
    const thk_tick_output *output = &game->fixture.output;
    assert_int_equal(output->rejected_count, 0);
    for (size_t i = 0; i < output->cancel.count; i++) {
        uint64_t id = output->cancel.agent[i];
        size_t at = find_open(game, id, output->cancel.ticket[i]);
        text_add(&game->agents[id].history, " %d:-%d", game->tick,
                 (int)game->agents[id].open[at].serial);
        game->agents[id].open[at] = game->agents[id].open[--game->agents[id].open_count];
    }
    take_starts(game, &output->start, false);
    take_starts(game, &output->amend, true);
    for (size_t i = 0; i < output->claims.count; i++) {
        thk_value news = output->claims.as.items[i];
        int64_t *claims = &game->agents[thk_get(news, "agent").as.uint].claims;
        *claims += thk_get(news, "held").as.boolean ? 1 : -1;
        assert_true(*claims >= 0);
    }
    game->cancels += output->cancel.count;
    game->amends += output->amend.count;
    size_t open = 0;
    for (size_t id = 0; id < MOST_AGENTS; id++) open += game->agents[id].open_count;
    assert_int_equal(thk_world_get_stats(game->fixture.world).open_tickets, open);
}

static void check_running_bits(const Game *game, const Block *block, const Node *node,
                               Lanes allowed) {
    Lanes bits = block->words[node->word], taken = 0;
    if (bits & ~allowed)
        fail_msg("brain %d: '%s' on line %u runs, and its parent doesn't", (int)game->seed,
                 node->title, node->site.line);
    FOR_EACH_CHILD (child, node) {
        check_running_bits(game, block, child, bits & ~taken);
        if (!node->type->is_concurrent) taken |= block->words[child->word];
    }
}

static void play_tick(Game *game, const uint64_t *ids, size_t count) {
    scratch_reset(&game->arena);
    memset(&game->updates, 0, offsetof(Game, arena) - offsetof(Game, updates));
    for (size_t i = 0; i < count; i++) prepare_agent(game, ids[i]);
    for (uint64_t id = FIRST_THING; id < FIRST_THING + THINGS; id++) {
        if (fate(game, id, 16, 25) == 0) PUSH_IN(&game->arena, game->removals, thk_uint(id));
        else PUSH_IN(&game->arena, game->updates, entity_row(game, id, game->tick == 0));
    }
#define LIST(vector) thk_array((vector).items, (vector).count)
    fixture_tick_input(&game->fixture, (thk_tick_input){.dt = 0.1,
                                                        .succeeded = LIST(game->results[0]),
                                                        .failed = LIST(game->results[1]),
                                                        .remove = LIST(game->removals),
                                                        .update = LIST(game->updates),
                                                        .signals = LIST(game->signals)});
    take_output(game);
    const Blocks *blocks = &game->fixture.world->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        if (blocks->all[i] && blocks->all[i]->tree->root)
            check_running_bits(game, blocks->all[i], blocks->all[i]->tree->root,
                               blocks->all[i]->occupied);
    }
    game->tick++;
}

typedef enum { PLAIN, PORTABLE, TRACED, RESTORED, RELOADED } Manner;

static void reload(Game *game) {
    Text source = random_brain(game->seed + (uint64_t)game->tick / 20, true);
    thk_error error;
    if (fixture_reload(&game->fixture, source.bytes, &error) != THK_OK)
        fail_msg("%s", error.message);
    text_free(&source);
}

/* Plays a random game. At the end, removes every agent's tree, which must close every ticket and
 * claim. */
static Game *play(uint64_t seed, bool is_social, const uint64_t *ids, size_t count, Manner manner) {
    Game *game = memory_zeroed(sizeof *game);
    Text source = random_brain(seed, is_social);
    thk_registry *registry = thk_registry_create();
    if (manner == PORTABLE) thk_registry_use_portable_code(registry);
    if (manner == TRACED) thk_registry_allow_tracing(registry);
    game->fixture = fixture_open(registry, source.bytes);
    if (manner == TRACED) thk_workspace_watch(game->fixture.workspace, ids[0]);
    game->seed = seed;
    text_free(&source);
    while (game->tick < TICKS) {
        play_tick(game, ids, count);
        if (manner == RESTORED) fixture_save_and_restore(&game->fixture);
        if (manner == RELOADED && game->tick % 10 == 0) reload(game);
    }
    thk_entry last[] = {thk_pair("id", thk_packed(THK_U64, ids, count)),
                        thk_pair("tree", thk_nil())};
    thk_value update = thk_map(last, 2);
    fixture_tick_input(&game->fixture, (thk_tick_input){.update = thk_array(&update, 1)});
    take_output(game);
    for (size_t id = 0; id < MOST_AGENTS; id++) {
        assert_int_equal(game->agents[id].open_count, 0);
        assert_int_equal(game->agents[id].claims, 0);
    }
    for (uint64_t id = FIRST_THING; id < FIRST_THING + THINGS; id++) {
        if (entity_find(&game->fixture.world->entities, id))
            assert_int_equal(thk_get(fixture_inspect(&game->fixture, id), "claimed").count, 0);
    }
    return game;
}

static void finish(Game *game) {
    fixture_close(&game->fixture);
    scratch_free(&game->arena);
    for (size_t id = 0; id < MOST_AGENTS; id++) text_free(&game->agents[id].history);
    free(game);
}

static void list_ids(uint64_t *ids, size_t count, uint64_t shuffle) {
    for (size_t i = 0; i < count; i++) {
        size_t other = shuffle ? random_below(&shuffle, (unsigned)i + 1) : i;
        ids[i] = ids[other];
        ids[other] = i;
    }
}

static void assert_same_history(const Game *a, const Game *b, uint64_t id) {
    const char *first = text_of(&a->agents[id].history), *second = text_of(&b->agents[id].history);
    if (strcmp(first, second) != 0)
        fail_msg("brain %d, agent %d:\n%.300s\n%.300s", (int)a->seed, (int)id, first, second);
}

static void an_agent_decides_the_same_alone_as_in_a_crowd(void **state) {
    (void)state;
    size_t cancels = 0, amends = 0;
    for (uint64_t seed = 1; seed <= BRAINS; seed++) {
        uint64_t ids[MOST_AGENTS] = {0};
        list_ids(ids, MOST_AGENTS, seed);
        Game *crowd = play(seed, false, ids, MOST_AGENTS, PLAIN);
        for (size_t i = 0; i < MOST_AGENTS; i += 40) {
            Game *alone = play(seed, false, &ids[i], 1, PLAIN);
            assert_same_history(crowd, alone, ids[i]);
            finish(alone);
        }
        cancels += crowd->cancels;
        amends += crowd->amends;
        finish(crowd);
    }
    assert_true(cancels > 10000 && amends > 100);
}

static void neither_the_order_of_creation_nor_the_cpu_matters(void **state) {
    (void)state;
    enum { AGENTS = 90 };
    for (uint64_t seed = 1001; seed <= 1000 + BRAINS; seed++) {
        uint64_t in_order[AGENTS] = {0}, shuffled[AGENTS] = {0};
        list_ids(in_order, AGENTS, 0);
        list_ids(shuffled, AGENTS, seed);
        Game *first = play(seed, true, in_order, AGENTS, PLAIN),
             *second = play(seed, true, shuffled, AGENTS, PORTABLE);
        for (uint64_t id = 0; id < AGENTS; id++) assert_same_history(first, second, id);
        finish(first);
        finish(second);
    }
}

static void assert_no_difference(Manner manner) {
    enum { AGENTS = 70 };
    for (uint64_t seed = 1001; seed <= 1000 + BRAINS; seed++) {
        uint64_t ids[AGENTS] = {0};
        list_ids(ids, AGENTS, seed);
        Game *unbroken = play(seed, true, ids, AGENTS, PLAIN),
             *other = play(seed, true, ids, AGENTS, manner);
        for (uint64_t id = 0; id < AGENTS; id++) assert_same_history(unbroken, other, id);
        finish(unbroken);
        finish(other);
    }
}

static void a_restored_world_goes_on_as_the_saved_one(void **state) {
    (void)state;
    assert_no_difference(RESTORED);
}

static void tracing_changes_no_decision(void **state) {
    (void)state;
    assert_no_difference(TRACED);
}

/* `play` checks that every ticket and claim is closed exactly once. */
static void a_reload_loses_no_ticket_or_claim(void **state) {
    (void)state;
    uint64_t ids[MOST_AGENTS] = {0};
    list_ids(ids, 70, 0);
    for (uint64_t seed = 2001; seed <= 2000 + BRAINS; seed++)
        finish(play(seed, true, ids, 70, RELOADED));
}

/* A damaged image must be refused, or give a world that can be ticked. The sanitizers detect any
 * memory error. */
static void a_damaged_image_does_no_harm(void **state) {
    (void)state;
    size_t refused = 0, taken = 0;
    for (uint64_t seed = 3001; seed <= 3000 + BRAINS; seed++) {
        uint64_t ids[] = {3, 1, 2}, random = seed;
        Text source = random_brain(seed, true);
        Game *game = memory_zeroed(sizeof *game);
        *game = (Game){fixture_open(NULL, source.bytes), seed};
        while (game->tick < 12) play_tick(game, ids, LENGTH(ids));
        thk_image image = thk_world_save(game->fixture.world, game->fixture.workspace);
        thk_world_def def = thk_world_def_default();
        for (int round = 0; round < 150; round++) {
            uint8_t *byte = (uint8_t *)&image.bytes[image.size - 1 -
                                                    random_below(&random, (unsigned)image.size /
                                                                              (round % 2 ? 1 : 3))],
                    old = *byte;
            *byte = (uint8_t)random_below(&random, round % 3 ? 4 : 256);
            thk_world *world = NULL;
            refused += thk_world_restore(game->fixture.brain, &def, game->fixture.workspace, image,
                                         &world, NULL) != THK_OK;
            taken += world != NULL;
            *byte = old;
            thk_tick_output output;
            for (int tick = 0; world && tick < 4; tick++)
                thk_world_tick(world, game->fixture.workspace,
                               &(thk_tick_input){.dt = 0.1, .resync = tick == 2}, &output, NULL);
            thk_world_destroy(world);
        }
        free((void *)image.bytes);
        text_free(&source);
        finish(game);
    }
    assert_true(refused > 1000 && taken > 1000);
}

/* Fails if a node is missing from random_tree.c, so that the tests above cover every new node. */
static void the_brains_use_every_node(void **state) {
    (void)state;
    Text all = {0};
    for (uint64_t seed = 1001; seed <= 1000 + BRAINS; seed++) {
        Text brain = random_brain(seed, true);
        text_add(&all, "%s", brain.bytes);
        text_free(&brain);
    }
    thk_registry *registry = thk_registry_create();
    thk_value nodes = thk_get(thk_registry_describe(registry), "nodes");
    for (size_t i = 0; i < nodes.count; i++) {
        const char *name = thk_get(nodes.as.items[i], "name").as.text;
        if (!strstr(text_of(&all), name)) fail_msg("no random brain uses '%s'", name);
    }
    thk_registry_destroy(registry);
    text_free(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_agent_decides_the_same_alone_as_in_a_crowd),
        cmocka_unit_test(neither_the_order_of_creation_nor_the_cpu_matters),
        cmocka_unit_test(a_restored_world_goes_on_as_the_saved_one),
        cmocka_unit_test(tracing_changes_no_decision),
        cmocka_unit_test(a_reload_loses_no_ticket_or_claim),
        cmocka_unit_test(a_damaged_image_does_no_harm),
        cmocka_unit_test(the_brains_use_every_node)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
