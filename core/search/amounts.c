/* See amounts.h. */
#include "search/amounts.h"

#include <math.h>

/* How far apart two codes' values are. */
static double distance(const StateSlot *slot, uint64_t low, uint64_t high) {
    return slot->is_float ? slot_decode(slot, high).f - slot_decode(slot, low).f
                          : (double)(high - low);
}

double repeats_needed(const StateView *view, const Condition *condition, const Change *change) {
    const StateSlot *slot = change->slot;
    bool upwards = condition->kind == CONDITION_AT_LEAST;
    uint64_t now = bit_field_get(&slot->field, view->words);
    uint64_t low = upwards ? now : condition->span, high = upwards ? condition->low : now;
    double gap = distance(slot, low, high), step = 0;
    if (change->kind != CHANGE_SETS) {
        Cell amount = change->effect->value;
        step = fabs(slot->is_float ? amount.f : (double)amount.i);
    } else if (change->code >= low && change->code <= high) {
        step = upwards ? distance(slot, now, change->code) : distance(slot, change->code, now);
    }
    if (condition->stride > 1 && (high - low) % condition->stride)
        gap += (double)(condition->stride - (high - low) % condition->stride);
    if (slot->is_float && step > 0) /* each sum may round in the plan's favour */
        step += (fabs(slot_decode(slot, low).f) + fabs(slot_decode(slot, high).f)) * 0x1p-53;
    if (step == 0) return INFINITY;
    return gap > step && gap < INFINITY ? gap / step : 1;
}

double least_needed(StateView *view, const GroundOperator *op, uint32_t variable, double sign) {
    const GroundVariable *range = &view->space->task.variables[variable];
    const StateSlot *slot = &view->space->slots[variable];
    double least = -INFINITY;
    if (sign > 0 ? range->has_min : range->has_max)
        least = sign * slot_number(slot, sign > 0 ? range->min : range->max);
    ConditionKind bounding = sign > 0 ? CONDITION_AT_LEAST : CONDITION_AT_MOST;
    for (uint32_t i = 0; i < op->need_count; i++) {
        const Condition *need = &view->space->conditions.items[op->needs[i]];
        if (need->kind != bounding || need->test.variable != variable) continue;
        double edge =
            sign * slot_number(slot, slot_decode(slot, sign > 0 ? need->low : need->span));
        if (edge > least) least = edge;
    }
    view->result.work += 2 + op->need_count;
    return least;
}

double least_reachable(StateView *view, uint32_t variable, double sign) {
    const StateSlot *slot = &view->space->slots[variable];
    double least = sign * view_number(view, slot);
    for (const Change *change = slot->changes; change; change = change->next) {
        double after = sign * slot_number(slot, change->effect->value);
        view->result.work += 2;
        if (change->kind != CHANGE_SETS && after >= 0) continue;
        if (change->kind != CHANGE_SETS)
            after += least_needed(view, &view->space->ops.items[change->op], variable, sign);
        if (after < least) least = after;
    }
    return least;
}

double most_added(StateView *view, const Change *change, double sign, double least) {
    double value = sign * slot_number(change->slot, change->effect->value);
    if (change->kind != CHANGE_SETS) return value;
    double needed =
        least_needed(view, &view->space->ops.items[change->op], change->effect->variable, sign);
    return value - (needed > least ? needed : least);
}
