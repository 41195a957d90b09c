/* A world decides the same on any number of threads. */
#include "random_game.h"
#include "same_worlds.h"

#include "base/task_pool.h"

#include <stdatomic.h>
#include <thicket/plugin.h>
#include <thicket/replay.h>
#include <unistd.h>

static const uint32_t worker_counts[] = {1, 2, 4};
enum { WAYS = LENGTH(worker_counts) };

static TaskPool *pool;
static _Thread_local bool is_test_thread;
static bool blocks_pause;
static atomic_size_t blocks_on_other_threads;

/* These worlds are so small that one thread would be done before another is awake. So each block
 * begins with this node, which sleeps. */
static thk_outcome pause_tick(thk_call *call, thk_lanes lanes) {
    (void)call;
    if (!is_test_thread)
        atomic_fetch_add_explicit(&blocks_on_other_threads, 1, memory_order_relaxed);
    if (blocks_pause) usleep(1);
    return (thk_outcome){.success = lanes};
}

static thk_registry *registry_with_pause(void) {
    static const thk_node_def node = {"pause()", "Sleeps.", .kind = THK_CONDITION,
                                      .tick_lanes = pause_tick};
    static const thk_plugin plugin = {THK_PLUGIN_VERSION, "pause", &node, 1};
    thk_registry *registry = thk_registry_create();
    assert_int_equal(thk_registry_add_plugin(registry, &plugin, NULL), THK_OK);
    return registry;
}

static void use_workers(Fixture *fixture, uint32_t count) {
    thk_workers workers = task_pool_workers(pool, count);
    thk_workspace_use_workers(fixture->workspace, &workers);
    blocks_pause = count > 1;
}

/* ---- Random brains ---- */

static Text random_brain_with_pauses(uint64_t seed) {
    Text plain = random_brain(seed, true), source = {0};
    const char *main = strstr(plain.bytes, "tree main"), *other = strstr(main, "tree other");
    main = strchr(main, '{');
    text_add(&source, "%.*s { reactive_sequence { pause sequence %.*s } }\n%s",
             (int)(main - plain.bytes), plain.bytes, (int)(other - main), main, other);
    text_free(&plain);
    return source;
}

static void random_brains_play_the_same(void **state) {
    (void)state;
    size_t searches = 0, errors = 0;
    blocks_on_other_threads = 0;
    for (uint64_t seed = 1001; seed <= 1000 + BRAINS; seed++) {
        uint64_t ids[MOST_AGENTS] = {0};
        list_ids(ids, MOST_AGENTS, seed % 2 ? seed : 0);
        Text source = random_brain_with_pauses(seed);
        Game *games[WAYS];
        for (size_t i = 0; i < WAYS; i++)
            games[i] = game_open(seed, registry_with_pause(), source.bytes);
        const Fixture *alone = &games[0]->fixture;
        for (int tick = 1; tick <= TICKS / 2; tick++) {
            for (size_t i = 0; i < WAYS; i++) {
                use_workers(&games[i]->fixture, worker_counts[i]);
                game_play_tick(games[i], ids, MOST_AGENTS);
                if (i) assert_same_tick(alone, &games[i]->fixture);
            }
            searches += thk_workspace_search_log(alone->workspace).count != 0;
            errors += alone->output.error_count;
            for (size_t i = 1; tick % 5 == 0 && i < WAYS; i++)
                assert_same_image(alone, &games[i]->fixture);
        }
        for (size_t i = 0; i < WAYS; i++) {
            game_end(games[i], ids, MOST_AGENTS);
            game_close(games[i]);
        }
        text_free(&source);
    }
    assert_true(searches > BRAINS / 6 && errors > BRAINS &&
                blocks_on_other_threads > (size_t)9 * BRAINS);
}

/* ---- Searches that agents share ---- */

/* Agents of every block ask for the same searches in one tick. Some of those end within an agent's
 * share, and some pause. The ids fall, so the first agent of a worker is not the first by id. */
