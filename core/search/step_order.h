/* Puts the steps of a plan in the order of their actions, as far as the plan allows. The caller
 * numbers its actions by name, so steps in no particular order go by name. */
#ifndef THICKET_SEARCH_STEP_ORDER_H
#define THICKET_SEARCH_STEP_ORDER_H

#include "search/search.h"

/* Returns the ordered steps, which are `steps` itself or are in `arena`. Each step stays possible,
 * and keeps its cost and its effects. */
const SearchStep *order_steps(Arena *arena, const GroundTask *task, const SearchStep *steps,
                              uint32_t count, uint64_t *work);

#endif
