/* Properties that hold for any tree, on seeded random ones. */
#include "random_game.h"

typedef enum { PLAIN, PORTABLE, TRACED, RESTORED } Manner;

static Game *play(uint64_t seed, bool is_social, const uint64_t *ids, size_t count, Manner manner) {
    Text source = random_brain(seed, is_social);
    thk_registry *registry = thk_registry_create();
    if (manner == PORTABLE) thk_registry_use_portable_code(registry);
    if (manner == TRACED) thk_registry_allow_tracing(registry);
    Game *game = game_open(seed, registry, source.bytes);
    if (manner == TRACED) thk_workspace_watch(game->fixture.workspace, ids[0]);
    text_free(&source);
    while (game->tick < TICKS) {
        game_play_tick(game, ids, count);
        if (manner == RESTORED) fixture_save_and_restore(&game->fixture);
    }
    game_end(game, ids, count);
    return game;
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
            game_close(alone);
        }
        cancels += crowd->cancels;
        amends += crowd->amends;
        game_close(crowd);
    }
    assert_true(cancels > (size_t)90 * BRAINS && amends > BRAINS);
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
        game_close(first);
        game_close(second);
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
        game_close(unbroken);
        game_close(other);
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

/* A damaged image must be refused, or give a world that can be ticked. The sanitizers detect any
 * memory error. */
static void a_damaged_image_does_no_harm(void **state) {
    (void)state;
    size_t refused = 0, taken = 0;
    for (uint64_t seed = 3001; seed <= 3000 + BRAINS; seed++) {
        uint64_t ids[] = {3, 1, 2}, random = seed;
        Text source = random_brain(seed, true);
        Game *game = game_open(seed, NULL, source.bytes);
        while (game->tick < 12) game_play_tick(game, ids, LENGTH(ids));
        /* The image then also has what a reload leaves for the next tick. */
        BrainEdits edits = {.are_harmful = true};
        for (size_t i = 0; i < MOST_EDITED_PLACES; i++)
            edits.versions[i] = random_below(&random, 9) ? 0 : (uint8_t)i;
        Text edited = random_edited_brain(seed, true, &edits);
        assert_int_equal(
            fixture_reload(&game->fixture, seed % 2 ? edited.bytes : source.bytes, NULL), THK_OK);
        text_free(&edited);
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
        game_close(game);
    }
    assert_true(refused > (size_t)9 * BRAINS && taken > (size_t)9 * BRAINS);
}

/* Fails if a node is missing from random_tree.c, so that the tests above cover every new node. */
static void the_brains_use_every_node(void **state) {
    (void)state;
    Text all = {0};
    for (uint64_t seed = 1001; seed <= 1000 + ALL_BRAINS; seed++) {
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
        cmocka_unit_test(a_damaged_image_does_no_harm),
        cmocka_unit_test(the_brains_use_every_node)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
