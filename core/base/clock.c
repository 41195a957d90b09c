#include "base/clock.h"

#include <math.h>
#include <thicket/core.h>

enum { FASTEST_RATE = 1000, GRAINS_PER_SECOND = 100000 };

Time time_from_decimal(double seconds) {
    for (Time per_second = 10; per_second <= GRAINS_PER_SECOND; per_second *= 100) {
        double grains = round(seconds * (double)per_second);
        if ((float)(grains / (double)per_second) == (float)seconds)
            return (Time)grains * (FLICKS_PER_SECOND / per_second);
    }
    return -1;
}

Time time_from_step(double seconds) {
    if (seconds <= 0 || seconds >= (double)CENTURY_SECONDS) return time_from_seconds(seconds);

    /* The step is 1/n if it agrees with 1/n up to the fifth digit. Rounding up makes n steps at
     * least a second. */
    double rate = round(1 / seconds);
    if (rate >= 1 && rate <= FASTEST_RATE && fabs(seconds * rate - 1) < 2.5e-5)
        return (FLICKS_PER_SECOND + (Time)rate - 1) / (Time)rate;

    return time_from_seconds(seconds);
}

double thk_step_seconds(double dt) { return time_to_seconds(time_from_step(dt)); }
