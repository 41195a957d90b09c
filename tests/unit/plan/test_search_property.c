/* The search against plain Dijkstra, on small random tasks that use every feature. */
#include "replay.h"

#include "base/hash.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

enum { MOST_VARIABLES = 10, MOST_STATES = 400, TABLE_SLOTS = 2048 };

typedef enum { ONLY_BOOLS, WITH_NUMBERS, WITH_EVALUATED_TERMS, WITH_SUMS, RECIPES } Flavour;

typedef struct {
    uint64_t seed;
    Flavour flavour;
    Arena arena;
    GroundVariable variables[MOST_VARIABLES];
    GroundTask task;
    Cell start[MOST_VARIABLES];
    const EvaluatedTerm *last_test; /* so that some tests share one */
} Sample;

/* An opaque part gives `offset` plus `scale` times a number below `span`. */
typedef struct {
    uint64_t salt, span;
    double offset, scale;
    bool is_float;
} Formula;

static uint32_t below(Sample *sample, uint32_t limit) {
    return (uint32_t)(scramble(sample->seed += GOLDEN_RATIO_64) % limit);
}

static EvaluationStatus compute(void *context, const EvaluatedTerm *evaluated, const Cell *state,
                                Cell *result) {
    const Sample *sample = context;
    if (evaluated->linear) {
        Cell sum = {0};
        for (uint32_t i = 0; i < evaluated->read_count; i++)
            sum.i += state[evaluated->reads[i]].i * evaluated->linear->factors[i];
        GroundTest test = {0, evaluated->linear->relation, {evaluated->linear->bound}};
        result->i = replay_holds(&(GroundTask){&(GroundVariable){0}}, &sum, NULL,
                                 (GroundConjunction){&test, 1});
        return EVALUATION_VALUE;
    }
    const Formula *formula = evaluated->code;
    uint64_t hash = formula->salt;
    for (uint32_t i = 0; i < evaluated->read_count; i++) {
        Cell value = state[evaluated->reads[i]];
        if (sample->variables[evaluated->reads[i]].is_float) value.f += 0.0; /* -0 is 0 */
        hash = scramble(hash + value.bits);
    }
    if (hash % 11 == 0) return EVALUATION_NO_VALUE;
    double value = formula->offset + formula->scale * (double)(hash / 11 % formula->span);
    *result = formula->is_float ? (Cell){.f = value} : (Cell){.i = (int64_t)value};
    return EVALUATION_VALUE;
}

static const EvaluatedTerm *maybe_evaluated(Sample *sample, Formula formula) {
    if (sample->flavour != WITH_EVALUATED_TERMS || below(sample, 7)) return NULL;
    Formula *code = NEW(&sample->arena, Formula);
    *code = formula;
    code->salt = scramble(sample->seed);
    uint32_t count = below(sample, 3), *reads = NEW_ARRAY(&sample->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) reads[i] = below(sample, sample->task.variable_count);
    EvaluatedTerm *evaluated = NEW(&sample->arena, EvaluatedTerm);
    *evaluated = (EvaluatedTerm){code, reads, count, 5};
    return evaluated;
}

/* Floats come in steps of 0.3, whose sums round. */
static Cell number(const GroundVariable *variable, int64_t units) {
    return variable->is_float ? (Cell){.f = (double)units * 0.3} : (Cell){.i = units};
}

static bool is_bool(const GroundVariable *variable) {
    return !variable->is_float && variable->has_min && variable->has_max && variable->min.i == 0 &&
           variable->max.i == 1;
}

/* Now and then it is out of range. */
static Cell random_value(Sample *sample, const GroundVariable *variable) {
    if (is_bool(variable)) return (Cell){.i = below(sample, 4) > 0};
    return number(variable, (int64_t)below(sample, 8) - 2);
}

