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
    /* The stored words of the first state, and of the state before the last view_advance. */
    uint64_t *start, *previous;
    uint8_t *truth; /* by condition, as of the last view_load */
    Cell *cells;    /* by variable, if the task has evaluated terms */
} StateView;

/* `space`, `options` and `result` are set already. */
void view_start(StateView *view, Arena *arena, const Cell *start);
void view_load(StateView *view, const uint64_t *stored);
/* Makes a state the current one, but does not update `truth`. */
static inline void view_move_to(StateView *view, const uint64_t *stored) {
    for (uint32_t i = 0; i < view->space->stored_words; i++) view->words[i] = stored[i];
}
void view_fail(StateView *view, SearchFault fault, const GroundAction *action);
/* Ends the search, and returns false, if one of the needs of `op` is broken. */
bool view_check_needs(StateView *view, const GroundOperator *op);
/* Takes a step whose needs hold. False if it isn't possible after all, or has ended the search. */
bool view_step(StateView *view, const GroundOperator *op, uint64_t *next, double *cost);

/* Whether a condition, or every need of `op`, holds now. Unlike view_allows, these do not use
 * `truth`. A condition whose evaluation gives an error is false here. */
bool view_meets(StateView *view, uint32_t condition);
bool view_meets_needs(StateView *view, const GroundOperator *op);
/* Makes the state after `op` the current one, but does not update `truth`. Returns false, and
 * changes nothing, if the step is not possible or is of no use. */
bool view_advance(StateView *view, const GroundOperator *op, double *cost);
/* The first of the goal's alternatives whose needs hold now, or NO_GOAL. */
uint32_t view_find_goal(StateView *view);
#define NO_GOAL UINT32_MAX

static inline uint64_t view_code(const StateView *view, const StateSlot *slot) {
    return bit_field_get(&slot->field, view->words);
}

static inline bool view_allows(const StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; i < op->need_count; i++) {
        if (!view->truth[op->needs[i]]) return false;
    }
    return true;
}

/* The first of the goal's alternatives that the loaded state allows, or NO_GOAL. If one of its
 * needs is broken, this ends the search. */
static inline uint32_t view_check_goals(StateView *view) {
    for (uint32_t i = 0; i < view->space->task.goal_count; i++) {
        const GroundOperator *goal = &view->space->ops.items[i];
        view->result.work += goal->need_count;
        if (!view_allows(view, goal)) continue;
        view_check_needs(view, goal);
        return i;
    }
    return NO_GOAL;
}

/* Whether a step with `op` can do any good in the state that was loaded. */
static inline bool view_has_use_for(const StateView *view, const GroundOperator *op) {
    for (uint32_t i = 0; i < op->give_count; i++) {
        if (!view->truth[op->gives[i]]) return true;
    }
    return op->may_accumulate;
}

/* Lists the operators that are allowed and of use in the state that was loaded. Returns their
 * number. */
uint32_t view_list_steps(StateView *view, uint32_t *steps);

/* Lists in the result the conditions that the goal needs and that no steps from this state can make
 * true. */
void view_explain(StateView *view, Arena *arena);

#endif
