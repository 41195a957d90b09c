/* A tree beside its floor: the engine alone, then the whole round trip in each form. */
#include <inttypes.h>
#include <stdio.h>

#include "bench.h"
#include "runs.h"
#include "support/own_daemon.h"
#include "support/system.h"
#include "village/village_script.h"

enum { TICKS = 200, BRIEF_DIVISOR = 20, WIRE_FORMS = SNAPSHOTS + 1 };

/* Multiples of the floor, but for the bytes. 0 is no target. */
typedef struct {
    double thinking, round_trip[WIRE_FORMS], bytes_per_agent, bytes_per_world;
} Targets;

typedef struct {
    Samples floor, thinking, applying, round_trip[WIRE_FORMS];
    size_t world_bytes;
} Measurements;

/* Each round takes every measurement once, so that a slow spell of the machine hits them all. */
static bool measure_round(Match *match, const char *address, Measurements *all) {
    const double agent_ticks = (double)match->worlds * match->agents * match->ticks;
    samples_add(&all->floor, run_floor(match) / agent_ticks);
    EngineRun engine;
    if (!run_engine(match, &engine)) return false;
    samples_add(&all->thinking, engine.think_ns / agent_ticks);
    samples_add(&all->applying, engine.apply_ns / agent_ticks);
    all->world_bytes = engine.world_bytes;
    for (int form = 0; form < WIRE_FORMS; form++) {
        DaemonRun run;
        if (!run_daemon(match, address, form, &run)) return false;
        samples_add(&all->round_trip[form], run.ns / agent_ticks);
    }
    return true;
}

static void report_all(const Measurements *all, const Match *match, const Targets *targets) {
    static const char *const unit = "ns/agent-tick";
    static const char *const round_trips[WIRE_FORMS] = {
        [COLUMN_REPLY] = "round trip, column reply",
        [ROW_REPLY] = "round trip, row reply",
        [SNAPSHOTS] = "round trip, full snapshot each tick",
    };
    double floor = samples_median(&all->floor);
    report((Figure){"floor", floor, unit, .target = 0});
    report((Figure){"thinking", samples_median(&all->thinking), unit, floor, targets->thinking});
    report((Figure){"applying the updates", samples_median(&all->applying), unit, floor, 0});
    for (int form = 0; form < WIRE_FORMS; form++) {
        report((Figure){round_trips[form], samples_median(&all->round_trip[form]), unit, floor,
                        targets->round_trip[form]});
    }
    double bytes = (double)all->world_bytes / match->worlds;
    report(match->worlds == 1
               ? (Figure){"world state", bytes / match->agents, "bytes/agent",
                          .target = targets->bytes_per_agent}
               : (Figure){"world state", bytes, "bytes/world", .target = targets->bytes_per_world});
    printf("  checksum %" PRIu32 " (%" PRIu64 " starts, %" PRIu64
           " cancels), as the floor's in every run\n",
           match->expected.checksum, match->expected.starts, match->expected.cancels);
}

static bool bench_match(const Settings *settings, Match match, Targets targets) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    match.ticks = TICKS;
    if (settings->brief) *(match.worlds > 1 ? &match.worlds : &match.agents) /= BRIEF_DIVISOR;
    Measurements all = {0};
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs; i++)
        right = measure_round(&match, daemon.address, &all);
    if (right) report_all(&all, &match, &targets);
    return own_daemon_stop(&daemon) && right;
}

bool bench_guard(const Settings *settings) {
    Targets targets = {1.5, {[COLUMN_REPLY] = 6, [ROW_REPLY] = 8}, .bytes_per_agent = 200};
    return bench_match(settings, (Match){&guard_script, .worlds = 1, .agents = 10000}, targets);
}

bool bench_guard_100k(const Settings *settings) {
    return bench_match(settings, (Match){&guard_script, .worlds = 1, .agents = 100000},
                       (Targets){.bytes_per_agent = 200});
}

bool bench_small_worlds(const Settings *settings) {
    /* 150 ns on a machine whose floor is 11 ns. */
    Targets targets = {.thinking = 150.0 / 11, .bytes_per_world = 16000};
    return bench_match(settings, (Match){&guard_script, .worlds = 1000, .agents = 5}, targets);
}

bool bench_village(const Settings *settings) {
    Targets targets = {.thinking = 4};
    return bench_match(settings, (Match){&village_script, .worlds = 1, .agents = 10000}, targets);
}
