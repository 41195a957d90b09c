#include "search/view.h"

void view_start(StateView *view, Arena *arena, const Cell *start) {
    const SearchSpace *space = view->space;
    view->words = NEW_ARRAY(arena, uint64_t, space->word_count);
    view->truth = TAKE_ARRAY(arena, uint8_t, space->facts.count);
    view->cells = space->has_opaque ? NEW_ARRAY(arena, Cell, space->task.variable_count) : NULL;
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

static OpaqueAnswer compute(StateView *view, const GroundOpaque *opaque, Cell *value) {
    for (uint32_t i = 0; i < opaque->read_count; i++) {
        const StateSlot *slot = &view->space->slots[opaque->reads[i]];
        view->cells[opaque->reads[i]] = slot_decode(slot, bit_field_get(&slot->field, view->words));
    }
    view->result.work += 1 + (uint64_t)opaque->work + opaque->read_count;
    return view->options.compute(view->options.context, opaque, view->cells, value);
}

static bool compute_for(StateView *view, const GroundOperator *op, const GroundOpaque *opaque,
                        Cell *value) {
    OpaqueAnswer answer = compute(view, opaque, value);
    if (answer == OPAQUE_ERROR) view_fail(view, FAULT_OPAQUE, op->action);
    return answer == OPAQUE_VALUE;
}

void view_load(StateView *view, const uint64_t *stored) {
    const SearchSpace *space = view->space;
    const Fact *facts = space->facts.items;
    uint64_t *words = view->words;
    uint8_t *restrict truth = view->truth;
    for (uint32_t i = 0; i < space->stored_words; i++) words[i] = stored[i];
    for (size_t i = 0, count = space->facts.count; i < count; i++)
        truth[i] = fact_admits(&facts[i], bit_field_get(&facts[i].field, words));
    view->result.work += space->facts.count;
    for (size_t i = 0; i < space->opaque_facts.count; i++) {
        uint32_t fact = space->opaque_facts.items[i];
        Cell value = {0};
        OpaqueAnswer answer = compute(view, facts[fact].test.opaque, &value);
        truth[fact] = answer == OPAQUE_ERROR ? TRUTH_BROKEN : answer == OPAQUE_VALUE && value.i;
    }
}

bool view_check_needs(StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; view->space->has_opaque && i < op->need_count; i++) {
        if (view->truth[op->needs[i]] != TRUTH_BROKEN) continue;
        /* Once more, so that the caller's latest error is this one. */
        compute(view, view->space->facts.items[op->needs[i]].test.opaque, &(Cell){0});
        view_fail(view, FAULT_OPAQUE, op->action);
        return false;
    }
    return true;
}

static bool changed_code(StateView *view, const GroundOperator *op, const Change *change,
                         uint64_t *code) {
    const StateSlot *slot = change->slot;
    const GroundEffect *effect = change->effect;
    Cell value = effect->value;
    if (effect->opaque && !compute_for(view, op, effect->opaque, &value)) return false;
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
    const GroundOpaque *opaque = op->action->opaque_cost;
    if (opaque && !compute_for(view, op, opaque, &price)) return false;
    *cost = price.f;
    if (price.f >= op->cost) return true;
    view_fail(view, FAULT_COST, op->action);
    return false;
}
