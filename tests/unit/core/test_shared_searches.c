/* Agents in the same state share one search, and a world's planning budget divides the work. */
#include "same_worlds.h"

#include <string.h>
#include <thicket/plan.h>

/* With more planners than this, no agent searches while it thinks. */
enum { SMALL_WORLD = 1500 };

/* The goal hides from the estimate, so the search is blind. `size` sets how long it is. */
#define WALKER                                                                                     \
    "field size: int  var x: int  var y: int  var steps: int in 0..  var is_tired: bool\n"         \
    "action east { effect x += 1, steps += 1, is_tired = true }  action north { effect y += 1 }\n"

static const char walker[] = WALKER "tree main { achieve(x * y == size * size)  idle }";

static Fixture open_with_budget(const char *source, uint64_t budget) {
    Fixture fixture = fixture_open(NULL, source);
    thk_world_destroy(fixture.world);
    thk_world_def def = thk_world_def_default();
    def.planning_budget = budget;
    fixture.world = thk_world_create(fixture.brain, &def);
    return fixture;
}

static uint64_t work_of(const Fixture *fixture) {
    return thk_world_get_stats(fixture->world).planning_work;
}

/* Adds the agents with the ids from `first` on. `%d` in `values` is a number below `variety`. */
static void add_agents(Fixture *fixture, int first, int count, const char *values, int variety) {
    Text rows = {0};
    const char *number = strstr(values, "%d");
    for (int id = first; id < first + count; id++) {
        text_add(&rows, ",{'id':%d,'tree':'main',", id);
        if (number)
            text_add(&rows, "%.*s%d%s}", (int)(number - values), values, id % variety, number + 2);
        else text_add(&rows, "%s}", values);
    }
    fixture_tick(fixture, "{'update':[%s]}", rows.bytes + 1);
    text_free(&rows);
}

/* Returns how many more ticks it takes until that many agents have started a step. */
static int wait_for_starts(Fixture *fixture, size_t count) {
    int ticks = 0;
    for (size_t started = fixture->output.start.count; started < count; ticks++) {
        assert_true(ticks < 500);
        fixture_tick(fixture, "{}");
        started += fixture->output.start.count;
    }
    return ticks;
}

static uint64_t work_of_crowd(const char *source, int count, const char *values, int variety,
                              uint64_t budget) {
    Fixture fixture = open_with_budget(source, budget);
    add_agents(&fixture, 0, count, values, variety);
    wait_for_starts(&fixture, (size_t)count);
    uint64_t work = work_of(&fixture);
    fixture_close(&fixture);
    return work;
}

/* ---- Sharing ---- */

static void a_crowd_pays_for_one_search(void **state) {
    (void)state;
    uint64_t alone = work_of_crowd(walker, 1, "'size':25", 1, 0);
    assert_true(alone > 100000);
    for (int count = 10; count < 4 * SMALL_WORLD; count *= 16)
        assert_in_range(work_of_crowd(walker, count, "'size':25", 1, 0), alone,
                        alone + 1500 * (uint64_t)count);
}

static void values_that_cannot_matter_do_not_split_a_crowd(void **state) {
    (void)state;
    uint64_t same = work_of_crowd(walker, 50, "'size':12", 1, 0);
    assert_int_equal(work_of_crowd(walker, 50, "'size':12,'steps':%d", 50, 0), same);
    assert_true(work_of_crowd(walker, 50, "'size':12,'x':-%d", 5, 0) > 3 * same);
}

static void a_step_with_nodes_keeps_searches_apart(void **state) {
    (void)state;
    static const char source[] = WALKER
        "action hop  action jump { effect x += 2  cost 9  expands { check(is_tired)  hop } }\n"
        "tree main { achieve(x * y == size * size)  idle }";
    assert_true(work_of_crowd(source, 10, "'size':12", 1, 0) >
                9 * work_of_crowd(source, 1, "'size':12", 1, 0));
}

