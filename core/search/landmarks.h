/* The heuristic, which gives a lower bound on the cost from a state to the goal. It is LM-cut
 * (Helmert and Domshlak, 2009). A landmark is a set of operators of which every plan must use one.
 * For example, if only `buy_axe` and `find_axe` give the axe that the goal needs, those two are a
 * landmark.
 *
 * A state inherits the landmarks of its parent that do not contain the step between them
 * (Pommerening and Helmert, 2013), so it needs few cuts of its own. Cuts skip the forward pass
 * (Lauer and Fickert, 2020). A step towards a number counts for the share of the distance that it
 * covers (Kuroiwa, Shleyfman, Piacentini, Castro and Beck, 2021). */
#ifndef THICKET_SEARCH_LANDMARKS_H
#define THICKET_SEARCH_LANDMARKS_H

#include "search/bounded_buffer.h"
#include "search/state_view.h"

typedef struct {
    double spare;       /* the part of its cost that no landmark has taken */
    uint32_t waiting;   /* needs not yet reached */
    uint32_t supporter; /* its most expensive need */
} RelaxedOperator;

typedef struct {
    double level; /* h-max, with the spare costs */
    bool is_seen, is_queued, in_zone;
} RelaxedCondition;

typedef struct {
    StateView *view;
    BoundedStore *store;
    RelaxedOperator *ops, *fresh_ops;
    RelaxedCondition *conditions;
    uint32_t *queue, queue_mask, queue_head, queue_tail;
    uint32_t *zone, *cut;
    double *repeats; /* by operator: how often it must occur to cross the cut; 0 if not in it */
    uint32_t *held, held_count; /* the landmarks of the current state */
    double total;
} Landmarks;

void landmarks_start(Landmarks *landmarks, StateView *view, Arena *arena);
/* Loads a stored set of landmarks, except those that contain the operator `without`. */
void landmarks_load(Landmarks *landmarks, uint32_t set, uint32_t without);
/* Finds the further landmarks of the current state, and stores the set. At a dead end, `total` is
 * INFINITY. Returns false if memory or the budget ran out. */
bool landmarks_complete(Landmarks *landmarks, uint32_t *set);

/* A lower bound on the cost that is left after `op`. */
static inline double landmarks_after(const Landmarks *landmarks, uint32_t op) {
    return landmarks->total - (landmarks->fresh_ops[op].spare - landmarks->ops[op].spare);
}

#endif
