/* The operators `and`, `or` and `not`, for single blocks and for wide blocks. */
#ifndef THICKET_EVAL_LOGIC_H
#define THICKET_EVAL_LOGIC_H

#include "program/expr.h"

static Truth test_and(Tick *tick, const Expr *expr, Lanes lanes) {
    Truth left = expr_test(tick, expr->operands[0], lanes);
    Truth right = expr_test(tick, expr->operands[1], left.yes);
    return (Truth){right.yes, (left.valid & ~left.yes) | right.valid};
}

static Truth test_or(Tick *tick, const Expr *expr, Lanes lanes) {
    Truth left = expr_test(tick, expr->operands[0], lanes);
    Truth right = expr_test(tick, expr->operands[1], left.valid & ~left.yes);
    return (Truth){left.yes | right.yes, left.yes | right.valid};
}

static Truth test_not(Tick *tick, const Expr *expr, Lanes lanes) {
    Truth inner = expr_test(tick, expr->operands[0], lanes);
    return (Truth){inner.valid & ~inner.yes, inner.valid};
}

#endif
