/* Arithmetic and comparisons. Each operator is written once, as an expression over `a` and `b`.
 * Macros turn that expression into two loops for each instruction set: one over the active lanes,
 * and a vectorised one over all 64 lanes. The vectorised loop also computes the inactive lanes,
 * which hold arbitrary values. So no operator may trap. */
#include "library/functions/tables.h"
#include "program/function.h"
#include "state/tick.h"

#include <float.h>
#include <math.h>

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

/* A table of each lane's bit. Masking with the table vectorises on every instruction set, and
 * shifting by the lane does not. */
#define BITS_4(n) 1ULL << (n), 2ULL << (n), 4ULL << (n), 8ULL << (n)
#define BITS_16(n) BITS_4(n), BITS_4((n) + 4), BITS_4((n) + 8), BITS_4((n) + 12)
static const Lanes lane_bits[LANE_COUNT] = {BITS_16(0), BITS_16(16), BITS_16(32), BITS_16(48)};

/* One lane of an operator. It returns whether a comparison holds, or whether arithmetic failed. */
typedef bool (*Step)(const Cell *left, const Cell *right, Cell *out);

/* `right_step` is 1, or 0 where one right operand serves all lanes. */
ALWAYS_INLINE Lanes run(Step step, const Cell *restrict left, const Cell *restrict right,
                        size_t right_step, Cell *restrict out, Lanes lanes) {
    Lanes marked = 0;
    if (is_dense(lanes)) {
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            marked |=
                lane_bits[lane] & -(Lanes)step(&left[lane], &right[lane * right_step], &out[lane]);
        return marked & lanes;
    }
    FOR_EACH_LANE (lane, lanes)
        marked |= (Lanes)step(&left[lane], &right[lane * right_step], &out[lane]) << lane;
    return marked;
}

/* An operator with one operand sees it as both `a` and `b`. */
ALWAYS_INLINE Truth apply(Step step, Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell left_buffer[LANE_COUNT], right_buffer[LANE_COUNT];
    const Cell *stored =
        expr->left_is_field ? tick_column_run(tick, expr->left_column, 1, lanes) : NULL;
    Values left =
        stored ? (Values){stored, lanes} : expr_eval(tick, expr->operands[0], lanes, left_buffer);
    if (expr->right_is_constant)
        return (Truth){run(step, left.cells, &expr->right, 0, out, left.valid), left.valid};
    Values right = expr->operand_count == 1
                       ? left
                       : expr_eval(tick, expr->operands[1], left.valid, right_buffer);
    return (Truth){run(step, left.cells, right.cells, 1, out, right.valid), right.valid};
}

ALWAYS_INLINE Values calculate(Step step, const char *problem, Tick *tick, const Expr *expr,
                               Lanes lanes, Cell *out) {
    Truth failed = apply(step, tick, expr, lanes, out);
    if (UNLIKELY(failed.yes)) tick_fail(tick, failed.yes, &expr->site, problem);
    return (Values){out, failed.valid & ~failed.yes};
}

ALWAYS_INLINE Truth compare(Step step, Tick *tick, const Expr *expr, Lanes lanes) {
    Cell unused[LANE_COUNT];
    return apply(step, tick, expr, lanes, unused);
}

typedef int64_t Cell_i;
typedef double Cell_f;

