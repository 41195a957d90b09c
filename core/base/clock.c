#include "base/clock.h"

#include <math.h>

enum { FASTEST_RATE = 1000, GRAINS_PER_SECOND = 100000 };

Time time_from_step(double seconds) {
    if (seconds <= 0 || seconds >= (double)CENTURY_SECONDS) return time_from_seconds(seconds);

    /* 1/n, give or take its fifth digit. Rounding up makes n steps at least a second. */
    double rate = round(1 / seconds);
    if (rate >= 1 && rate <= FASTEST_RATE && fabs(seconds * rate - 1) < 2.5e-5)
        return (FLICKS_PER_SECOND + (Time)rate - 1) / (Time)rate;

    /* A short decimal such as 0.7, give or take the precision of a 32-bit float. */
    double grains = seconds * GRAINS_PER_SECOND;
    if (fabs(grains - round(grains)) < grains * 1.2e-7)
        return (Time)round(grains) * (FLICKS_PER_SECOND / GRAINS_PER_SECOND);
    return time_from_seconds(seconds);
}