static void make_variable(Sample *sample, uint32_t index) {
    GroundVariable *variable = &sample->variables[index];
    *variable = (GroundVariable){.has_min = true, .has_max = true, .max.i = 1};
    sample->start[index].i = below(sample, 4) == 0;
    if (sample->flavour == ONLY_BOOLS || below(sample, 2)) return;
    int64_t low = -(int64_t)below(sample, 3), span = below(sample, 10);
    *variable = (GroundVariable){below(sample, 4) == 0, below(sample, 8), below(sample, 8)};
    variable->min = number(variable, low);
    variable->max = number(variable, low + span);
    sample->start[index] = number(variable, low + below(sample, (uint32_t)span + 1));
}

/* A variable may occur twice in the sum. */
static const EvaluatedTerm *maybe_linear(Sample *sample, const GroundTest *test) {
    if (sample->flavour < WITH_SUMS || below(sample, sample->flavour == RECIPES ? 12 : 3))
        return NULL;
    uint32_t count = 1 + below(sample, 3), *reads = NEW_ARRAY(&sample->arena, uint32_t, count);
    int64_t *factors = NEW_ARRAY(&sample->arena, int64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        reads[i] = below(sample, sample->task.variable_count);
        factors[i] = (int64_t)below(sample, 5) - 2;
        if (sample->variables[reads[i]].is_float) return NULL;
    }
    LinearTest *linear = NEW(&sample->arena, LinearTest);
    *linear = (LinearTest){factors, test->relation, (int64_t)below(sample, 8) - 2};
    EvaluatedTerm *evaluated = NEW(&sample->arena, EvaluatedTerm);
    *evaluated = (EvaluatedTerm){NULL, reads, count, 5, linear};
    return evaluated;
}

static GroundConjunction make_tests(Sample *sample, uint32_t count) {
    GroundTest *tests = NEW_ARRAY(&sample->arena, GroundTest, count);
    for (GroundTest *test = tests; test < tests + count; test++) {
        test->variable = below(sample, sample->task.variable_count);
        const GroundVariable *variable = &sample->variables[test->variable];
        test->relation = is_bool(variable) && below(sample, 8) ? RELATION_EQUAL : below(sample, 6);
        test->value = random_value(sample, variable);
        test->evaluated = maybe_evaluated(sample, (Formula){.span = 2, .scale = 1});
        if (!test->evaluated) test->evaluated = maybe_linear(sample, test);
        if (test->evaluated && sample->last_test && below(sample, 2))
            test->evaluated = sample->last_test;
        if (test->evaluated) sample->last_test = test->evaluated;
    }
    return (GroundConjunction){tests, count};
}

/* Most of its tests are false at the start. */
static GroundConjunction make_goal(Sample *sample) {
    uint32_t count = 1 + below(sample, 3);
    GroundTest *tests = NEW_ARRAY(&sample->arena, GroundTest, count);
    SearchOptions options = {.compute = compute, .context = sample};
    for (uint32_t i = 0; i < count; i++) {
        GroundConjunction one = make_tests(sample, 1);
        for (int tries = 0; tries < 2 && replay_holds(&sample->task, sample->start, &options, one);
             tries++)
            one = make_tests(sample, 1);
        tests[i] = one.tests[0];
    }
    return (GroundConjunction){tests, count};
}

static GroundEffect make_effect(Sample *sample, uint32_t index) {
    const GroundVariable *variable = &sample->variables[index];
    GroundEffect effect = {index, !is_bool(variable) && below(sample, 4),
                           random_value(sample, variable)};
    if (effect.adds) effect.value = number(variable, (int64_t)below(sample, 7) - 2);
    effect.evaluated = maybe_evaluated(
        sample, (Formula){.span = 4, .offset = -1, .scale = 1, .is_float = variable->is_float});
    return effect;
}