/* `in` and `to` name the members of Cell. `fails` also sees the result, as `r`. */
#define ARITHMETIC(name, in, to, result, fails, problem)                                           \
    ALWAYS_INLINE bool name##_step(const Cell *left, const Cell *right, Cell *out) {               \
        Cell_##in a = left->in, b = right->in;                                                     \
        Cell_##to r = (result);                                                                    \
        (void)b;                                                                                   \
        out->to = r;                                                                               \
        return (fails);                                                                            \
    }                                                                                              \
    static Values name(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {                     \
        return calculate(name##_step, problem, tick, expr, lanes, out);                            \
    }                                                                                              \
    FOR_AVX2 static Values name##_avx2(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {     \
        return calculate(name##_step, problem, tick, expr, lanes, out);                            \
    }

#define COMPARISON(name, in, holds)                                                                \
    ALWAYS_INLINE bool name##_step(const Cell *left, const Cell *right, Cell *out) {               \
        Cell_##in a = left->in, b = right->in;                                                     \
        (void)out;                                                                                 \
        return (holds);                                                                            \
    }                                                                                              \
    static Truth name(Tick *tick, const Expr *expr, Lanes lanes) {                                 \
        return compare(name##_step, tick, expr, lanes);                                            \
    }                                                                                              \
    FOR_AVX2 static Truth name##_avx2(Tick *tick, const Expr *expr, Lanes lanes) {                 \
        return compare(name##_step, tick, expr, lanes);                                            \
    }

static inline bool not_finite(double x) { return !(fabs(x) <= DBL_MAX); }
static inline bool fits_int(double x) { return x >= -0x1p63 && x < 0x1p63; }
static inline int64_t to_int(double whole) { return fits_int(whole) ? (int64_t)whole : 0; }

static inline bool product_overflows(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product);
}

/* A remainder has the sign of the divisor, so that `(i - 1) % n` wraps round. */
static inline int64_t int_remainder(int64_t a, int64_t b) {
    int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return rest && (rest ^ b) < 0 ? rest + b : rest;
}

static inline double float_remainder(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define WRAPPING(a, operator, b) ((int64_t)((uint64_t)(a) operator(uint64_t)(b)))
static const char int_overflow[] = "overflow: the result is too big for an int";
static const char float_overflow[] = "overflow: the result is too big for a float";

ARITHMETIC(add_int, i, i, WRAPPING(a, +, b), ((a ^ r) & (b ^ r)) < 0, int_overflow)
ARITHMETIC(subtract_int, i, i, WRAPPING(a, -, b), ((a ^ b) & (a ^ r)) < 0, int_overflow)
ARITHMETIC(multiply_int, i, i, WRAPPING(a, *, b), product_overflows(a, b), int_overflow)
ARITHMETIC(modulo_int, i, i, int_remainder(a, b), b == 0, "division by zero")
ARITHMETIC(negate_int, i, i, WRAPPING(0, -, a), a == INT64_MIN, int_overflow)
ARITHMETIC(abs_int, i, i, a < 0 ? WRAPPING(0, -, a) : a, a == INT64_MIN, int_overflow)
ARITHMETIC(min_int, i, i, b < a ? b : a, false, NULL)
ARITHMETIC(max_int, i, i, b > a ? b : a, false, NULL)
ARITHMETIC(int_to_float, i, f, (double)a, false, NULL)
ARITHMETIC(add_float, f, f, a + b, not_finite(r), float_overflow)
ARITHMETIC(subtract_float, f, f, a - b, not_finite(r), float_overflow)
ARITHMETIC(multiply_float, f, f, (a * b), not_finite(r), float_overflow)
ARITHMETIC(divide_float, f, f, a / b, not_finite(r), "division by zero, or by almost zero")
ARITHMETIC(modulo_float, f, f, float_remainder(a, b), b == 0, "division by zero")
ARITHMETIC(negate_float, f, f, -a, false, NULL)
ARITHMETIC(abs_float, f, f, fabs(a), false, NULL)
ARITHMETIC(min_float, f, f, b < a ? b : a, false, NULL)
ARITHMETIC(max_float, f, f, b > a ? b : a, false, NULL)
ARITHMETIC(square_root, f, f, sqrt(a), a < 0, "the square root of a negative number")
ARITHMETIC(round_down, f, i, to_int(floor(a)), !fits_int(a), int_overflow)
ARITHMETIC(round_up, f, i, to_int(ceil(a)), !fits_int(a), int_overflow)
ARITHMETIC(round_nearest, f, i, to_int(round(a)), !fits_int(a), int_overflow)

COMPARISON(equal_int, i, a == b)
COMPARISON(unequal_int, i, a != b)
COMPARISON(less_int, i, a < b)
COMPARISON(at_most_int, i, a <= b)
COMPARISON(greater_int, i, a > b)
COMPARISON(at_least_int, i, a >= b)
COMPARISON(equal_float, f, a == b)
COMPARISON(unequal_float, f, a != b)
COMPARISON(less_float, f, a < b)
COMPARISON(at_most_float, f, a <= b)
COMPARISON(greater_float, f, a > b)
COMPARISON(at_least_float, f, a >= b)

#define EVAL(name) .eval = {name, name##_avx2}
#define TEST(name) .test = {name, name##_avx2}

const Function number_functions[] = {
    {"`+`(a: int, b: int) -> int", EVAL(add_int), .opcode = OP_PLUS},
    {"`+`(a: float, b: float) -> float", EVAL(add_float), .opcode = OP_PLUS},
    {"`-`(a: int, b: int) -> int", EVAL(subtract_int), .opcode = OP_MINUS},
    {"`-`(a: float, b: float) -> float", EVAL(subtract_float), .opcode = OP_MINUS},
    {"`-`(x: int) -> int", EVAL(negate_int), .opcode = OP_MINUS},
    {"`-`(x: float) -> float", EVAL(negate_float), .opcode = OP_MINUS},
    {"`*`(a: int, b: int) -> int", EVAL(multiply_int)},
    {"`*`(a: float, b: float) -> float", EVAL(multiply_float)},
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
    {"`<`(a: float, b: float) -> bool", TEST(less_float), .opcode = OP_LESS},
    {"`<=`(a: int, b: int) -> bool", TEST(at_most_int), .opcode = OP_AT_MOST},
    {"`<=`(a: float, b: float) -> bool", TEST(at_most_float), .opcode = OP_AT_MOST},
    {"`>`(a: int, b: int) -> bool", TEST(greater_int), .opcode = OP_GREATER},
    {"`>`(a: float, b: float) -> bool", TEST(greater_float), .opcode = OP_GREATER},
    {"`>=`(a: int, b: int) -> bool", TEST(at_least_int), .opcode = OP_AT_LEAST},
    {"`>=`(a: float, b: float) -> bool", TEST(at_least_float), .opcode = OP_AT_LEAST},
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
