/* Angles, powers, logarithms and bits, and floats as text. */
#include "eval/call.h"
#include "library/functions/elementary.h"
#include "library/functions/float_text.h"

#include <math.h>

static double number(const FunctionCall *call, size_t index) { return call->in[index]->f; }

static bool return_float(const FunctionCall *call, double result) {
    call->out->f = result;
    return !isinf(result) || call_fail(call, "overflow: the result is too big for a float");
}

/* ---- Angles ---- */

static const double half_turn = 3.14159265358979323846;

static bool is_angle(const FunctionCall *call, size_t index) {
    return fabs(number(call, index)) <= LARGEST_ANGLE ||
           call_fail(call, "an angle must be between -1e14 and 1e14");
}

static bool sine(const FunctionCall *call) {
    return is_angle(call, 0) && return_float(call, portable_sin(number(call, 0)));
}

static bool cosine(const FunctionCall *call) {
    return is_angle(call, 0) && return_float(call, portable_cos(number(call, 0)));
}

/* No double is an odd number of quarter turns, so the cosine is never 0. */
static bool tangent(const FunctionCall *call) {
    if (!is_angle(call, 0)) return false;
    Direction direction = direction_of_angle(number(call, 0));
    return return_float(call, direction.sine / direction.cosine);
}

static bool pi(const FunctionCall *call) { return return_float(call, half_turn); }

static bool arc_tangent(const FunctionCall *call) {
    return return_float(call, portable_atan2(number(call, 0), number(call, 1)));
}

static bool radians(const FunctionCall *call) {
    call->out->f = number(call, 0) / 180 * half_turn;
    return true;
}

static bool rotate(const FunctionCall *call) {
    if (!is_angle(call, 1)) return false;
    Direction turn = direction_of_angle(number(call, 1));
    const Cell *v = call->in[0];
    Cell turned[VEC_WIDTH] = {{.f = v[0].f * turn.cosine - v[1].f * turn.sine},
                              {.f = v[0].f * turn.sine + v[1].f * turn.cosine},
                              v[2]};
    cells_copy(call->out, turned, VEC_WIDTH);
    return true;
}

static bool cross(const FunctionCall *call) {
    const Cell *a = call->in[0], *b = call->in[1];
    for (size_t i = 0; i < VEC_WIDTH; i++) {
        size_t next = (i + 1) % VEC_WIDTH, last = (i + 2) % VEC_WIDTH;
        call->out[i].f = a[next].f * b[last].f - a[last].f * b[next].f;
    }
    return true;
}

/* ---- Powers ---- */

static bool exponential(const FunctionCall *call) {
    return return_float(call, portable_exp(number(call, 0)));
}

static bool logarithm(const FunctionCall *call) {
    if (number(call, 0) <= 0) return call_fail(call, "the logarithm of 0 or of a negative number");
    return return_float(call, portable_log(number(call, 0)));
}

static bool power(const FunctionCall *call) {
    double x = number(call, 0), y = number(call, 1);
    if (x == 0) return y < 0 ? call_fail(call, "division by zero") : return_float(call, y == 0);
    if (x < 0 && y != floor(y))
        return call_fail(call, "a negative number to a power that is not whole");
    double size = portable_pow(fabs(x), y);
    return return_float(call, x < 0 && y / 2 != floor(y / 2) ? -size : size);
}

/* ---- Bits ---- */

static bool return_bits(const FunctionCall *call, uint64_t bits) {
    call->out->bits = bits;
    return true;
}

static bool has_bit(const FunctionCall *call) {
    if (call->in[1]->bits > 63) return call_fail(call, "a bit's number is from 0 to 63");
    return return_bits(call, call->in[0]->bits >> call->in[1]->bits & 1);
}

static bool bit_and(const FunctionCall *call) {
    return return_bits(call, call->in[0]->bits & call->in[1]->bits);
}

static bool bit_or(const FunctionCall *call) {
    return return_bits(call, call->in[0]->bits | call->in[1]->bits);
}

static bool bit_xor(const FunctionCall *call) {
    return return_bits(call, call->in[0]->bits ^ call->in[1]->bits);
}

/* ---- Text ---- */

static bool return_text(const FunctionCall *call, const char *text, size_t size) {
    call->out->object = string_temporary(call->tick->temporaries, text, size);
    return call_spend(call, size);
}

static bool short_text(const FunctionCall *call) {
    enum { USUAL_DECIMALS = 6 };
    char text[FLOAT_TEXT_BYTES];
    size_t size = write_decimal(number(call, 0), USUAL_DECIMALS, text);
    while (text[size - 1] == '0') size--;
    return return_text(call, text, size - (text[size - 1] == '.'));
}

static bool fixed_text(const FunctionCall *call) {
    char text[FLOAT_TEXT_BYTES];
    if (call->in[1]->bits > MOST_DECIMALS) return call_fail(call, "'decimals' is from 0 to 15");
    return return_text(call, text, write_decimal(number(call, 0), (unsigned)call->in[1]->i, text));
}

const Function scientific_functions[] = {
    {"sin(angle: float) -> float", "The sine of an angle in radians.", .call = sine},
    {"cos(angle: float) -> float", "The cosine of an angle in radians.", .call = cosine},
    {"tan(angle: float) -> float", "The tangent of an angle in radians.", .call = tangent},
    {"pi -> float", "Half a turn in radians, about 3.14159.", .call = pi},
    {"atan2(y: float, x: float) -> float",
     "The angle from the x axis to `vec(x, y)`, between -pi and pi; 0 for the origin.",
     .call = arc_tangent},
    {"radians(degrees: float) -> float", "The same angle in radians: `radians(180)` is pi.",
     .call = radians},
    {"rotate(v: vec, angle: float) -> vec",
     "`v` turned by an angle in radians, from the x axis towards the y axis. Its z stays.",
     .call = rotate},
    {"cross(a: vec, b: vec) -> vec",
     "The cross product. Its z is above 0 if `b` points to the left of `a`.", .call = cross},
    {"pow(x: float, y: float) -> float",
     "`x` to the power `y`; an error if `x` is negative and `y` is not whole.", .call = power},
    {"exp(x: float) -> float", "e to the power `x`.", .call = exponential},
    {"log(x: float) -> float", "The natural logarithm; an error unless `x` is above 0.",
     .call = logarithm},
    {"has_bit(flags: int, bit: int) -> bool", "Whether this bit is set. The lowest is bit 0.",
     .call = has_bit},
    {"bit_and(a: int, b: int) -> int", "The bits that are set in both.", .call = bit_and},
    {"bit_or(a: int, b: int) -> int", "The bits that are set in either.", .call = bit_or},
    {"bit_xor(a: int, b: int) -> int", "The bits that are set in only one.", .call = bit_xor},
    {0}};

const Function float_text_functions[] = {
    {"text(value: float) -> string",
     "A float rounded to 6 decimals, without zeros at the end: `2.5`, `0.333333`, `7`.",
     .call = short_text},
    {"text(value: float, decimals: int) -> string",
     "A float with exactly this many decimals, from 0 to 15.", .call = fixed_text},
    {0}};