static void make_cost(Sample *sample, GroundAction *action) {
    static const double costs[] = {0, 0, 1, 1, 2, 3, 5, 0.1, 0.7};
    action->cost = costs[below(sample, COUNT_OF(costs))];
    action->cost_variable = below(sample, sample->task.variable_count);
    const GroundVariable *place = &sample->variables[action->cost_variable];
    double most = action->cost;
    if (!place->is_float && place->has_min && place->has_max && below(sample, 6) == 0) {
        size_t count = (size_t)(place->max.i - place->min.i + 1);
        double *table = NEW_ARRAY(&sample->arena, double, count);
        for (size_t i = 0; i < count; i++)
            table[i] = below(sample, 8) ? below(sample, 4) : INFINITY;
        action->cost_table = table;
        most += 3;
    }
    action->evaluated_cost = maybe_evaluated(
        sample, (Formula){.span = 5, .offset = most, .scale = 1.5, .is_float = true});
}

/* An action that turns some items into others. It may need a tool, which another action may use up.
 */
static GroundAction make_recipe(Sample *sample) {
    uint32_t item_count = sample->task.variable_count, first = below(sample, item_count);
    uint32_t count = 1 + below(sample, 3), need_count = 0;
    GroundEffect *effects = NEW_ARRAY(&sample->arena, GroundEffect, count);
    GroundTest *needs = NEW_ARRAY(&sample->arena, GroundTest, 1);
    for (uint32_t i = 0; i < count; i++) {
        int64_t amount = 1 + below(sample, i ? 2 : 3);
        effects[i] = (GroundEffect){
            (first + i) % item_count, true, {i && below(sample, 6) ? -amount : amount}};
    }
    if (below(sample, 3) == 0) {
        needs[need_count++] =
            (GroundTest){below(sample, item_count), RELATION_AT_LEAST, {1 + below(sample, 2)}};
        needs->evaluated = maybe_linear(sample, needs);
    }
    return (GroundAction){
        {needs, need_count}, effects, count, .cost = below(sample, count == 1 ? 12 : 3) * 0.5};
}

static void make_recipes(Sample *sample) {
    GroundTask *task = &sample->task;
    scratch_reset(&sample->arena);
    *task = (GroundTask){sample->variables, .variable_count = 3 + below(sample, 2),
                         .action_count = 4 + below(sample, 7), .goal_count = 1};
    GroundTest *wanted = NEW_ARRAY(&sample->arena, GroundTest, task->variable_count);
    for (uint32_t i = 0; i < task->variable_count; i++) {
        uint32_t most = 2 + below(sample, 4);
        sample->variables[i] = (GroundVariable){.has_min = true, .has_max = true, .max.i = most};
        sample->start[i].i = below(sample, 4) == 0;
        wanted[i] = (GroundTest){i, RELATION_AT_LEAST, {below(sample, most + 1)}};
    }
    GroundAction *actions = NEW_ARRAY(&sample->arena, GroundAction, task->action_count);
    for (uint32_t i = 0; i < task->action_count; i++) actions[i] = make_recipe(sample);
    GroundConjunction *goal = NEW(&sample->arena, GroundConjunction);
    *goal = (GroundConjunction){wanted, task->variable_count};
    task->actions = actions;
    task->goals = goal;
}

static void make_sample(Sample *sample) {
    GroundTask *task = &sample->task;
    scratch_reset(&sample->arena);
    sample->last_test = NULL;
    *task = (GroundTask){.variables = sample->variables, .action_count = 4 + below(sample, 18)};
    task->variable_count =
        2 + below(sample, sample->flavour == ONLY_BOOLS ? MOST_VARIABLES - 1 : 5);
    for (uint32_t i = 0; i < task->variable_count; i++) make_variable(sample, i);
    GroundAction *actions = NEW_ARRAY(&sample->arena, GroundAction, task->action_count);
    for (GroundAction *action = actions; action < actions + task->action_count; action++) {
        action->needs = make_tests(sample, below(sample, 3));
        action->effect_count = 1 + below(sample, 2 + (task->variable_count > 2));
        GroundEffect *effects = NEW_ARRAY(&sample->arena, GroundEffect, action->effect_count);
        for (uint32_t i = 0, first = below(sample, 64); i < action->effect_count; i++)
            effects[i] = make_effect(sample, (first + i) % task->variable_count);
        action->effects = effects;
        make_cost(sample, action);
    }
    task->goal_count = 1 + (below(sample, 4) == 0);
    GroundConjunction *goals = NEW_ARRAY(&sample->arena, GroundConjunction, task->goal_count);
    for (uint32_t i = 0; i < task->goal_count; i++) goals[i] = make_goal(sample);
    task->actions = actions;
    task->goals = goals;
}

