/* Counts of durations in fixed buckets, each under 1% wide. A zeroed struct is empty. */
#ifndef THICKET_LOAD_HISTOGRAM_H
#define THICKET_LOAD_HISTOGRAM_H

#include <stdint.h>

enum { HISTOGRAM_BITS = 7, HISTOGRAM_BUCKETS = (64 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

typedef struct {
    uint64_t count;
    int64_t max_ns;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} Histogram;

void histogram_add(Histogram *histogram, int64_t ns);

/* The duration that `fraction` of the samples don't exceed, rounded up. 1 gives the maximum. */
double histogram_ms(const Histogram *histogram, double fraction);

#endif
