#include "common/report.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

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

/* Copies the first value of `key` in /proc/cpuinfo, whose lines are like "model\t\t: 2". */
static void read_cpu_info(const char *key, char *value, size_t capacity) {
    snprintf(value, capacity, "unknown");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *colon = strstr(line, ": ");
        if (!colon || strcspn(line, "\t:") != strlen(key) || strncmp(line, key, strlen(key)) != 0)
            continue;
        snprintf(value, capacity, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
        break;
    }
    fclose(file);
}

/* A virtual machine may give many models one name, so the numbers are printed too. */
void report_machine(void) {
    char name[128], family[16], model[16];
    read_cpu_info("model name", name, sizeof name);
    read_cpu_info("cpu family", family, sizeof family);
    read_cpu_info("model", model, sizeof model);
    report_heading("CPU: %s (family %s, model %s); cores: %u", name, family, model,
                   uv_available_parallelism());
}

void report_heading(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    putchar(' ');
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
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

void report_latency(const Histogram *latency, double p99_target_ms) {
    report((Figure){"latency, p50", histogram_ms(latency, 0.5), .unit = "ms"});
    report((Figure){"latency, p99", histogram_ms(latency, 0.99), "ms", .target = p99_target_ms});
    report((Figure){"latency, max", histogram_ms(latency, 1), .unit = "ms"});
}

int targets_missed(void) { return missed; }