static void shared_searches_are_the_same(void **state) {
    (void)state;
    enum { AGENTS = 400 };
    static const char source[] =
        "field size: int  var x: int  var y: int\n"
        "action east { effect x += 1 }  action north { effect y += 1 }\n"
        "tree main { reactive_sequence { pause  restart_on(size) { achieve(x * y == size) } } }";
    Fixture fixtures[WAYS];
    for (size_t i = 0; i < WAYS; i++) fixtures[i] = fixture_open(registry_with_pause(), source);
    blocks_on_other_threads = 0;
    size_t starts = 0;
    for (uint64_t tick = 0, random = 1; tick < 12; tick++) {
        Text rows = {0};
        for (int id = AGENTS; id > 0; id--)
            text_add(&rows, ",{'id':%d,'tree':'main','size':%u}", id,
                     1 + random_below(&random, 8 * (unsigned)tick + 8));
        for (size_t i = 0; i < WAYS; i++) {
            use_workers(&fixtures[i], worker_counts[i]);
            fixture_tick(&fixtures[i], "{'update':[%s]}", rows.bytes + 1);
            if (i) assert_same_tick(&fixtures[0], &fixtures[i]);
        }
        starts += fixtures[0].output.start.count;
        for (size_t i = 1; i < WAYS; i++) assert_same_image(&fixtures[0], &fixtures[i]);
        text_free(&rows);
    }
    assert_true(starts > AGENTS && blocks_on_other_threads > 0);
    for (size_t i = 0; i < WAYS; i++) fixture_close(&fixtures[i]);
}

/* ---- A crowd that shares objects and searches space ---- */

enum { CROWD = 700 };

static const char crowd_brain[] =
    "tag red, blue  field hp: int  global words: list<string>  shared log: list<int>\n"
    "var own: list<string>  var nested: list<list<string>>  var team: list<entity>\n"
    "var seen: map<entity, list<string>>  var foe: entity  var n: int\n"
    "signal news(l: list<string>)  event say(what: list<string>, n: int, who: entity)  action "
    "hold\n"
    "tree hoarder { reactive_sequence { pause  add(n, 1)\n"
    "  if(n % 4 == 1) { set(own, words)  set(team, red) } else { add(own, text(hp)) }\n"
    "  add(nested, own)  if(n % 5 == 0) { clear(nested)  clear(seen) }\n"
    "  set(foe, nearest(blue))  force_success { set(seen[foe], own) }\n"
    "  if(hp == 3) { send(news(own), within: 4)  add(log, n) }\n"
    "  force_success { on(news) { set(own, l)  add(own, \"heard\") } }\n"
    "  say(own, count(team) + count(near(blue, 1 + hp % 3 * 4)), foe) } }\n"
    "tree seeker { reactive_sequence { pause\n"
    "  set(foe, nearest([e in red where e.hp < 3]))\n"
    "  set(n, count([e in blue where e.hp == hp]) + count(near(red, 5)))\n"
    "  say(words, n, nearest([e in blue where e.hp > hp]))\n"
    "  claim_first(red, into: foe) { timeout(300ms) { hold } } } }";

/* Changes a few agents in most ticks, and all in some. So the indexes are edited and rebuilt. */
static void tick_crowd(Fixture *fixture, uint64_t seed, unsigned tick) {
    uint64_t random = seed * 1000 + tick;
    Text rows = {0};
    for (unsigned id = 1; id <= CROWD; id++) {
        if (tick % 9 && random_below(&random, 120)) continue;
        unsigned x = random_below(&random, 90), y = random_below(&random, 90);
        text_add(&rows, "%s{'id':%u,'tree':'%s','tags':'%s','hp':%u,'pos':[%u,%u]",
                 rows.size ? "," : "", id, id % 3 ? "hoarder" : "seeker",
                 random_below(&random, 2) ? "red" : "blue", random_below(&random, 10), x, y);
        if (seed % 2 && id % 20 == 0)
            text_add(&rows, ",'boundary':[[%u,%u],[%u,%u],[%u,%u]]", x, y, x + 3, y, x, y + 2);
        text_add(&rows, "}");
    }
    fixture_tick(fixture, "{'remove':[%u],'update':[%s],'globals':{'words':['tick','%u']}}",
                 1 + random_below(&random, CROWD), text_of(&rows), tick);
    text_free(&rows);
}

