/* Unpacks a state, tests its conditions, and applies operators to it. */
#include "search/state_view.h"

#include "search/sums.h"

void view_start(StateView *view, Arena *arena, const Cell *start) {
    const SearchSpace *space = view->space;
    view->words = NEW_ARRAY(arena, uint64_t, space->word_count + 2 * (size_t)space->stored_words);
    view->start = view->words + space->word_count;
    view->previous = view->start + space->stored_words;
    view->truth = TAKE_ARRAY(arena, uint8_t, space->conditions.count);
    view->cells =
        space->has_evaluated_terms ? NEW_ARRAY(arena, Cell, space->task.variable_count) : NULL;
    for (size_t i = 0; i < space->kept.count; i++) {
        uint32_t variable = space->kept.items[i];
        const StateSlot *slot = &space->slots[variable];
        Cell value = slot->sum ? (Cell){0} : start[variable];
        bool fits = !slot->sum || sum_of_cells(slot->sum, start, &value.i);
        uint64_t code = slot_encode(slot, value);
        if (!fits || code > slot->top) {
            view_fail(view, FAULT_START, NULL);
            view->result.culprit = slot->sum ? slot->sum->reads[0] : variable;
            return;
        }
        bit_field_set(&slot->field, view->words, code);
    }
    for (uint32_t i = 0; i < space->stored_words; i++) view->start[i] = view->words[i];
}

void view_fail(StateView *view, SearchFault fault, const GroundAction *action) {
    view->result.outcome = SEARCH_ERROR;
    view->result.fault = fault;
    view->result.culprit = action ? (uint32_t)(action - view->space->task.actions) : SEARCH_GOAL;
}

static EvaluationStatus compute(StateView *view, const EvaluatedTerm *evaluated, Cell *value) {
    for (uint32_t i = 0; i < evaluated->read_count; i++) {
        const StateSlot *slot = &view->space->slots[evaluated->reads[i]];
        view->cells[evaluated->reads[i]] =
            slot_decode(slot, bit_field_get(&slot->field, view->words));
    }
    view->result.work += 1 + (uint64_t)evaluated->work + evaluated->read_count;
    return view->options.compute(view->options.context, evaluated, view->cells, value);
}

static bool compute_for(StateView *view, const GroundOperator *op, const EvaluatedTerm *evaluated,
                        Cell *value) {
    EvaluationStatus answer = compute(view, evaluated, value);
    if (answer == EVALUATION_ERROR) view_fail(view, FAULT_EVALUATION, op->action);
    return answer == EVALUATION_VALUE;
}

void view_load(StateView *view, const uint64_t *stored) {
    const SearchSpace *space = view->space;
    const Condition *conditions = space->conditions.items;
    uint64_t *words = view->words;
    uint8_t *restrict truth = view->truth;
    view_move_to(view, stored);
    for (size_t i = 0, count = space->conditions.count; i < count; i++)
        truth[i] = condition_admits(&conditions[i], bit_field_get(&conditions[i].field, words));
    view->result.work += space->conditions.count;
    for (size_t i = 0; i < space->evaluated_conditions.count; i++) {
        uint32_t condition = space->evaluated_conditions.items[i];
        Cell value = {0};
        EvaluationStatus answer = compute(view, conditions[condition].test.evaluated, &value);
        truth[condition] =
            answer == EVALUATION_ERROR ? TRUTH_BROKEN : answer == EVALUATION_VALUE && value.i;
    }
}

bool view_check_needs(StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; view->space->has_evaluated_terms && i < op->need_count; i++) {
        if (view->truth[op->needs[i]] != TRUTH_BROKEN) continue;
        /* Evaluate the term again, so that this error is the last one that the caller has seen. */
        compute(view, view->space->conditions.items[op->needs[i]].test.evaluated, &(Cell){0});
        view_fail(view, FAULT_EVALUATION, op->action);
        return false;
    }
    return true;
}

