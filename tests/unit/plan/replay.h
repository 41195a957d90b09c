/* What a grounded task means, written plainly and sharing no code with the search. */
#ifndef THICKET_TEST_PLAN_REPLAY_H
#define THICKET_TEST_PLAN_REPLAY_H

#include "search/search.h"

/* Of `options`, only the callback is used. */
bool replay_holds(const GroundTask *task, const Cell *state, const SearchOptions *options,
                  GroundConjunction tests);
/* Fills `next` and returns the step's cost, or INFINITY if it isn't possible. */
double replay_step(const GroundTask *task, const Cell *state, const SearchOptions *options,
                   uint32_t action_index, Cell *next);
/* Whether the steps are possible, cost what `result` says and reach the goal that it names. */
bool replay_plan(const GroundTask *task, const Cell *start, const SearchOptions *options,
                 const SearchResult *result);

#endif
