/* Builds checked expressions, and computes the constant ones. */
#include "compiler/compiler.h"
#include "eval/call.h"
#include "program/function.h"
#include "state/tick.h"

Expr *expr_new(Compiler *compiler, ExprKind kind, const Type *type, Site site,
               size_t operand_count) {
    Expr *expr = NEW(compiler->arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->site = site;
    expr->operand_count = (uint32_t)operand_count;
    expr->operands = NEW_ARRAY(compiler->arena, const Expr *, operand_count);
    return expr;
}

static bool depends_only_on_operands(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CALL: return !expr->function->reads_world;
    case EXPR_VARIABLE:
    case EXPR_LOCAL:
    case EXPR_TAG:
    case EXPR_IS:
    case EXPR_BIND:
    case EXPR_QUERY:
    case EXPR_STATE:
    case EXPR_UNKNOWN: return false;
    default: return true;
    }
}

/* Runs the real evaluator for one agent in an empty world. What gives an error or no value is left
 * to do so when it is ticked. The whole brain shares one think's fuel. */
static const Expr *fold(Compiler *compiler, const Expr *expr) {
    Tick *tick = compiler->evaluator;
    tick->entities = &no_entities;
    tick->temporaries = compiler->scratch;
    tick->errors.lanes = 0;
    Register room;
    Values values = expr_eval(tick, expr, 1, room);
    return values.valid ? expr_constant(compiler, expr->type, values.cells, expr->site) : expr;
}

const Expr *expr_finish(Compiler *compiler, Expr *expr) {
    size_t cost = 1;
    unsigned depth = 0;
    expr->is_pure = depends_only_on_operands(expr);
    bool is_foldable = expr->is_pure && expr->kind != EXPR_CONSTANT;
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *operand = expr->operands[i];
        if (!operand) return NULL;
        cost += operand->cost;
        if (operand->depth > depth) depth = operand->depth;
        expr->is_pure &= operand->is_pure;
        is_foldable &= operand->kind == EXPR_CONSTANT;
    }
    if (depth > 2 * MAX_NESTING) {
        compiler_over_limit(compiler, expr->site, MAX_NESTING, "levels of nesting");
        return NULL;
    }
    expr->cost = (uint32_t)cost;
    expr->depth = (uint16_t)(depth + 1);
    expr_choose_code(expr, compiler->registry->isa);
    return is_foldable ? fold(compiler, expr) : expr;
}

const Expr *expr_constant(Compiler *compiler, const Type *type, const Cell *value, Site site) {
    Expr *expr = expr_new(compiler, EXPR_CONSTANT, type, site, 0);
    cells_copy(expr->constant, value, type->width);
    if (type->is_object)
        expr->constant->object = object_constant(compiler->arena, type, value->object);
    if (type->is_object && expr->constant->object && !compiler->is_for_goal) {
        compiler->brain->has_constant_strings |= type == &string_type || type->inner_count;
        compiler->brain->has_constant_collections |= type != &string_type;
    }
    return expr_finish(compiler, expr);
}

const Expr *expr_variable(Compiler *compiler, const Variable *variable, const Expr *owner,
                          Site site) {
    Expr *expr = expr_new(compiler, EXPR_VARIABLE, variable->type, site, owner != NULL);
    expr->variable = variable;
    uses_note_var(compiler, variable);
    if (owner) expr->operands[0] = owner;
    return expr_finish(compiler, expr);
}

const Expr *expr_new_local(Compiler *compiler, const Type *type, Site site) {
    Expr *expr = expr_new(compiler, EXPR_LOCAL, type, site, 0);
    expr->index = compiler->local_count++;
    return expr_finish(compiler, expr);
}

static Expr *copy_of(Compiler *compiler, const Expr *expr) {
    return memcpy(NEW(compiler->arena, Expr), expr, sizeof *expr);
}

Expr *expr_copy(Compiler *compiler, const Expr *expr) {
    Expr *copy = copy_of(compiler, expr);
    copy->operands = TAKE_ARRAY(compiler->arena, const Expr *, expr->operand_count);
    for (size_t i = 0; i < expr->operand_count; i++) copy->operands[i] = expr->operands[i];
    return copy;
}

const Expr *expr_logic(Compiler *compiler, ExprKind kind, const Expr *left, const Expr *right) {
    Expr *expr = expr_new(compiler, kind, &bool_type, left->site, kind == EXPR_NOT ? 1 : 2);
    expr->operands[0] = left;
    if (kind != EXPR_NOT) expr->operands[1] = right;
    return expr_finish(compiler, expr);
}

const Expr *expr_convert(Compiler *compiler, const Expr *expr, const Type *type) {
    if (!expr || type_equal(expr->type, type)) return expr;
    if (type != &float_type) {
        /* An empty list takes on the type of its use. */
        Expr *typed = copy_of(compiler, expr);
        typed->type = type;
        return typed;
    }
    Expr *call = expr_new(compiler, EXPR_CALL, type, expr->site, 1);
    call->function = compiler->registry->to_float;
    call->operands[0] = expr;
    return expr_finish(compiler, call);
}

const Expr *expr_at(Compiler *compiler, const Expr *expr, Site site) {
    if (!expr) return NULL;
    Expr *moved = copy_of(compiler, expr);
    moved->site = site;
    return moved;
}
