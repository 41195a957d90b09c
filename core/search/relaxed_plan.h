/* The estimate of the greedy method: the size of a plan that pretends that no step undoes another.
 * This is the FF heuristic (Hoffmann and Nebel, 2001), with the achievers that the additive
 * heuristic chooses. A step towards a number is repeated as often as the distance needs.
 *
 * Numbers are used up, though. If the steps use more of one than they have, the plan gets further
 * steps that supply it, as a bill of materials does. */
#ifndef THICKET_SEARCH_RELAXED_PLAN_H
#define THICKET_SEARCH_RELAXED_PLAN_H

#include "search/open_list.h"
#include "search/state_view.h"

#define NO_RELAXED_PLAN UINT32_MAX

typedef struct {
    uint32_t level;   /* the sum of the levels of its needs */
    uint32_t waiting; /* needs that are not yet reached */
} AdditiveOperator;

typedef struct {
    uint32_t level;
    uint32_t supporter, repeats; /* the operator that reaches it, and how often that is taken */
    bool is_planned;
} AdditiveCondition;

typedef struct {
    double least;   /* that the variable can have; -INFINITY if steps do not use it up */
    double surplus; /* after the steps so far */
    bool is_used, is_being_supplied;
} Stock;

typedef struct {
    StateView *view;
    AdditiveOperator *ops, *fresh_ops;
    AdditiveCondition *conditions;
    uint32_t *weights; /* by operator: what one use adds to the estimate */
    BoundedStore queue;
    Stock *stocks; /* by variable; NULL if steps use nothing up */
    uint32_t *used_stocks, used_stock_count;
    uint32_t supplies_left;
    /* The plan: its operators, and by operator how often it takes each. */
    uint32_t *steps, step_count;
    double *counts;
} RelaxedPlan;

/* The view has the start state loaded. */
void relaxed_plan_start(RelaxedPlan *plan, StateView *view, Arena *arena);
/* Plans from the loaded state, and returns the estimate. NO_RELAXED_PLAN proves a dead end. */
uint32_t relaxed_plan_find(RelaxedPlan *plan);
/* Sorts `steps` so that those nearest to the current state come first. */
void relaxed_plan_sort(RelaxedPlan *plan);

#endif
