/* Arithmetic and comparisons. Each operator is written once, as an expression over `a` and `b`.
 *
 * operators.c includes this file for single blocks, and wide_operators.c for wide blocks. Each of
 * them first defines `run`, `eval_left`, DEFINE_ARITHMETIC and DEFINE_COMPARISON. */
#ifndef THICKET_LIBRARY_FUNCTIONS_OPERATOR_STEPS_H
#define THICKET_LIBRARY_FUNCTIONS_OPERATOR_STEPS_H

#include <float.h>
#include <math.h>

/* An operator with one operand sees it as both `a` and `b`. */
ALWAYS_INLINE Truth apply(Step step, Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell left_buffer[LANE_COUNT], right_buffer[LANE_COUNT];
    Values left = eval_left(tick, expr, lanes, left_buffer);
    if (expr->right_is_constant)
        return (Truth){run(step, tick, left, NULL, &expr->right, out), left.valid};
    Values right = expr->operand_count == 1
                       ? left
                       : expr_eval(tick, expr->operands[1], left.valid, right_buffer);
    left.valid = right.valid;
    return (Truth){run(step, tick, left, &right, NULL, out), right.valid};
}

ALWAYS_INLINE Values calculate(Step step, const char *problem, Tick *tick, const Expr *expr,
                               Lanes lanes, Cell *out) {
    Truth failed = apply(step, tick, expr, lanes, out);
    if (UNLIKELY(has_any(failed.yes))) tick_fail(tick, failed.yes, &expr->site, problem);
    return (Values){cells_in(out), failed.valid & ~failed.yes};
}

ALWAYS_INLINE Truth compare(Step step, Tick *tick, const Expr *expr, Lanes lanes) {
    return apply(step, tick, expr, lanes, NULL);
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
    DEFINE_ARITHMETIC(name, problem)

#define COMPARISON(name, in, holds)                                                                \
    ALWAYS_INLINE bool name##_step(const Cell *left, const Cell *right, Cell *out) {               \
        Cell_##in a = left->in, b = right->in;                                                     \
        (void)out;                                                                                 \
        return (holds);                                                                            \
    }                                                                                              \
    DEFINE_COMPARISON(name)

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

#endif
