/* A small stored world ticks at a fixed rate on a daemon with two threads, while two other worlds
 * run ticks that take seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "load/histogram.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { RATE_HZ = 200, SMALL_AGENTS = 10, SLOW_WORLDS = 2, MOBS = 5000, TARGET_MS = 5 };

/* Each slow world is given as many agents as make its tick last about this long by itself. The
 * small world is timed for a part of that, so one slow tick spans the whole measurement. */
enum { SLOW_TICK_MS = 8000, TIMED_MS = 4000, CALIBRATION_AGENTS = 20, TIMEOUT_MS = 300 * 1000 };

static const char small_brain[] = "field hp: int  action rest  action work\n"
                                  "tree t { reactive_selector { when(hp > 0) { work }  rest } }";

/* The inner filter names `e` and `self`, so that no result can be shared. */
static const char slow_brain[] =
    "tag mob  field hp: int  var n: int\n"
    "tree t { set(n, count([e in mob where\n"
    "  count([o in mob where o.hp > e.hp + hp and o != e and o != self]) == 0])) }";

typedef struct {
    const char *address;
    int divisor;
    thk_client *slow[SLOW_WORLDS];
    uint32_t slow_agents;
} Bench;

static const char *const slow_names[SLOW_WORLDS] = {"slow-a", "slow-b"};

static bool create_world(thk_client *client, const char *world, const char *source) {
    thk_reply reply;
    if (thk_client_load_brain(client, world, source, &reply) == THK_OK)
        thk_client_create_world(client, world, world, 1, &reply);
    return succeeded(&reply, "creating a world");
}

/* Sends a tick that gives `count` entities, from `first_id` on, the same value in one column. */
static bool send_entities(thk_client *client, const char *world, uint32_t first_id, uint32_t count,
                          thk_entry column) {
    uint32_t *ids = thk_wire_allocate_array(count, sizeof *ids);
    for (uint32_t i = 0; i < count; i++) ids[i] = first_id + i;
    thk_entry columns[] = {thk_pair("id", thk_packed(THK_U32, ids, count)), column};
    thk_value update = MAP_OF(columns);
    thk_tick_input input = {.dt = 1, .update = thk_array(&update, 1)};
    thk_error error;
    thk_status status = thk_client_send_tick(client, world, &input, NULL, &error);
    free(ids);
    return status == THK_OK || complain("ticking %s: %s", world, error.message);
}

static bool send_agents(thk_client *client, const char *world, uint32_t count) {
    return send_entities(client, world, 1, count, thk_pair("tree", thk_string("t")));
}

static bool await_tick(thk_client *client) {
    thk_reply reply;
    if (!thk_client_wait(client, TIMEOUT_MS, &reply))
        return complain("the daemon has not answered for %d ms", TIMEOUT_MS);
    return succeeded(&reply, "ticking a world") &&
           (reply.tick.rejected_count == 0 || complain("the daemon rejected a value"));
}

/* ---- The slow worlds ---- */

static bool add_mobs(thk_client *client, const char *world) {
    thk_value tag = thk_string("mob"), *tags = thk_wire_allocate_array(MOBS, sizeof *tags);
    for (size_t i = 0; i < MOBS; i++) tags[i] = thk_array(&tag, 1);
    bool is_sent =
        send_entities(client, world, 1000 * 1000, MOBS, thk_pair("tags", thk_array(tags, MOBS)));
    free(tags);
    return is_sent && await_tick(client);
}

/* Each agent uses up all of its fuel, which takes a different time on each machine. */
static bool choose_slow_agents(Bench *bench) {
    int64_t fastest_ns = INT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        int64_t began = now_ns();
        if (!send_agents(bench->slow[0], slow_names[0], CALIBRATION_AGENTS) ||
            !await_tick(bench->slow[0]))
            return false;
        int64_t spent = now_ns() - began;
        if (spent < fastest_ns) fastest_ns = spent;
    }
    double slow_tick_ns = 1e6 * SLOW_TICK_MS / bench->divisor;
    bench->slow_agents = 1 + (uint32_t)(CALIBRATION_AGENTS * slow_tick_ns / (double)fastest_ns);
    return true;
}

