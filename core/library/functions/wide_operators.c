/* The operators of operator_steps.h for wide blocks. */
#include "eval/wide_block.h"
#include "library/functions/operator_loops.h"
#include "library/functions/table_columns.h"

/* From this many lanes on, the vectorised loop over all lanes is the faster one. A comparison
 * stores no results, so that loop costs it less. */
enum { DENSE_FOR_COMPARISON = 80, DENSE_FOR_ARITHMETIC = 320 };

ALWAYS_INLINE WideLanes run_dense(Step step, WideValues left, const WideValues *right,
                                  const Cell *constant, Cell *out) {
    Cell unused[LANE_COUNT];
    WideLanes marked = {0};
    FOR_EACH_LANE (block, wide_lanes_blocks(left.valid)) {
        size_t first = block * LANE_COUNT;
        marked[block] = run_all_lanes(step, wide_cell(left.cells, first),
                                      right ? wide_cell(right->cells, first) : constant,
                                      right != NULL, out ? &out[first] : unused);
    }
    return marked & left.valid;
}

/* Like `run` in operators.c. */
ALWAYS_INLINE WideLanes run(Step step, WideTick *tick, WideValues left, const WideValues *right,
                            const Cell *constant, Cell *restrict out) {
    if (wide_has_any(left.valid ^ tick->listed)) {
        if (wide_count_lanes(left.valid) >= (out ? DENSE_FOR_ARITHMETIC : DENSE_FOR_COMPARISON))
            return run_dense(step, left, right, constant, out);
        tick->listed = left.valid;
        tick->list_end = wide_lanes_list(tick->list, left.valid);
    }
    WideLanes marked = {0};
    Cell unused;
    for (const uint16_t *at = tick->list, *end = tick->list_end; at < end; at++) {
        bool is_marked =
            step(wide_cell(left.cells, *at), right ? wide_cell(right->cells, *at) : constant,
                 out ? &out[*at] : &unused);
        /* Arithmetic seldom fails, so there a branch is cheaper than the write. */
        if (!out || UNLIKELY(is_marked)) wide_add_lane_if(&marked, *at, is_marked);
    }
    return marked;
}

static WideValues read_column(WideTick *tick, const Expr *expr, WideLanes lanes, Cell *out) {
    Cell buffer[WIDE_LANE_COUNT];
    WideValues rows = wide_expr_eval(tick, expr->operands[0], lanes, buffer);
    FOR_EACH_LANE (block, wide_lanes_blocks(rows.valid))
        read_column_cells(expr, wide_cell(rows.cells, block * LANE_COUNT), rows.valid[block],
                          &out[block * LANE_COUNT]);
    return (WideValues){wide_cells_in(out), rows.valid};
}

const struct WideOperatorCode read_column_wide = {.eval = read_column};

#include "eval/wide_names.h"

ALWAYS_INLINE Values eval_left(Tick *tick, const Expr *expr, Lanes lanes, Cell *buffer) {
    return expr_eval(tick, expr->operands[0], lanes, buffer);
}

#define DEFINE_ARITHMETIC(name, problem)                                                           \
    static Values name(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {                     \
        return calculate(name##_step, problem, tick, expr, lanes, out);                            \
    }                                                                                              \
    const struct WideOperatorCode name##_wide = {.eval = (name)};

#define DEFINE_COMPARISON(name)                                                                    \
    static Truth name(Tick *tick, const Expr *expr, Lanes lanes) {                                 \
        return compare(name##_step, tick, expr, lanes);                                            \
    }                                                                                              \
    const struct WideOperatorCode name##_wide = {.test = (name)};

#include "library/functions/operator_steps.h"