static void a_later_agent_takes_the_result_at_once(void **state) {
    (void)state;
    Fixture fixture = open_with_budget(walker, 100000);
    add_agents(&fixture, 0, 1, "'size':25", 1);
    assert_true(wait_for_starts(&fixture, 1) > 1);
    fixture_save_and_restore(&fixture);
    add_agents(&fixture, 1, 1, "'size':25", 1);
    assert_int_equal(fixture.output.start.count, 1);
    assert_in_range(work_of(&fixture), 1, 1000);
    fixture_close(&fixture);
}

static void a_search_outlives_the_agent_that_began_it(void **state) {
    (void)state;
    int ticks[2];
    for (int removes = 0; removes < 2; removes++) {
        Fixture fixture = open_with_budget(walker, 30000);
        add_agents(&fixture, 0, 2, "'size':25", 1);
        fixture_tick(&fixture, "{}");
        fixture_tick(&fixture, "{'remove':[%d]}", removes ? 0 : 1);
        ticks[removes] = wait_for_starts(&fixture, 1);
        fixture_close(&fixture);
    }
    assert_true(ticks[0] > 1);
    assert_int_equal(ticks[0], ticks[1]);
}

static void old_results_make_room_for_new_ones(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "field fee: int  var paid: bool  action pay { effect paid = true  cost fee }\n"
              "tree main { restart_on(fee) { achieve(paid) } }");
    size_t most_bytes[2] = {0};
    for (int tick = 0; tick < 1200; tick++) {
        fixture_tick(&fixture, "{'update':[{'id':1,'tree':'main','fee':%d}]}", tick);
        assert_int_equal(fixture.output.start.count, 1);
        thk_image image = thk_world_save(fixture.world, fixture.workspace);
        if (image.size > most_bytes[tick / 600]) most_bytes[tick / 600] = image.size;
        free((void *)image.bytes);
    }
    assert_in_range(most_bytes[1], 1000, most_bytes[0] * 5 / 4);
    fixture_close(&fixture);
}

/* ---- A shared plan is the agent's own plan ---- */

/* Two refs may name one value, a value may be missing, and a range may be narrowed. */
#define WORKSHOP                                                                                   \
    "enum Item { plank, nail, box }  tag sharp\n"                                                  \
    "field boss: entity  field gold: int in 0..9  field fee: int in 0..3  field wish: Item\n"      \
    "field knife: entity  global is_open: bool  var tools: list<entity>  var fame: int\n"          \
    "var stock: map<Item, int> in 0..3  var is_done: bool\n"                                       \
    "action work { effect gold += 2, fame += 1  cost 3 }\n"                                        \
    "action beg { effect gold += 1, boss.gold -= 1  cost 1.25 }\n"                                 \
    "action tip { effect boss.gold += 1  cost 4.5 }\n"                                             \
    "action grab { effect tools += knife  cost 0.5 }\n"                                            \
    "action buy(item: Item) { needs is_open, gold >= 3  effect gold -= 3, stock[item] += 1\n"      \
    "  cost 1 + fee }\n"                                                                           \
    "action carve { needs count([t in tools where t is sharp]) > 0  effect stock[wish] += 1\n"     \
    "  cost 5.75 }\n"                                                                              \
    "action order { effect is_done = true  expands achieve(stock[nail] >= 1) }\n"

static const char *const goals[] = {"gold >= 5", "stock[wish] >= 2",
                                    "gold >= 4 then stock[box] > 0", "is_done",
                                    "gold * boss.gold == 6"};

enum { FIRST_THING = 9000 };

static const char *workshop_source(Text *source) {
    text_add(source, WORKSHOP);
    for (size_t i = 0; i < LENGTH(goals); i++)
        text_add(source, "tree t%zu { achieve(%s) }\n", i, goals[i]);
    return source->bytes;
}

/* Each value is mostly the usual one, so that many agents differ in a single value. */
static unsigned rarely(uint64_t *random, unsigned bound) {
    return random_below(random, 4) ? 0 : random_below(random, bound);
}

