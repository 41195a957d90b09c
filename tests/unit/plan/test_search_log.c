/* Games that one revision of the engine recorded replay under another, through the search log.
 *
 * This file is built twice, once with other planner constants. Each program takes the path of the
 * other, and runs it with "--record" to get the games as that revision played them. */
#include "games.h"

#include <string.h>
#include <thicket/replay.h>

enum { SEEDS = 2, MOST_TICKS = 70, IMAGED_TICK = 2 };

typedef struct {
    uint64_t hashes[MOST_TICKS];
    thk_value logs[MOST_TICKS];
    thk_value early_image, last_image;
} Recording;

static const char *other_program;
static uint64_t other_revision;
static Recording recordings[GAME_COUNT][SEEDS];

static void put_bytes(const void *bytes, uint64_t size) {
    assert_int_equal(fwrite(&size, sizeof size, 1, stdout), 1);
    assert_int_equal(fwrite(bytes, 1, size, stdout), size);
}

static void put_number(uint64_t number) {
    assert_int_equal(fwrite(&number, sizeof number, 1, stdout), 1);
}

static uint64_t get_number(FILE *pipe) {
    uint64_t number = 0;
    assert_int_equal(fread(&number, sizeof number, 1, pipe), 1);
    return number;
}

static thk_value get_bytes(FILE *pipe) {
    size_t size = get_number(pipe);
    char *bytes = malloc(size + 1);
    assert_int_equal(fread(bytes, 1, size, pipe), size);
    return thk_text(bytes, size);
}

static void put_image(Game *game) {
    thk_image image = thk_world_save(game->fixture.world, game->fixture.workspace);
    put_bytes(image.bytes, image.size);
    free((void *)image.bytes);
}

/* A reload by the rules of 0.1.0 empties the queue and keeps the agents' memory. The order of the
 * queue is the only part of a world that a replay from the log need not reproduce. */
static void empty_queue(Game *game) {
    assert_int_equal(fixture_reload_with(&game->fixture, game->rules->source,
                                         &(thk_reload_def){.has_first_rules = true}, NULL),
                     THK_OK);
}

static int record_games(void) {
    put_number(thk_engine_revision());
    for (size_t i = 0; i < (size_t)GAME_COUNT * SEEDS; i++) {
        Game game = game_open(&game_rules[i / SEEDS], i % SEEDS);
        while (game.tick < game.rules->ticks) {
            game_tick(&game);
            thk_value log = thk_workspace_search_log(game.fixture.workspace);
            put_bytes(log.as.text, log.count);
            put_number(game_hash(&game));
            if (game.tick == IMAGED_TICK) put_image(&game);
        }
        empty_queue(&game);
        put_image(&game);
        game_close(&game);
    }
    return 0;
}

static int read_recordings(void **state) {
    (void)state;
    Text command = {0};
    text_add(&command, "'%s' --record", other_program);
    FILE *pipe = popen(command.bytes, "r"); /* NOLINT(cert-env33-c): the build gives the path */
    text_free(&command);
    other_revision = get_number(pipe);
    for (size_t i = 0; i < (size_t)GAME_COUNT * SEEDS; i++) {
        Recording *recording = &recordings[i / SEEDS][i % SEEDS];
        for (int tick = 0; tick < game_rules[i / SEEDS].ticks; tick++) {
            recording->logs[tick] = get_bytes(pipe);
            recording->hashes[tick] = get_number(pipe);
            if (tick + 1 == IMAGED_TICK) recording->early_image = get_bytes(pipe);
        }
        recording->last_image = get_bytes(pipe);
    }
    return pclose(pipe);
}

static bool replay_tick(Game *game, const Recording *recording, thk_value log) {
    thk_workspace_use_search_log(game->fixture.workspace, log);
    game_tick(game);
    return game_hash(game) == recording->hashes[game->tick - 1];
}

