#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "support/files.h"
#include "support/options.h"
#include "support/system.h"

typedef struct {
    const char *name, *summary;
    bool (*run)(const Settings *settings);
} Benchmark;

static const Benchmark benchmarks[] = {
    {"checksums", "guard's commands through the socket, on 1 and 2 threads", bench_checksums},
    {"guard", "10,000 guards, beside the floor", bench_guard},
    {"guard-100k", "100,000 guards, beside the floor", bench_guard_100k},
    {"small-worlds", "1,000 worlds of 5 guards, beside the floor", bench_small_worlds},
    {"large-tree", "10,000 agents in a tree of over 500 nodes, beside its floor", bench_large_tree},
    {"space", "10,000 moving agents pick the weakest enemy near, beside a C grid", bench_space},
    {"space-100k", "100,000 of them at the same density, beside 10,000", bench_space_100k},
    {"space-more", "clusters on a sparse map, nearest of a filter, and count", bench_space_more},
    {"small-tick", "10 guards, beside a bare TCP echo of the same bytes", bench_small_tick},
    {"small-plan", "a small plan query, beside a bare TCP echo of the same bytes",
     bench_small_plan},
    {"threads", "40 worlds of 50 guards in process, on two threads and on one", bench_threads},
    {"million", "1,000,000 guards at 20 Hz", bench_million},
    {"storage", "10,000 guards with storage on, beside --in-memory", bench_storage},
    {"clients", "200 clients x 500 guards at 20 Hz", bench_clients},
    {"waiting", "the same with storage on, and clients that wait for the disk", bench_waiting},
    {"slow-neighbours", "a small world at 200 Hz, beside two whose ticks take seconds",
     bench_slow_neighbours},
};

static void print_benchmarks(void) {
    puts("\nbenchmarks:");
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        printf("  %-15s %s\n", benchmarks[i].name, benchmarks[i].summary);
}

static const Usage usage = {
    .program = "thicket-bench",
    .operands = "[NAME...]",
    .summary = "Run the named benchmarks, or all. A wrong result fails; a missed target doesn't.",
    .max_operands = -1,
    .print_more_help = print_benchmarks,
};

static size_t find_benchmark(const char *name) {
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (strcmp(benchmarks[i].name, name) == 0) return i;
    }
    usage_error(&usage, "there is no benchmark '%s'", name);
}

static bool run_in_folder(const Benchmark *benchmark, Settings settings) {
    char folder[] = FOLDER_TEMPLATE;
    settings.folder = mkdtemp(folder);
    if (!settings.folder) return complain("cannot create %s: %s", folder, strerror(errno));
    bool right = benchmark->run(&settings);
    remove_folder(folder);
    return right;
}

int main(int argc, char **argv) {
    Settings settings = {.runs = 7, .seconds = 30};
    Option options[] = {
        {"runs", "N", "take the median of this many", .count = &settings.runs, .min = 1,
         .max = MAX_RUNS},
        {"seconds", "S", "how long the clients run", .number = &settings.seconds, .min = 0.1,
         .max = 1e6},
        {"brief", NULL, "check the trees' commands at a twentieth of the size",
         .flag = &settings.brief},
        {0},
    };
    Operands names = parse_options(&usage, options, argc, argv);
    bool named[COUNT_OF(benchmarks)] = {false};
    for (size_t i = 0; i < names.count; i++) named[find_benchmark(names.items[i])] = true;

    setvbuf(stdout, NULL, _IOLBF, 0);
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (names.count && !named[i]) continue;
        printf("%s: %s\n", benchmarks[i].name, benchmarks[i].summary);
        if (!run_in_folder(&benchmarks[i], settings)) {
            puts("  FAILED");
            failed++;
        }
        putchar('\n');
    }
    printf("benchmarks failed: %d; targets missed: %d\n", failed, targets_missed());
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
