/* The search's current state, unpacked: which conditions are true in it, and which states the
 * operators lead to. */
#ifndef THICKET_SEARCH_STATE_VIEW_H
#define THICKET_SEARCH_STATE_VIEW_H

#include "search/space.h"

/* A condition whose evaluation gave an error is TRUTH_BROKEN. It counts as true until an operator
 * that needs it is used. */
enum { TRUTH_NO, TRUTH_YES, TRUTH_BROKEN };

typedef struct {
    const SearchSpace *space;
    SearchOptions options;
    SearchResult result; /* every part of the search charges its work here */
    uint64_t *words;
    uint8_t *truth; /* by condition */
    Cell *cells;    /* by variable, if the task has evaluated terms */
} StateView;

/* `space`, `options` and `result` are set already. */
void view_start(StateView *view, Arena *arena, const Cell *start);
void view_load(StateView *view, const uint64_t *stored);
void view_fail(StateView *view, SearchFault fault, const GroundAction *action);
/* Ends the search, and returns false, if one of the needs of `op` is broken. */
bool view_check_needs(StateView *view, const GroundOperator *op);
/* Takes a step whose needs hold. False if it isn't possible after all, or has ended the search. */
bool view_step(StateView *view, const GroundOperator *op, uint64_t *next, double *cost);

static inline bool view_allows(const StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; i < op->need_count; i++) {
        if (!view->truth[op->needs[i]]) return false;
    }
    return true;
}

/* Lists in the result the conditions that the goal needs and that no steps from this state can make
 * true. */
void view_explain(StateView *view, Arena *arena);

#endif
