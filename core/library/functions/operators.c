/* The operators of operator_steps.h for single blocks. Each has two loops for each instruction set:
 * one over the active lanes, and a vectorised one over all 64 lanes. */
#include "library/functions/operator_loops.h"
#include "library/functions/space.h"
#include "library/functions/tables.h"
#include "program/function.h"
#include "state/tick.h"

#if defined(__x86_64__)
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

Isa isa_detect(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? ISA_AVX2
                                                                            : ISA_PORTABLE;
}
#else
#define FOR_AVX2

Isa isa_detect(void) { return ISA_PORTABLE; }
#endif

/* Runs the step for the valid lanes of `left`, and returns those for which it gave true. The right
 * operand is either `right` or `constant`. `out` is NULL for a comparison. */
ALWAYS_INLINE Lanes run(Step step, Tick *tick, Values left, const Values *right,
                        const Cell *constant, Cell *restrict out) {
    (void)tick;
    Cell unused[LANE_COUNT];
    if (!out) out = unused;
    const Cell *second = right ? right->cells : constant;
    size_t right_step = right != NULL;
    if (is_dense(left.valid))
        return run_all_lanes(step, left.cells, second, right_step, out) & left.valid;
    Lanes marked = 0;
    FOR_EACH_LANE (lane, left.valid)
        add_lane_if(&marked, lane, step(&left.cells[lane], &second[lane * right_step], &out[lane]));
    return marked;
}

ALWAYS_INLINE Values eval_left(Tick *tick, const Expr *expr, Lanes lanes, Cell *buffer) {
    const Cell *stored =
        expr->left_is_field ? tick_column_run(tick, expr->left_column, 1, lanes) : NULL;
    return stored ? (Values){stored, lanes} : expr_eval(tick, expr->operands[0], lanes, buffer);
}

#define DEFINE_ARITHMETIC(name, problem)                                                           \
    extern const struct WideOperatorCode name##_wide;                                              \
    static Values name(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {                     \
        return calculate(name##_step, problem, tick, expr, lanes, out);                            \
    }                                                                                              \
    FOR_AVX2 static Values name##_avx2(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {     \
        return calculate(name##_step, problem, tick, expr, lanes, out);                            \
    }

#define DEFINE_COMPARISON(name)                                                                    \
    extern const struct WideOperatorCode name##_wide;                                              \
    static Truth name(Tick *tick, const Expr *expr, Lanes lanes) {                                 \
        return compare(name##_step, tick, expr, lanes);                                            \
    }                                                                                              \
    FOR_AVX2 static Truth name##_avx2(Tick *tick, const Expr *expr, Lanes lanes) {                 \
        return compare(name##_step, tick, expr, lanes);                                            \
    }

#include "library/functions/operator_steps.h"

#define EVAL(name) .eval = {name, name##_avx2}, .wide = &name##_wide
#define TEST(name) .test = {name, name##_avx2}, .wide = &name##_wide

const Function number_functions[] = {
    {"`+`(a: int, b: int) -> int", EVAL(add_int), .opcode = OP_PLUS},
    {"`+`(a: float, b: float) -> float", EVAL(add_float), .opcode = OP_PLUS},
    {"`-`(a: int, b: int) -> int", EVAL(subtract_int), .opcode = OP_MINUS},
    {"`-`(a: float, b: float) -> float", EVAL(subtract_float), .opcode = OP_MINUS},
    {"`-`(x: int) -> int", EVAL(negate_int), .opcode = OP_MINUS},
    {"`-`(x: float) -> float", EVAL(negate_float), .opcode = OP_MINUS},
    {"`*`(a: int, b: int) -> int", EVAL(multiply_int), .opcode = OP_TIMES},
    {"`*`(a: float, b: float) -> float", EVAL(multiply_float), .opcode = OP_TIMES},
    {"`/`(a: float, b: float) -> float", EVAL(divide_float)},
    {"`%`(a: int, b: int) -> int", EVAL(modulo_int)},
    {"`%`(a: float, b: float) -> float", EVAL(modulo_float)},
    {"`==`(a: int, b: int) -> bool", TEST(equal_int), .opcode = OP_EQUAL},
    {"`==`(a: float, b: float) -> bool", TEST(equal_float), .opcode = OP_EQUAL},
    {"`==`(a: symbol, b: symbol) -> bool", TEST(equal_int), .opcode = OP_EQUAL},
    {"`!=`(a: int, b: int) -> bool", TEST(unequal_int), .opcode = OP_UNEQUAL},
    {"`!=`(a: float, b: float) -> bool", TEST(unequal_float), .opcode = OP_UNEQUAL},
    {"`!=`(a: symbol, b: symbol) -> bool", TEST(unequal_int), .opcode = OP_UNEQUAL},
    {"`<`(a: int, b: int) -> bool", TEST(less_int), .opcode = OP_LESS},
    {"`<`(a: float, b: float) -> bool", TEST(less_float), .opcode = OP_LESS,
     .specialise = specialise_comparison},
    {"`<=`(a: int, b: int) -> bool", TEST(at_most_int), .opcode = OP_AT_MOST},
    {"`<=`(a: float, b: float) -> bool", TEST(at_most_float), .opcode = OP_AT_MOST,
     .specialise = specialise_comparison},
    {"`>`(a: int, b: int) -> bool", TEST(greater_int), .opcode = OP_GREATER},
    {"`>`(a: float, b: float) -> bool", TEST(greater_float), .opcode = OP_GREATER,
     .specialise = specialise_comparison},
    {"`>=`(a: int, b: int) -> bool", TEST(at_least_int), .opcode = OP_AT_LEAST},
    {"`>=`(a: float, b: float) -> bool", TEST(at_least_float), .opcode = OP_AT_LEAST,
     .specialise = specialise_comparison},
    {"float(x: int) -> float", "The int as a float. This also happens by itself where needed.",
     EVAL(int_to_float), .opcode = OP_TO_FLOAT},
    {"min(a: int, b: int) -> int", "The smaller one.", EVAL(min_int)},
    {"min(a: float, b: float) -> float", EVAL(min_float)},
    {"max(a: int, b: int) -> int", "The larger one.", EVAL(max_int)},
    {"max(a: float, b: float) -> float", EVAL(max_float)},
    {"abs(x: int) -> int", "The number without its sign.", EVAL(abs_int)},
    {"abs(x: float) -> float", EVAL(abs_float)},
    {"sqrt(x: float) -> float", "The square root; an error if `x` is negative.", EVAL(square_root)},
    {"floor(x: float) -> int", "Rounded down.", EVAL(round_down)},
    {"ceil(x: float) -> int", "Rounded up.", EVAL(round_up)},
    {"round(x: float) -> int", "The nearest int; a half goes away from zero.", EVAL(round_nearest)},
    {0}};