static void add_worker(Text *rows, uint64_t *random, unsigned id) {
    static const char *const items[] = {"plank", "nail", "box"};
    unsigned boss = rarely(random, 5);
    text_add(rows, ",{'id':%u,'tree':'t%zu'", id, id % LENGTH(goals));
    if (boss == 4) text_add(rows, ",'boss':null");
    else text_add(rows, ",'boss':%u", boss == 3 ? id : FIRST_THING + boss);
    text_add(rows, ",'gold':%u", 1 + rarely(random, 3));
    text_add(rows, ",'fee':%u", rarely(random, 4));
    text_add(rows, ",'wish':'%s'", items[rarely(random, 3)]);
    text_add(rows, ",'knife':%u", FIRST_THING + rarely(random, 3));
    text_add(rows, ",'fame':%u", random_below(random, 100));
    text_add(rows, ",'ranges':%s}", rarely(random, 2) ? "{'gold':[0,4]}" : "null");
}

static void fill_workshop(Fixture *fixture, uint64_t *random, unsigned agents) {
    Text rows = {0};
    for (unsigned id = 0; id < agents; id++) add_worker(&rows, random, id);
    fixture_tick(fixture,
                 "{'globals':{'is_open':%s},'update':[{'id':%d,'gold':1},{'id':%d,'gold':4,"
                 "'tags':'sharp'},{'id':%d,'gold':1,'ranges':{'gold':[1,2]}}%s]}",
                 random_below(random, 3) ? "true" : "false", FIRST_THING, FIRST_THING + 1,
                 FIRST_THING + 2, rows.bytes);
    text_free(&rows);
}

/* A request has its own task, so it may choose another of the cheapest plans. */
static Text describe_plan(thk_value plan, bool has_reason) {
    Text text = {0};
    text_add_value(&text, thk_get(plan, "status"));
    thk_value steps = thk_get(plan, "steps"), reason = thk_get(plan, "reason");
    double total = 0;
    for (uint32_t i = 0; i < steps.count; i++) {
        double cost = 0;
        assert_true(thk_to_float(thk_get(steps.as.items[i], "cost"), &cost));
        total += cost;
    }
    text_add(&text, " costs %.6f", total);
    if (has_reason && reason.count) text_add_value(&text, reason);
    return text;
}

/* A `plan` request reads the world itself, and shares nothing. */
static thk_value plan_alone(Fixture *fixture, thk_planner *planner, unsigned agent,
                            const char *goal) {
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string(goal);
    request.world = fixture->world;
    request.agent = agent;
    assert_int_equal(thk_planner_start(planner, &request, NULL), THK_OK);
    assert_true(thk_planner_run(planner, UINT64_MAX, NULL));
    thk_value result;
    assert_int_equal(thk_planner_result(planner, &result, NULL), THK_OK);
    return result;
}

typedef struct {
    size_t found, none;
} Tally;

static bool is_searching(Fixture *fixture, unsigned agent) {
    thk_value plans = thk_get(fixture_inspect(fixture, agent), "plans");
    return plans.count && thk_is_text(thk_get(plans.as.items[0], "status"), "searching");
}

static void assert_own_plan(Fixture *fixture, thk_planner *planner, unsigned agent,
                            const char *goal, Tally *tally) {
    thk_value view = fixture_inspect(fixture, agent), plans = thk_get(view, "plans");
    if (!plans.count) return; /* its goal holds */
    if (thk_is_text(thk_get(plans.as.items[0], "status"), "budget")) return;
    /* For an agent who is its own boss, a reason may call one value `gold` or `boss.gold`. */
    thk_value boss = thk_get(thk_get(view, "fields"), "boss");
    bool has_reason = boss.kind == THK_NIL || boss.as.uint != agent;
    Text shared = describe_plan(plans.as.items[0], has_reason);
    Text own = describe_plan(plan_alone(fixture, planner, agent, goal), has_reason);
    assert_string_equal(text_of(&shared), text_of(&own));
    tally->found += strstr(text_of(&own), "'found'") != NULL;
    tally->none += strstr(text_of(&own), "'none'") != NULL;
    text_free(&shared);
    text_free(&own);
}

