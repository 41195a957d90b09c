#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

static int missed;

void samples_add(Samples *samples, double value) {
    assert(samples->count < MAX_RUNS);
    samples->values[samples->count++] = value;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, ascending);
    double place = share * (double)(count - 1);
    return (values[(size_t)floor(place)] + values[(size_t)ceil(place)]) / 2;
}

double samples_median(const Samples *samples) {
    Samples sorted = *samples;
    return quantile(sorted.values, (size_t)sorted.count, 0.5);
}

void report(Figure figure) {
    double judged = figure.floor ? figure.value / figure.floor : figure.value;
    printf("  %-36s %10.2f ", figure.name, figure.value);
    printf("%-*s", figure.floor || figure.target ? 14 : 0, figure.unit);
    if (figure.floor) printf(" %6.2fx", judged);
    if (figure.target) {
        bool met = figure.is_least ? judged >= figure.target : judged <= figure.target;
        missed += !met;
        printf("%*s  target %.*g%s: %s", figure.floor ? 0 : 8, "", figure.floor ? 3 : 6,
               figure.target, figure.floor ? "x" : "", met ? "met" : "MISSED");
    }
    putchar('\n');
}

int targets_missed(void) { return missed; }
