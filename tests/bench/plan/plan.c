/* Times the planner through each interface, checks every cost and replays every plan. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "crafting.h"
#include "interfaces.h"
#include "many_agents.h"
#include "peers.h"
#include "support/own_daemon.h"
#include "support/system.h"
#include "villages.h"

typedef struct {
    const Settings *settings;
    const char *set_name; /* of the set that is running */
    Interfaces interfaces;
    Arena data;
} Bench;

/* Upper bounds for the search alone. 0 is no target. */
typedef struct {
    double median_us, total_ms;
} Targets;

static const struct {
    const char *name;
    Answer (*ask)(Interfaces *interfaces, const PlanQuery *query);
} interfaces[] = {
    {"search alone", ask_search}, {"thk_planner", ask_planner}, {"socket", ask_daemon}};

/* Every run goes through all the queries, so that the CPU's caches and branch predictor are not
 * trained on one query. A query's time is the median of its runs. */
static bool measure(Bench *bench, const PlanQueries *queries, size_t interface, Targets targets) {
    size_t count = queries->count, runs = bench->settings->runs;
    double *us = NEW_ARRAY(&bench->data, double, count *runs);
    double total = 0, work = 0, cost = 0, least_cost = 0;
    for (size_t n = 0; n < count * runs; n++) {
        const PlanQuery *query = &queries->items[n % count];
        if (!interfaces_use_brain(&bench->interfaces, query)) return false;
        Answer answer = interfaces[interface].ask(&bench->interfaces, query);
        if (!answer.is_right)
            return complain("WRONG: %s by %s: cost %g, expected %g", query->name,
                            interfaces[interface].name, answer.cost, query->cost);
        us[n % count * runs + n / count] = (double)answer.ns / 1e3;
        work += answer.work / (double)runs;
        cost += query->cost < INFINITY ? answer.cost : 0;
        least_cost += query->cost < INFINITY ? query->cost : 0;
    }
    for (size_t i = 0; i < count; i++) total += us[i] = quantile(&us[i * runs], runs, 0.5);
    report_heading("%s, by %s", bench->set_name, interfaces[interface].name);
    report((Figure){"median", quantile(us, count, 0.5), "us", .target = targets.median_us});
    report((Figure){"mean", total / (double)count, .unit = "us"});
    report((Figure){"all queries", total / 1e3, "ms", .target = targets.total_ms});
    report((Figure){"a unit of work", total * 1e3 / work, .unit = "ns"});
    report((Figure){"cost of the plans", 100 * cost / least_cost, .unit = "% of the least"});
    return true;
}

static bool measure_interfaces(Bench *bench, const PlanQueries *queries, Targets targets) {
    bool is_right = true;
    for (size_t i = 0; i < COUNT_OF(interfaces); i++)
        is_right &= measure(bench, queries, i, i == 0 ? targets : (Targets){0});
    return is_right;
}

static bool load_set(Bench *bench, const char *name, PlanQueries *queries) {
    const char *path =
        scratch_format(&bench->data, "%s/%s.json", SOURCE_ROOT "/tests/bench/plan/generated", name);
    return load_generated(&bench->data, path, queries);
}

static bool run_generated(Bench *bench, const char *name, double target) {
    PlanQueries queries = {0};
    if (!load_set(bench, name, &queries)) return false;
    return measure_interfaces(bench, &queries, (Targets){.median_us = target});
}

static bool run_small(Bench *bench) { return run_generated(bench, "small", 4); }
static bool run_medium(Bench *bench) { return run_generated(bench, "medium", 120); }
static bool run_large(Bench *bench) { return run_generated(bench, "large", 800); }

/* Other people's problems may be absent. A set is then skipped. */
static bool has_table(Bench *bench, const char *name) {
    const char *path = scratch_format(&bench->data, "%s/%s", bench->settings->competition, name);
    if (access(path, R_OK) == 0) return true;
    report_heading("%s skipped: there is no file %s", bench->set_name, path);
    return false;
}

static bool run_competition(Bench *bench) {
    PlanQueries queries = {0};
    if (!has_table(bench, "optimal.tsv")) return true;
    if (!load_competition(&bench->data, bench->settings->competition, &queries)) return false;
    double peer_ms = 0;
    for (size_t i = 0; i < queries.count; i++) peer_ms += queries.items[i].peer_seconds * 1e3;
    return measure_interfaces(bench, &queries, (Targets){.total_ms = peer_ms / 2});
}

