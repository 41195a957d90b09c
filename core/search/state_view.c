/* Unpacks a state, tests its conditions, and applies operators to it. */
#include "search/state_view.h"

void view_start(StateView *view, Arena *arena, const Cell *start) {
    const SearchSpace *space = view->space;
    view->words = NEW_ARRAY(arena, uint64_t, space->word_count);
    view->truth = TAKE_ARRAY(arena, uint8_t, space->conditions.count);
    view->cells =
        space->has_evaluated_terms ? NEW_ARRAY(arena, Cell, space->task.variable_count) : NULL;
    for (size_t i = 0; i < space->kept.count; i++) {
        uint32_t variable = space->kept.items[i];
        const StateSlot *slot = &space->slots[variable];
        uint64_t code = slot_encode(slot, start[variable]);
        if (code > slot->top) {
            view_fail(view, FAULT_START, NULL);
            view->result.culprit = variable;
            return;
        }
        bit_field_set(&slot->field, view->words, code);
    }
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
    for (uint32_t i = 0; i < space->stored_words; i++) words[i] = stored[i];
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

static bool changed_code(StateView *view, const GroundOperator *op, const Change *change,
                         uint64_t *code) {
    const StateSlot *slot = change->slot;
    const GroundEffect *effect = change->effect;
    Cell value = effect->value;
    if (effect->evaluated && !compute_for(view, op, effect->evaluated, &value)) return false;
    if (effect->adds) {
        Cell old = slot_decode(slot, bit_field_get(&slot->field, view->words));
        if (slot->is_float) value.f += old.f;
        else if (__builtin_add_overflow(old.i, value.i, &value.i)) return false;
    }
    *code = slot_encode(slot, value);
    return *code <= slot->top;
}

bool view_step(StateView *view, const GroundOperator *op, uint64_t *next, double *cost) {
    if (!view_check_needs(view, op)) return false;
    for (uint32_t i = 0; i < view->space->stored_words; i++) next[i] = view->words[i];
    for (uint32_t i = 0; i < op->change_count; i++) {
        const Change *change = &op->changes[i];
        uint64_t code = change->code;
        if (change->kind != CHANGE_SETS && !changed_code(view, op, change, &code)) return false;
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
