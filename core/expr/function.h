/* Functions and operators: each overload is one entry of a table. */
#ifndef THICKET_EXPR_FUNCTION_H
#define THICKET_EXPR_FUNCTION_H

#include "expr/expr.h"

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
};

/* Each ends with an entry that has no signature. */
extern const Function number_functions[], math_functions[], list_functions[], agent_functions[];

/* Gives this agent the status error. Returns false. */
bool call_fail(const Call *call, const char *message);
/* Uses up fuel. False, with the error given, if there is not enough. */
bool call_spend(const Call *call, size_t fuel);

bool values_equal(const Tick *tick, const Type *type, const Cell *a, const Cell *b);

/* Unlike `!=`, this sees that a remembered entity has since been removed. */
static inline bool value_changed(const Tick *tick, const Type *type, const Cell *old,
                                 const Cell *now) {
    return type == &entity_type ? old->entity != now->entity : !values_equal(tick, type, old, now);
}

#endif