static void a_shared_plan_is_the_one_that_the_agent_would_find_alone(void **state) {
    (void)state;
    enum { AGENTS = 200 };
    Text source = {0};
    workshop_source(&source);
    thk_planner *planner = thk_planner_create();
    Tally tally = {0};
    for (uint64_t seed = 0; seed < 6; seed++) {
        uint64_t random = seed;
        Fixture fixture = open_with_budget(source.bytes, seed % 2 ? 150000 : 50000000);
        fill_workshop(&fixture, &random, AGENTS);
        for (int tick = 0; tick < (seed % 2 ? 40 : 2); tick++) fixture_tick(&fixture, "{}");
        for (unsigned id = 0; id < AGENTS; id++)
            assert_own_plan(&fixture, planner, id, goals[id % LENGTH(goals)], &tally);
        fixture_close(&fixture);
    }
    assert_true(tally.found > 500 && tally.none > 50);
    thk_planner_destroy(planner);
    text_free(&source);
}

/* ---- The same for random brains ---- */

/* Each list begins with PLAIN_PARTS that name only the agent's own values. A brain of those alone
 * is grounded once for all agents. */
enum { PLAIN_PARTS = 6 };

static const char *const random_needs[] = {
    "a >= 2",      "b < 2",          "is_lit",        "heat > 0.75",
    "not is_calm", "a * b != 2",     "a > level",     "boss.a >= 1",
    "pet == boss", "bag[wish] >= 1", "boss in known", "count([k in known where k is sharp]) > 0",
    "now > 0.1"};
static const char *const random_effects[] = {
    "a += 1",        "b += 1",         "is_lit = true", "heat += 0.5",    "a -= 2",
    "score += 1",    "b = level",      "boss.a += 1",   "boss.b -= 1",    "pet = boss",
    "known += boss", "bag[wish] += 1", "bag[nail] = 2", "is_lit = false", "b += a",
    "heat -= 0.25",  "boss.score += 1"};
static const char *const random_costs[] = {"1", "2",         "3",   "0.5",   "1.25",
                                           "7", "1 + level", "fee", "1 + a", "boss.fee"};
static const char *const random_goals[] = {"a >= 3",
                                           "b == 2",
                                           "is_lit and a > 1",
                                           "heat >= 1.5",
                                           "a + b >= 4",
                                           "b > 1 or is_lit",
                                           "pet == boss",
                                           "bag[nail] + a >= 3",
                                           "boss.a > a + 1",
                                           "is_lit then a >= 2",
                                           "count(known) > 0 and b > 0"};

#define PICK_PART(random, parts, is_plain)                                                         \
    ((parts)[random_below(random, (is_plain) ? PLAIN_PARTS : LENGTH(parts))])

static void write_random_brain(Text *source, uint64_t *random, const char *goal, bool is_plain) {
    text_add(source,
             "enum Item { plank, nail }  tag sharp  global level: int in 0..2\n"
             "field a: int in 0..4  field b: int in 0..3  field heat: float in 0..2\n"
             "field is_lit: bool  field is_calm: bool  field score: int in 0..\n"
             "field fee: int in 0..3  field boss: entity  field pet: entity\n"
             "field wish: Item  var bag: map<Item, int> in 0..2  var known: list<entity>\n");
    for (int i = 0; i < 9; i++) {
        text_add(source, "action act%d {", i);
        /* A first step with an empty subplan would be over before the test sees it. */
        bool expands = !is_plain && !random_below(random, 10);
        if (expands) text_add(source, " needs a == 0");
        else if (random_below(random, 2))
            text_add(source, " needs %s", PICK_PART(random, random_needs, is_plain));
        const char *first = PICK_PART(random, random_effects, is_plain),
                   *second = PICK_PART(random, random_effects, is_plain);
        /* An action may not have two effects on one value. */
        bool has_second = strncmp(first, second, strcspn(first, " [")) != 0;
        text_add(source, " effect %s%s%s", first, has_second ? ", " : "", has_second ? second : "");
        text_add(source, " cost %s", PICK_PART(random, random_costs, is_plain));
        if (expands) text_add(source, " expands achieve(a >= 1)");
        text_add(source, " }\n");
    }
    text_add(source, "tree main { achieve(%s, budget: 200000) }", goal);
}

