/* Game time, as whole flicks: 1/705,600,000 s, which every common tick rate divides. */
#ifndef THICKET_BASE_CLOCK_H
#define THICKET_BASE_CLOCK_H

#include <stdint.h>

typedef int64_t Time;

#define FLICKS_PER_SECOND INT64_C(705600000)
/* The end of the clock, and the longest duration. Four of them fit in a Time. */
#define CENTURY_SECONDS INT64_C(3155760000)
#define CENTURY (CENTURY_SECONDS * FLICKS_PER_SECOND)

/* If `seconds` is a short decimal such as 0.7, rounded to a 32-bit float, returns the exact time of
 * that decimal. Otherwise returns -1. */
Time time_from_decimal(double seconds);

/* A negative duration counts as 0. If the game sent a short decimal as a 32-bit float, the result
 * is the time of that decimal. */
static inline Time time_from_seconds(double seconds) {
    if (!(seconds > 0 && seconds < (double)CENTURY_SECONDS)) return seconds > 0 ? CENTURY : 0;
    Time decimal = (float)seconds == seconds && (double)(Time)seconds != seconds
                       ? time_from_decimal(seconds)
                       : -1;
    return decimal < 0 ? (Time)(seconds * (double)FLICKS_PER_SECOND + 0.5) : decimal;
}

static inline double time_to_seconds(Time time) { return (double)time / (double)FLICKS_PER_SECOND; }

/* The step that a game meant by `seconds`, which may have been rounded to 32 bits or to a few
 * digits. */
Time time_from_step(double seconds);

#endif
