/* Functions and operators: each overload is one entry of a table. */
#ifndef THICKET_PROGRAM_FUNCTION_H
#define THICKET_PROGRAM_FUNCTION_H

#include "program/expr.h"
#include "value/collection.h"
#include "value/record.h"

struct Compiler;
typedef struct FunctionCall FunctionCall;

/* What a function means, for the code that looks into expressions, such as the planner. */
typedef enum {
    OP_OTHER,
    OP_SELF,
    OP_OVERLAY_READ, /* stands for the read of a variable, which is operands[1] */
    OP_TO_FLOAT,
    OP_PLUS,
    OP_MINUS,
    OP_TIMES,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_IN,
    OP_LIST_ITEM,
    OP_MAP_VALUE,
    OP_MAKE_MAP,      /* its operands are a key, its value, the next key, and so on */
    OP_MAKE_RECORD,   /* its operands are the members */
    OP_RECORD_MEMBER, /* of operands[0]; operands[1] is the member's number, a constant */
    OP_TABLE_COLUMN,  /* the same, for a table's row */
    OP_COUNT,
    OP_SUM,
    OP_VALUES,
    OP_APPEND,
    OP_WITHOUT,
    OP_TAGS,
    OP_DISTANCE,
    OP_NEAR,
    OP_ANY,
    OPCODE_COUNT
} Opcode;

enum { ALWAYS_OF_AGENT = UINT8_MAX };

/* Whether a function's argument is written as `e in list where condition`, and with `by key`. */
typedef enum { QUERY_NONE, QUERY_WITHOUT_KEY, QUERY_WITH_KEY } QueryForm;

struct Function {
    const char *signature; /* in the brain's own syntax; T, U and number are generic */
    const char *help;      /* NULL for a further overload, or an operator */
    /* Either `call`, for one agent, which returns false if there is no value; or code for many,
     * per instruction set. */
    bool (*call)(const FunctionCall *call);
    EvalFn eval[ISA_COUNT];
    TestFn test[ISA_COUNT];
    const struct WideOperatorCode *wide; /* optional: the same code for wide blocks */
    Opcode opcode;
    QueryForm takes_query; /* such a function must have `specialise` */
    bool reads_world;      /* so it cannot be computed when the brain is compiled */
    bool draws;            /* a random number */
    bool is_linear;        /* it goes through all items of its first operand */
    /* A call with fewer operands is about the agent, as `distance(a)` is but `distance(a, b)` is
     * not. ALWAYS_OF_AGENT is for a function that is about the agent in every call. */
    uint8_t operands_without_agent;
    /* Optional: checks a call further, or turns it into a better one. It ends with expr_finish. */
    const Expr *(*specialise)(struct Compiler *compiler, Expr *call);
};

static inline bool expr_calls(const Expr *expr, Opcode opcode) {
    return expr->kind == EXPR_CALL && expr->function->opcode == opcode;
}

/* The member or the column that an OP_RECORD_MEMBER or an OP_TABLE_COLUMN reads. */
static inline const TypeField *expr_field(const Expr *expr) {
    return &expr->operands[0]->type->fields[expr->operands[1]->constant->i];
}

#endif
