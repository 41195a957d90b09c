/* Properties that hold for any reload, on seeded random trees, games and edits. */
#include "random_game.h"

enum { AGENTS = 70 };

typedef enum { NO_RELOADS, HARMLESS, HARMFUL, REWRITTEN } EditKind;

typedef struct {
    EditKind kind;
    bool restores; /* after every reload */
} Manner;

/* Adds, deletes or edits one branch. */
static void edit_once(Game *game, BrainEdits *edits, uint64_t *random, Manner manner) {
    uint8_t *version = &edits->versions[random_below(random, edits->place_count)];
    *version = *version && random_below(random, 2) ? 0 : (uint8_t)(1 + random_below(random, 255));
    if (random_below(random, 8) == 0) edits->declarations = random_below(random, 3);
    uint64_t seed = game->seed + (manner.kind == REWRITTEN ? (uint64_t)game->tick / 8 * 2 : 0);
    Text source = random_edited_brain(seed, game->seed % 2 || manner.kind != HARMLESS, edits);
    thk_error error;
    if (fixture_reload(&game->fixture, source.bytes, &error) != THK_OK)
        fail_msg("%s", error.message);
    if (manner.kind == HARMLESS && !strstr(game->fixture.reload_report.bytes, "{'interrupted':0,"))
        fail_msg("brain %d, tick %d: %s", (int)game->seed, game->tick,
                 game->fixture.reload_report.bytes);
    if (manner.restores) fixture_save_and_restore(&game->fixture);
    text_free(&source);
}

/* The game checks that every ticket and claim ends exactly once. */
static Game *play(uint64_t seed, bool is_social, Manner manner) {
    uint64_t ids[AGENTS] = {0}, random = seed;
    list_ids(ids, AGENTS, seed);
    BrainEdits edits = {.are_harmful = manner.kind >= HARMFUL};
    Text source = random_edited_brain(seed, is_social, &edits);
    Game *game = game_open(seed, NULL, source.bytes);
    text_free(&source);
    while (game->tick < TICKS) {
        game_play_tick(game, ids, AGENTS);
        for (unsigned left = manner.kind ? random_below(&random, 3) : 0; left; left--)
            edit_once(game, &edits, &random, manner);
    }
    game_end(game, ids, AGENTS);
    return game;
}

static void assert_same_games(Game *a, Game *b) {
    for (uint64_t id = 0; id < AGENTS; id++) assert_same_history(a, b, id);
    game_close(a);
    game_close(b);
}

static void a_branch_that_nobody_enters_changes_no_command(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 2 * BRAINS; seed++)
        assert_same_games(play(seed, seed % 2, (Manner){NO_RELOADS}),
                          play(seed, seed % 2, (Manner){HARMLESS}));
}

/* A restore also checks that each node's memory is sound. */
static void after_any_edit_all_tickets_and_claims_end_and_images_hold(void **state) {
    (void)state;
    for (uint64_t seed = 2001; seed <= 2000 + BRAINS; seed++) {
        EditKind kind = seed % 4 ? HARMFUL : REWRITTEN;
        assert_same_games(play(seed, true, (Manner){kind}), play(seed, true, (Manner){kind, true}));
    }
}

/* ---- Jobs ---- */

enum { JOBS = 30, WORKERS = 5, MOST_TICKETS = 4096 };

/* Whatever the tree is, a job is done exactly when an action that pays for it succeeds. */
static Text job_brain(uint64_t *random) {
    static const char *const outer[] = {
        "sequence {", "when(not stop) {", "reactive_selector { when(stop) { rest }",
        "atomic {",   "limit(999) {",     "claim(self) {"};
    static const char *const inner[] = {"sequence {", "sequence { rest", "when(true) {",
                                        "atomic {",   "cooldown(0) {",   "claim(self, of: 9) {"};
    static const char *const work[] = {"pay(job)", "pay(job)", "refund(job)", "worker(job)"};
    Text source = {0};
    text_add(&source,
             "shared jobs: queue<int>  var job: int  var other: int  field stop: bool  action rest "
             " action refund(job: int)\n"
             "action pay(job: int%s) { effect other += 1 }  tree worker(k: int) { pay(k) }\n"
             "tree main { %s ",
             random_below(random, 4) ? "" : ", tip: int = 1",
             outer[random_below(random, LENGTH(outer))]);
    if (random_below(random, 8))
        text_add(&source, "take(jobs, into: job) { %s %s } } } }",
                 inner[random_below(random, LENGTH(inner))],
                 work[random_below(random, LENGTH(work))]);
    else text_add(&source, "rest } }");
    return source;
}

