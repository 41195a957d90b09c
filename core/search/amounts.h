/* How much of a number a step needs, gives and uses up. The estimates use these amounts.
 *
 * A `sign` of 1 asks about the variable, and -1 asks about its negative. So the code for "at least"
 * also serves for "at most". */
#ifndef THICKET_SEARCH_AMOUNTS_H
#define THICKET_SEARCH_AMOUNTS_H

#include "search/state_view.h"

/* Whether steps add to the variable, and every change to it is a constant. */
static inline bool slot_is_amount(const StateSlot *slot) {
    return slot->change_kinds & (CHANGE_RAISES | CHANGE_LOWERS) &&
           !(slot->change_kinds & CHANGE_COMPUTES);
}

static inline double slot_number(const StateSlot *slot, Cell value) {
    return slot->is_float ? value.f : (double)value.i;
}

static inline double view_number(const StateView *view, const StateSlot *slot) {
    return slot_number(slot, slot_decode(slot, view_code(view, slot)));
}

/* How many times `change` alone must occur to make a false condition true. It may be a fraction. */
double repeats_needed(const StateView *view, const Condition *condition, const Change *change);
/* The least value with which `op` is possible. It may be -INFINITY. */
double least_needed(StateView *view, const GroundOperator *op, uint32_t variable, double sign);
/* The least value that the variable can have, in the current state or after any steps. */
double least_reachable(StateView *view, uint32_t variable, double sign);
/* The most that the change can add, if the variable is never below `least`. */
double most_added(StateView *view, const Change *change, double sign, double least);

#endif
