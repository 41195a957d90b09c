/* Functions of numbers and vecs. They use only the operations that IEEE 754 defines exactly, so
 * that every CPU and C library gives the same bits. */
#include "eval/call.h"
#include "program/function.h"

#include <math.h>

static double number(const FunctionCall *call, size_t index) { return call->in[index]->f; }

static bool return_float(const FunctionCall *call, double result) {
    call->out->f = result;
    return true;
}

static double clamp(double x, double low, double high) {
    double capped = x > high ? high : x;
    return capped < low ? low : capped;
}

static bool clamp_int(const FunctionCall *call) {
    int64_t x = call->in[0]->i, low = call->in[1]->i, high = call->in[2]->i;
    int64_t capped = x > high ? high : x;
    call->out->i = capped < low ? low : capped;
    return true;
}

static bool clamp_float(const FunctionCall *call) {
    return return_float(call, clamp(number(call, 0), number(call, 1), number(call, 2)));
}

/* Interpolates floats or vecs. The result is exact at both ends. */
static bool lerp(const FunctionCall *call) {
    double t = number(call, 2);
    for (size_t i = 0; i < call->expr->type->width; i++)
        call->out[i].f = call->in[0][i].f * (1 - t) + call->in[1][i].f * t;
    return true;
}

/* ---- Response curves ---- */

static const double log_of_two = 0.6931471805599453;

static double exponential(double x) {
    x = clamp(x, -700, 700);
    double twos = round(x / log_of_two), rest = x - twos * log_of_two, sum = 1;
    for (int term = 14; term > 0; term--) sum = 1 + sum * rest / term;
    return ldexp(sum, (int)twos);
}

/* `x` is above 0. Uses ln m = 2 artanh((m - 1) / (m + 1)), with m near 1. */
static double logarithm(double x) {
    int twos = 0;
    double mantissa = frexp(x, &twos);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        twos--;
    }
    double ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int odd = 21; odd > 0; odd -= 2) sum = 1.0 / odd + sum * ratio * ratio;
    return 2 * ratio * sum + twos * log_of_two;
}

/* The position of `x` between `from` and `to`, clamped to the range 0 to 1. */
static double progress(const FunctionCall *call) {
    double x = number(call, 0), from = number(call, 1), to = number(call, 2);
    return from == to ? x >= to : clamp((x - from) / (to - from), 0, 1);
}

static bool linear(const FunctionCall *call) { return return_float(call, progress(call)); }
static bool quadratic(const FunctionCall *call) {
    return return_float(call, progress(call) * progress(call));
}

static bool smoothstep(const FunctionCall *call) {
    double t = progress(call);
    return return_float(call, t * t * (3 - 2 * t));
}

static bool power_curve(const FunctionCall *call) {
    double t = progress(call), exponent = number(call, 3);
    if (exponent <= 0) return call_fail(call, "the exponent of a power curve must be above 0");
    return return_float(call, t > 0 ? exponential(logarithm(t) * exponent) : 0);
}

static bool logistic(const FunctionCall *call) {
    return return_float(
        call, 1 / (1 + exponential((number(call, 1) - number(call, 0)) * number(call, 2))));
}

static bool bell(const FunctionCall *call) {
    if (number(call, 2) == 0) return call_fail(call, "division by zero");
    double widths = (number(call, 0) - number(call, 1)) / number(call, 2);
    return return_float(call, exponential(-widths * widths / 2));
}

/* ---- Vecs ---- */

static bool make_vec(const FunctionCall *call) {
    for (size_t i = 0; i < VEC_WIDTH; i++) call->out[i].f = number(call, i);
    return true;
}

static bool vec_x(const FunctionCall *call) { return return_float(call, call->in[0][0].f); }
static bool vec_y(const FunctionCall *call) { return return_float(call, call->in[0][1].f); }
static bool vec_z(const FunctionCall *call) { return return_float(call, call->in[0][2].f); }

static bool add_vecs(const FunctionCall *call) {
    for (size_t i = 0; i < VEC_WIDTH; i++) call->out[i].f = call->in[0][i].f + call->in[1][i].f;
    return true;
}