typedef struct {
    Cell cells[MOST_VARIABLES];
    double cost;
    bool is_done;
} Visited;

typedef struct {
    Visited states[MOST_STATES], *table[TABLE_SLOTS];
    size_t count;
} Dijkstra;

/* False if there is no room. */
static bool offer(Dijkstra *dijkstra, const Visited *state) {
    uint64_t hash = 0;
    for (size_t i = 0; i < MOST_VARIABLES; i++) hash = scramble(hash + state->cells[i].bits);
    for (Visited *known; (known = dijkstra->table[hash % TABLE_SLOTS]); hash++) {
        size_t same = 0;
        while (same < MOST_VARIABLES && known->cells[same].bits == state->cells[same].bits) same++;
        if (same < MOST_VARIABLES) continue;
        known->cost = fmin(known->cost, state->cost);
        return true;
    }
    if (dijkstra->count == MOST_STATES) return false;
    dijkstra->states[dijkstra->count] = *state;
    dijkstra->table[hash % TABLE_SLOTS] = &dijkstra->states[dijkstra->count++];
    return true;
}

/* INFINITY if there is no plan, and NAN if there are too many states to tell. */
static double least_cost(const Sample *sample, const SearchOptions *options, Dijkstra *dijkstra) {
    const GroundTask *task = &sample->task;
    memset(dijkstra->table, 0, sizeof dijkstra->table);
    dijkstra->count = 0;
    Visited next = {0};
    memcpy(next.cells, sample->start, task->variable_count * sizeof(Cell));
    offer(dijkstra, &next);
    for (;;) {
        Visited *best = NULL;
        for (Visited *state = dijkstra->states; state < dijkstra->states + dijkstra->count; state++)
            if (!state->is_done && (!best || state->cost < best->cost)) best = state;
        if (!best) return INFINITY;
        best->is_done = true;
        for (uint32_t i = 0; i < task->goal_count; i++)
            if (replay_holds(task, best->cells, options, task->goals[i])) return best->cost;
        for (uint32_t i = 0; i < task->action_count; i++) {
            next.cost = best->cost + replay_step(task, best->cells, options, i, next.cells);
            if (next.cost < INFINITY && !offer(dijkstra, &next)) return NAN;
        }
    }
}

static void check_answer(const Sample *sample, const SearchOptions *options,
                         const SearchResult *result, double least, const Dijkstra *dijkstra) {
    assert_int_equal(result->outcome, least < INFINITY ? SEARCH_FOUND : SEARCH_NONE);
    assert_true(result->lower_bound <= least + 1e-9);
    for (uint32_t i = 0; i < result->need_count; i++) {
        GroundConjunction need = {&result->needs[i].test, 1};
        for (size_t j = 0; j < dijkstra->count; j++)
            assert_false(replay_holds(&sample->task, dijkstra->states[j].cells, options, need));
    }
    if (least == INFINITY) return;
    assert_true(replay_plan(&sample->task, sample->start, options, result));
    assert_true(result->is_optimal || options->fast);
    if (result->is_optimal) assert_true(fabs(result->cost - least) < 1e-9);
}

/* In slices, by a searcher with another past, and with rubbish in the variables that it says it
 * doesn't read. */
