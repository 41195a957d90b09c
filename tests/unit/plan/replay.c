#include "replay.h"

#include <math.h>

static int order(const GroundVariable *variable, Cell a, Cell b) {
    return variable->is_float ? (a.f > b.f) - (a.f < b.f) : (a.i > b.i) - (a.i < b.i);
}

static bool computes(const SearchOptions *options, const EvaluatedTerm *evaluated,
                     const Cell *state, Cell *value) {
    return options->compute(options->context, evaluated, state, value) == EVALUATION_VALUE;
}

static bool passes(const GroundTask *task, const Cell *state, const SearchOptions *options,
                   const GroundTest *test) {
    Cell answer = {0};
    if (test->evaluated) return computes(options, test->evaluated, state, &answer) && answer.i;
    int sign = order(&task->variables[test->variable], state[test->variable], test->value);
    switch (test->relation) {
    case RELATION_EQUAL: return sign == 0;
    case RELATION_UNEQUAL: return sign != 0;
    case RELATION_LESS: return sign < 0;
    case RELATION_AT_MOST: return sign <= 0;
    case RELATION_GREATER: return sign > 0;
    default: return sign >= 0;
    }
}

bool replay_holds(const GroundTask *task, const Cell *state, const SearchOptions *options,
                  GroundConjunction tests) {
    for (uint32_t i = 0; i < tests.count; i++) {
        if (!passes(task, state, options, &tests.tests[i])) return false;
    }
    return true;
}

static bool admits(const GroundVariable *variable, Cell value) {
    return (!variable->is_float || isfinite(value.f)) &&
           (!variable->has_min || order(variable, value, variable->min) >= 0) &&
           (!variable->has_max || order(variable, value, variable->max) <= 0);
}

double replay_step(const GroundTask *task, const Cell *state, const SearchOptions *options,
                   uint32_t action_index, Cell *next) {
    const GroundAction *action = &task->actions[action_index];
    if (!replay_holds(task, state, options, action->needs)) return INFINITY;
    memcpy(next, state, task->variable_count * sizeof *state);
    for (uint32_t i = 0; i < action->effect_count; i++) {
        const GroundEffect *effect = &action->effects[i];
        const GroundVariable *variable = &task->variables[effect->variable];
        Cell value = effect->value, old = state[effect->variable];
        if (effect->evaluated && !computes(options, effect->evaluated, state, &value))
            return INFINITY;
        if (effect->adds && variable->is_float) value.f += old.f;
        else if (effect->adds && __builtin_add_overflow(value.i, old.i, &value.i)) return INFINITY;
        if (!admits(variable, value)) return INFINITY;
        next[effect->variable] = value;
    }
    Cell cost = {.f = action->cost};
    uint32_t place = action->cost_variable;
    if (action->cost_table)
        cost.f += action->cost_table[state[place].i - task->variables[place].min.i];
    if (cost.f == INFINITY || !action->evaluated_cost) return cost.f;
    return computes(options, action->evaluated_cost, state, &cost) ? cost.f : INFINITY;
}

bool replay_plan(const GroundTask *task, const Cell *start, const SearchOptions *options,
                 const SearchResult *result) {
    size_t size = task->variable_count * sizeof *start;
    Cell *state = memcpy(memory_zeroed(size), start, size), *next = memory_zeroed(size);
    double total = 0;
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && i < result->step_count; i++) {
        double cost = replay_step(task, state, options, result->steps[i].action, next);
        is_valid = cost < INFINITY && cost == result->steps[i].cost;
        total += cost;
        memcpy(state, next, size);
    }
    is_valid = is_valid && total == result->cost &&
               replay_holds(task, state, options, task->goals[result->goal]);
    free(state);
    free(next);
    return is_valid;
}