static void replay_until(Game *game, const Recording *recording, int end, bool restores) {
    while (game->tick < end) {
        if (restores) fixture_save_and_restore(&game->fixture);
        if (!replay_tick(game, recording, recording->logs[game->tick]))
            fail_msg("tick %d of '%s' differs", game->tick, game->rules->name);
    }
}

static void restore_image(Fixture *fixture, thk_value bytes) {
    thk_world_destroy(fixture->world);
    thk_world_def def = thk_world_def_default();
    thk_image image = {(const uint8_t *)bytes.as.text, bytes.count};
    thk_error error;
    if (thk_world_restore(fixture->brain, &def, fixture->workspace, image, &fixture->world, &error))
        fail_msg("%s", error.message);
}

static void the_revisions_differ(void **state) {
    (void)state;
    assert_int_not_equal(thk_engine_revision(), 0);
    assert_int_not_equal(thk_engine_revision(), other_revision);
}

static void the_log_gives_the_same_replies_and_world_without_searching(void **state) {
    (void)state;
    for (size_t i = 0; i < (size_t)GAME_COUNT * SEEDS; i++) {
        const Recording *recording = &recordings[i / SEEDS][i % SEEDS];
        Game game = game_open(&game_rules[i / SEEDS], i % SEEDS);
        replay_until(&game, recording, game.rules->ticks, false);
        assert_true(game.starts > 0);
        assert_int_equal(thk_world_get_stats(game.fixture.world).planning_work, 0);
        empty_queue(&game);
        thk_image image = thk_world_save(game.fixture.world, game.fixture.workspace);
        assert_int_equal(image.size, recording->last_image.count);
        assert_memory_equal(image.bytes, recording->last_image.as.text, image.size);
        free((void *)image.bytes);
        game_close(&game);
    }
}

static void every_game_differs_without_the_log(void **state) {
    (void)state;
    for (size_t i = 0; i < GAME_COUNT; i++) {
        Game game = game_open(&game_rules[i], 0);
        bool is_same = true;
        while (is_same && game.tick < game.rules->ticks)
            is_same = replay_tick(&game, recordings[i], thk_nil());
        if (is_same) fail_msg("'%s' does not depend on the planner's constants", game.rules->name);
        game_close(&game);
    }
}

static void the_other_revisions_image_replays_on_through_restores(void **state) {
    (void)state;
    for (size_t i = 0; i < GAME_COUNT; i++) {
        Game game = game_open(&game_rules[i], 0);
        replay_until(&game, recordings[i], IMAGED_TICK, false);
        restore_image(&game.fixture, recordings[i]->early_image);
        replay_until(&game, recordings[i], game.rules->ticks, true);
        game_close(&game);
    }
}

static int count_searching(Game *game) {
    int count = 0;
    for (int id = 1; id <= game->rules->agents; id++) {
        thk_value plans = thk_get(fixture_inspect(&game->fixture, (uint64_t)id), "plans");
        count += plans.count && thk_is_text(thk_get(plans.as.items[0], "status"), "searching");
    }
    return count;
}

/* Once nobody is searching, a tick has nothing to log. */
static void finish_searches(Game *game) {
    assert_true(count_searching(game) > 0);
    for (int tick = 0; tick < 500 && count_searching(game); tick++) game_idle(game);
    assert_int_equal(count_searching(game), 0);
    game_idle(game);
    assert_int_equal(thk_workspace_search_log(game->fixture.workspace).count, 0);
    game_close(game);
}

static void searches_begin_again_after_an_image_or_a_log(void **state) {
    (void)state;
    Game restored = game_open(&game_rules[1], 0);
    restore_image(&restored.fixture, recordings[1]->early_image);
    finish_searches(&restored);

    Game interrupted = game_open(&game_rules[1], 0);
    game_tick(&interrupted);
    game_idle(&interrupted);
    int searching = count_searching(&interrupted);
    size_t bytes = thk_world_get_stats(interrupted.fixture.world).bytes;
    thk_workspace_use_search_log(interrupted.fixture.workspace, thk_string(""));
    game_idle(&interrupted);
    assert_int_equal(count_searching(&interrupted), searching);
    assert_true(thk_world_get_stats(interrupted.fixture.world).bytes < bytes);
    finish_searches(&interrupted);
}

