/* The benchmarks that run as `thicket load` does, on several connections at once. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "common/simulation.h"
#include "daemon/loads.h"
#include "support/own_daemon.h"
#include "support/system.h"

bool load_guards(const LoadSettings *load, uint32_t agents, LoadResult *result) {
    Workload *workload = guard_workload_create(agents);
    LoadSettings chosen = *load;
    chosen.waits |= all_clients_wait;
    bool right = load_run(&chosen, workload, result) && result->checksums_right;
    workload->destroy(workload);
    if (right && (result->rejected || result->agent_errors))
        right = complain("%" PRIu64 " rejected values and %" PRIu64 " agent errors",
                         result->rejected, result->agent_errors);
    return right;
}

static bool load_guards_in_memory(LoadSettings load, uint32_t agents, unsigned threads,
                                  LoadResult *result) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, threads)) return false;
    load.address = daemon.address;
    bool right = load_guards(&load, agents, result);
    return own_daemon_stop(&daemon) && right;
}

bool bench_checksums(const Settings *settings) {
    (void)settings;
    /* The workload's definition, against which the floor is checked too. */
    static const struct {
        uint32_t agents, checksum;
    } cases[] = {{100, 2306273634}, {10000, 2257680797}, {100000, 1971173871}};
    /* Two worlds, so that two threads both have work. */
    const LoadSettings load = {.connections = 2, .worlds = 1, .seconds = 3600, .ticks = 200};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (unsigned threads = 1; threads <= 2; threads++) {
            LoadResult result;
            if (!load_guards_in_memory(load, cases[i].agents, threads, &result)) return false;
            bool right = result.checksum == cases[i].checksum;
            printf("  %6" PRIu32 " agents, --threads %u  %23" PRIu32 "  expected %" PRIu32 ": %s\n",
                   cases[i].agents, threads, result.checksum, cases[i].checksum,
                   right ? "right" : "WRONG");
            if (!right) return false;
        }
    }
    return true;
}

static void report_load(const LoadSettings *load, const LoadResult *result) {
    printf("  %" PRIu64 " ticks in %.1f s with no error and the right checksums; %" PRIu64
           " fell behind\n",
           result->ticks, result->seconds, result->unsent_ticks);
    report_latency(&result->latency, 1000 / load->rate);
}

static bool measure_latency(const Settings *settings, uint32_t connections, uint32_t agents) {
    const LoadSettings load = {
        .connections = connections, .worlds = 1, .rate = 20, .seconds = settings->seconds};
    LoadResult result;
    if (!load_guards_in_memory(load, agents, 0, &result)) return false;
    report_load(&load, &result);
    return true;
}

bool bench_clients(const Settings *settings) { return measure_latency(settings, 200, 500); }

/* Appends a page to a file in `folder` and syncs it, many times over. */
static bool time_bare_syncs(const char *folder, int count, Histogram *times) {
    static const char page[4096] = {1};
    char path[sizeof FOLDER_TEMPLATE + sizeof "/bare"];
    snprintf(path, sizeof path, "%s/bare", folder);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool is_synced = file >= 0;
    for (int i = 0; is_synced && i < count; i++) {
        int64_t began = now_ns();
        is_synced = write(file, page, sizeof page) == sizeof page && fdatasync(file) == 0;
        histogram_add(times, now_ns() - began);
    }
    if (!is_synced) complain("cannot write %s: %s", path, strerror(errno));
    if (file >= 0) close(file);
    return is_synced;
}

bool bench_waiting(const Settings *settings) {
    enum { CLIENTS = 200, AGENTS = 500, BARE_SYNCS = 200 };
    int divisor = settings->brief ? BRIEF_DIVISOR : 1;
    Histogram bare = {0};
    char data[sizeof FOLDER_TEMPLATE + sizeof "/data"];
    snprintf(data, sizeof data, "%s/data", settings->folder);
    OwnDaemon daemon;
    if (!time_bare_syncs(settings->folder, BARE_SYNCS / divisor, &bare) ||
        !own_daemon_start_storing(&daemon, data, 0))
        return false;
    const LoadSettings load = {
        daemon.address, .connections = CLIENTS / divisor,       .worlds = 1,
        .rate = 20,     .seconds = settings->seconds / divisor, .waits = true};
    LoadResult result;
    uint64_t syncs;
    bool right =
        load_guards(&load, AGENTS, &result) && read_daemon_figure(daemon.address, "syncs", &syncs);
    if (right) {
        report_load(&load, &result);
        report((Figure){"bare write and fdatasync, p50", histogram_ms(&bare, 0.5), .unit = "ms"});
        report((Figure){"bare write and fdatasync, p99", histogram_ms(&bare, 0.99), .unit = "ms"});
        report((Figure){"the daemon's syncs, with the set-up", (double)syncs, .unit = "syncs"});
        report(
            (Figure){"ticks for each sync", (double)result.ticks / (double)syncs, .unit = "ticks"});
    }
    return own_daemon_stop(&daemon) && right;
}

bool bench_million(const Settings *settings) {
    enum { AGENTS = 1000000, TICKS = 100 };
    for (uint32_t worlds = 100; worlds > 0; worlds /= 100) {
        report_heading("%" PRIu32 " x %" PRIu32 "", worlds, AGENTS / worlds);
        Simulation simulation = script_simulation(&guard_script, worlds, AGENTS / worlds, TICKS);
        simulation.callbacks->floor(&simulation);
        EngineRun run;
        if (!measure_latency(settings, worlds, AGENTS / worlds) ||
            !run_engine(&simulation, 1, &run))
            return false;
        report((Figure){"world state", (double)run.world_bytes / AGENTS, "bytes/agent",
                        .target = 200});
    }
    return true;
}
