/* thicket-bench: the list of benchmarks, and the command line that chooses among them. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "support/files.h"
#include "support/options.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { DEFAULT_RUNS = 7, MAX_PARTS = 64 };

typedef struct {
    const char *name, *summary;
    bool (*run)(const Settings *settings);
    uint64_t runs;                          /* without --runs; 0 means DEFAULT_RUNS */
    const char *(*part_name)(size_t index); /* NULL if the benchmark has no parts */
} Benchmark;

static const Benchmark benchmarks[] = {
    {"checksums", "guard's commands through the socket, on 1 and 2 threads", bench_checksums},
    {"guard", "10,000 guards, beside the floor", bench_guard},
    {"guard-100k", "100,000 guards, beside the floor", bench_guard_100k},
    {"small-worlds", "1,000 worlds of 5 guards, beside the floor", bench_small_worlds},
    {"large-tree", "10,000 agents in a tree of over 500 nodes, beside its floor", bench_large_tree},
    {"varied-tree", "the same in a tree with no repeated subtree", bench_varied_tree},
    {"open-world", "1,000 players in a zone of 20,000 to 1,000,000 mobs", bench_open_world, 3},
    {"idle", "a tick in which nothing changes, with 1,000,000 agents and 10,000", bench_idle, 3},
    {"creature-types", "10,000 agents of 200 types, beside 10 types", bench_creature_types},
    {"space", "10,000 moving agents pick the weakest enemy near, beside a C grid", bench_space},
    {"space-100k", "100,000 of them at the same density, beside 10,000", bench_space_100k},
    {"space-more", "clusters on a sparse map, nearest of a filter, and count", bench_space_more},
    {"modules", "compiling a brain of 300 modules and 20,000 lines", bench_modules},
    {"table-columns", "reading a table's columns, beside reading fields", bench_table_columns},
    {"cover", "10,000 agents pick the best of 16 points by sight and danger, beside C",
     bench_cover},
    {"small-tick", "10 guards, beside a bare TCP echo of the same bytes", bench_small_tick},
    {"small-plan", "a small plan query, beside a bare TCP echo of the same bytes",
     bench_small_plan},
    {"threads", "40 worlds of 50 guards in process, on two threads and on one", bench_threads},
    {"cores", "one world of 100,000 agents, on two threads and on one", bench_cores},
    {"million", "1,000,000 guards at 20 Hz", bench_million},
    {"storage", "10,000 guards with storage on, beside --in-memory", bench_storage},
    {"reload", "how long 1,000,000 agents stand still for an edit", bench_reload},
    {"clients", "200 clients x 500 guards at 20 Hz", bench_clients},
    {"waiting", "the same with storage on, and clients that wait for the disk", bench_waiting},
    {"slow-neighbours", "a small world at 200 Hz, beside two whose ticks take seconds",
     bench_slow_neighbours},
    {"neighbours", "a small world at 200 Hz, beside searches that never end", bench_neighbours},
    {"plan", "the planner, beside known least costs and other planners", bench_plan, 9,
     plan_part_name},
    {"libraries", "the processor time that each client library spends on a tick", bench_libraries},
    {"features", "every feature through every interface, at three sizes", bench_features, 3,
     feature_name},
    {"debugger", "a jump to a stored tick in the browser", bench_debugger},
};

static void print_benchmarks(void) {
    puts("\nbenchmarks:");
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        printf("  %-15s %s\n", benchmarks[i].name, benchmarks[i].summary);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        const Benchmark *benchmark = &benchmarks[i];
        if (!benchmark->part_name) continue;
        printf("\nparts of %s:", benchmark->name);
        for (size_t k = 0; benchmark->part_name(k); k++) printf(" %s", benchmark->part_name(k));
        putchar('\n');
    }
}