static bool run_beside_peer(Bench *bench, const char *table, PeerTargets targets) {
    return !has_table(bench, table) || bench_beside_peer(bench->settings, table, targets);
}

static bool run_numeric(Bench *bench) {
    return run_beside_peer(bench, "numeric.tsv", (PeerTargets){.share_of_time = 0.1});
}

static bool run_classical(Bench *bench) {
    return run_beside_peer(bench, "classical.tsv",
                           (PeerTargets){.more_solved = 1, .share_of_time = 0.5});
}

static bool run_crafting(Bench *bench) {
    return bench_crafting(bench->settings, bench->set_name,
                          (const char *[]){"written.json", "generated.json", NULL});
}

static bool run_small_trees(Bench *bench) {
    return bench_crafting(bench->settings, bench->set_name,
                          (const char *[]){"small_trees.json", NULL});
}

static bool run_large_trees(Bench *bench) {
    return bench_crafting(bench->settings, bench->set_name,
                          (const char *[]){"large_trees.json", NULL});
}

enum { SMALL_CROWD = 5000, LARGE_CROWD = 100000 };

static size_t agent_count(const Bench *bench, size_t usual) {
    return bench->settings->agents ? bench->settings->agents : usual;
}

static bool run_campers(Bench *bench) {
    PlanQuery query = camper_query(&bench->data);
    PlanQueries cold = cold_camper_queries(&bench->data);
    size_t count = agent_count(bench, LARGE_CROWD);
    CrowdTargets targets = {.ticks = 10, .longest_ms = 10};
    return bench_many_agents("campers in one state", &(PlanQueries){&query, 1, 1}, count,
                             targets) &&
           bench_many_agents("campers in 42 states", &cold, count, targets);
}

static bool run_loners(Bench *bench) {
    size_t count = agent_count(bench, SMALL_CROWD);
    PlanQueries queries = tiring_camper_queries(&bench->data, count);
    return bench_many_agents("campers who share nothing", &queries, count, (CrowdTargets){0});
}

static bool run_crowd(Bench *bench) {
    PlanQueries queries = {0};
    return load_set(bench, "large", &queries) &&
           bench_many_agents("large", &queries, agent_count(bench, SMALL_CROWD), (CrowdTargets){0});
}

static bool run_farmer(Bench *bench) { return bench_farmer(bench->settings->runs); }
static bool run_villagers(Bench *bench) { return bench_villagers(bench->settings->villagers); }

static const struct {
    const char *name;
    bool (*run)(Bench *bench);
} sets[] = {
    {"small", run_small},       {"medium", run_medium},           {"large", run_large},
    {"ipc", run_competition},   {"numeric", run_numeric},         {"classical", run_classical},
    {"crafting", run_crafting}, {"small-trees", run_small_trees}, {"large-trees", run_large_trees},
    {"campers", run_campers},   {"loners", run_loners},           {"crowd", run_crowd},
    {"farmer", run_farmer},     {"villagers", run_villagers}};

const char *plan_part_name(size_t index) {
    return index < COUNT_OF(sets) ? sets[index].name : NULL;
}

static bool run_sets(Bench *bench) {
    bool is_right = true;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        bench->set_name = sets[i].name;
        if (wants_part(bench->settings, i)) is_right &= sets[i].run(bench);
    }
    return is_right;
}

bool bench_plan(const Settings *settings) {
    Bench bench = {settings, .interfaces.fast = settings->fast};
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    bench.interfaces.client = connect_or_complain(bench_client_def(daemon.address));
    bench.interfaces.search = search_create();
    bench.interfaces.planner = thk_planner_create();
    bool is_right = bench.interfaces.client && run_sets(&bench);
    thk_client_close(bench.interfaces.client);
    thk_planner_destroy(bench.interfaces.planner);
    search_destroy(bench.interfaces.search);
    brain_files_free(&bench.interfaces.files);
    scratch_free(&bench.interfaces.prepared);
    scratch_free(&bench.data);
    return own_daemon_stop(&daemon) && is_right;
}