static void restoring_changes_no_log(void **state) {
    (void)state;
    for (size_t i = 0; i < GAME_COUNT; i++) {
        Game unbroken = game_open(&game_rules[i], 1), restored = game_open(&game_rules[i], 1);
        while (unbroken.tick < unbroken.rules->ticks / 2) {
            fixture_save_and_restore(&restored.fixture);
            game_tick(&unbroken);
            game_tick(&restored);
            thk_value expected = thk_workspace_search_log(unbroken.fixture.workspace),
                      log = thk_workspace_search_log(restored.fixture.workspace);
            assert_int_equal(log.count, expected.count);
            assert_memory_equal(log.as.text, expected.as.text, log.count);
        }
        game_close(&unbroken);
        game_close(&restored);
    }
}

/* The world must stay one that an image can hold, since restoring checks every plan. */
static void a_damaged_log_is_harmless(void **state) {
    (void)state;
    uint64_t random = 1;
    size_t differences = 0;
    for (size_t round = 0; round < 45; round++) {
        const Recording *recording = recordings[round % 3];
        Game game = game_open(&game_rules[round % 3], 0);
        while (game.tick < 12) {
            unsigned damage = random_below(&random, 6);
            thk_value log = (damage ? recording : recordings[(round + 1) % 3])->logs[game.tick];
            char *bytes = memcpy(malloc(log.count + 1), log.as.text, log.count);
            for (unsigned i = 0; log.count && i < damage; i++) {
                unsigned at = random_below(&random, log.count);
                bytes[at] = (char)random_below(&random, i % 2 ? 256 : 5);
            }
            size_t size = damage == 1 ? random_below(&random, log.count + 1) : log.count;
            differences += !replay_tick(&game, recording, thk_text(bytes, size));
            free(bytes);
            fixture_save_and_restore(&game.fixture);
        }
        game_tick(&game);
        game_close(&game);
    }
    assert_true(differences > 0);
}

static void a_log_is_used_for_one_tick_unless_nil_cancels_it(void **state) {
    (void)state;
    Game game = game_open(&game_rules[1], 0);
    thk_workspace_use_search_log(game.fixture.workspace, thk_string(""));
    game_tick(&game);
    assert_int_equal(thk_world_get_stats(game.fixture.world).planning_work, 0);
    game_idle(&game);
    uint64_t work = thk_world_get_stats(game.fixture.world).planning_work;
    assert_true(work > 0);
    thk_workspace_use_search_log(game.fixture.workspace, thk_string(""));
    thk_workspace_use_search_log(game.fixture.workspace, thk_nil());
    game_idle(&game);
    assert_true(thk_world_get_stats(game.fixture.world).planning_work > work);
    game_close(&game);
}

int main(int count, char **arguments) {
    if (count != 2) return 2;
    if (strcmp(arguments[1], "--record") == 0) return record_games();
    other_program = arguments[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_revisions_differ),
        cmocka_unit_test(the_log_gives_the_same_replies_and_world_without_searching),
        cmocka_unit_test(every_game_differs_without_the_log),
        cmocka_unit_test(the_other_revisions_image_replays_on_through_restores),
        cmocka_unit_test(searches_begin_again_after_an_image_or_a_log),
        cmocka_unit_test(a_log_is_used_for_one_tick_unless_nil_cancels_it),
        cmocka_unit_test(restoring_changes_no_log),
        cmocka_unit_test(a_damaged_log_is_harmless)};
    return cmocka_run_group_tests(tests, read_recordings, NULL);
}