static void add_random_entity(Text *rows, uint64_t *random, unsigned id, bool is_agent) {
    static const char *const ranges[] = {"null", "{'a':[0,2]}", "{'b':[0,2]}", "{'heat':[0,1]}"};
    text_add(rows, ",{'id':%u,%s", id,
             is_agent ? "'tree':'main',"
             : id % 2 ? "'tags':'sharp',"
                      : "");
    text_add(rows, "'a':%u,", rarely(random, 3));
    text_add(rows, "'b':%u,", rarely(random, 3));
    text_add(rows, "'heat':%g,", 0.25 * rarely(random, 5));
    text_add(rows, "'is_lit':%s,", rarely(random, 2) ? "true" : "false");
    text_add(rows, "'is_calm':%s,", rarely(random, 2) ? "true" : "false");
    text_add(rows, "'score':%u,", random_below(random, 50));
    text_add(rows, "'fee':%u,", 1 + rarely(random, 3));
    text_add(rows, "'wish':'%s',", rarely(random, 2) ? "nail" : "plank");
    text_add(rows, "'pet':%u,", FIRST_THING + 1 - rarely(random, 2));
    unsigned boss = rarely(random, 4);
    if (boss == 3) text_add(rows, "'boss':null,");
    else text_add(rows, "'boss':%u,", boss == 2 ? id : FIRST_THING + boss);
    text_add(rows, "'ranges':%s}", ranges[rarely(random, LENGTH(ranges))]);
}

/* The global and the other entities change too, so an earlier result may no longer fit. */
static void add_wave(Fixture *fixture, uint64_t *random, unsigned first, unsigned count) {
    Text rows = {0};
    for (unsigned i = 0; i < 2; i++) add_random_entity(&rows, random, FIRST_THING + i, false);
    for (unsigned i = 0; i < count; i++) add_random_entity(&rows, random, first + i, true);
    fixture_tick(fixture, "{'dt':0.06,'globals':{'level':%u},'update':[%s]}", rarely(random, 3),
                 rows.bytes + 1);
    text_free(&rows);
}

static void no_agent_of_a_random_brain_gets_the_plan_of_another_state(void **state) {
    (void)state;
    enum { SEEDS = 120, WAVES = 3, AGENTS = 25 };
    thk_planner *planner = thk_planner_create();
    Tally tally = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        bool is_plain = seed % 3 == 0;
        const char *goal = PICK_PART(&random, random_goals, is_plain);
        Text source = {0};
        write_random_brain(&source, &random, goal, is_plain);
        /* The small budget sends every agent to the queue. */
        Fixture fixture = open_with_budget(source.bytes, seed % 2 ? 20000 : 50000000);
        for (unsigned first = 0; first < WAVES * AGENTS; first += AGENTS) {
            add_wave(&fixture, &random, first, AGENTS);
            for (unsigned id = first; id < first + AGENTS; id++) {
                while (is_searching(&fixture, id)) fixture_tick(&fixture, "{'dt':0}");
                assert_own_plan(&fixture, planner, id, goal, &tally);
            }
            if (random_below(&random, 2)) fixture_save_and_restore(&fixture);
        }
        fixture_close(&fixture);
        text_free(&source);
    }
    assert_true(tally.found > 2000 && tally.none > 500);
    thk_planner_destroy(planner);
}

/* ---- Images and reloads ---- */

