/* Recognises a test that compares sums of multiples of ints, such as `workers + soldiers < 4 *
 * farms`. The search can estimate how far such a test is from being true (search/sums.h). */
#include "planner/grounding/grounder.h"

/* No real factor is larger, and below it no product of two can overflow. */
#define MOST_FACTOR (INT64_C(1) << 30)

typedef struct {
    int64_t *factors; /* by read of the residual */
    int64_t constant;
} LinearSum;

static bool is_small(int64_t number) { return number >= -MOST_FACTOR && number <= MOST_FACTOR; }

/* Adds `factor` times the expression. Returns false if the expression is not linear. */
static bool add_term(LinearSum *sum, const Expr *expr, int64_t factor) {
    if (expr->type != &int_type || !is_small(factor)) return false;
    const Expr **operands = expr->operands;
    if (expr->kind == EXPR_STATE) return is_small(sum->factors[expr->index] += factor);
    if (expr->kind == EXPR_CONSTANT)
        return is_small(expr->constant->i) &&
               !__builtin_add_overflow(sum->constant, factor * expr->constant->i, &sum->constant);
    if (expr_calls(expr, OP_PLUS))
        return add_term(sum, operands[0], factor) && add_term(sum, operands[1], factor);
    if (expr_calls(expr, OP_MINUS))
        return (expr->operand_count == 1 || add_term(sum, operands[0], factor)) &&
               add_term(sum, operands[expr->operand_count - 1], -factor);
    if (expr_calls(expr, OP_SUM) && operands[0]->kind == EXPR_LIST) {
        for (size_t i = 0; i < operands[0]->operand_count; i++) {
            if (!add_term(sum, operands[0]->operands[i], factor)) return false;
        }
        return true;
    }
    for (int i = 0; expr_calls(expr, OP_TIMES) && i < 2; i++) {
        if (operands[i]->kind == EXPR_CONSTANT && is_small(operands[i]->constant->i))
            return add_term(sum, operands[1 - i], factor * operands[i]->constant->i);
    }
    return false;
}

static bool find_relation(const Expr *expr, bool is_negated, GroundRelation *relation) {
    static const struct {
        Opcode opcode;
        GroundRelation relation, opposite;
    } comparisons[] = {{OP_EQUAL, RELATION_EQUAL, RELATION_UNEQUAL},
                       {OP_UNEQUAL, RELATION_UNEQUAL, RELATION_EQUAL},
                       {OP_LESS, RELATION_LESS, RELATION_AT_LEAST},
                       {OP_AT_MOST, RELATION_AT_MOST, RELATION_GREATER},
                       {OP_GREATER, RELATION_GREATER, RELATION_AT_MOST},
                       {OP_AT_LEAST, RELATION_AT_LEAST, RELATION_LESS}};
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        *relation = is_negated ? comparisons[i].opposite : comparisons[i].relation;
        if (expr_calls(expr, comparisons[i].opcode)) return true;
    }
    return false;
}

const LinearTest *linear_test_of(Grounder *grounder, const Residual *residual,
                                 const EvaluatedTerm *term) {
    const Computation *computation = term->code;
    bool is_negated = residual->expr->kind == EXPR_NOT;
    const Expr *comparison = is_negated ? residual->expr->operands[0] : residual->expr;
    LinearTest test = {0};
    if (!term->read_count || term->read_count != residual->reads.count ||
        !find_relation(comparison, is_negated, &test.relation))
        return NULL;
    for (uint32_t i = 0; i < term->read_count; i++) {
        if (computation->is_absent[i] || residual->reads.items[i]->kind == REF_COUNT) return NULL;
    }
    LinearSum sum = {NEW_ARRAY(grounder->arena, int64_t, term->read_count)};
    grounder->bytes += sizeof test + term->read_count * sizeof(int64_t);
    grounder->facts->work += comparison->cost;
    if (!add_term(&sum, comparison->operands[0], 1) ||
        !add_term(&sum, comparison->operands[1], -1) || sum.constant == INT64_MIN)
        return NULL;
    test.factors = sum.factors;
    test.bound = -sum.constant;
    return memcpy(NEW(grounder->arena, LinearTest), &test, sizeof test);
}
