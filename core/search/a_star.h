/* A* with the LM-cut estimate. It evaluates a state only when the state reaches the front of the
 * open list. Until then the state ranks by what is left of its parent's landmarks. It looks only
 * for plans that are cheaper than the best one known. */
#ifndef THICKET_SEARCH_A_STAR_H
#define THICKET_SEARCH_A_STAR_H

#include "search/best_plan.h"
#include "search/landmarks.h"
#include "search/stubborn.h"

typedef struct {
    StateView *view;
    BestPlan *best;
    Frontier *frontier;
    BoundedStore *open;
    /* With a weight, the estimate counts for more. A plan is then found sooner, but without a
     * proof. */
    bool is_weighted;
    Landmarks landmarks;
    StubbornSet stubborn;
} AStar;

/* The members down to `is_weighted`, and the landmarks' store, are set already. These return false
 * once the method has ended. */
bool a_star_start(AStar *search, Arena *arena);
bool a_star_visit_next(AStar *search);

#endif