static bool open_slow_worlds(Bench *bench) {
    thk_client_def def = bench_client_def(bench->address);
    def.log = NULL; /* every agent reports that it ran out of fuel */
    for (int i = 0; i < SLOW_WORLDS; i++) {
        bench->slow[i] = connect_or_complain(def);
        if (!bench->slow[i] || !create_world(bench->slow[i], slow_names[i], slow_brain) ||
            !add_mobs(bench->slow[i], slow_names[i]))
            return false;
    }
    return choose_slow_agents(bench);
}

/* ---- The small world ---- */

static void sleep_until(int64_t ns) {
    struct timespec time = {ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

/* A tick that is sent late, because the one before was answered late, counts from its due time. */
static bool time_small_world(const Bench *bench, thk_client *client, const char *world,
                             Histogram *latency) {
    int64_t due = now_ns(), answered = due;
    for (int tick = 0; tick < RATE_HZ * TIMED_MS / 1000 / bench->divisor; tick++) {
        due += NS_PER_SECOND / RATE_HZ;
        sleep_until(due);
        int64_t began = answered > due ? due : now_ns();
        if (!send_entities(client, world, 1, SMALL_AGENTS, thk_pair("hp", thk_uint(tick % 2))) ||
            !await_tick(client))
            return false;
        answered = now_ns();
        histogram_add(latency, answered - began);
    }
    return true;
}

static bool time_beside_slow_ticks(const Bench *bench, thk_client *client, const char *world) {
    Histogram latency = {0};
    int64_t began = now_ns();
    for (int i = 0; i < SLOW_WORLDS; i++) {
        if (!send_agents(bench->slow[i], slow_names[i], bench->slow_agents)) return false;
    }
    if (!time_small_world(bench, client, world, &latency)) return false;
    for (int i = 0; i < SLOW_WORLDS; i++) {
        if (thk_client_poll(bench->slow[i], &(thk_reply){0}))
            return complain("the tick of %s ended before the small world was done", slow_names[i]);
    }
    for (int i = 0; i < SLOW_WORLDS; i++) {
        if (!await_tick(bench->slow[i])) return false;
    }
    report((Figure){"the slow ticks", (double)(now_ns() - began) / NS_PER_SECOND, .unit = "s"});
    report_latency(&latency, TARGET_MS);
    return true;
}

static bool measure(const Bench *bench, bool attaches) {
    const char *world = attaches ? "holder" : "waiting";
    report_heading("%s", attaches ? "a holder" : "a client that waits for the disk");
    thk_client_def def = bench_client_def(bench->address);
    def.attach = attaches;
    thk_client *client = connect_or_complain(def);
    bool right = client && create_world(client, world, small_brain) &&
                 send_agents(client, world, SMALL_AGENTS) && await_tick(client) &&
                 time_beside_slow_ticks(bench, client, world);
    thk_client_close(client);
    return right;
}

bool bench_slow_neighbours(const Settings *settings) {
    char data[sizeof "--data=" FOLDER_TEMPLATE "/data"];
    snprintf(data, sizeof data, "--data=%s/data", settings->folder);
    OwnDaemon daemon;
    if (!own_daemon_start_with(&daemon, FLAGS(data, "--threads=2"))) return false;
    Bench bench = {daemon.address, .divisor = settings->brief ? BRIEF_DIVISOR : 1};
    bool right = open_slow_worlds(&bench) && (all_clients_wait || measure(&bench, true)) &&
                 measure(&bench, false);
    for (int i = 0; i < SLOW_WORLDS; i++) thk_client_close(bench.slow[i]);
    return own_daemon_stop(&daemon) && right;
}
