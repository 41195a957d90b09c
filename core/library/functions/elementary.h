/* Trigonometry, powers and logarithms that give the same bits on every CPU and C library. They use
 * only operations whose results IEEE 754 defines exactly.
 *
 * A result is less than 0.6 units in the last place from the true value. So a true value that is a
 * double, such as 10^2, is given exactly. Below 2^-1022 the error is less than one unit. All
 * arguments must be finite. */
#ifndef THICKET_LIBRARY_FUNCTIONS_ELEMENTARY_H
#define THICKET_LIBRARY_FUNCTIONS_ELEMENTARY_H

#include <stdint.h>

/* In radians. An angle must not be further from 0 than this. */
#define LARGEST_ANGLE 1e14

typedef struct {
    double cosine, sine;
} Direction;

double portable_sin(double angle);
double portable_cos(double angle);
Direction direction_of_angle(double angle);
/* The direction of `part / whole` of a turn. Quarter turns are exact. `part` is below `whole`. */
Direction direction_of_fraction(uint32_t part, uint32_t whole);
/* Above -pi and up to pi. It is 0 at the origin, and -0 counts as 0. */
double portable_atan2(double y, double x);

/* Infinite if the result is too large. */
double portable_exp(double x);
/* `x` must be above 0. */
double portable_log(double x);
/* `x` must be above 0. Infinite if the result is too large. */
double portable_pow(double x, double y);

#endif
