/* Collects measurements, and prints the figures of every benchmark in one form. */
#ifndef THICKET_BENCH_REPORT_H
#define THICKET_BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "load/histogram.h"

enum { MAX_RUNS = 99 };

/* The results of one measurement, one from each run. */
typedef struct {
    int count;
    double values[MAX_RUNS];
} Samples;

/* Sorts `values`, and returns the quantile. `share` is from 0 to 1: 0.5 gives the median. */
double quantile(double *values, size_t count, double share);

void samples_add(Samples *samples, double value);
double samples_median(const Samples *samples);

/* One line of the report. Members left at zero are left out. */
typedef struct {
    const char *name;
    double value;
    const char *unit;
    double floor;  /* the value is also shown as a multiple of this */
    double target; /* an upper bound: on the multiple if there is a floor, else on the value */
    bool is_least; /* the target is a lower bound */
} Figure;

/* Prints the model of the CPU and the number of cores. */
void report_machine(void);

/* Prints a heading for the figures that follow. */
void report_heading(const char *format, ...) __attribute__((format(printf, 1, 2)));

void report(Figure figure);
/* Prints the median, the p99 and the maximum. `p99_target_ms` may be 0. */
void report_latency(const Histogram *latency, double p99_target_ms);

int targets_missed(void);

#endif
