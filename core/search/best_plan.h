/* The cheapest plan that any stage of a search has found so far, and room to draft another. */
#ifndef THICKET_SEARCH_BEST_PLAN_H
#define THICKET_SEARCH_BEST_PLAN_H

#include "search/frontier.h"
#include "search/state_view.h"

typedef struct {
    StateView *view;
    /* Both hold SearchSteps, whose `action` is the index of an operator. */
    BoundedStore steps, draft;
    double cost;   /* INFINITY until there is a plan */
    double cutoff; /* a plan is cheaper than this one only if it costs at most this much */
    double unit;   /* every plan costs a multiple of this; 0 if that is not known */
    uint32_t goal;
    bool is_proved; /* no plan is cheaper; without a plan, there is none */
} BestPlan;

static inline size_t step_count_of(const BoundedStore *steps) {
    return steps->used / sizeof(SearchStep);
}

void best_plan_start(BestPlan *best, StateView *view);
/* Sets `unit`, which lowers the cutoff. For example, if all costs are whole numbers and the best
 * plan costs 20, then a bound of 19.1 proves that no plan is cheaper. */
void best_plan_find_unit(BestPlan *best);
/* Takes a step from the view's current state, and adds it to the draft. Returns false if the step
 * is not possible, or the draft is full, or it has reached the goal. A goal with roles is reached
 * by a step of its own, and later steps could undo what that step has tested. */
bool draft_advance(BestPlan *best, uint32_t op);
/* The draft reaches the goal's alternative `goal`. It becomes the best plan if it is cheaper.
 * Returns the draft's cost. */
double best_plan_offer_draft(BestPlan *best, uint32_t goal);
/* The same for the path to a node. Returns false if the path is too long for the memory. */
bool best_plan_offer_path(BestPlan *best, const Frontier *frontier, const StateNode *last,
                          uint32_t goal);
/* Removes the steps that the plan can do without, until the search's work reaches `most_work`. */
void best_plan_shorten(BestPlan *best, uint64_t most_work);
/* Moves each step to just after the previous use of its action, if the plan then works and costs
 * no more. That saves journeys: "dig, unload, dig, unload" becomes "dig, dig, unload, unload". */
void best_plan_group_repeats(BestPlan *best, uint64_t most_work);

#endif
