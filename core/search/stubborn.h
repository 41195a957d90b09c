/* Chooses the steps worth trying from a state, so that independent steps are tried in one order.
 *
 * These are stubborn sets with weak interference (Winterer, Alkhazraji, Katz and Wehrle, 2017),
 * built by marking conditions and variables (Röger, Helmert, Seipp and Sievers, 2020). Some
 * cheapest plan from the state always begins with a chosen step. */
#ifndef THICKET_SEARCH_STUBBORN_H
#define THICKET_SEARCH_STUBBORN_H

#include "search/state_view.h"

typedef struct {
    StateView *view;
    uint8_t *op_marks, *condition_marks;
    const Change **first_changes; /* by variable: the change whose conflicts are in the set */
    uint8_t *variable_marks;
    uint32_t *members, member_count;
    uint32_t *steps;
    uint64_t states, possible, chosen; /* totals, which show whether pruning is worth its work */
} StubbornSet;

void stubborn_start(StubbornSet *set, StateView *view, Arena *arena);
/* Fills `steps` with operators whose needs hold, and returns their number. The goal is unmet. */
uint32_t stubborn_choose(StubbornSet *set);

#endif
