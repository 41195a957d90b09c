/* Large zones, whose cost should follow what changes in them and not their size. */
#include <inttypes.h>
#include <stdio.h>

#include "support/system.h"
#include "zones/steady_workloads.h"
#include "zones/tick_cost.h"

#define PER_TICK "us/tick"

static uint32_t scaled(const Settings *settings, uint32_t agents) {
    return settings->brief ? agents / BRIEF_DIVISOR : agents;
}

static double tick_us(const TickCost *cost) { return samples_median(&cost->tick_us); }

/* Prints the time of a tick in each build, also as a multiple of that in `base`. */
static void report_ticks(const ZoneCase *zone, const ZoneCase *base, double target) {
    bool is_base = zone == base;
    report((Figure){"the daemon's time", tick_us(&zone->current), PER_TICK,
                    is_base ? 0 : tick_us(&base->current), is_base ? 0 : target});
    if (zone->earlier.tick_us.count == 0) return;
    report((Figure){"the earlier build's time", tick_us(&zone->earlier), PER_TICK,
                    is_base ? 0 : tick_us(&base->earlier), 0});
}

bool bench_open_world(const Settings *settings) {
    enum { TIMED_TICKS = 50 };
    static const uint32_t sizes[] = {20000, 200000, 1000000};
    /* Only these sizes have known checksums, so a brief run plays the smallest as it is. */
    const size_t count = settings->brief ? 1 : COUNT_OF(sizes), largest = COUNT_OF(sizes) - 1;
    ZoneCase cases[COUNT_OF(sizes)] = {0};
    for (size_t i = 0; i < count; i++)
        cases[i].workload = open_world_workload_create(sizes[i], OPEN_WORLD_TICKS);
    const Timing timing = {OPEN_WORLD_TICKS - TIMED_TICKS, TIMED_TICKS, 1};
    if (!measure_tick_costs(settings, timing, cases, count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (cases[i].verdict != COMMANDS_RIGHT) return complain("the commands were not checked");
        report_heading("%" PRIu32 " mobs: checksum %" PRIu32 ", right in every run", sizes[i],
                       cases[i].checksum);
        report_ticks(&cases[i], &cases[0], i == largest ? 2 : 0);
        if (!settings->earlier) continue;
        report((Figure){"speed beside the earlier build",
                        tick_us(&cases[i].earlier) / tick_us(&cases[i].current), "times",
                        .target = i == largest ? 15 : 0, .is_least = true});
    }
    if (!settings->earlier) puts("  The speed beside an earlier build needs --earlier.");
    return true;
}

bool bench_idle(const Settings *settings) {
    static const uint32_t sizes[] = {10000, 1000000}, think_seconds[] = {0, 3600};
    /* The aim is the same time. The rest allows for the noise in times of a few microseconds. */
    const double target = 1.2;
    const Timing timing = {.ticks_before = 10, .samples = 10, .ticks_per_sample = 20};
    for (size_t k = 0; k < COUNT_OF(think_seconds); k++) {
        ZoneCase cases[COUNT_OF(sizes)] = {0};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            cases[i].workload = idle_workload_create(scaled(settings, sizes[i]), think_seconds[k]);
        if (!measure_tick_costs(settings, timing, cases, COUNT_OF(cases))) return false;
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            report_heading("%" PRIu32 " agents that think %s", scaled(settings, sizes[i]),
                           think_seconds[k] ? "once an hour" : "in every tick");
            report_ticks(&cases[i], &cases[0], target);
        }
    }
    return true;
}

static bool compare_type_counts(const Settings *settings, bool is_mixed) {
    static const uint32_t types[] = {10, 200};
    const uint32_t agents = scaled(settings, 10000);
    ZoneCase cases[COUNT_OF(types)] = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        cases[i].workload = creature_types_workload_create(agents, types[i], is_mixed);
    const Timing timing = {.ticks_before = 5, .samples = 10, .ticks_per_sample = 5};
    if (!measure_tick_costs(settings, timing, cases, COUNT_OF(cases))) return false;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        report_heading("%" PRIu32 " types, created %s", types[i],
                       is_mixed ? "in mixed order" : "type by type");
        report_ticks(&cases[i], &cases[0], 2);
        report((Figure){"world state", (double)cases[i].current.world_bytes / agents, "bytes/agent",
                        i ? (double)cases[0].current.world_bytes / agents : 0, i ? 1.5 : 0});
        if (!settings->earlier) continue;
        report((Figure){"the earlier build's world state",
                        (double)cases[i].earlier.world_bytes / agents, "bytes/agent",
                        i ? (double)cases[0].earlier.world_bytes / agents : 0, 0});
    }
    return true;
}

bool bench_creature_types(const Settings *settings) {
    return compare_type_counts(settings, false) && compare_type_counts(settings, true);
}