/* Agents change, come and go while others wait. */
static void disturb_workshop(Fixture *fixture, uint64_t random, unsigned agents,
                             const Text *succeeded) {
    Text rows = {0};
    for (int i = 0; i < 12; i++) add_worker(&rows, &random, random_below(&random, agents));
    unsigned removed = random_below(&random, 20) ? random_below(&random, agents) : FIRST_THING + 2;
    fixture_tick(fixture, "{'succeeded':[%s],'remove':[%u],'update':[%s]}", text_of(succeeded),
                 removed, rows.bytes + 1);
    text_free(&rows);
}

static void assert_same_starts(const Fixture *a, const Fixture *b) {
    const thk_starts *first = &a->output.start, *second = &b->output.start;
    assert_int_equal(first->count, second->count);
    for (size_t i = 0; i < first->count; i++) {
        assert_int_equal(first->agent[i], second->agent[i]);
        assert_int_equal(first->action[i], second->action[i]);
    }
}

/* An edit that touches no problem moves every action, tree and node to another number. */
static void restores_and_unrelated_edits_change_nothing(void **state) {
    (void)state;
    static const uint64_t budgets[] = {20000, 120000, 0};
    enum { AGENTS = 100, TICKS = 25 };
    Text source = {0}, edited = {0}, tickets = {0};
    text_add(&edited, "action nap  tree sleeper { nap  nap }\n%s", workshop_source(&source));
    for (uint64_t seed = 0; seed < LENGTH(budgets); seed++) {
        Fixture games[3];
        for (size_t i = 0; i < LENGTH(games); i++) {
            games[i] = open_with_budget(source.bytes, budgets[seed]);
            fill_workshop(&games[i], &(uint64_t){seed}, AGENTS);
        }
        size_t starts = 0;
        for (uint64_t tick = 0; tick < TICKS; tick++) {
            for (size_t i = 0; i < LENGTH(games); i++)
                disturb_workshop(&games[i], seed * TICKS + tick, AGENTS, &tickets);
            assert_same_starts(&games[0], &games[1]);
            assert_same_starts(&games[0], &games[2]);
            starts += games[0].output.start.count;
            text_clear(&tickets);
            for (size_t i = 0; i < games[0].output.start.count; i++)
                text_add(&tickets, "%s%d", i ? "," : "", (int)games[0].output.start.ticket[i]);
            assert_same_image(&games[0], &games[1]);
            fixture_save_and_restore(&games[1]);
            assert_int_equal(fixture_reload(&games[2], edited.bytes, NULL), THK_OK);
            assert_int_equal(fixture_reload(&games[2], source.bytes, NULL), THK_OK);
        }
        assert_true(starts > 10);
        text_clear(&tickets);
        for (size_t i = 0; i < LENGTH(games); i++) fixture_close(&games[i]);
    }
    text_free(&source);
    text_free(&edited);
    text_free(&tickets);
}

static const char smithy[] =
    "enum Ore { tin, iron }  enum Mood { calm, angry }  var mood: Mood  var ore: Ore\n"
    "let price = {Ore.tin: 1, Ore.iron: 2}  let effort = 2\n"
    "var heat: int in 0..9  var coal: int in 0..4  var is_sharp: bool  var is_blessed: bool\n"
    "action dig { effect coal += 1 }  action switch_ore { effect ore = iron  cost 9 }\n"
    "action stoke { needs coal >= 1  effect coal -= 1, heat += 2  cost price[ore] }\n"
    "action blow { effect heat += 1  cost effort }\n"
    "action forge { effect is_sharp = true  expands achieve(heat >= 4) }\n"
    "action pray { needs mood == angry  effect is_blessed = true }\n"
    "action relax { effect mood = calm }\n"
    "tree main { achieve(is_sharp, budget: 900000) }  tree priest { achieve(is_blessed) }";

static Text with_edit(const char *source, const char *from, const char *to) {
    Text edited = {0};
    const char *at = strstr(source, from);
    assert_non_null(at);
    text_add(&edited, "%.*s%s%s", (int)(at - source), source, to, at + strlen(from));
    return edited;
}

