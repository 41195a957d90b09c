/* Finds an order for a given number of uses of each operator. The steps are really taken, so a plan
 * from here is valid whatever the counts came from. */
#ifndef THICKET_SEARCH_SEQUENCING_H
#define THICKET_SEARCH_SEQUENCING_H

#include "search/best_plan.h"

/* Which operators could be used from the current state if nothing were ever used up. */
typedef struct {
    StateView *view;
    uint32_t
        *waiting; /* by operator: its needs that are out of reach. 0 means that it is in reach. */
    double *progress;     /* by condition: it is in reach at 1 */
    uint32_t *ops, count; /* those in reach, each after the operators that bring it into reach */
} Reach;

void reach_start(Reach *reach, StateView *view, Arena *arena);
/* Each operator may be used `counts` times. */
void reach_find(Reach *reach, const double *counts);

/* Adds steps to the draft, from the view's current state. It goes through `ops` again and again,
 * and takes each as often as it can, up to its count in `left`. It reduces `left` as it goes. It
 * returns false if it has paused because the search's work has reached `most_work`. */
bool draft_in_rounds(BestPlan *best, const uint32_t *ops, uint32_t count, double *left,
                     uint64_t most_work);
/* The same, but it always takes the step of which the largest share is left. `totals` has the
 * counts at the start. So it does not fill a bag with ore when the ore is of no use without coal.
 */
bool draft_evenly(BestPlan *best, const uint32_t *ops, uint32_t count, double *left,
                  const double *totals, uint64_t most_work);
/* The same, but slower. It takes no step that puts one of the steps that are left out of reach. For
 * example, it does not burn the last plank if it needs a plank for the axe. It cannot pause, so
 * it gives up at `most_work`. */
void draft_with_care(BestPlan *best, Reach *reach, const uint32_t *ops, uint32_t count,
                     double *left, uint64_t most_work);

#endif