static void check_repeatable(Sample *sample, const SearchSpace *space, const SearchOptions *options,
                             const SearchResult *whole, PlanSearch *other, double least) {
    Cell start[MOST_VARIABLES];
    for (uint32_t i = 0; i < sample->task.variable_count; i++)
        start[i] = search_reads(space, i) ? sample->start[i] : (Cell){.i = -12345};
    search_start(other, space, start, options);
    const SearchResult *sliced = search_run(other, 0);
    while (sliced->outcome == SEARCH_RUNNING) {
        assert_true(sliced->lower_bound <= least + 1e-9);
        sliced = search_run(other, below(sample, 300));
    }
    assert_int_equal(sliced->outcome, whole->outcome);
    assert_int_equal(sliced->work, whole->work);
    assert_int_equal(sliced->step_count, whole->step_count);
    for (uint32_t i = 0; i < whole->step_count; i++)
        assert_int_equal(sliced->steps[i].action, whole->steps[i].action);
}

/* A small budget ends each method early, so that the next one takes over. Whatever the search then
 * claims must be true. Returns whether it gave a plan without a proof. */
static bool check_small_budget(Sample *sample, const SearchSpace *space, SearchOptions options,
                               uint64_t enough, PlanSearch *search, double least) {
    options.budget = enough / 2 + below(sample, (uint32_t)enough * 2);
    search_start(search, space, sample->start, &options);
    const SearchResult *result = search_run(search, UINT64_MAX);
    assert_true(result->lower_bound <= least + 1e-9);
    if (result->outcome == SEARCH_NONE) assert_true(least == INFINITY);
    if (result->outcome != SEARCH_FOUND) return false;
    assert_true(replay_plan(&sample->task, sample->start, &options, result));
    if (result->is_optimal) assert_true(fabs(result->cost - least) < 1e-9);
    return !result->is_optimal;
}

/* THICKET_PLAN_SAMPLES in the environment asks for a longer run. */
static void compare_with_dijkstra(Flavour flavour) {
    const char *wanted = getenv("THICKET_PLAN_SAMPLES");
    long samples = wanted ? strtol(wanted, NULL, 10) : 3000, long_plans = 0, without_plan = 0,
         unproved = 0;
    Sample sample = {.seed = flavour, .flavour = flavour};
    Dijkstra *dijkstra = memory_zeroed(sizeof *dijkstra);
    PlanSearch *search = search_create(), *other = search_create();
    SearchOptions options = search_options_default();
    options.compute = compute;
    options.context = &sample;
    for (long i = 0; i < samples; i++) {
        (flavour == RECIPES ? make_recipes : make_sample)(&sample);
        double least = least_cost(&sample, &options, dijkstra);
        if (isnan(least)) continue;
        const SearchSpace *space = search_prepare(&sample.arena, &sample.task, options.budget);
        for (int fast = 0; fast < 2; fast++) {
            options.fast = fast;
            search_start(search, space, sample.start, &options);
            const SearchResult *result = search_run(search, UINT64_MAX);
            check_answer(&sample, &options, result, least, dijkstra);
            if (i % 2) check_repeatable(&sample, space, &options, result, other, least);
            if (fast) continue;
            long_plans += result->step_count >= 3;
            unproved += check_small_budget(&sample, space, options, result->work, other, least);
        }
        without_plan += least == INFINITY;
    }
    /* Otherwise the samples are too easy to prove anything. */
    assert_true(long_plans > samples / 25 && without_plan > samples / 25 &&
                unproved > samples / 200);
    search_destroy(search);
    search_destroy(other);
    scratch_free(&sample.arena);
    free(dijkstra);
}

static void boolean_tasks(void **state) {
    (void)state;
    compare_with_dijkstra(ONLY_BOOLS);
}

static void numeric_tasks(void **state) {
    (void)state;
    compare_with_dijkstra(WITH_NUMBERS);
}

static void tasks_with_evaluated_terms(void **state) {
    (void)state;
    compare_with_dijkstra(WITH_EVALUATED_TERMS);
}

static void tasks_with_sums(void **state) {
    (void)state;
    compare_with_dijkstra(WITH_SUMS);
}

static void recipes(void **state) {
    (void)state;
    compare_with_dijkstra(RECIPES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boolean_tasks), cmocka_unit_test(numeric_tasks),
        cmocka_unit_test(tasks_with_evaluated_terms), cmocka_unit_test(tasks_with_sums),
        cmocka_unit_test(recipes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
