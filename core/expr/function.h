/* Functions and operators: each overload is one entry of a table. */
#ifndef THICKET_EXPR_FUNCTION_H
#define THICKET_EXPR_FUNCTION_H

#include "expr/collection.h"
#include "expr/expr.h"

struct Compiler;

/* One agent's call of a function. */
typedef struct {
    Tick *tick;
    const Expr *expr;
    unsigned lane;
    const Cell *in[MAX_FUNCTION_PARAMETERS];
    Cell *out;
} Call;

struct Function {
    const char *signature; /* in the brain's own syntax; T, U and number are generic */
    const char *help;      /* NULL for a further overload, or an operator */
    /* Either `call`, for one agent, which returns false if there is no value; or code for many,
     * per instruction set. */
    bool (*call)(const Call *call);
    EvalFn eval[ISA_COUNT];
    TestFn test[ISA_COUNT];
    bool reads_world; /* so it cannot be computed when the brain is compiled */
    bool draws;       /* a random number */
    /* Optional: checks a call further, or turns it into a better one. It ends with expr_finish. */
    const Expr *(*specialise)(struct Compiler *compiler, Expr *call);
};

/* Each ends with an entry that has no signature. */
extern const Function number_functions[], math_functions[], list_functions[], agent_functions[],
    space_functions[], claim_functions[];
/* The first is `map[key]`, which can also be written to. */
extern const Function map_functions[];

static inline const Type *operand_type(const Call *call, size_t nth) {
    return call->expr->operands[nth]->type;
}

/* Gives this agent the status error. Returns false. */
bool call_fail(const Call *call, const char *message);
/* Uses up fuel. False, with the error given, if there is not enough. */
bool call_spend(const Call *call, size_t fuel);

/* Counting what is near needs no order. */
const Expr *specialise_count(struct Compiler *compiler, Expr *call);

#endif
