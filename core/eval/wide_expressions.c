/* Evaluates expressions for a wide block. Operators and plain reads have wide code. Any other
 * expression is evaluated block by block, with all that is under it. */
#include "eval/wide_block.h"
#include "program/function.h"

/* Each level of an operator has two buffers of 8 KiB on the stack. A level of logic has none. */
enum { MOST_OPERATOR_DEPTH = 8, MOST_LOGIC_DEPTH = 32 };

static const struct WideOperatorCode *operator_code(const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->depth <= MOST_OPERATOR_DEPTH ? expr->function->wide
                                                                         : NULL;
}

static __attribute__((noinline)) WideValues eval_by_block(WideTick *tick, const Expr *expr,
                                                          WideLanes lanes, Cell *out) {
    WideValues all = {wide_cells_in(out)};
    FOR_EACH_BLOCK(tick, lanes, {
        Cell *own = &out[block * LANE_COUNT];
        Values values = expr->eval(block_tick, expr, block_lanes, own);
        FOR_EACH_LANE (lane, values.cells == own ? 0 : values.valid) own[lane] = values.cells[lane];
        all.valid[block] = values.valid;
    });
    return all;
}

static __attribute__((noinline)) WideTruth test_by_block(WideTick *tick, const Expr *expr,
                                                         WideLanes lanes) {
    WideTruth all = {0};
    FOR_EACH_BLOCK(tick, lanes, {
        Truth truth = expr->test(block_tick, expr, block_lanes);
        all.yes[block] = truth.yes;
        all.valid[block] = truth.valid;
    });
    return all;
}

/* All blocks read the same 64 cells. */
static WideCells repeat_value(const WideTick *tick, Cell value, Cell *out) {
    for (size_t lane = 0; lane < LANE_COUNT; lane++) out[lane] = value;
    return (WideCells){(uintptr_t)out, tick->shared_starts};
}

/* Returns the cells in which the lanes' values are stored, if there are such. Otherwise `starts`
 * is NULL. An entity is never read this way, because it must be checked for removal. */
static WideCells stored_cells(const WideTick *tick, const Expr *expr, WideLanes lanes, Cell *out) {
    const Tick *first = tick->blocks;
    if (expr->kind == EXPR_CONSTANT) return repeat_value(tick, expr->constant[0], out);
    if (expr->kind != EXPR_VARIABLE || expr->operand_count || expr->type == &entity_type)
        return (WideCells){0};
    const Variable *variable = expr->variable;
    if (variable->storage == STORAGE_WORLD)
        return repeat_value(tick, first->world->globals[variable->offset], out);
    if (variable->storage == STORAGE_BLOCK)
        return wide_tick_cells(tick, tree_variable(first->cursor.block->tree, variable)->offset);
    const Cell *column = first->entities->columns[variable->offset];
    return column && !wide_has_any(lanes & tick->noncontiguous)
               ? (WideCells){(uintptr_t)column, tick->column_starts}
               : (WideCells){0};
}

WideValues wide_expr_eval(WideTick *tick, const Expr *expr, WideLanes lanes, Cell *out) {
    assert(expr->type->width == 1 && !expr->type->is_object);
    if (!wide_has_any(lanes)) return (WideValues){wide_cells_in(out)};
    const struct WideOperatorCode *code = operator_code(expr);
    if (code && code->eval) return code->eval(tick, expr, lanes, out);
    WideCells stored = stored_cells(tick, expr, lanes, out);
    return stored.starts ? (WideValues){stored, lanes} : eval_by_block(tick, expr, lanes, out);
}

#include "eval/wide_names.h"

#include "eval/logic.h"

Truth wide_expr_test(Tick *tick, const Expr *expr, Lanes lanes) {
    if (!has_any(lanes)) return (Truth){NO_LANES, NO_LANES};
    const struct WideOperatorCode *code = operator_code(expr);
    if (code && code->test) return code->test(tick, expr, lanes);
    if (expr->depth > MOST_LOGIC_DEPTH) return test_by_block(tick, expr, lanes);
    switch (expr->kind) {
    case EXPR_AND: return test_and(tick, expr, lanes);
    case EXPR_OR: return test_or(tick, expr, lanes);
    case EXPR_NOT: return test_not(tick, expr, lanes);
    default: return test_by_block(tick, expr, lanes);
    }
}
