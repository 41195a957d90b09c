/* Times the planner's search, checks every cost and replays every plan. */
#include "replay.h"
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

typedef struct {
    const char *folder, *only;
    long runs;
    SearchOptions options;
    Search *search;
    Arena data, prepared;
    size_t wrong;
} Bench;

/* Times are in microseconds, and each is the median of a query's runs. */
typedef struct {
    double *whole, *search;
    double cost_ratio, work, expanded; /* means */
} Timings;

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`. */
static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static double sum(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];
    return total;
}

static bool is_right(const Bench *bench, const PlanQuery *query, const SearchResult *result) {
    if (query->cost == INFINITY) return result->outcome == SEARCH_NONE;
    return result->outcome == SEARCH_FOUND &&
           replay_plan(&query->task, query->start, &bench->options, result) &&
           (result->cost == query->cost || (bench->options.fast && result->cost > query->cost));
}

/* Every run goes through all the queries, so that no query finds the CPU trained on it. */
static Timings measure(Bench *bench, const PlanQueries *queries) {
    size_t count = queries->count, runs = (size_t)bench->runs, solvable = 0;
    double *whole = NEW_ARRAY(&bench->data, double, count *runs);
    double *search = NEW_ARRAY(&bench->data, double, count *runs);
    Timings timings = {whole, search};
    for (size_t n = 0; n < count * runs; n++) {
        size_t run = n / count, i = n % count;
        const PlanQuery *query = &queries->items[i];
        double began = now_us();
        scratch_reset(&bench->prepared);
        const SearchSpace *space =
            search_prepare(&bench->prepared, &query->task, bench->options.budget);
        double prepared = now_us();
        search_start(bench->search, space, query->start, &bench->options);
        const SearchResult *result = search_run(bench->search, UINT64_MAX);
        double ended = now_us();
        whole[i * runs + run] = ended - began;
        search[i * runs + run] = ended - prepared;
        if (!is_right(bench, query, result)) {
            printf("WRONG: %s: outcome %d at cost %g, expected cost %g\n", query->name,
                   result->outcome, result->cost, query->cost);
            bench->wrong++;
        }
        timings.work += (double)result->work / (double)(count * runs);
        timings.expanded += (double)result->expanded / (double)(count * runs);
        if (query->cost == INFINITY || query->cost == 0) continue;
        timings.cost_ratio += result->cost / query->cost;
        solvable++;
    }
    timings.cost_ratio /= (double)solvable;
    for (size_t i = 0; i < count; i++) {
        whole[i] = median(&whole[i * runs], runs);
        search[i] = median(&search[i * runs], runs);
    }
    return timings;
}

static void print_effort(const Timings *timings, size_t count) {
    printf("  per query: %.0f states expanded, %.0f units of work at %.2f ns, %.3f x the least "
           "cost\n",
           timings->expanded, timings->work,
           sum(timings->whole, count) * 1e3 / (double)count / timings->work, timings->cost_ratio);
}

static bool is_chosen(const Bench *bench, const char *name) {
    return !bench->only || strcmp(bench->only, name) == 0;
}

static bool run_generated(Bench *bench, const char *name, double target) {
    if (!is_chosen(bench, name)) return true;
    PlanQueries queries = {0};
    const char *path = scratch_format(&bench->data, "%s/goap/%s.json", bench->folder, name);
    if (!load_generated(&bench->data, path, &queries)) return false;
    Timings timings = measure(bench, &queries);
    size_t count = queries.count;
    printf("%s, %zu queries: median %.2f us (target %g), mean %.2f; without preparing %.2f and "
           "%.2f\n",
           name, count, median(timings.whole, count), target,
           sum(timings.whole, count) / (double)count, median(timings.search, count),
           sum(timings.search, count) / (double)count);
    print_effort(&timings, count);
    return true;
}

static bool run_competition(Bench *bench) {
    if (!is_chosen(bench, "ipc")) return true;
    PlanQueries queries = {0};
    if (!load_competition(&bench->data, scratch_format(&bench->data, "%s/ipc", bench->folder),
                          &queries))
        return false;
    Timings timings = measure(bench, &queries);
    double peer = 0;
    for (size_t i = 0; i < queries.count; i++) {
        const PlanQuery *query = &queries.items[i];
        peer += query->peer_seconds * 1e3;
        if (bench->only)
            printf("%-40s %8.3f ms; Fast Downward %8.3f\n", query->name, timings.whole[i] / 1e3,
                   query->peer_seconds * 1e3);
    }
    printf("ipc, %zu problems: %.1f ms in all (target %.1f); without preparing %.1f\n",
           queries.count, sum(timings.whole, queries.count) / 1e3, peer / 2,
           sum(timings.search, queries.count) / 1e3);
    print_effort(&timings, queries.count);
    return true;
}

static bool read_arguments(Bench *bench, int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        const char *word = arguments[i];
        bool has_value = i + 1 < count;
        if (strcmp(word, "--fast") == 0) bench->options.fast = true;
        else if (has_value && strcmp(word, "--runs") == 0)
            bench->runs = strtol(arguments[++i], NULL, 10);
        else if (has_value && strcmp(word, "--workloads") == 0) bench->folder = arguments[++i];
        else if (!bench->only) bench->only = word;
        else return false;
    }
    return bench->runs > 0 && (is_chosen(bench, "small") || is_chosen(bench, "medium") ||
                               is_chosen(bench, "large") || is_chosen(bench, "ipc"));
}

int main(int count, char **arguments) {
    Bench bench = {.folder = WORKLOADS, .runs = 9, .options = search_options_default()};
    if (!read_arguments(&bench, count, arguments)) {
        (void)fprintf(stderr, "usage: thicket-bench-plan [small|medium|large|ipc] [--fast] "
                              "[--runs N] [--workloads FOLDER]\n");
        return EXIT_USAGE;
    }
    if (access(bench.folder, R_OK) != 0) {
        printf("skipped: there are no workloads in %s\n", bench.folder);
        return EXIT_SKIPPED;
    }
    bench.search = search_create();
    bool is_loaded = run_generated(&bench, "small", 4) && run_generated(&bench, "medium", 120) &&
                     run_generated(&bench, "large", 800) && run_competition(&bench);
    search_destroy(bench.search);
    scratch_free(&bench.prepared);
    scratch_free(&bench.data);
    return is_loaded && !bench.wrong ? EXIT_SUCCESS : EXIT_FAILURE;
}