static Fixture open_crowd(void) { return fixture_open(registry_with_pause(), crowd_brain); }

/* The last world has another number of workers in each tick. */
static void a_crowd_that_shares_objects_plays_the_same(void **state) {
    (void)state;
    blocks_on_other_threads = 0;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        Fixture fixtures[WAYS + 1];
        for (size_t i = 0; i <= WAYS; i++) fixtures[i] = open_crowd();
        for (unsigned tick = 0; tick < 24; tick++) {
            for (size_t i = 0; i <= WAYS; i++) {
                use_workers(&fixtures[i], worker_counts[i < WAYS ? i : tick % WAYS]);
                tick_crowd(&fixtures[i], seed, tick);
                if (i) assert_same_tick(&fixtures[0], &fixtures[i]);
            }
            assert_true(fixtures[0].output.start.count > CROWD / 2);
            for (size_t i = 1; i <= WAYS; i++) assert_same_image(&fixtures[0], &fixtures[i]);
        }
        /* A new tag frees the indexes, so what is left shows whether all bytes were counted. */
        Text edited = {0};
        text_add(&edited, "tag green  %s", crowd_brain);
        for (size_t i = 0; i <= WAYS; i++) {
            fixture_tick(&fixtures[i], "{'full':true,'update':[]}");
            assert_int_equal(fixture_reload(&fixtures[i], edited.bytes, NULL), THK_OK);
            assert_int_equal(thk_world_get_stats(fixtures[i].world).bytes,
                             thk_world_get_stats(fixtures[0].world).bytes);
        }
        for (size_t i = 0; i <= WAYS; i++) fixture_close(&fixtures[i]);
        text_free(&edited);
    }
    assert_true(blocks_on_other_threads > 100);
}

/* ---- The callbacks ---- */

static void *count_start(void *context, thk_task *task, void *argument, uint32_t threads) {
    (void)task;
    (void)argument;
    assert_in_range(threads, 1, 2);
    ++*(int *)context;
    return context;
}

static void check_finish(void *context, void *started) { assert_ptr_equal(context, started); }

static void the_caller_does_all_the_work_if_no_thread_comes(void **state) {
    (void)state;
    Fixture alone = open_crowd(), unhelped = open_crowd();
    int starts = 0;
    blocks_pause = false;
    for (unsigned tick = 0; tick < 6; tick++) {
        size_t least_agents = tick < 4 ? 0 : CROWD + 1;
        thk_workspace_use_workers(unhelped.workspace, &(thk_workers){3, least_agents, count_start,
                                                                     check_finish, &starts});
        starts = 0;
        tick_crowd(&alone, 1, tick);
        tick_crowd(&unhelped, 1, tick);
        assert_same_tick(&alone, &unhelped);
        assert_int_equal(starts > 0, least_agents == 0);
    }
    fixture_close(&alone);
    fixture_close(&unhelped);
}

/* The other worker is done before the calling thread begins, so that the test is exact. */
static void *run_at_once(void *context, thk_task *task, void *argument, uint32_t threads) {
    (void)threads;
    is_test_thread = false;
    *(int *)context = 0;
    task(argument);
    is_test_thread = true;
    return context;
}

static bool allows_three_ranges(void *context) { return ++*(int *)context <= 3; }

