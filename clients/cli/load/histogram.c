#include "load/histogram.h"

/* A bucket is like a small float: a shift, and the leading bits that are left after it. */
enum { STEPS = 1 << HISTOGRAM_BITS };

static int bucket_of(uint64_t ns) {
    int shift = 63 - __builtin_clzll(ns | STEPS) - HISTOGRAM_BITS;
    return shift * STEPS + (int)(ns >> shift);
}

static uint64_t top_of(int bucket) {
    int shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((uint64_t)(bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_add(Histogram *histogram, int64_t ns) {
    if (ns < 0) ns = 0;
    histogram->buckets[bucket_of((uint64_t)ns)]++;
    histogram->count++;
    if (ns > histogram->max_ns) histogram->max_ns = ns;
}

double histogram_ms(const Histogram *histogram, double fraction) {
    int bucket = 0;
    uint64_t seen = histogram->buckets[0];
    while ((double)seen < fraction * (double)histogram->count) seen += histogram->buckets[++bucket];
    int64_t ns = (int64_t)top_of(bucket);
    return (double)(ns < histogram->max_ns ? ns : histogram->max_ns) / 1e6;
}
