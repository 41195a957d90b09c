/* Judges whether a load run kept its rate, and which side was the limit. */
#include <math.h>

#include "load/load.h"

/* A run may end this late. So one slow tick near the end does not fail it. */
#define ALLOWED_SECONDS 0.1
#define ALLOWED_SHARE_OF_RUN 0.01

/* The shares of the rate that a run must reach to succeed, and to have the rate as its limit. They
 * matter for a short run, which cannot fall far behind. */
#define LEAST_SHARE_OF_RATE 0.8
#define FULL_SHARE_OF_RATE 0.99

/* A client that works for this share of the time is the limit, however many worlds it plays. */
#define FULL_SHARE 0.9

double load_reached_rate(const LoadSettings *settings, const LoadResult *result) {
    double worlds = (double)(settings->connections * settings->worlds);
    return result->seconds > 0 ? (double)result->ticks / worlds / result->seconds : 0;
}

/* A run with no timed tick has missed nothing. */
static bool has_reached(const LoadSettings *settings, const LoadResult *result, double share) {
    return result->ticks + result->unsent_ticks == 0 ||
           load_reached_rate(settings, result) >= share * settings->rate;
}

bool load_kept_rate(const LoadSettings *settings, const LoadResult *result) {
    return result->behind_seconds <=
               fmax(ALLOWED_SECONDS, ALLOWED_SHARE_OF_RUN * result->seconds) &&
           has_reached(settings, result, LEAST_SHARE_OF_RATE);
}

/* With one request in flight, the two sides take turns, so the slower one works for more than half
 * of the time. With n in flight they overlap, and two equally fast sides each work for n / (n + 1)
 * of the time. */
LoadLimit load_limit(const LoadSettings *settings, const LoadResult *result) {
    if (settings->rate && load_kept_rate(settings, result) &&
        has_reached(settings, result, FULL_SHARE_OF_RATE))
        return LIMIT_RATE;
    double in_flight = (double)(settings->connections * settings->worlds);
    double even_share = fmin(in_flight / (in_flight + 1), FULL_SHARE);
    return result->working_seconds > even_share * result->active_seconds ? LIMIT_CLIENT
                                                                         : LIMIT_DAEMON;
}