static void the_caller_does_the_rest_when_a_thread_leaves(void **state) {
    (void)state;
    Fixture alone = open_crowd(), helped = open_crowd();
    int questions = 0;
    thk_workspace_use_workers(helped.workspace, &(thk_workers){2, 0, run_at_once, check_finish,
                                                               &questions, allows_three_ranges});
    blocks_pause = false;
    for (unsigned tick = 0; tick < 6; tick++) {
        blocks_on_other_threads = 0;
        tick_crowd(&alone, 1, tick);
        tick_crowd(&helped, 1, tick);
        assert_same_tick(&alone, &helped);
        assert_int_equal(questions, 4);
        assert_true(blocks_on_other_threads > 0);
    }
    fixture_close(&alone);
    fixture_close(&helped);
}

static void a_traced_or_replayed_tick_stays_on_the_calling_thread(void **state) {
    (void)state;
    Fixture fixture = open_crowd();
    use_workers(&fixture, 4);
    blocks_on_other_threads = 0;
    thk_workspace_use_search_log(fixture.workspace, thk_string(""));
    tick_crowd(&fixture, 1, 0);
    thk_workspace_watch(fixture.workspace, 1);
    tick_crowd(&fixture, 1, 1);
    assert_true(fixture.output.start.count > CROWD / 2);
    assert_int_equal(blocks_on_other_threads, 0);
    fixture_close(&fixture);
}

/* ---- Memory limits ---- */

typedef struct {
    size_t checks_left, most_world_bytes;
    bool has_refused_other_thread;
} Budget;

static bool allows(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)scratch_bytes;
    Budget *budget = context;
    if (world_bytes > budget->most_world_bytes) budget->most_world_bytes = world_bytes;
    if (budget->checks_left-- > 0) return true;
    budget->has_refused_other_thread = !is_test_thread;
    return false;
}

/* The sanitizers find what a refusal leaks or frees twice. */
static void a_refusal_on_any_thread_stops_the_tick(void **state) {
    (void)state;
    Fixture fixture = open_crowd(), unlimited = open_crowd();
    use_workers(&fixture, 4);
    size_t on_other_threads = 0;
    for (size_t checks = 0;; checks += 1 + checks / 8) {
        thk_workspace_limit_memory(fixture.workspace, NULL, NULL);
        tick_crowd(&fixture, 1, 0);
        fixture.workspace->limit.bytes_between_checks = 64;
        Budget budget = {checks};
        thk_tick_input input = {.dt = 0.1};
        assert_int_equal(thk_world_apply(fixture.world, fixture.workspace, &input, NULL), THK_OK);
        thk_workspace_limit_memory(fixture.workspace, allows, &budget);
        thk_status status = thk_world_think(fixture.world, fixture.workspace, &fixture.output);
        if (status == THK_OK) {
            tick_crowd(&unlimited, 1, 0);
            fixture_tick_input(&unlimited, input);
            assert_same_tick(&unlimited, &fixture);
            assert_true(budget.most_world_bytes + 64 >= thk_world_get_stats(fixture.world).bytes);
            break;
        }
        assert_int_equal(status, THK_LIMIT);
        assert_true(thk_world_is_incomplete(fixture.world) && budget.checks_left == SIZE_MAX);
        on_other_threads += budget.has_refused_other_thread;
        thk_world_destroy(fixture.world);
        thk_world_def def = thk_world_def_default();
        fixture.world = thk_world_create(fixture.brain, &def);
    }
    assert_true(on_other_threads > 0);
    fixture_close(&fixture);
    fixture_close(&unlimited);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_brains_play_the_same),
        cmocka_unit_test(shared_searches_are_the_same),
        cmocka_unit_test(a_crowd_that_shares_objects_plays_the_same),
        cmocka_unit_test(the_caller_does_all_the_work_if_no_thread_comes),
        cmocka_unit_test(the_caller_does_the_rest_when_a_thread_leaves),
        cmocka_unit_test(a_traced_or_replayed_tick_stays_on_the_calling_thread),
        cmocka_unit_test(a_refusal_on_any_thread_stops_the_tick)};
    is_test_thread = true;
    pool = task_pool_create(worker_counts[WAYS - 1] - 1, NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    task_pool_destroy(pool);
    return failed;
}
