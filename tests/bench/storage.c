/* What storage costs a game: guard's round trip with it and without, tick by tick. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "runs.h"
#include "support/connect.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { AGENTS = 10000, TICKS = 2000 };

/* With so little history, images and trims come several times as often as by default. */
enum { SHORT_HISTORY_BYTES = 16 << 20 };

enum { IN_MEMORY, STORING, IMAGING, SETUPS };

typedef struct {
    OwnDaemon daemon;
    Samples median, p99, max; /* in microseconds */
} Setup;

static bool measure(const Match *match, Setup *setup) {
    DaemonRun run;
    if (!run_daemon(match, setup->daemon.address, COLUMN_REPLY, &run)) return false;
    samples_add(&setup->median, histogram_ms(&run.rounds, 0.5) * 1000);
    samples_add(&setup->p99, histogram_ms(&run.rounds, 0.99) * 1000);
    samples_add(&setup->max, histogram_ms(&run.rounds, 1) * 1000);
    return true;
}

static bool report_setup(const char *title, const Setup *setup, double floor, double ticks) {
    thk_client *client = connect_or_complain(client_def_for(setup->daemon.address));
    if (!client) return false;
    thk_reply reply;
    thk_client_call(client, "stats", thk_nil(), &reply);
    bool answered = succeeded(&reply, "asking for the figures");
    double images = (double)thk_get(reply.result, "images").as.uint;
    thk_client_close(client);

    double median = samples_median(&setup->median);
    printf(" %s\n", title);
    report((Figure){"median round trip", median, "us", floor, floor ? 1.5 : 0});
    report((Figure){"p99", samples_median(&setup->p99), "us", median, floor ? 3 : 0});
    report((Figure){"longest", samples_median(&setup->max), "us", median, 0});
    if (floor) report((Figure){"images", images / ticks * 1000, .unit = "per 1000 ticks"});
    return answered;
}

static bool compare_setups(const Settings *settings, Setup *setups) {
    uint32_t divisor = settings->brief ? BRIEF_DIVISOR : 1;
    Match match = script_match(&guard_script, 1, AGENTS / divisor, TICKS / divisor);
    match.side->floor(&match);
    for (uint64_t i = 0; i < settings->runs * SETUPS; i++) {
        if (!measure(&match, &setups[i % SETUPS])) return false;
    }
    double floor = samples_median(&setups[IN_MEMORY].median);
    double ticks = (double)settings->runs * match.ticks;
    return report_setup("--in-memory", &setups[IN_MEMORY], 0, ticks) &&
           report_setup("storage, as by default", &setups[STORING], floor, ticks) &&
           report_setup("storage, with 16 MiB of history", &setups[IMAGING], floor, ticks);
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