/* Adds a smith and a priest, and returns their plans. */
static Text plans_of_newcomers(Fixture *fixture, int id) {
    fixture_tick(fixture, "{'update':[{'id':%d,'tree':'main'},{'id':%d,'tree':'priest'}]}", id,
                 id + 1);
    Text text = {0};
    for (int i = 0; i < 2; i++) {
        thk_value plan = thk_get(fixture_inspect(fixture, (uint64_t)id + i), "plans").as.items[0];
        text_add_value(&text, thk_get(plan, "steps"));
        text_add_value(&text, thk_get(plan, "cost"));
        text_add_value(&text, thk_get(plan, "reason"));
    }
    return text;
}

static void restore_under(Fixture *fixture, const char *source) {
    Fixture other = fixture_open(NULL, source);
    thk_image image = thk_world_save(fixture->world, fixture->workspace);
    thk_world_def def = thk_world_def_default();
    thk_world_destroy(other.world);
    assert_int_equal(
        thk_world_restore(other.brain, &def, other.workspace, image, &other.world, NULL), THK_OK);
    free((void *)image.bytes);
    fixture_close(fixture);
    *fixture = other;
}

static void no_result_outlives_an_edit_that_matters(void **state) {
    (void)state;
    static const char *const edits[][2] = {
        {"effort = 2", "effort = 0"},
        {"tin: 1", "tin: 7"},
        {"heat += 2", "heat += 4"},
        {"coal >= 1", "coal >= 2"},
        {"heat: int in 0..9", "heat: int in 0..3"},
        {"heat >= 4", "heat >= 6"},
        {"expands achieve(heat >= 4)", "cost 0"},
        {"budget: 900000", "budget: 9"},
        {"ore: Ore\n", "ore: Ore = iron\n"},
        {"tin, iron", "iron, tin"},
        {"mood = calm", "mood = angry"},
        {"action blow", "action burn { effect heat += 9 } action blow"},
        {"action stoke", "action feed"}};
    for (size_t i = 0; i < 2 * LENGTH(edits); i++) {
        const char *const *edit = edits[i / 2];
        Text source = with_edit(smithy, edit[0], edit[1]);
        Fixture fixture = fixture_open(NULL, smithy), fresh = fixture_open(NULL, source.bytes);
        Text before = plans_of_newcomers(&fixture, 1);
        fixture_tick(&fixture, "{'remove':[1,2]}");
        if (i % 2) restore_under(&fixture, source.bytes);
        else assert_int_equal(fixture_reload(&fixture, source.bytes, NULL), THK_OK);
        Text after = plans_of_newcomers(&fixture, 3), expected = plans_of_newcomers(&fresh, 3);
        assert_string_equal(text_of(&after), text_of(&expected));
        assert_string_not_equal(text_of(&before), text_of(&expected));
        Text *texts[] = {&source, &before, &after, &expected};
        for (size_t k = 0; k < LENGTH(texts); k++) text_free(texts[k]);
        fixture_close(&fixture);
        fixture_close(&fresh);
    }
}

/* The searches are at the end of the image. */
static void damaged_searches_are_refused_or_harmless(void **state) {
    (void)state;
    Text source = {0};
    Fixture fixture = open_with_budget(workshop_source(&source), 40000);
    uint64_t random = 1;
    fill_workshop(&fixture, &random, 30);
    fixture_tick(&fixture, "{}");
    thk_image image = thk_world_save(fixture.world, fixture.workspace);
    uint8_t *bytes = malloc(image.size);
    size_t refused = 0, rounds = 300;
    for (size_t round = 0; round < rounds; round++) {
        memcpy(bytes, image.bytes, image.size);
        unsigned at = random_below(&random, (unsigned)image.size / 3);
        bytes[image.size - 1 - at] = (uint8_t)random_below(&random, round % 2 ? 256 : 4);
        thk_world_def def = thk_world_def_default();
        thk_world_destroy(fixture.world);
        refused +=
            thk_world_restore(fixture.brain, &def, fixture.workspace,
                              (thk_image){bytes, image.size}, &fixture.world, NULL) != THK_OK;
        if (!fixture.world) continue;
        fixture_tick(&fixture, "{}");
        fixture_save_and_restore(&fixture);
    }
    assert_in_range(refused, 1, rounds - 1);
    free(bytes);
    free((void *)image.bytes);
    text_free(&source);
    fixture_close(&fixture);
}

