/* The search against plain Dijkstra, on small random tasks that use every feature. */
#include "replay.h"

#include "base/hash.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

enum { MOST_VARIABLES = 10, MOST_STATES = 400, TABLE_SLOTS = 2048 };

typedef enum { ONLY_BOOLS, WITH_NUMBERS, WITH_EVALUATED_TERMS } Flavour;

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

static GroundConjunction make_tests(Sample *sample, uint32_t count) {
    GroundTest *tests = NEW_ARRAY(&sample->arena, GroundTest, count);
    for (GroundTest *test = tests; test < tests + count; test++) {
        test->variable = below(sample, sample->task.variable_count);
        const GroundVariable *variable = &sample->variables[test->variable];
        test->relation = is_bool(variable) && below(sample, 8) ? RELATION_EQUAL : below(sample, 6);
        test->value = random_value(sample, variable);
        test->evaluated = maybe_evaluated(sample, (Formula){.span = 2, .scale = 1});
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
                             const SearchResult *whole, PlanSearch *other) {
    Cell start[MOST_VARIABLES];
    for (uint32_t i = 0; i < sample->task.variable_count; i++)
        start[i] = search_reads(space, i) ? sample->start[i] : (Cell){.i = -12345};
    search_start(other, space, start, options);
    const SearchResult *sliced = search_run(other, 0);
    while (sliced->outcome == SEARCH_RUNNING) sliced = search_run(other, below(sample, 300));
    assert_int_equal(sliced->outcome, whole->outcome);
    assert_int_equal(sliced->work, whole->work);
    assert_int_equal(sliced->step_count, whole->step_count);
    for (uint32_t i = 0; i < whole->step_count; i++)
        assert_int_equal(sliced->steps[i].action, whole->steps[i].action);
}

/* THICKET_PLAN_SAMPLES in the environment asks for a longer run. */
static void compare_with_dijkstra(Flavour flavour) {
    const char *wanted = getenv("THICKET_PLAN_SAMPLES");
    long samples = wanted ? strtol(wanted, NULL, 10) : 20000, long_plans = 0, without_plan = 0;
    Sample sample = {.seed = flavour, .flavour = flavour};
    Dijkstra *dijkstra = memory_zeroed(sizeof *dijkstra);
    PlanSearch *search = search_create(), *other = search_create();
    SearchOptions options = search_options_default();
    options.compute = compute;
    options.context = &sample;
    for (long i = 0; i < samples; i++) {
        make_sample(&sample);
        double least = least_cost(&sample, &options, dijkstra);
        if (isnan(least)) continue;
        const SearchSpace *space = search_prepare(&sample.arena, &sample.task, options.budget);
        for (int fast = 0; fast < 2; fast++) {
            options.fast = fast;
            search_start(search, space, sample.start, &options);
            const SearchResult *result = search_run(search, UINT64_MAX);
            check_answer(&sample, &options, result, least, dijkstra);
            if (i % 2) check_repeatable(&sample, space, &options, result, other);
            long_plans += !fast && result->step_count >= 3;
        }
        without_plan += least == INFINITY;
    }
    /* Otherwise the samples are too easy to prove anything. */
    assert_true(long_plans > samples / 25 && without_plan > samples / 25);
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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(boolean_tasks),
                                       cmocka_unit_test(numeric_tasks),
                                       cmocka_unit_test(tasks_with_evaluated_terms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
