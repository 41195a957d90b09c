/* The least and the most uses of each operator, in one branch of the counting method. Narrowing one
 * bound narrows others. For example, if the plan needs 5 planks, and only `saw` gives them, 4 at a
 * time, then it saws at least twice, and so needs 2 logs. All changes can be undone. */
#ifndef THICKET_SEARCH_COUNT_BOUNDS_H
#define THICKET_SEARCH_COUNT_BOUNDS_H

#include "search/count_rows.h"

typedef struct {
    StateView *view;
    CountRows rows;      /* its program holds the bounds */
    BoundedStore *trail; /* the earlier value of each bound that has changed */
    uint32_t *queue, queue_head, queue_length; /* the rows to look at again */
    bool *is_queued;
    double is_contradictory; /* 0 or 1. It is a double so that the trail can restore it. */
    bool is_full;            /* a change was dropped for lack of memory */
} CountBounds;

/* `view`, `rows` and `trail` are set already. */
void bounds_start(CountBounds *bounds, Arena *arena);
void bounds_raise(CountBounds *bounds, uint32_t op, double least);
void bounds_limit(CountBounds *bounds, uint32_t op, double most);
/* Either the plan makes the condition true at some point, or it has no step that needs it. */
void bounds_require(CountBounds *bounds, uint32_t condition);
void bounds_forbid(CountBounds *bounds, uint32_t index);
/* Narrows the bounds that follow from the changes. Returns false if no counts are left. */
bool bounds_propagate(CountBounds *bounds);
/* Undoes the changes since `trail->used` was `mark`. */
void bounds_undo(CountBounds *bounds, size_t mark);

#endif
