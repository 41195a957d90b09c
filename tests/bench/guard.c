/* One large world of guards: the engine alone, then the whole round trip in each form. */
#include "bench.h"
#include "guard_runs.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { TICKS = 200, WIRE_FORMS = SNAPSHOTS + 1 };

/* Multiples of the floor, but for the bytes. 0 is no target. */
typedef struct {
    double thinking, round_trip[WIRE_FORMS], bytes_per_agent;
} Targets;

typedef struct {
    Samples floor, thinking, applying, round_trip[WIRE_FORMS];
    size_t world_bytes;
} Measurements;

/* Each round takes every measurement once, so that a slow spell of the machine hits them all. */
static bool measure_round(GuardCase *game, const char *address, Measurements *all) {
    const double agent_ticks = (double)game->agents * game->ticks;
    samples_add(&all->floor, run_floor(game) / agent_ticks);
    EngineRun engine;
    if (!run_engine(game, &engine)) return false;
    samples_add(&all->thinking, engine.think_ns / agent_ticks);
    samples_add(&all->applying, engine.apply_ns / agent_ticks);
    all->world_bytes = engine.world_bytes;
    for (int form = 0; form < WIRE_FORMS; form++) {
        DaemonRun run;
        if (!run_daemon(game, address, form, &run)) return false;
        samples_add(&all->round_trip[form], run.ns / agent_ticks);
    }
    return true;
}

static void report_all(const Measurements *all, uint32_t agents, const Targets *targets) {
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
    report((Figure){"world state", (double)all->world_bytes / agents, "bytes/agent",
                    .target = targets->bytes_per_agent});
}

static bool bench_world(const Settings *settings, uint32_t agents, Targets targets) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    GuardCase game = {.agents = agents, .ticks = TICKS};
    Measurements all = {0};
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs; i++)
        right = measure_round(&game, daemon.address, &all);
    if (right) report_all(&all, agents, &targets);
    return own_daemon_stop(&daemon) && right;
}

bool bench_guard(const Settings *settings) {
    Targets targets = {1.5, {[COLUMN_REPLY] = 6, [ROW_REPLY] = 8}, .bytes_per_agent = 200};
    return bench_world(settings, 10000, targets);
}

bool bench_guard_100k(const Settings *settings) {
    return bench_world(settings, 100000, (Targets){.bytes_per_agent = 200});
}
