/* The ticks of the nodes in ../status_decorators.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_STATUS_DECORATORS_H
#define THICKET_LIBRARY_NODES_TICKS_STATUS_DECORATORS_H

#include "eval/life_cycle.h"

/* In the order of `map`'s parameters, and of the words that they take. */
typedef enum { SUCCESS, FAILURE, RUNNING, ERROR } Status;

/* A node's `data`: what each of the child's statuses becomes. */
typedef struct {
    Status becomes[ERROR];
} Mapping;

static Outcome map_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Mapping *mapping = node->data;
    Outcome child = node_tick(tick, node->first, lanes);
    Lanes given[ERROR + 1] = {0};
    given[mapping->becomes[SUCCESS]] |= child.success;
    given[mapping->becomes[FAILURE]] |= failures(tick, lanes, child);
    given[mapping->becomes[RUNNING]] |= child.running;
    if (has_any(given[ERROR]))
        tick_fail(tick, given[ERROR], &node->site, "'map' turned a status into error");
    return (Outcome){given[SUCCESS], given[RUNNING]};
}

WIDE_TOO(map_tick);

#endif
