/* The greedy method, which finds some plan soon. It goes on from the state that seems nearest to
 * the goal (relaxed_plan.h), whatever it cost to get there. A state is estimated only when its turn
 * comes. Until then it ranks as its parent did.
 *
 * Three open lists take turns, as in LAMA (Richter and Westphal, 2010). One has all states, one has
 * those that a step of the relaxed plan leads to, and one puts novel states first (novelty.h). From
 * each state that is the nearest so far, the method also takes all steps of the relaxed plan that
 * it can (Vidal, 2004). */
#ifndef THICKET_SEARCH_GREEDY_H
#define THICKET_SEARCH_GREEDY_H

#include "search/best_plan.h"
#include "search/novelty.h"
#include "search/relaxed_plan.h"

enum { LIST_ALL, LIST_PREFERRED, LIST_NOVEL, GREEDY_LIST_COUNT };

typedef struct {
    StateView *view;
    BestPlan *best;
    Frontier *frontier;
    BoundedStore *lists; /* GREEDY_LIST_COUNT open lists */
    SeenConditions seen;

    RelaxedPlan relaxed;
    uint32_t *steps;
    int64_t turns[GREEDY_LIST_COUNT]; /* the list that has had the fewest goes next */
    uint32_t least_estimate;
    uint64_t visited;
} GreedySearch;

/* The members down to `seen.bits` are set already. These return false once the method has ended. */
bool greedy_start(GreedySearch *search, Arena *arena);
bool greedy_visit_next(GreedySearch *search);

#endif
