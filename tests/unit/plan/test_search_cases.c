/* Single tasks with known answers: traps, numbers, faults and limits. */
#include "replay.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

#define LIST(Type, ...) (const Type[]){__VA_ARGS__}, COUNT_OF(((const Type[]){__VA_ARGS__}))
#define ALL(...)                                                                                   \
    { LIST(GroundTest, __VA_ARGS__) }
#define EFFECTS(...) LIST(GroundEffect, __VA_ARGS__)
#define IS(variable, value)                                                                        \
    {                                                                                              \
        variable, RELATION_EQUAL, { value }                                                        \
    }
#define AT_LEAST(variable, value)                                                                  \
    {                                                                                              \
        variable, RELATION_AT_LEAST, { value }                                                     \
    }
#define SET(variable, value)                                                                       \
    {                                                                                              \
        variable, false, { value }                                                                 \
    }
#define ADD(variable, value)                                                                       \
    {                                                                                              \
        variable, true, { value }                                                                  \
    }
#define UP_TO(most)                                                                                \
    { .has_min = true, .has_max = true, .max.i = (most) }
#define FLAG UP_TO(1)
#define STOCK                                                                                      \
    { .has_min = true }
#define TASK(variables, actions, goal)                                                             \
    ((GroundTask){variables, actions, &(goal), COUNT_OF(variables), COUNT_OF(actions), 1})

enum { MOST_VARIABLES = 200 };

typedef struct {
    PlanSearch *search;
    Arena arena;
    SearchOptions options;
    const SearchSpace *space;
    Cell start[MOST_VARIABLES];
} Fixture;

typedef EvaluationStatus (*Formula)(const Cell *state, Cell *result);

static EvaluationStatus compute(void *context, const EvaluatedTerm *evaluated, const Cell *state,
                                Cell *result) {
    (void)context;
    return (*(const Formula *)evaluated->code)(state, result);
}

static int set_up(void **state) {
    Fixture *fixture = *state = memory_zeroed(sizeof *fixture);
    fixture->search = search_create();
    fixture->options = search_options_default();
    fixture->options.compute = compute;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    search_destroy(fixture->search);
    scratch_free(&fixture->arena);
    free(fixture);
    return 0;
}

static const SearchResult *solve(Fixture *fixture, GroundTask task, SearchOutcome outcome) {
    fixture->space = search_prepare(&fixture->arena, &task, fixture->options.budget);
    search_start(fixture->search, fixture->space, fixture->start, &fixture->options);
    const SearchResult *result = search_run(fixture->search, UINT64_MAX);
    assert_int_equal(result->outcome, outcome);
    if (outcome == SEARCH_FOUND)
        assert_true(replay_plan(&task, fixture->start, &fixture->options, result));
    return result;
}

static void assert_need(const SearchNeed *need, uint32_t variable, bool in_goal, bool is_root) {
    assert_int_equal(need->test.variable, variable);
    assert_int_equal(need->in_goal, in_goal);
    assert_int_equal(need->is_root, is_root);
}

static void counting_unmet_flags_does_not_mislead(void **state) {
    GroundVariable flags[] = {FLAG, FLAG, FLAG, FLAG, FLAG, FLAG};
    GroundEffect all[] = {SET(0, 1), SET(1, 1), SET(2, 1), SET(3, 1), SET(4, 1), SET(5, 1)};
    GroundAction actions[] = {{{0}, all, 1, .cost = 2},
                              {{0}, all, 2, .cost = 1},
                              {ALL(IS(0, 1), IS(1, 0)), all, 6, .cost = 1},
                              {ALL(IS(0, 1), IS(1, 1)), all, 6, .cost = 5}};
    GroundConjunction goal = ALL(IS(0, 1), IS(1, 1), IS(2, 1), IS(3, 1), IS(4, 1), IS(5, 1));
    const SearchResult *result = solve(*state, TASK(flags, actions, goal), SEARCH_FOUND);
    assert_true(result->cost == 3 && result->is_optimal);
    assert_int_equal(result->steps[0].action, 0);
    assert_int_equal(result->steps[1].action, 2);
}

