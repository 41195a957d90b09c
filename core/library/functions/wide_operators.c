/* The operators of operator_steps.h for wide blocks. */
#include "eval/wide_block.h"
#include "library/functions/operator_loops.h"

/* From this many lanes on, the vectorised loop over all lanes is the faster one. */
enum { DENSE_LANES = 48 };

/* Like `run` in operators.c. */
ALWAYS_INLINE WideLanes run(Step step, WideValues left, const WideValues *right,
                            const Cell *constant, Cell *restrict out) {
    WideLanes marked = {0};
    if (wide_count_lanes(left.valid) < DENSE_LANES) {
        FOR_EACH_WIDE_LANE(lane, left.valid)
        wide_add_lane_if(&marked, lane,
                         step(wide_cell(left.cells, lane),
                              right ? wide_cell(right->cells, lane) : constant, &out[lane]));
        return marked;
    }
    FOR_EACH_LANE (block, wide_lanes_blocks(left.valid)) {
        size_t first = block * LANE_COUNT;
        marked[block] = run_all_lanes(step, wide_cell(left.cells, first),
                                      right ? wide_cell(right->cells, first) : constant,
                                      right != NULL, &out[first]);
    }
    return marked & left.valid;
}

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
