/* The benchmarks that run as `thicket load` does, on several connections at once. */
#include <inttypes.h>

#include "bench.h"
#include "load/load.h"
#include "support/own_daemon.h"
#include "support/system.h"

/* True if it ran, and every world got the floor's commands and had nothing go wrong. */
static bool load_guards(LoadPlan plan, uint32_t agents, unsigned threads, LoadResult *result) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, threads)) return false;
    plan.address = daemon.address;
    Workload *workload = guard_workload_create(agents);
    bool right = load_run(&plan, workload, result) && result->checksums_right;
    workload->destroy(workload);
    if (right && (result->rejected || result->agent_errors))
        right = complain("%" PRIu64 " rejected values and %" PRIu64 " agent errors",
                         result->rejected, result->agent_errors);
    return own_daemon_stop(&daemon) && right;
}

bool bench_checksums(const Settings *settings) {
    (void)settings;
    /* The workload's definition, against which the floor is checked too. */
    static const struct {
        uint32_t agents, checksum;
    } cases[] = {{100, 2306273634}, {10000, 2257680797}, {100000, 1971173871}};
    /* Two worlds, so that two threads both have work. */
    const LoadPlan plan = {.connections = 2, .worlds = 1, .seconds = 3600, .ticks = 200};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (unsigned threads = 1; threads <= 2; threads++) {
            LoadResult result;
            if (!load_guards(plan, cases[i].agents, threads, &result)) return false;
            bool right = result.checksum == cases[i].checksum;
            printf("  %6" PRIu32 " agents, --threads %u  %23" PRIu32 "  expected %" PRIu32 ": %s\n",
                   cases[i].agents, threads, result.checksum, cases[i].checksum,
                   right ? "right" : "WRONG");
            if (!right) return false;
        }
    }
    return true;
}

bool bench_clients(const Settings *settings) {
    const LoadPlan plan = {
        .connections = 200, .worlds = 1, .rate = 20, .seconds = settings->seconds};
    LoadResult result;
    if (!load_guards(plan, 500, 0, &result)) return false;
    printf("  %" PRIu64 " ticks in %.1f s with no error and the right checksums; %" PRIu64
           " fell behind\n",
           result.ticks, result.seconds, result.unsent_ticks);
    report((Figure){"latency, p50", histogram_ms(&result.latency, 0.5), .unit = "ms"});
    report((Figure){"latency, p99", histogram_ms(&result.latency, 0.99), "ms",
                    .target = 1000 / plan.rate});
    report((Figure){"latency, max", histogram_ms(&result.latency, 1), .unit = "ms"});
    return true;
}