static void a_missing_key_is_named_at_once(void **state) {
    enum { WOOD, KEY, OPEN, NOISE };
    Fixture *fixture = *state;
    GroundVariable variables[] = {STOCK, FLAG, FLAG, FLAG};
    GroundAction actions[] = {{{0}, EFFECTS(ADD(WOOD, 1), SET(NOISE, 1)), .cost = 1},
                              {ALL(IS(KEY, 1)), EFFECTS(SET(OPEN, 1)), .cost = 1}};
    GroundConjunction goal = ALL(AT_LEAST(WOOD, 5), IS(OPEN, 1));
    const SearchResult *result = solve(fixture, TASK(variables, actions, goal), SEARCH_NONE);
    assert_int_equal(result->expanded, 0);
    assert_int_equal(result->need_count, 2);
    assert_need(&result->needs[0], OPEN, true, false);
    assert_need(&result->needs[1], KEY, false, true);
    assert_true(search_reads(fixture->space, KEY));
    assert_false(search_reads(fixture->space, NOISE));

    fixture->start[KEY].i = 1;
    assert_true(solve(fixture, TASK(variables, actions, goal), SEARCH_FOUND)->cost == 6);
}

static void a_range_that_forbids_a_step_is_named(void **state) {
    enum { YOKED, TILLED };
    GroundVariable variables[] = {UP_TO(0), FLAG};
    GroundAction actions[] = {{{0}, EFFECTS(SET(YOKED, 1), SET(TILLED, 1)), .cost = 1}};
    GroundConjunction goal = ALL(IS(TILLED, 1));
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_NONE);
    assert_int_equal(result->need_count, 2);
    assert_need(&result->needs[1], YOKED, false, true);
}

static void one_coin_buys_one_thing(void **state) {
    GroundVariable variables[] = {STOCK, FLAG, FLAG};
    GroundAction actions[] = {{{0}, EFFECTS(ADD(0, -1), SET(1, 1)), .cost = 1},
                              {{0}, EFFECTS(ADD(0, -1), SET(2, 1)), .cost = 1}};
    GroundConjunction goal = ALL(IS(1, 1), IS(2, 1));
    ((Fixture *)*state)->start[0].i = 1;
    assert_int_equal(solve(*state, TASK(variables, actions, goal), SEARCH_NONE)->need_count, 0);
}

static void distant_numbers_are_not_searched_blindly(void **state) {
    enum { WOOD, STONE, WATER, AXE };
    GroundVariable variables[] = {STOCK, STOCK, {.is_float = true}, FLAG};
    GroundAction actions[] = {{{0}, EFFECTS(SET(AXE, 1)), .cost = 2},
                              {ALL(IS(AXE, 1)), EFFECTS(ADD(WOOD, 3)), .cost = 4},
                              {{0}, EFFECTS(ADD(WOOD, 3)), .cost = 5},
                              {{0}, EFFECTS(ADD(STONE, 7)), .cost = 1},
                              {{0}, EFFECTS(ADD(WATER, .f = 0.5)), .cost = 1}};
    GroundConjunction goal =
        ALL(AT_LEAST(WOOD, 500), AT_LEAST(STONE, 300), AT_LEAST(WATER, .f = 20));
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_FOUND);
    assert_true(result->cost == 2 + 167 * 4 + 43 + 40);
    assert_in_range(result->expanded, 1, 2 * result->step_count);
}

static void a_head_start_shifts_the_stride(void **state) {
    GroundVariable variables[] = {STOCK};
    GroundAction actions[] = {{{0}, EFFECTS(ADD(0, 4)), .cost = 1},
                              {{0}, EFFECTS(SET(0, 2)), .cost = 0.75}};
    GroundConjunction goal = ALL(AT_LEAST(0, 10));
    assert_true(solve(*state, TASK(variables, actions, goal), SEARCH_FOUND)->cost == 2.75);
}

