/* A small stored world ticks at a fixed rate, first alone, and then while another client runs
 * searches that never end. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "common/simulation.h"
#include "daemon/loads.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { AGENTS = 10, RATE_HZ = 200, SECONDS = 5, TARGET_MS = 5 };
enum { SEARCHES = 200, SWITCHES = 40, POLL_MS = 10, START_TIMEOUT_MS = 10000 };

extern const char camp_brain[];

/* No goal of a search can be reached in this brain. `count` stays even. Each step flips two
 * switches, so the number of switches that are on stays even too. The caller frees the text. */
static char *write_brain(void) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) thk_wire_out_of_memory();
    fputs(camp_brain, out);
    fputs("var count: int\naction up { effect count += 2 }\naction down { effect count -= 2 }\n",
          out);
    for (int i = 0; i < SWITCHES; i++) {
        fprintf(out,
                "var s%1$d: int in 0..1\n"
                "action flip%1$d { effect s%1$d = 1 - s%1$d, s%2$d = 1 - s%2$d }\n",
                i, (i + 1) % SWITCHES);
    }
    fclose(out);
    return text;
}

static bool start_searches(thk_client *client, const char *goal) {
    char *source = write_brain();
    thk_reply reply;
    thk_client_load_brain(client, "b", source, &reply);
    free(source);
    if (!succeeded(&reply, "loading the brain")) return false;
    thk_entry params[] = {thk_pair("brain", thk_string("b")), thk_pair("goal", thk_string(goal)),
                          thk_pair("budget", thk_uint(10000000000))};
    for (int i = 0; i < SEARCHES; i++) {
        thk_error error;
        if (thk_client_send(client, "plan", MAP_OF(params), NULL, &error) != THK_OK)
            return complain("starting a search: %s", error.message);
    }
    return true;
}

static bool wait_for_searches(thk_client *client, const char *address) {
    uint64_t searches = 0;
    for (int waited_ms = 0; !searches && waited_ms < START_TIMEOUT_MS; waited_ms += POLL_MS) {
        thk_client_wait(client, POLL_MS, &(thk_reply){0});
        if (!read_daemon_figure(address, "searches", &searches)) return false;
    }
    return searches > 0 || complain("the searches did not start");
}

static bool time_small_world(const Settings *settings, const char *address, bool has_searches) {
    const LoadSettings load = {address, .connections = 1, .worlds = 1, .rate = RATE_HZ,
                               .seconds = (double)SECONDS / (settings->brief ? BRIEF_DIVISOR : 1)};
    LoadResult result;
    uint64_t searches;
    if (!load_guards(&load, AGENTS, &result) || !read_daemon_figure(address, "searches", &searches))
        return false;
    if (has_searches && !searches) return complain("the searches ended too soon");
    report_latency(&result.latency, TARGET_MS);
    return true;
}

/* With a NULL `goal`, the small world is alone. */
static bool measure(const Settings *settings, const char *name, const char *goal) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", settings->folder, name);
    OwnDaemon daemon;
    if (!own_daemon_start_storing(&daemon, folder, 0)) return false;
    report_heading("%s", name);
    thk_client *searcher = connect_or_complain(bench_client_def(daemon.address));
    bool right = searcher != NULL;
    if (right && goal)
        right = start_searches(searcher, goal) && wait_for_searches(searcher, daemon.address);
    right = right && time_small_world(settings, daemon.address, goal != NULL);
    thk_client_close(searcher);
    return own_daemon_stop(&daemon) && right;
}

bool bench_neighbours(const Settings *settings) {
    char odd_switches[SWITCHES * sizeof " + s99" + sizeof ") % 2 == 1"] = "(s0";
    for (int i = 1; i < SWITCHES; i++) {
        size_t used = strlen(odd_switches);
        snprintf(odd_switches + used, sizeof odd_switches - used, " + s%d%s", i,
                 i + 1 == SWITCHES ? ") % 2 == 1" : "");
    }
    return measure(settings, "alone", NULL) && measure(settings, "endless", "count % 2 == 1") &&
           measure(settings, "exploding", odd_switches);
}