typedef struct {
    int jobs[MOST_TICKETS]; /* by ticket: the job plus 1, -1 for a rest, or 0 if it is not open */
    int payments[JOBS];
    size_t crossed;
} Ledger;

static void play_job_tick(Fixture *fixture, Ledger *ledger, uint64_t *random) {
    Text results[2] = {{0}};
    uint64_t open = thk_world_get_stats(fixture->world).open_tickets;
    for (int ticket = 1; ticket < MOST_TICKETS; ticket++) {
        ledger->crossed += ledger->jobs[ticket] != 0;
        unsigned outcome = ledger->jobs[ticket] ? random_below(random, 6) : 6;
        if (outcome >= 4) continue;
        text_add(&results[outcome == 3], "%s%d", results[outcome == 3].size ? "," : "", ticket);
        if (outcome < 3 && ledger->jobs[ticket] > 0) ledger->payments[ledger->jobs[ticket] - 1]++;
        ledger->jobs[ticket] = 0;
    }
    ledger->crossed -= open;
    fixture_tick(fixture,
                 "{'succeeded':[%s],'failed':[%s],'update':[{'id':%u,'stop':%s,'think':%s}]}",
                 text_of(&results[0]), text_of(&results[1]), 1 + random_below(random, WORKERS),
                 random_below(random, 4) ? "false" : "true", random_below(random, 4) ? "0" : "0.3");
    const thk_tick_output *output = &fixture->output;
    for (size_t i = 0; i < output->cancel.count; i++) ledger->jobs[output->cancel.ticket[i]] = 0;
    const thk_value *argument = output->start.arguments;
    for (size_t i = 0; i < output->start.count; i++) {
        size_t count = output->actions[output->start.action[i]].parameter_count;
        ledger->jobs[output->start.ticket[i]] = count ? (int)argument->as.uint + 1 : -1;
        argument += count;
    }
    for (size_t i = 0; i < LENGTH(results); i++) text_free(&results[i]);
}

static void every_job_is_paid_once_or_still_waits(void **state) {
    (void)state;
    size_t crossed = 0, paid = 0;
    for (uint64_t seed = 1; seed <= 2 * BRAINS; seed++) {
        uint64_t random = seed;
        Ledger ledger = {0};
        Text source = job_brain(&random), jobs = {0};
        Fixture fixture = fixture_open(NULL, source.bytes);
        for (int job = 0; job < JOBS; job++) text_add(&jobs, "%s%d", job ? "," : "", job);
        fixture_tick(&fixture, "{'globals':{'jobs':[%s]},'update':[{'id':[1,2,3,4,5]}]}",
                     jobs.bytes);
        fixture_tick(&fixture, "{'update':[{'id':[1,2,3,4,5],'tree':'main','stop':false}]}");
        for (size_t i = 0; i < fixture.output.start.count; i++)
            ledger.jobs[fixture.output.start.ticket[i]] = -1;
        for (int tick = 0; tick < TICKS; tick++) {
            for (unsigned left = random_below(&random, 3); left; left--) {
                text_free(&source);
                source = job_brain(&random);
                assert_int_equal(fixture_reload(&fixture, source.bytes, NULL), THK_OK);
                if (seed % 2) fixture_save_and_restore(&fixture);
            }
            play_job_tick(&fixture, &ledger, &random);
        }
        fixture_tick(&fixture, "{'update':[{'id':[1,2,3,4,5],'tree':null}]}");
        thk_value waiting = thk_get(thk_get(fixture_inspect(&fixture, 1), "globals"), "jobs");
        paid += JOBS - waiting.count;
        for (size_t i = 0; i < waiting.count; i++)
            ledger.payments[thk_get(waiting.as.items[i], "item").as.uint]++;
        for (int job = 0; job < JOBS; job++) {
            if (ledger.payments[job] != 1)
                fail_msg("seed %d: job %d counts %d times", (int)seed, job, ledger.payments[job]);
        }
        crossed += ledger.crossed;
        text_free(&source);
        text_free(&jobs);
        fixture_close(&fixture);
    }
    assert_true(crossed > (size_t)9 * BRAINS && paid > (size_t)9 * BRAINS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_branch_that_nobody_enters_changes_no_command),
        cmocka_unit_test(after_any_edit_all_tickets_and_claims_end_and_images_hold),
        cmocka_unit_test(every_job_is_paid_once_or_still_waits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
