/* A think that also finds the agents that may sleep: those for which it has changed nothing and
 * sent nothing. state/sleep.h describes sleep.
 *
 * No node has to report its changes. The block's words are compared before and after the think, and
 * a node's cells before and after that node's tick. A var is compared only if the think has reached
 * a node that has the var among its `writes`. */
#ifndef THICKET_EVAL_RECORDED_THINK_H
#define THICKET_EVAL_RECORDED_THINK_H

#include "eval/life_cycle.h"
#include "state/sleep.h"

/* One lane's places of one kind, if they are not those that the index has. */
typedef struct NewPlaces {
    const struct NewPlaces *next;
    uint32_t lane, count;
    Place places[];
} NewPlaces;

/* What the world must be told after the think. It is in the tick's results. */
typedef struct {
    Lanes lanes;   /* those that may sleep */
    Time earliest; /* of their deadlines */
    bool has_new_topics;
    const NewPlaces *places;
    size_t many_place_reads; /* see Dependencies */
} Sleepers;

/* Runs tree_tick, and writes the dependencies of the sleepers to `details`. */
Sleepers tree_tick_recorded(Tick *tick, Lanes lanes, BlockSleep *details);

/* Ticks one node in such a think. */
Outcome node_tick_recorded(Tick *tick, const Node *node, Lanes lanes);

#endif
