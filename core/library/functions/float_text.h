/* Writes a float in decimal. Unlike printf, it does not depend on the locale or the C library. */
#ifndef THICKET_LIBRARY_FUNCTIONS_FLOAT_TEXT_H
#define THICKET_LIBRARY_FUNCTIONS_FLOAT_TEXT_H

#include <stddef.h>

enum { MOST_DECIMALS = 15, FLOAT_TEXT_BYTES = 336 };

/* Writes `x` with this many digits after the point, and returns the length. It writes no NUL. The
 * exact value is rounded, with a half away from 0. A result of zero has no minus. */
size_t write_decimal(double x, unsigned decimals, char text[FLOAT_TEXT_BYTES]);

#endif
