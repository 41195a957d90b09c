#include "common/comparison.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/earlier_build.h"

/* One that has not started has no `pid`. */
typedef struct {
    OwnDaemon in_memory, storing, earlier;
} Daemons;

/* Each round takes every measurement once, so that a slow period of the machine affects them all.
 */
static bool measure_round(Comparison *all, const Daemons *daemons) {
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
        const char *address =
            (form >= STORED_COLUMNS ? &daemons->storing : &daemons->in_memory)->address;
        if (!run_daemon(simulation, address, form, &run)) return false;
        samples_add(&all->round_trip[form], run.ns / agent_ticks);
    }
    if (!daemons->earlier.pid || all->wire_forms == 0) return true;
    DaemonRun run;
    if (!run_daemon_waiting(simulation, daemons->earlier.address, &run)) return false;
    samples_add(&all->earlier_round_trip, run.ns / agent_ticks);
    return true;
}

static void report_world_round_trips(const Comparison *all) {
    static const char *const unit = "us/world-tick";
    const double scale = all->simulation.agents / 1e3;
    report((Figure){"a world's round trip", scale * samples_median(&all->round_trip[COLUMN_REPLY]),
                    unit, .target = all->targets.world_round_trip_us});
    report((Figure){"a world's round trip, storage on",
                    scale * samples_median(&all->round_trip[STORED_COLUMNS]), .unit = unit});
}

static void report_all(const Comparison *all) {
    const Simulation *simulation = &all->simulation;
    const Targets *targets = &all->targets;
    static const char *const unit = PER_AGENT_TICK;
    static const char *const round_trips[WIRE_FORMS] = {
        [COLUMN_REPLY] = "round trip, column reply",
        [ROW_REPLY] = "round trip, row reply",
        [SNAPSHOTS] = "round trip, full snapshot each tick",
        [STORED_COLUMNS] = "round trip, columns, storage on",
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
    if (all->earlier_round_trip.count) {
        report((Figure){"earlier build's trip, column reply",
                        samples_median(&all->earlier_round_trip), unit, floor, 0});
    }
    if (targets->world_round_trip_us) report_world_round_trips(all);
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
    Daemons daemons = {0};
    bool right = own_daemon_start(&daemons.in_memory, 0) &&
                 own_daemon_start_storing(&daemons.storing, settings->folder, 0) &&
                 (!settings->earlier || earlier_daemon_start(settings, &daemons.earlier));
    for (size_t i = 0; settings->brief && i < count; i++) {
        Simulation *simulation = &comparisons[i].simulation;
        *(simulation->worlds > 1 ? &simulation->worlds : &simulation->agents) /= BRIEF_DIVISOR;
    }
    for (uint64_t i = 0; right && i < settings->runs * count; i++)
        right = measure_round(&comparisons[i % count], &daemons);
    for (size_t i = 0; right && i < count; i++) report_all(&comparisons[i]);
    if (daemons.earlier.pid) right &= own_daemon_stop(&daemons.earlier);
    if (daemons.storing.pid) right &= own_daemon_stop(&daemons.storing);
    if (daemons.in_memory.pid) right &= own_daemon_stop(&daemons.in_memory);
    return right;
}
