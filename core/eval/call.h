/* The interface for built-in functions that compute one agent's result per call. The evaluator
 * loops over the lanes for them. */
#ifndef THICKET_EVAL_CALL_H
#define THICKET_EVAL_CALL_H

#include "program/function.h"
#include "state/tick.h"
#include "value/collection.h"

/* One agent's call of a function. */
struct FunctionCall {
    Tick *tick;
    const Expr *expr;
    unsigned lane;
    const Cell *in[MAX_FUNCTION_PARAMETERS];
    Cell *out;
};

static inline const Type *operand_type(const FunctionCall *call, size_t nth) {
    return call->expr->operands[nth]->type;
}

/* Gives this agent the status error. Returns false. */
bool call_fail(const FunctionCall *call, const char *message);
/* Uses up fuel. False, with the error given, if there is not enough. */
bool call_spend(const FunctionCall *call, size_t fuel);

/* Chooses the functions `eval` and `test` of an expression whose other fields are complete. */
void expr_choose_code(Expr *expr, Isa isa);
/* Writes `value` to `out` for at least these lanes. */
void fill_lanes(Cell *out, const Cell *value, unsigned width, Lanes lanes);

#endif