/* ---- The budget ---- */

/* With the largest budget most searches end in their first try. With a smaller one they pause in
 * the think, after the short try, and in every tick. */
static void a_search_is_never_begun_twice(void **state) {
    (void)state;
    static const char *const sources[] = {
        walker, WALKER "tag flag  role anyone = from flag among 1\n"
                       "action wave { needs anyone != none  effect y += 0  cost 99 }\n"
                       "tree main { achieve(x * y == size * size)  idle }"};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        uint64_t at_once = work_of_crowd(sources[i], 10, "'size':1%d", 10, 1000000000),
                 in_parts = work_of_crowd(sources[i], 10, "'size':1%d", 10, 160000);
        assert_true(at_once > 2 * 160000);
        assert_in_range(in_parts, at_once, at_once + at_once / 12);
    }
}

static void a_paused_search_gives_way_when_the_state_changes(void **state) {
    (void)state;
    Fixture fixture = open_with_budget(walker, 100000);
    add_agents(&fixture, 0, 12, "'size':90%d", 12);
    for (int tick = 0; tick < 3; tick++) fixture_tick(&fixture, "{}");
    fixture_tick(&fixture, "{'remove':[0,1,2,3,4,5,6,7,8,9,10],'update':[{'id':11,'size':1}]}");
    assert_int_equal(wait_for_starts(&fixture, 1), 1);
    fixture_close(&fixture);
}

static uint64_t work_of_busy_tick(uint64_t budget, int planners, bool restores) {
    Fixture fixture = open_with_budget(walker, budget);
    add_agents(&fixture, 1, planners - 1, "'size':0", 1);
    add_agents(&fixture, 0, 1, "'size':9973", 1);
    if (restores) fixture_save_and_restore(&fixture);
    uint64_t before = work_of(&fixture);
    fixture_tick(&fixture, "{}");
    uint64_t work = work_of(&fixture) - before;
    fixture_close(&fixture);
    return work;
}

static void a_tick_keeps_to_the_worlds_budget(void **state) {
    (void)state;
    enum { OVERRUN = 3000 };
    assert_in_range(work_of_busy_tick(50000, 2, false), 50000, 50000 + OVERRUN);
    assert_in_range(work_of_busy_tick(50000, 2, true), 50000, 50000 + OVERRUN);
    assert_in_range(work_of_busy_tick(1, 2, true), THK_LEAST_PLANNING_BUDGET,
                    THK_LEAST_PLANNING_BUDGET + OVERRUN);
    assert_in_range(work_of_busy_tick(0, 2, false), 1500040, 1500040 + OVERRUN);
    assert_in_range(work_of_busy_tick(0, 2000, false), 1540000, 1540000 + OVERRUN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_pays_for_one_search),
        cmocka_unit_test(values_that_cannot_matter_do_not_split_a_crowd),
        cmocka_unit_test(a_step_with_nodes_keeps_searches_apart),
        cmocka_unit_test(a_later_agent_takes_the_result_at_once),
        cmocka_unit_test(a_search_outlives_the_agent_that_began_it),
        cmocka_unit_test(old_results_make_room_for_new_ones),
        cmocka_unit_test(a_shared_plan_is_the_one_that_the_agent_would_find_alone),
        cmocka_unit_test(no_agent_of_a_random_brain_gets_the_plan_of_another_state),
        cmocka_unit_test(restores_and_unrelated_edits_change_nothing),
        cmocka_unit_test(no_result_outlives_an_edit_that_matters),
        cmocka_unit_test(damaged_searches_are_refused_or_harmless),
        cmocka_unit_test(a_search_is_never_begun_twice),
        cmocka_unit_test(a_paused_search_gives_way_when_the_state_changes),
        cmocka_unit_test(a_tick_keeps_to_the_worlds_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
