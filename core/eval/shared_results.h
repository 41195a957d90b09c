/* Lets agents share the result of an expression that goes through a long list or map of the world.
 *
 * Such an expression is often the same for every agent, as `sum([e.hp for e in raider])` is. Or it
 * reads a few values of the agent, as `[e in unit where e.owner != owner]` does. The first agent
 * with those values evaluates it. Later agents of the tick get that result, and pay the same
 * fuel. */
#ifndef THICKET_EVAL_SHARED_RESULTS_H
#define THICKET_EVAL_SHARED_RESULTS_H

#include "program/expr.h"

/* Whether the expression is a tag, or a global or a shared value of the world. */
static inline bool expr_is_of_world(const Expr *expr) {
    return expr->kind == EXPR_TAG ||
           (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_WORLD);
}

/* Whether sharing the expression's result may save work. */
bool result_may_be_shared(const Expr *expr);
/* Gives the values, the errors and the fuel that `evaluate` would give. */
Values eval_sharing(Tick *tick, const Expr *expr, Lanes lanes, Cell *out, EvalFn evaluate);

#endif