static bool subtract_vecs(const FunctionCall *call) {
    for (size_t i = 0; i < VEC_WIDTH; i++) call->out[i].f = call->in[0][i].f - call->in[1][i].f;
    return true;
}

static bool scale(const FunctionCall *call, const Cell *vec, double times, double over) {
    if (over == 0) return call_fail(call, "division by zero");
    for (size_t i = 0; i < VEC_WIDTH; i++) call->out[i].f = vec[i].f * times / over;
    return true;
}

static bool vec_times(const FunctionCall *call) {
    return scale(call, call->in[0], number(call, 1), 1);
}
static bool times_vec(const FunctionCall *call) {
    return scale(call, call->in[1], number(call, 0), 1);
}
static bool vec_over(const FunctionCall *call) {
    return scale(call, call->in[0], 1, number(call, 1));
}
static bool negate_vec(const FunctionCall *call) { return scale(call, call->in[0], -1, 1); }

static double dot_product(const Cell *a, const Cell *b) {
    return a[0].f * b[0].f + a[1].f * b[1].f + a[2].f * b[2].f;
}

static bool dot(const FunctionCall *call) {
    return return_float(call, dot_product(call->in[0], call->in[1]));
}

static bool length(const FunctionCall *call) {
    return return_float(call, sqrt(dot_product(call->in[0], call->in[0])));
}

static bool normalize(const FunctionCall *call) {
    double size = sqrt(dot_product(call->in[0], call->in[0]));
    if (!isfinite(size)) return call_fail(call, "overflow: the vec is too long");
    return scale(call, call->in[0], 1, size > 0 ? size : 1);
}

const Function math_functions[] = {
    {"clamp(x: int, low: int, high: int) -> int", "`x`, but at most `high` and at least `low`.",
     .call = clamp_int},
    {"clamp(x: float, low: float, high: float) -> float", .call = clamp_float},
    {"lerp(a: float, b: float, t: float) -> float", "`a` where `t` is 0, `b` where it is 1.",
     .call = lerp},
    {"lerp(a: vec, b: vec, t: float) -> vec", .call = lerp},
    {"linear(x: float, from: float = 0, to: float = 1) -> float",
     "A response curve: 0 up to `from`, 1 from `to` on, and straight between. It falls if `to` is "
     "the lower one.",
     .call = linear},
    {"quadratic(x: float, from: float = 0, to: float = 1) -> float", "`linear`, squared.",
     .call = quadratic},
    {"power(x: float, from: float = 0, to: float = 1, exponent: float = 2) -> float",
     "`linear`, raised to `exponent`.", .call = power_curve},
    {"smoothstep(x: float, from: float = 0, to: float = 1) -> float",
     "`linear`, eased at both ends.", .call = smoothstep},
    {"logistic(x: float, middle: float = 0.5, steepness: float = 10) -> float",
     "An S-curve from 0 to 1 that is 0.5 at `middle`.", .call = logistic},
    {"bell(x: float, middle: float, width: float) -> float",
     "1 at `middle`, falling to 0.61 at one `width` to either side.", .call = bell},
    {"vec(x: float, y: float, z: float = 0) -> vec", "A point or a direction.", .call = make_vec},
    {"`.x`(v: vec) -> float", .call = vec_x},
    {"`.y`(v: vec) -> float", .call = vec_y},
    {"`.z`(v: vec) -> float", .call = vec_z},
    {"`+`(a: vec, b: vec) -> vec", .call = add_vecs, .opcode = OP_PLUS},
    {"`-`(a: vec, b: vec) -> vec", .call = subtract_vecs, .opcode = OP_MINUS},
    {"`-`(v: vec) -> vec", .call = negate_vec, .opcode = OP_MINUS},
    {"`*`(v: vec, k: float) -> vec", .call = vec_times},
    {"`*`(k: float, v: vec) -> vec", .call = times_vec},
    {"`/`(v: vec, k: float) -> vec", .call = vec_over},
    {"dot(a: vec, b: vec) -> float", "The dot product.", .call = dot},
    {"length(v: vec) -> float", "How long it is.", .call = length},
    {"normalize(v: vec) -> vec", "The same direction with length 1; the origin stays as it is.",
     .call = normalize},
    {0}};