/* `next` already has the step's changes to the parts of the sum. */
static bool sum_after_step(StateView *view, const EvaluatedTerm *sum, const uint64_t *next,
                           int64_t *value) {
    for (uint32_t i = 0; i < sum->read_count; i++) {
        const StateSlot *part = &view->space->slots[sum->reads[i]];
        view->cells[sum->reads[i]] =
            slot_decode(part, bit_field_get(&part->field, part->changes ? next : view->words));
    }
    view->result.work += 2 * (uint64_t)sum->read_count;
    return sum_of_cells(sum, view->cells, value);
}

static bool changed_code(StateView *view, const GroundOperator *op, const Change *change,
                         const uint64_t *next, uint64_t *code) {
    const StateSlot *slot = change->slot;
    const GroundEffect *effect = change->effect;
    Cell value = effect->value;
    if (effect->evaluated && !(slot->sum ? sum_after_step(view, slot->sum, next, &value.i)
                                         : compute_for(view, op, effect->evaluated, &value)))
        return false;
    if (effect->adds) {
        Cell old = slot_decode(slot, bit_field_get(&slot->field, view->words));
        if (slot->is_float) value.f += old.f;
        else if (__builtin_add_overflow(old.i, value.i, &value.i)) return false;
    }
    *code = slot_encode(slot, value);
    return *code <= slot->top;
}

ALWAYS_INLINE bool apply(StateView *view, const GroundOperator *op, uint64_t *next, double *cost) {
    for (uint32_t i = 0; i < view->space->stored_words; i++) next[i] = view->words[i];
    for (uint32_t i = 0; i < op->change_count; i++) {
        const Change *change = &op->changes[i];
        uint64_t code = change->code;
        if (change->kind != CHANGE_SETS && !changed_code(view, op, change, next, &code))
            return false;
        bit_field_set(&change->slot->field, next, code);
    }
    view->result.work += op->change_count + view->space->stored_words;
    Cell price = {.f = op->cost};
    const EvaluatedTerm *evaluated = op->action->evaluated_cost;
    if (evaluated && !compute_for(view, op, evaluated, &price)) return false;
    *cost = price.f;
    if (price.f >= op->cost) return true;
    view_fail(view, FAULT_COST, op->action);
    return false;
}

bool view_step(StateView *view, const GroundOperator *op, uint64_t *next, double *cost) {
    return view_check_needs(view, op) && apply(view, op, next, cost);
}

bool view_meets(StateView *view, uint32_t index) {
    const Condition *condition = &view->space->conditions.items[index];
    view->result.work++;
    if (condition->kind != CONDITION_EVALUATED)
        return condition_admits(condition, bit_field_get(&condition->field, view->words));
    Cell value = {0};
    return compute(view, condition->test.evaluated, &value) == EVALUATION_VALUE && value.i;
}

bool view_meets_needs(StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; i < op->need_count; i++) {
        if (!view_meets(view, op->needs[i])) return false;
    }
    return true;
}

bool view_advance(StateView *view, const GroundOperator *op, double *cost) {
    if (view->result.outcome != SEARCH_RUNNING || !view_meets_needs(view, op)) return false;
    /* A need that relevance.c has dropped holds only while the step is of use. */
    bool is_of_use = op->may_accumulate;
    for (uint32_t i = 0; !is_of_use && i < op->give_count; i++)
        is_of_use = !view_meets(view, op->gives[i]);
    if (!is_of_use || !apply(view, op, view->previous, cost)) return false;
    for (uint32_t i = 0; i < view->space->stored_words; i++) {
        uint64_t next = view->previous[i];
        view->previous[i] = view->words[i];
        view->words[i] = next;
    }
    view->result.work += 4 + view->space->stored_words;
    return true;
}

uint32_t view_find_goal(StateView *view) {
    for (uint32_t i = 0; i < view->space->task.goal_count; i++) {
        if (view_meets_needs(view, &view->space->ops.items[i])) return i;
    }
    return NO_GOAL;
}

uint32_t view_list_steps(StateView *view, uint32_t *steps) {
    const SearchSpace *space = view->space;
    uint32_t count = 0;
    for (uint32_t i = space->task.goal_count; i < space->ops.count; i++) {
        const GroundOperator *op = &space->ops.items[i];
        if (view_allows(view, op) && view_has_use_for(view, op)) steps[count++] = i;
    }
    view->result.work += 2 * space->ops.count;
    return count;
}
