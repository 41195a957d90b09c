#include "library/functions/float_text.h"

#include "library/functions/double_double.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A whole number in decimal, with the lowest digit first. */
typedef struct {
    uint8_t digits[FLOAT_TEXT_BYTES];
    size_t count;
} Decimal;

/* number = number * factor + added. `factor` is at most 2^59, and `added` at most 2^59. */
static void multiply_and_add(Decimal *number, uint64_t factor, uint64_t added) {
    for (size_t i = 0; i < number->count || added; i++) {
        added += number->digits[i] * factor;
        number->digits[i] = (uint8_t)(added % 10);
        added /= 10;
        if (i == number->count) number->count++;
    }
}

static Decimal decimal_of_whole(double whole) {
    enum { BITS_PER_STEP = 32 };
    Decimal number = {0};
    size_t steps = 0;
    for (; whole >= 0x1p85; steps++) whole *= 0x1p-32;
    /* The 53 bits of `whole` now all stand before the point. */
    double upper = floor(whole * 0x1p-32);
    multiply_and_add(&number, 1, (uint64_t)upper);
    multiply_and_add(&number, (uint64_t)1 << BITS_PER_STEP, (uint64_t)(whole - upper * 0x1p32));
    while (steps--) multiply_and_add(&number, (uint64_t)1 << BITS_PER_STEP, 0);
    return number;
}

/* `fraction * scale`, rounded. The low part of the product decides what looks like a tie. */
static uint64_t scaled_fraction(double fraction, uint64_t scale) {
    Pair product = exact_product(fraction, (double)scale);
    double below = floor(product.high), rest = product.high - below;
    return (uint64_t)below + (rest > 0.5 || (rest == 0.5 && product.low >= 0));
}

size_t write_decimal(double x, unsigned decimals, char text[FLOAT_TEXT_BYTES]) {
    uint64_t scale = 1;
    for (unsigned i = 0; i < decimals; i++) scale *= 10;
    double whole = floor(fabs(x));
    Decimal number = decimal_of_whole(whole);
    multiply_and_add(&number, scale, scaled_fraction(fabs(x) - whole, scale));
    size_t size = 0;
    if (x < 0 && number.count) text[size++] = '-';
    for (size_t left = number.count > decimals ? number.count : decimals + 1; left; left--) {
        if (left == decimals) text[size++] = '.';
        text[size++] = (char)('0' + number.digits[left - 1]);
    }
    return size;
}
