/* Blocks decide the same whether they think alone or together as a wide block. */
#include "quiet_game.h"
#include "random_game.h"
#include "same_worlds.h"

#include <string.h>

static void choose(Fixture *narrow, Fixture *wide, Choice choice, Choice sleep) {
    narrow->workspace->wide_choice = CHOOSE_NEVER;
    wide->workspace->wide_choice = choice;
    narrow->workspace->sleep_choice = wide->workspace->sleep_choice = sleep;
}

static bool has_thought_wide(const Fixture *fixture) {
    return fixture->workspace->block_ticks != NULL;
}

/* Only a processor with AVX2 has wide blocks. */
static void require_wide_blocks(void) {
    Fixture fixture = fixture_open(NULL, "action walk  tree main { walk }");
    bool has_them = fixture.world->brain->trees.items[1]->root->wide != NULL;
    fixture_close(&fixture);
    if (!has_them) skip();
}

typedef struct {
    size_t wide_games, errors;
} Counts;

static void play_busily(uint64_t seed, const char *source, Counts *counts) {
    uint64_t ids[MOST_AGENTS] = {0};
    list_ids(ids, MOST_AGENTS, seed % 2 ? seed : 0);
    Game *games[] = {game_open(seed, NULL, source), game_open(seed, NULL, source)};
    Fixture *narrow = &games[0]->fixture, *wide = &games[1]->fixture;
    choose(narrow, wide, CHOOSE_ALWAYS, CHOOSE_NEVER);
    /* In some brains the signals multiply from tick to tick, which only takes time. */
    for (int tick = 1; tick <= TICKS / 2 && wide->output.start.count < 20 * MOST_AGENTS; tick++) {
        for (size_t i = 0; i < LENGTH(games); i++) game_play_tick(games[i], ids, MOST_AGENTS);
        assert_same_tick(narrow, wide);
        if (tick % 4 == 0) assert_same_image(narrow, wide);
        if (has_thought_wide(wide)) counts->errors += wide->output.error_count;
    }
    assert_false(has_thought_wide(narrow));
    counts->wide_games += has_thought_wide(wide);
    for (size_t i = 0; i < LENGTH(games); i++) {
        game_end(games[i], ids, MOST_AGENTS);
        game_close(games[i]);
    }
}

static void busy_games_play_the_same(void **state) {
    (void)state;
    require_wide_blocks();
    Counts counts = {0};
    for (uint64_t seed = 2001; seed <= 2000 + 2 * BRAINS; seed++) {
        Text source = random_brain(seed, true);
        play_busily(seed, source.bytes, &counts);
        text_free(&source);
    }
    assert_true(counts.wide_games > BRAINS && counts.errors > BRAINS);
}

/* The reset clears the running bit of a node during that node's own tick. */
static void a_running_node_can_be_reset(void **state) {
    (void)state;
    require_wide_blocks();
    Text usual = random_brain(1, true), source = {0};
    text_add(&source,
             "%.*s tree main { sequence(name: \"x\") { repeat(2) { reset(\"x\") } } }"
             "tree other { idle }",
             (int)(strstr(usual.bytes, "tree main") - usual.bytes), usual.bytes);
    Counts counts = {0};
    play_busily(1, source.bytes, &counts);
    assert_int_equal(counts.wide_games, 1);
    text_free(&source);
    text_free(&usual);
}

/* These have full wide blocks, trees that are mixed by id, and blocks that fall asleep. */
static void large_games_play_the_same(void **state) {
    (void)state;
    require_wide_blocks();
    enum { GAMES = 24 };
    size_t wide_brains = 0;
    for (uint64_t seed = 3001; seed <= 3000 + GAMES; seed++) {
        Text source = quiet_game_brain(seed);
        QuietGame game = quiet_game_open(seed, source.bytes, 3000, 40);
        game.events = 400;
        choose(&game.worlds[0], &game.worlds[1], CHOOSE_BY_COST,
               seed % 2 ? CHOOSE_NEVER : CHOOSE_BY_COST);
        for (int tick = 0; tick < 20; tick++) quiet_game_tick(&game);
        wide_brains += has_thought_wide(&game.worlds[1]);
        quiet_game_close(&game);
        text_free(&source);
    }
    assert_int_equal(wide_brains, GAMES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(busy_games_play_the_same),
                                       cmocka_unit_test(a_running_node_can_be_reset),
                                       cmocka_unit_test(large_games_play_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