static const Usage usage = {
    .program = "thicket-bench",
    .operands = "[NAME [PART...]]...",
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

/* Returns the bit of the part with this name, or 0 if the benchmark has no such part. */
static uint64_t find_part(const Benchmark *benchmark, const char *name) {
    for (size_t i = 0; benchmark->part_name && i < MAX_PARTS && benchmark->part_name(i); i++) {
        if (strcmp(benchmark->part_name(i), name) == 0) return UINT64_C(1) << i;
    }
    return 0;
}

/* Sets the parts to run of each benchmark that the operands name. An operand after a benchmark is
 * first tried as one of its parts, so "features space" does not run the benchmark "space". */
static void choose_parts(Operands names, uint64_t *parts) {
    for (size_t i = 0; names.count == 0 && i < COUNT_OF(benchmarks); i++) parts[i] = UINT64_MAX;
    for (size_t at = 0; at < names.count;) {
        size_t index = find_benchmark(names.items[at++]);
        uint64_t named = 0;
        for (; at < names.count && find_part(&benchmarks[index], names.items[at]); at++)
            named |= find_part(&benchmarks[index], names.items[at]);
        parts[index] |= named ? named : UINT64_MAX;
    }
}

static bool run_in_folder(const Benchmark *benchmark, Settings settings) {
    char folder[] = FOLDER_TEMPLATE;
    if (!settings.runs) settings.runs = benchmark->runs ? benchmark->runs : DEFAULT_RUNS;
    settings.folder = mkdtemp(folder);
    if (!settings.folder) return complain("cannot create %s: %s", folder, strerror(errno));
    bool right = benchmark->run(&settings);
    remove_folder(folder);
    return right;
}

static Operands read_options(Settings *settings, int argc, char **argv) {
    Option options[] = {
        {"runs", "N", "take the median of this many (default 7; 9 for plan, 3 for the longest)",
         .count = &settings->runs, .min = 1, .max = MAX_RUNS},
        {"seconds", "S", "how long the clients run", .number = &settings->seconds, .min = 0.1,
         .max = 1e6},
        {"brief", NULL, "check the trees' commands at a twentieth of the size",
         .flag = &settings->brief},
        {"programs", "FOLDER", "measure the thicketd and thicket of this folder",
         .text = &settings->programs},
        {"earlier", "FOLDER", "also measure the thicketd of this folder, in the same run",
         .text = &settings->earlier},
        {"waiting", NULL, "no client attaches; needed for a daemon without world.attach",
         .flag = &all_clients_wait},
        {"agents", "N", "plan, libraries: the number of agents", .count = &settings->agents,
         .min = 1, .max = 1e6},
        {"villagers", "N", "plan: villagers, among ten times as many entities",
         .count = &settings->villagers, .min = 100, .max = 1e5},
        {"fast", NULL, "plan: ask for any plan", .flag = &settings->fast},
        {"each", NULL, "plan: print a line for each crafting, numeric or classical problem",
         .flag = &settings->each},
        {"competition", "FOLDER", "plan: PDDL problems, with tables that list them",
         .text = &settings->competition},
        {"limit", "S", "plan: processor seconds for each numeric or classical problem",
         .number = &settings->limit, .min = 1e-6, .max = 1e6},
        {"size", "SIZE", "features: only small, usual or large", .text = &settings->size},
        {"embedded", NULL, "features: only the embedded engine", .flag = &settings->embedded_only},
        {"markdown", NULL, "features: print the table of the manual", .flag = &settings->markdown},
        {0},
    };
    Operands names = parse_options(&usage, options, argc, argv);
    if (settings->size && !is_feature_size(settings->size))
        usage_error(&usage, "there is no size '%s'", settings->size);
    return names;
}

int main(int argc, char **argv) {
    Settings settings = {.seconds = 30,
                         .programs = OWN_PROGRAMS,
                         .villagers = 2000,
                         .limit = 5,
                         .competition = SOURCE_ROOT "/../shared/bench/ipc"};
    uint64_t parts[COUNT_OF(benchmarks)] = {0};
    choose_parts(read_options(&settings, argc, argv), parts);
    /* The path must be absolute, because some commands run in another folder. */
    static char programs[PATH_MAX];
    if (!realpath(settings.programs, programs))
        usage_error(&usage, "--programs %s: %s", settings.programs, strerror(errno));
    settings.programs = programs;
    own_daemon_use_folder(programs);

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("programs: %s\n", programs);
    if (settings.earlier) printf("earlier build: %s\n", settings.earlier);
    putchar('\n');
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        settings.parts = parts[i];
        if (!settings.parts) continue;
        printf("%s: %s\n", benchmarks[i].name, benchmarks[i].summary);
        report_machine();
        if (!run_in_folder(&benchmarks[i], settings)) {
            puts("  FAILED");
            failed++;
        }
        putchar('\n');
    }
    printf("benchmarks failed: %d; targets missed: %d\n", failed, targets_missed());
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