static void a_number_steps_over_a_forbidden_value_in_good_time(void **state) {
    enum { COUNT, DONE };
    GroundVariable variables[] = {STOCK, FLAG};
    GroundAction actions[] = {{ALL(IS(DONE, 0)), EFFECTS(ADD(COUNT, 2)), .cost = 1},
                              {ALL(IS(DONE, 0)), EFFECTS(ADD(COUNT, 1), SET(DONE, 1)), .cost = 1}};
    GroundConjunction goal = ALL(IS(DONE, 1), {COUNT, RELATION_UNEQUAL, {1}});
    assert_true(solve(*state, TASK(variables, actions, goal), SEARCH_FOUND)->cost == 2);
}

static void errands_come_in_the_shortest_order(void **state) {
    enum { PLACES = 5, AT = PLACES };
    static const double spots[PLACES + 1] = {9, -2, 4, -3, 1, 0};
    GroundVariable variables[] = {FLAG, FLAG, FLAG, FLAG, FLAG, UP_TO(PLACES)};
    GroundAction actions[PLACES];
    GroundEffect effects[PLACES][2];
    double distances[PLACES][PLACES + 1];
    for (uint32_t to = 0; to < PLACES; to++) {
        for (int from = 0; from <= PLACES; from++)
            distances[to][from] = fabs(spots[to] - spots[from]);
        effects[to][0] = (GroundEffect)SET(to, 1);
        effects[to][1] = (GroundEffect)SET(AT, to);
        actions[to] = (GroundAction){{0}, effects[to], 2, AT, distances[to], .cost = 1};
    }
    GroundConjunction goal = ALL(IS(0, 1), IS(1, 1), IS(2, 1), IS(3, 1), IS(4, 1));
    ((Fixture *)*state)->start[AT].i = PLACES;
    assert_true(solve(*state, TASK(variables, actions, goal), SEARCH_FOUND)->cost ==
                PLACES + 3 + 12);
}

/* They fill several words, and would have 2^200 states if every order were tried. */
static void independent_steps_are_tried_in_one_order(void **state) {
    GroundVariable variables[MOST_VARIABLES];
    GroundAction actions[MOST_VARIABLES];
    GroundEffect effects[MOST_VARIABLES];
    GroundTest tests[MOST_VARIABLES];
    for (uint32_t i = 0; i < MOST_VARIABLES; i++) {
        variables[i] = (GroundVariable)UP_TO(INT64_C(1) << i % 50);
        effects[i] = (GroundEffect)SET(i, variables[i].max.i);
        tests[i] = (GroundTest)IS(i, variables[i].max.i);
        actions[i] = (GroundAction){{0}, &effects[i], 1, .cost = 0};
    }
    GroundConjunction goal = {tests, MOST_VARIABLES};
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_FOUND);
    assert_int_equal(result->expanded, MOST_VARIABLES);
}

static void overflow_is_not_a_step(void **state) {
    GroundVariable variables[] = {{0}, {.is_float = true}};
    GroundAction actions[] = {{{0}, EFFECTS(ADD(0, INT64_MAX - 1)), .cost = 1},
                              {{0}, EFFECTS(ADD(1, .f = 1e308)), .cost = 1}};
    GroundConjunction whole = ALL(AT_LEAST(0, INT64_MAX)), real = ALL(AT_LEAST(1, .f = 1.5e308));
    solve(*state, TASK(variables, actions, whole), SEARCH_NONE);
    solve(*state, TASK(variables, actions, real), SEARCH_NONE);
}

static EvaluationStatus divides_ten(const Cell *state, Cell *result) {
    if (state[0].i == 0) return EVALUATION_ERROR;
    result->i = 10 % state[0].i == 0;
    return EVALUATION_VALUE;
}

static void an_evaluation_error_counts_unless_it_is_guarded(void **state) {
    static const Formula formula = divides_ten;
    EvaluatedTerm divides = {&formula, LIST(uint32_t, 0)};
    GroundVariable variables[] = {UP_TO(9), FLAG};
    GroundAction actions[] = {
        {{0}, EFFECTS(ADD(0, 1)), .cost = 1},
        {ALL({.evaluated = &divides}, AT_LEAST(0, 3)), EFFECTS(SET(1, 1)), .cost = 1}};
    GroundConjunction goal = ALL(IS(1, 1)), broken = ALL({.evaluated = &divides});
    assert_true(solve(*state, TASK(variables, actions, goal), SEARCH_FOUND)->cost == 6);
    actions[1].needs.count = 1;
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_ERROR);
    assert_true(result->fault == FAULT_EVALUATION && result->culprit == 1);
    result = solve(*state, TASK(variables, actions, broken), SEARCH_ERROR);
    assert_true(result->fault == FAULT_EVALUATION && result->culprit == SEARCH_GOAL);
}

