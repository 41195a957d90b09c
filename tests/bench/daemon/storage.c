/* What storage costs a game: guard's round trip with it and without, tick by tick. */
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "common/simulation.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { AGENTS = 10000, TICKS = 2000 };

/* With so little history, images and trims come several times as often as by default. */
enum { SHORT_HISTORY_BYTES = 16 << 20 };

enum { IN_MEMORY, STORING, IMAGING, WAITING, SETUPS };

typedef struct {
    OwnDaemon daemon;
    Samples median, p99, max; /* in microseconds */
} Setup;

static bool measure(const Simulation *simulation, Setup *setup, bool waits) {
    DaemonRun run;
    const char *address = setup->daemon.address;
    if (!(waits ? run_daemon_waiting(simulation, address, &run)
                : run_daemon(simulation, address, COLUMN_REPLY, &run)))
        return false;
    samples_add(&setup->median, histogram_ms(&run.rounds, 0.5) * 1000);
    samples_add(&setup->p99, histogram_ms(&run.rounds, 0.99) * 1000);
    samples_add(&setup->max, histogram_ms(&run.rounds, 1) * 1000);
    return true;
}

/* `floor` is the median without storage, or 0. */
static void report_round_trip(const char *title, const Setup *setup, double floor,
                              bool has_targets) {
    double median = samples_median(&setup->median);
    report_heading("%s", title);
    report((Figure){"median round trip", median, "us", floor, has_targets ? 1.3 : 0});
    report((Figure){"p99", samples_median(&setup->p99), "us", median, has_targets ? 3 : 0});
    report((Figure){"longest", samples_median(&setup->max), "us", median, 0});
}

static bool report_holder(const char *title, const Setup *setup, double floor, double ticks) {
    uint64_t images;
    if (!read_daemon_figure(setup->daemon.address, "images", &images)) return false;
    report_round_trip(title, setup, floor, true);
    report((Figure){"images", (double)images / ticks * 1000, .unit = "per 1000 ticks"});
    return true;
}

static bool compare_setups(const Settings *settings, Setup *setups) {
    uint32_t divisor = settings->brief ? BRIEF_DIVISOR : 1;
    Simulation simulation = script_simulation(&guard_script, 1, AGENTS / divisor, TICKS / divisor);
    simulation.callbacks->floor(&simulation);
    for (uint64_t i = 0; i < settings->runs * SETUPS; i++) {
        if (!measure(&simulation, &setups[i % SETUPS], i % SETUPS == WAITING)) return false;
    }
    double floor = samples_median(&setups[IN_MEMORY].median);
    double ticks = (double)settings->runs * simulation.ticks;
    report_round_trip("--in-memory", &setups[IN_MEMORY], 0, false);
    if (!all_clients_wait &&
        (!report_holder("a holder, with storage as by default", &setups[STORING], floor, ticks) ||
         !report_holder("a holder, with 16 MiB of history", &setups[IMAGING], floor, ticks)))
        return false;
    report_round_trip("a client that waits for the disk", &setups[WAITING], floor, false);
    return true;
}

static bool start_setup(int setup, const char *root, OwnDaemon *daemon) {
    if (setup == IN_MEMORY) return own_daemon_start(daemon, 0);
    char folder[64];
    snprintf(folder, sizeof folder, "%s/%d", root, setup);
    return own_daemon_start_storing(daemon, folder, setup == IMAGING ? SHORT_HISTORY_BYTES : 0);
}

bool bench_storage(const Settings *settings) {
    Setup setups[SETUPS] = {0};
    int started = 0;
    while (started < SETUPS && start_setup(started, settings->folder, &setups[started].daemon))
        started++;
    bool right = started == SETUPS && compare_setups(settings, setups);
    while (started > 0) right &= own_daemon_stop(&setups[--started].daemon);
    return right;
}
