/* The benchmarks that run as `thicket load` does, on several connections at once. */
#include <inttypes.h>

#include "bench.h"
#include "load/load.h"
#include "runs.h"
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

static bool hold_rate(const Settings *settings, uint32_t connections, uint32_t agents) {
    const LoadPlan plan = {
        .connections = connections, .worlds = 1, .rate = 20, .seconds = settings->seconds};
    LoadResult result;
    if (!load_guards(plan, agents, 0, &result)) return false;
    printf("  %" PRIu64 " ticks in %.1f s with no error and the right checksums; %" PRIu64
           " fell behind\n",
           result.ticks, result.seconds, result.unsent_ticks);
    report((Figure){"latency, p50", histogram_ms(&result.latency, 0.5), .unit = "ms"});
    report((Figure){"latency, p99", histogram_ms(&result.latency, 0.99), "ms",
                    .target = 1000 / plan.rate});
    report((Figure){"latency, max", histogram_ms(&result.latency, 1), .unit = "ms"});
    return true;
}

bool bench_clients(const Settings *settings) { return hold_rate(settings, 200, 500); }

bool bench_million(const Settings *settings) {
    enum { AGENTS = 1000000, TICKS = 100 };
    for (uint32_t worlds = 100; worlds > 0; worlds /= 100) {
        printf(" %" PRIu32 " x %" PRIu32 "\n", worlds, AGENTS / worlds);
        Match match = script_match(&guard_script, worlds, AGENTS / worlds, TICKS);
        match.side->floor(&match);
        EngineRun run;
        if (!hold_rate(settings, worlds, AGENTS / worlds) || !run_engine(&match, 1, &run))
            return false;
        report((Figure){"world state", (double)run.world_bytes / AGENTS, "bytes/agent",
                        .target = 200});
    }
    return true;
}
