#include "common/comparison.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/own_daemon.h"

/* Each round takes every measurement once, so that a slow period of the machine affects them all.
 */
static bool measure_round(Comparison *all, const OwnDaemon *in_memory, const OwnDaemon *storing) {
    Simulation *simulation = &all->simulation;
    const double agent_ticks = (double)simulation->worlds * simulation->agents * simulation->ticks;
    samples_add(&all->floor, simulation->callbacks->floor(simulation) / agent_ticks);
    EngineRun engine;
    if (!run_engine(simulation, 1, &engine)) return false;
    samples_add(&all->thinking, engine.think_ns / agent_ticks);
    samples_add(&all->applying, engine.apply_ns / agent_ticks);
    all->world_bytes = engine.world_bytes;
    for (int form = 0; form < all->wire_forms; form++) {
        DaemonRun run;
        const char *address = (form == STORED_ROWS ? storing : in_memory)->address;
        if (!run_daemon(simulation, address, form, &run)) return false;
        samples_add(&all->round_trip[form], run.ns / agent_ticks);
    }
    return true;
}

static void report_all(const Comparison *all) {
    const Simulation *simulation = &all->simulation;
    const Targets *targets = &all->targets;
    static const char *const unit = PER_AGENT_TICK;
    static const char *const round_trips[WIRE_FORMS] = {
        [COLUMN_REPLY] = "round trip, column reply",
        [ROW_REPLY] = "round trip, row reply",
        [SNAPSHOTS] = "round trip, full snapshot each tick",
        [STORED_ROWS] = "round trip, row reply, storage on",
    };
    if (all->title) report_heading("%s", all->title);
    double floor = samples_median(&all->floor);
    report((Figure){"floor", floor, unit, .target = 0});
    report((Figure){"thinking", samples_median(&all->thinking), unit, floor, targets->thinking});
    report((Figure){"applying the updates", samples_median(&all->applying), unit, floor, 0});
    for (int form = 0; form < WIRE_FORMS && all->round_trip[form].count; form++) {
        report((Figure){round_trips[form], samples_median(&all->round_trip[form]), unit, floor,
                        targets->round_trip[form]});
    }
    double bytes = (double)all->world_bytes / simulation->worlds;
    report(simulation->worlds == 1
               ? (Figure){"world state", bytes / simulation->agents, "bytes/agent",
                          .target = targets->bytes_per_agent}
               : (Figure){"world state", bytes, "bytes/world", .target = targets->bytes_per_world});
    printf("  checksum %" PRIu32 " (%" PRIu64 " starts, %" PRIu64
           " cancels), as the floor's in every run\n",
           simulation->expected.checksum, simulation->expected.starts,
           simulation->expected.cancels);
}

bool compare(const Settings *settings, Comparison *comparisons, size_t count) {
    OwnDaemon daemon, storing;
    if (!own_daemon_start(&daemon, 0)) return false;
    if (!own_daemon_start_storing(&storing, settings->folder, 0)) {
        own_daemon_stop(&daemon);
        return false;
    }
    for (size_t i = 0; settings->brief && i < count; i++) {
        Simulation *simulation = &comparisons[i].simulation;
        *(simulation->worlds > 1 ? &simulation->worlds : &simulation->agents) /= BRIEF_DIVISOR;
    }
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs * count; i++)
        right = measure_round(&comparisons[i % count], &daemon, &storing);
    for (size_t i = 0; right && i < count; i++) report_all(&comparisons[i]);
    right &= own_daemon_stop(&storing);
    return own_daemon_stop(&daemon) && right;
}
