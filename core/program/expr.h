/* Checked expressions, and how they are evaluated for up to 64 agents at once.
 *
 * A lane that is missing from a result's `valid` has no value. If it has an error as well, it is
 * in the tick's `error`. */
#ifndef THICKET_PROGRAM_EXPR_H
#define THICKET_PROGRAM_EXPR_H

#include "base/lanes.h"
#include "base/limits.h"
#include "syntax/diagnostics.h"
#include "value/value.h"

typedef struct thk_tick Tick;
typedef struct Expr Expr;
typedef struct Function Function;

/* Lane n's value starts at cells[n * width]. Entities among them are alive, or `none`. */
typedef struct {
    const Cell *cells;
    Lanes valid;
} Values;

/* One cell for each lane. Code that is also compiled for wide blocks must use these, in place of a
 * pointer and an index. See eval/wide_names.h. */
typedef Cell *Cells;
#define CELL_AT(cells, lane) ((cells)[lane])
static inline Cells cells_in(Cell *buffer) { return buffer; }

typedef struct {
    Lanes yes, valid; /* `yes` is within `valid` */
} Truth;

/* Room for a value of any type in every lane. */
typedef Cell Register[LANE_COUNT * MAX_WIDTH];

/* `lanes` is not empty. The result is in `out` (room for 64 values of the expression's type), or
 * points straight at stored values, so it lasts until a node next writes a variable. */
typedef Values (*EvalFn)(Tick *tick, const Expr *expr, Lanes lanes, Cell *out);
typedef Truth (*TestFn)(Tick *tick, const Expr *expr, Lanes lanes);

typedef enum {
    EXPR_CONSTANT,
    EXPR_VARIABLE, /* of a column: operands[0] is the entity, or there is none for `self` */
    EXPR_LOCAL,    /* what the EXPR_BIND or EXPR_QUERY with this `index` holds */
    EXPR_TAG,      /* the entities with tag `index` */
    EXPR_IS,       /* whether operands[0] has tag `index` */
    EXPR_AND,
    EXPR_OR,
    EXPR_NOT,
    EXPR_CHOICE,
    EXPR_BIND, /* operands[1], with operands[0] in local `index` */
    EXPR_LIST,
    EXPR_QUERY, /* over the list operands[0]: the item operands[2], where operands[1] */
    EXPR_CALL,
    EXPR_STATE,  /* value `index` of those that the planner has put in the tick */
    EXPR_UNKNOWN /* a parameter of a tree that is checked on its own; never evaluated */
} ExprKind;

struct Expr {
    EvalFn eval;
    TestFn test; /* if it is a bool */
    /* Copies of an operator's operands. Most operators are like `hp < 25`, and with these copies
     * they need not follow the pointers in `operands`. */
    bool left_is_field, right_is_constant;
    uint32_t left_column;
    Cell right;
    const Expr **operands;
    union {
        const Variable *variable;
        const Function *function;
        uint32_t index;
        Cell constant[MAX_WIDTH];
    };
    uint8_t kind; /* ExprKind */
    bool is_pure; /* the same for every agent at every time */
    uint16_t depth;
    uint32_t operand_count;
    uint32_t cost; /* fuel, when it is evaluated in a loop */
    const Type *type;
    Site site;
};

static inline Values expr_eval(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return lanes ? expr->eval(tick, expr, lanes, out) : (Values){out, 0};
}

static inline Truth expr_test(Tick *tick, const Expr *expr, Lanes lanes) {
    return lanes ? expr->test(tick, expr, lanes) : (Truth){0, 0};
}

/* Like expr_eval, but an entity that is `none` counts as no value. */
static inline Values expr_eval_present(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Values values = expr_eval(tick, expr, lanes, out);
    FOR_EACH_LANE (lane, expr->type == &entity_type ? values.valid : 0)
        values.valid &= ~((Lanes)!values.cells[lane].entity << lane);
    return values;
}

/* The instruction sets for which the dense loops are built. All give the same results. */
typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_COUNT } Isa;

#endif