static EvaluationStatus falling_price(const Cell *state, Cell *result) {
    result->f = 1 - (double)state[0].i;
    return EVALUATION_VALUE;
}

static void bad_costs_and_starts_are_errors(void **state) {
    static const Formula formula = falling_price;
    EvaluatedTerm price = {&formula, LIST(uint32_t, 0)};
    GroundVariable variables[] = {STOCK};
    GroundAction actions[] = {{{0}}, {{0}, EFFECTS(ADD(0, 1)), .cost = -1}};
    GroundConjunction goal = ALL(AT_LEAST(0, 3));
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_ERROR);
    assert_true(result->fault == FAULT_COST && result->culprit == 1);
    actions[1].cost = 0;
    actions[1].evaluated_cost = &price;
    result = solve(*state, TASK(variables, actions, goal), SEARCH_ERROR);
    assert_true(result->fault == FAULT_COST && result->culprit == 1);
    ((Fixture *)*state)->start[0].i = -1;
    result = solve(*state, TASK(variables, actions, goal), SEARCH_ERROR);
    assert_true(result->fault == FAULT_START && result->culprit == 0);
}

static EvaluationStatus is_odd(const Cell *state, Cell *result) {
    result->i = (state[0].i + state[1].i) & 1;
    return EVALUATION_VALUE;
}

/* Steps of 2 never reach an odd point, but the search can't know that. */
static const Formula odd_formula = is_odd;
static const uint32_t coordinates[] = {0, 1};
static const EvaluatedTerm oddness = {&odd_formula, coordinates, 2};
static const GroundVariable plane[] = {{0}, {0}};
static const GroundEffect moves[] = {ADD(0, 2), ADD(0, -2), ADD(1, 2), ADD(1, -2)};
static const GroundAction walk[] = {{{0}, &moves[0], 1, .cost = 1},
                                    {{0}, &moves[1], 1, .cost = 1},
                                    {{0}, &moves[2], 1, .cost = 1},
                                    {{0}, &moves[3], 1, .cost = 1}};
static const GroundTest odd_point = {.evaluated = &oddness};
static const GroundConjunction odd_goal = {&odd_point, 1};

static void an_endless_search_shows_progress_and_ends_at_its_budget(void **state) {
    Fixture *fixture = *state;
    fixture->options.budget = 200000;
    SearchResult whole = *solve(fixture, TASK(plane, walk, odd_goal), SEARCH_BUDGET);
    assert_in_range(whole.work, 200000, 201000);
    size_t bytes = search_bytes(fixture->search);

    search_start(fixture->search, fixture->space, fixture->start, &fixture->options);
    SearchResult early = *search_run(fixture->search, 5000);
    assert_int_equal(early.outcome, SEARCH_RUNNING);
    assert_in_range(early.work, 5000, 7000);
    assert_in_range(early.expanded, 1, whole.expanded - 1);
    assert_true(early.lower_bound > 0 && early.lower_bound < whole.lower_bound);
    assert_int_equal(search_run(fixture->search, UINT64_MAX)->work, whole.work);
    assert_int_equal(search_bytes(fixture->search), bytes);
}

static void memory_stays_within_its_limit_whatever_ran_before(void **state) {
    Fixture *fixture = *state;
    fixture->options.budget = UINT64_MAX;
    static const size_t limits[] = {20000, 1 << 20, 20000, 3000, 100, 0};
    uint64_t work[COUNT_OF(limits)];
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        fixture->options.memory = limits[i];
        work[i] = solve(fixture, TASK(plane, walk, odd_goal), SEARCH_BUDGET)->work;
        assert_in_range(search_bytes(fixture->search), 0, limits[i]);
    }
    assert_int_equal(work[2], work[0]);
    assert_true(work[1] > 2 * work[0]);
}

