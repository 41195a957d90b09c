/* How long a large world stands still for a reload. The time is the whole round trip of brain.load
 * with storage on, so it also has the compiling and the sync, for which the world does not wait. */
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { AGENTS = 1000000, TREES = 3, TARGET_MS = 50 };

/* Of the agents, a hundredth have the tree `few`, and a tenth have `some`. */
static const char *const trees[TREES] = {"few", "some", "most"};

typedef struct {
    int threshold, cooldown, armour;
    bool has_branch[TREES], has_var;
} Version;

static void write_source(char *source, size_t size, Version version) {
    int at = snprintf(
        source, size,
        "field hp: int = 100  field foe: entity  field armour: int = %d  var title: string  %s\n"
        "action flee  action attack(who: entity)  action patrol  action rest\n"
        "tree live { reactive_selector {\n"
        "  when(hp < %d + armour) { flee }\n"
        "  when(foe != none) { attack(foe) }\n"
        "  cooldown(%ds) { set(title, \"on patrol\") }\n"
        "  children\n"
        "  sequence { patrol  rest } } }\n",
        version.armour, version.has_var ? "var fear: float" : "", version.threshold,
        version.cooldown);
    for (size_t i = 0; i < TREES; i++)
        at += snprintf(source + at, size - (size_t)at,
                       "tree %s { live { when(hp < 0) { rest } %s } }\n", trees[i],
                       version.has_branch[i] ? "when(hp > 500) { limit(1) { rest } }" : "");
}

static bool load(thk_client *client, Version version, double *ms) {
    char source[1024];
    write_source(source, sizeof source, version);
    thk_reply reply;
    int64_t began = now_ns();
    thk_client_load_brain(client, "zone", source, &reply);
    *ms = (double)(now_ns() - began) / 1e6;
    return succeeded(&reply, "loading the brain");
}

static bool tick(thk_client *client, thk_value update, size_t starts) {
    thk_reply reply;
    thk_client_tick(client, "zone", &(thk_tick_input){.dt = 0.05, .update = update}, &reply);
    return succeeded(&reply, "a tick") &&
           ((reply.tick.start.count == starts && !reply.tick.cancel.count) ||
            complain("a tick had %zu starts and %zu cancels", reply.tick.start.count,
                     reply.tick.cancel.count));
}

static bool fill_world(thk_client *client, uint32_t agents) {
    uint32_t *ids = thk_wire_allocate_array(agents, sizeof *ids),
             ends[] = {0, agents / 100, agents / 100 * 11, agents};
    for (uint32_t i = 0; i < agents; i++) ids[i] = i + 1;
    thk_entry columns[TREES][3];
    thk_value updates[TREES];
    for (size_t i = 0; i < TREES; i++) {
        columns[i][0] = thk_pair("id", thk_packed(THK_U32, &ids[ends[i]], ends[i + 1] - ends[i]));
        columns[i][1] = thk_pair("tree", thk_string(trees[i]));
        columns[i][2] = thk_pair(i ? "hp" : "armour", thk_uint(i ? 90 : 1));
        updates[i] = thk_map(columns[i], 3);
    }
    thk_reply reply;
    thk_client_create_world(client, "zone", "zone", 1, &reply);
    bool done = succeeded(&reply, "creating the world") &&
                tick(client, thk_array(updates, TREES), 0) && tick(client, thk_nil(), agents);
    free(ids);
    return done;
}

/* Loads the two versions in turn. The tick after each must show that no agent was disturbed. */
static bool measure(const Settings *settings, thk_client *client, Version base, Version edited,
                    Figure figure) {
    Samples samples = {0};
    for (uint64_t run = 0; run < settings->runs; run++) {
        double there = 0, back = 0;
        if (!load(client, edited, &there) || !tick(client, thk_nil(), 0) ||
            !load(client, base, &back) || !tick(client, thk_nil(), 0))
            return false;
        samples_add(&samples, there > back ? there : back);
    }
    figure.value = samples_median(&samples);
    figure.unit = "ms";
    report(figure);
    return true;
}

static bool measure_edits(const Settings *settings, thk_client *client) {
    const struct {
        Figure figure;
        Version version;
    } edits[] = {{{"a number in a condition", .target = TARGET_MS}, {26, 600}},
                 {{"a cooldown under way", .target = TARGET_MS}, {25, 900}},
                 {{"a field's default", .target = TARGET_MS}, {25, 600, 2}},
                 {{"a branch, for 1% of agents"}, {25, 600, .has_branch[0] = true}},
                 {{"a branch, for 10%"}, {25, 600, .has_branch[1] = true}},
                 {{"a branch, for 89%"}, {25, 600, .has_branch[2] = true}},
                 {{"a var, for all"}, {25, 600, .has_var = true}}};
    const Version base = {25, 600};
    uint32_t agents = settings->brief ? AGENTS / BRIEF_DIVISOR : AGENTS;
    double unused = 0;
    bool done = load(client, base, &unused) && fill_world(client, agents);
    report_heading("brain.load for one stored world of %u agents", agents);
    for (size_t i = 0; done && i < COUNT_OF(edits); i++)
        done = measure(settings, client, base, edits[i].version, edits[i].figure);
    return done;
}

bool bench_reload(const Settings *settings) {
    OwnDaemon daemon;
    if (!own_daemon_start_storing(&daemon, settings->folder, 0)) return false;
    thk_client *client = connect_or_complain(bench_client_def(daemon.address));
    bool done = client && measure_edits(settings, client);
    if (client) thk_client_close(client);
    return own_daemon_stop(&daemon) && done;
}
