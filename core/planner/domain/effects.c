/* Whether an effect can help to make a test true. */
#include "eval/assignment.h"
#include "planner/domain/domain.h"

bool relation_holds(GroundRelation relation, bool is_float, Cell a, Cell b) {
    bool is_less = is_float ? a.f < b.f : a.i < b.i, is_greater = is_float ? a.f > b.f : a.i > b.i;
    switch (relation) {
    case RELATION_EQUAL: return !is_less && !is_greater;
    case RELATION_UNEQUAL: return is_less || is_greater;
    case RELATION_LESS: return is_less;
    case RELATION_AT_MOST: return !is_greater;
    case RELATION_GREATER: return is_greater;
    default: return !is_less;
    }
}

/* The directions in which adding `amount` can move a value, judged by the amount's declared range.
 * For example, `gold -= price` only lowers `gold` if `price` is never negative. */
static uint8_t ways_of_amount(const Expr *amount) {
    if (expr_calls(amount, OP_MINUS) && amount->operand_count == 1) {
        uint8_t ways = ways_of_amount(amount->operands[0]);
        return ways == WAY_EITHER ? WAY_EITHER : ways ^ WAY_EITHER;
    }
    const Variable *variable = target_variable(amount);
    if (!variable) return WAY_EITHER;
    if (variable->has_min && !number_is_less(amount->type, variable->min, (Cell){0})) return WAY_UP;
    if (variable->has_max && !number_is_less(amount->type, (Cell){0}, variable->max))
        return WAY_DOWN;
    return WAY_EITHER;
}

uint8_t ways_of_effect(const Effect *effect) {
    const Type *type = effect->ref->type;
    if (effect->adds && effect->value.input) return ways_of_amount(effect->value.input->read);
    if (!operand_is_constant(effect->value) || (!effect->adds && type != &bool_type))
        return WAY_EITHER;
    return number_is_less(type == &float_type ? type : &int_type, (Cell){0}, effect->value.constant)
               ? WAY_UP
               : WAY_DOWN;
}

uint8_t ways_of_test(const Test *test) {
    if (test->relation >= RELATION_GREATER) return WAY_UP;
    if (test->relation >= RELATION_LESS) return WAY_DOWN;
    if (test->ref->type != &bool_type || !operand_is_constant(test->value)) return WAY_EITHER;
    return test->value.constant.i == (test->relation == RELATION_EQUAL) ? WAY_UP : WAY_DOWN;
}

bool refs_may_be_same(const Ref *a, const Ref *b) {
    if (a->variable != b->variable || !a->variable) return false;
    return !a->key || !b->key || a->key->kind != EXPR_CONSTANT || b->key->kind != EXPR_CONSTANT ||
           a->key->constant->bits == b->key->constant->bits;
}

bool effect_serves(const Effect *effect, const Test *test) {
    for (size_t i = 0; !test->ref && i < test->value.residual->reads.count; i++) {
        if (refs_may_be_same(effect->ref, test->value.residual->reads.items[i])) return true;
    }
    if (!test->ref || !refs_may_be_same(effect->ref, test->ref)) return false;
    if (effect->adds || !operand_is_constant(effect->value) || !operand_is_constant(test->value))
        return ways_of_effect(effect) & ways_of_test(test);
    return relation_holds(test->relation, test->ref->type == &float_type, effect->value.constant,
                          test->value.constant);
}
