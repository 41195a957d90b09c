#include <assert.h>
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

double samples_median(const Samples *samples) {
    Samples sorted = *samples;
    qsort(sorted.values, (size_t)sorted.count, sizeof *sorted.values, ascending);
    return (sorted.values[(sorted.count - 1) / 2] + sorted.values[sorted.count / 2]) / 2;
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
