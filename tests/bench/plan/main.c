/* Times the planner by each route, checks every cost and replays every plan. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "../bench.h"
#include "crowd.h"
#include "land.h"
#include "routes.h"
#include "support/connect.h"
#include "support/options.h"
#include "support/own_daemon.h"
#include "support/system.h"

typedef struct {
    const char *competition; /* a folder of other people's files, which may be absent */
    uint64_t runs, agents, villagers;
    Routes routes;
    Arena data;
} Bench;

static const struct {
    const char *name;
    Answer (*ask)(Routes *routes, const PlanQuery *query);
} routes[] = {{"search alone", ask_search}, {"thk_planner", ask_planner}, {"socket", ask_daemon}};

/* Every run goes through all the queries, so that no query finds the CPU trained on it. A query's
 * time is the median of its runs. */
static bool measure(Bench *bench, const PlanQueries *queries, size_t route) {
    size_t count = queries->count, runs = bench->runs;
    double *us = NEW_ARRAY(&bench->data, double, count *runs);
    double total = 0, work = 0, cost = 0, least_cost = 0;
    for (size_t n = 0; n < count * runs; n++) {
        const PlanQuery *query = &queries->items[n % count];
        if (!routes_use_brain(&bench->routes, query)) return false;
        Answer answer = routes[route].ask(&bench->routes, query);
        if (!answer.is_right)
            return complain("WRONG: %s by %s: cost %g, expected %g", query->name,
                            routes[route].name, answer.cost, query->cost);
        us[n % count * runs + n / count] = (double)answer.ns / 1e3;
        work += answer.work / (double)runs;
        cost += query->cost < INFINITY ? answer.cost : 0;
        least_cost += query->cost < INFINITY ? query->cost : 0;
    }
    for (size_t i = 0; i < count; i++) total += us[i] = quantile(&us[i * runs], runs, 0.5);
    printf("  %-12s median %8.2f us, mean %8.2f, %7.2f ms in all; %.2f ns a unit of work, "
           "%.3f x the least cost\n",
           routes[route].name, quantile(us, count, 0.5), total / (double)count, total / 1e3,
           total * 1e3 / work, cost / least_cost);
    return true;
}

static bool measure_routes(Bench *bench, const PlanQueries *queries) {
    bool is_right = true;
    for (size_t i = 0; i < COUNT_OF(routes); i++) is_right &= measure(bench, queries, i);
    return is_right;
}

static bool load_set(Bench *bench, const char *name, PlanQueries *queries) {
    const char *path = scratch_format(&bench->data, "%s/%s.json", GENERATED, name);
    return load_generated(&bench->data, path, queries);
}

static bool run_generated(Bench *bench, const char *name, double target) {
    PlanQueries queries = {0};
    if (!load_set(bench, name, &queries)) return false;
    printf("%s, %zu queries; the target is a median of %g us\n", name, queries.count, target);
    return measure_routes(bench, &queries);
}

static bool run_small(Bench *bench) { return run_generated(bench, "small", 4); }
static bool run_medium(Bench *bench) { return run_generated(bench, "medium", 120); }
static bool run_large(Bench *bench) { return run_generated(bench, "large", 800); }

static bool run_competition(Bench *bench) {
    PlanQueries queries = {0};
    if (access(bench->competition, R_OK) != 0) {
        printf("ipc skipped: there is no folder %s\n", bench->competition);
        return true;
    }
    if (!load_competition(&bench->data, bench->competition, &queries)) return false;
    double peer_ms = 0;
    for (size_t i = 0; i < queries.count; i++) peer_ms += queries.items[i].peer_seconds * 1e3;
    printf("ipc, %zu problems; the target is %.1f ms in all\n", queries.count, peer_ms / 2);
    return measure_routes(bench, &queries);
}

static bool run_campers(Bench *bench) {
    PlanQuery query = camper_query(&bench->data);
    return bench_crowd("camper", &(PlanQueries){&query, 1, 1}, bench->agents);
}

static bool run_crowd(Bench *bench) {
    PlanQueries queries = {0};
    return load_set(bench, "large", &queries) && bench_crowd("large", &queries, bench->agents);
}

static bool run_farmer(Bench *bench) { return bench_farmer(bench->runs); }
static bool run_villagers(Bench *bench) { return bench_villagers(bench->villagers); }

static const struct {
    const char *name;
    bool (*run)(Bench *bench);
} sets[] = {{"small", run_small},     {"medium", run_medium},      {"large", run_large},
            {"ipc", run_competition}, {"campers", run_campers},    {"crowd", run_crowd},
            {"farmer", run_farmer},   {"villagers", run_villagers}};

static const Usage usage = {
    .program = "thicket-bench-plan",
    .operands = "[small|medium|large|ipc|campers|crowd|farmer|villagers]",
    .summary = "Time the planner. A wrong result fails; a missed target doesn't.",
    .max_operands = 1,
};

static int run_sets(Bench *bench, const char *only) {
    bool is_right = true;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (!only || strcmp(only, sets[i].name) == 0) is_right &= sets[i].run(bench);
    }
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    Bench bench = {.competition = COMPETITION, .runs = 9, .agents = 5000, .villagers = 2000};
    Option options[] = {
        {"runs", "N", "take the median of this many", .count = &bench.runs, .min = 1, .max = 1e4},
        {"agents", "N", "agents in a crowd", .count = &bench.agents, .min = 1, .max = 1e6},
        {"villagers", "N", "villagers, among ten times as many entities", .count = &bench.villagers,
         .min = 100, .max = 1e5},
        {"fast", NULL, "ask for any plan", .flag = &bench.routes.fast},
        {"competition", "FOLDER", "PDDL problems, listed in its optimal.tsv",
         .text = &bench.competition},
        {0},
    };
    Operands names = parse_options(&usage, options, argc, argv);
    const char *only = names.count ? names.items[0] : NULL;
    bool is_known = !only;
    for (size_t i = 0; only && i < COUNT_OF(sets); i++) is_known |= strcmp(only, sets[i].name) == 0;
    if (!is_known) usage_error(&usage, "there is no set '%s'", only);

    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return EXIT_FAILURE;
    bench.routes.client = connect_or_complain(client_def_for(daemon.address));
    bench.routes.search = search_create();
    bench.routes.planner = thk_planner_create();
    int status = bench.routes.client ? run_sets(&bench, only) : EXIT_FAILURE;
    thk_client_close(bench.routes.client);
    thk_planner_destroy(bench.routes.planner);
    search_destroy(bench.routes.search);
    brain_files_free(&bench.routes.files);
    scratch_free(&bench.routes.prepared);
    scratch_free(&bench.data);
    return own_daemon_stop(&daemon) ? status : EXIT_FAILURE;
}
