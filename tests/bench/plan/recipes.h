/* The check of a crafting plan. It reads the brain's text itself, and shares no code with the
 * compiler or the planner. It knows only what the crafting problems use:
 *
 *   var wood: int in 0..20 = 1
 *   var stock: map<Item, int> in 0..99
 *   action saw { needs wood >= 1, sum(values(stock)) + 4 <= 30  effect wood -= 1, stock[plank] += 4
 *                cost 2 } */
#ifndef THICKET_BENCH_PLAN_RECIPES_H
#define THICKET_BENCH_PLAN_RECIPES_H

#include <thicket/data.h>

/* Returns the cost of `steps`, which is a list as in the result of `plan`. Returns NAN unless every
 * step is possible and the goal holds at the end. */
double replay_recipes(const char *source, const char *goal, thk_value steps);

#endif