static void preparing_spends_the_budget(void **state) {
    enum { PLACES = 100000 };
    Fixture *fixture = *state;
    GroundVariable variables[] = {UP_TO(PLACES - 1), FLAG};
    GroundAction actions[] = {
        {{0}, EFFECTS(SET(1, 1)), 0, NEW_ARRAY(&fixture->arena, double, PLACES)}};
    GroundConjunction goal = ALL(IS(1, 1));
    fixture->options.budget = 10000;
    const SearchResult *result = solve(fixture, TASK(variables, actions, goal), SEARCH_BUDGET);
    assert_in_range(result->work, 10000, 11000);
}

static void an_endless_free_step_starves_nothing(void **state) {
    enum { X, Y, ARMED, WON };
    GroundVariable variables[] = {{0}, {0}, FLAG, FLAG};
    GroundAction actions[] = {{{0}, EFFECTS(ADD(X, 2)), .cost = 0},
                              {odd_goal, EFFECTS(SET(WON, 1)), .cost = 1},
                              {{0}, EFFECTS(SET(ARMED, 1)), .cost = 1},
                              {ALL(IS(ARMED, 1)), EFFECTS(SET(WON, 1)), .cost = 5}};
    GroundConjunction goal = ALL(IS(WON, 1));
    ((Fixture *)*state)->options.fast = true;
    const SearchResult *result = solve(*state, TASK(variables, actions, goal), SEARCH_FOUND);
    assert_true(result->cost == 6 && !result->is_optimal);
}

static void a_need_that_says_not_yet_widens_nothing(void **state) {
    enum { TIRED, ORE, DREAMT, POEM };
    Fixture *fixture = *state;
    GroundVariable variables[] = {FLAG, FLAG, FLAG, FLAG};
    GroundAction actions[] = {
        {ALL(IS(TIRED, 1)), EFFECTS(SET(TIRED, 0), SET(DREAMT, 1)), .cost = 1},
        {ALL(IS(ORE, 0)), EFFECTS(SET(TIRED, 1)), .cost = 1},
        {ALL(IS(DREAMT, 1)), EFFECTS(SET(POEM, 1)), .cost = 1}};
    GroundConjunction rested = ALL(IS(TIRED, 0)), inspired = ALL(IS(TIRED, 0), IS(POEM, 1));
    assert_true(solve(fixture, TASK(variables, actions, inspired), SEARCH_FOUND)->cost == 3);
    fixture->start[TIRED].i = 1;
    assert_true(solve(fixture, TASK(variables, actions, rested), SEARCH_FOUND)->cost == 1);
    assert_false(search_reads(fixture->space, ORE));
}

static void empty_goals(void **state) {
    GroundConjunction nothing = {0};
    GroundTask task = {.goals = &nothing, .goal_count = 1};
    assert_int_equal(solve(*state, task, SEARCH_FOUND)->step_count, 0);
    task.goal_count = 0;
    solve(*state, task, SEARCH_NONE);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(counting_unmet_flags_does_not_mislead),
        CASE(a_missing_key_is_named_at_once),
        CASE(a_range_that_forbids_a_step_is_named),
        CASE(one_coin_buys_one_thing),
        CASE(distant_numbers_are_not_searched_blindly),
        CASE(a_head_start_shifts_the_stride),
        CASE(a_number_steps_over_a_forbidden_value_in_good_time),
        CASE(errands_come_in_the_shortest_order),
        CASE(independent_steps_are_tried_in_one_order),
        CASE(overflow_is_not_a_step),
        CASE(an_evaluation_error_counts_unless_it_is_guarded),
        CASE(bad_costs_and_starts_are_errors),
        CASE(an_endless_search_shows_progress_and_ends_at_its_budget),
        CASE(memory_stays_within_its_limit_whatever_ran_before),
        CASE(preparing_spends_the_budget),
        CASE(an_endless_free_step_starves_nothing),
        CASE(a_need_that_says_not_yet_widens_nothing),
        CASE(empty_goals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
