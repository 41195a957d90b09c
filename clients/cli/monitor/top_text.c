#include "monitor/top_text.h"

#include <math.h>
#include <stdlib.h>
#include <thicket/wire/text.h>

#include "monitor/reply.h"
#include "support/json.h"
#include "support/system.h"
#include "support/terminal.h"

/* ---- The rates between two samples ---- */

typedef struct {
    const Sample *before, *after;
} Interval;

static double growth(Interval interval, const char *key) {
    return number_at(interval.after->stats, key) - number_at(interval.before->stats, key);
}

static double rate(Interval interval, const char *key) {
    return growth(interval, key) / growth(interval, "uptime");
}

static double busy_threads(Interval interval) {
    return (rate(interval, "apply_ns") + rate(interval, "think_ns")) / NS_PER_SECOND;
}

static double ticks_in_bucket(Interval interval, uint32_t bucket) {
    thk_value old = list_at(map_at(interval.before->stats, "tick_latency"), "counts"),
              new = list_at(map_at(interval.after->stats, "tick_latency"), "counts");
    return bucket < old.count && bucket < new.count
               ? number_of(thk_item(new, bucket)) - number_of(thk_item(old, bucket))
               : 0;
}

/* The bound, in milliseconds, within which that fraction of the ticks were answered. It is NaN
 * without ticks, and infinite past the last bound. */
static double latency_ms(Interval interval, double fraction) {
    thk_value bounds = list_at(map_at(interval.after->stats, "tick_latency"), "bounds_ns");
    double total = 0, seen = 0;
    for (uint32_t i = 0; i <= bounds.count; i++) total += ticks_in_bucket(interval, i);
    if (total == 0) return NAN;
    for (uint32_t i = 0; i < bounds.count; i++) {
        seen += ticks_in_bucket(interval, i);
        if (seen >= fraction * total) return number_of(thk_item(bounds, i)) / 1e6;
    }
    return INFINITY;
}

static int by_load(const void *left, const void *right) {
    const WorldRow *a = left, *b = right;
    double a_load = a->ticks_per_second * (a->agents + 1),
           b_load = b->ticks_per_second * (b->agents + 1);
    if (a_load != b_load) return a_load > b_load ? -1 : 1;
    return a->agents != b->agents ? (a->agents > b->agents ? -1 : 1)
                                  : world_row_compare_names(a, b);
}

/* The caller frees it. */
static WorldRow *rank_worlds(Interval interval) {
    WorldRow *rows = thk_wire_allocate_array(interval.after->world_count, sizeof *rows);
    for (size_t i = 0; i < interval.after->world_count; i++) {
        rows[i] = interval.after->worlds[i];
        const WorldRow *old =
            bsearch(&rows[i], interval.before->worlds, interval.before->world_count, sizeof *old,
                    world_row_compare_names);
        /* A new world gets no rate, because it may have been restored with a count of ticks. */
        if (old && old->ticks <= rows[i].ticks)
            rows[i].ticks_per_second = (rows[i].ticks - old->ticks) / growth(interval, "uptime");
    }
    qsort(rows, interval.after->world_count, sizeof *rows, by_load);
    return rows;
}

/* ---- Printing ---- */

static void print_name(thk_value name, int width) {
    char line[64];
    thk_wire_escape(line, (size_t)width + 1, name.kind == THK_TEXT ? name : thk_string(""));
    int characters = 0;
    for (const char *at = line; *at; at++) characters += (*at & 0xc0) != 0x80;
    printf("%s%*s", line, width - characters, "");
}

static void print_totals(Interval interval) {
    thk_value now = interval.after->stats;
    double connections = number_at(now, "connections"), threads = number_at(now, "threads");
    double agents = number_at(now, "agents"), entities = number_at(now, "entities");
    printf("daemon    up %.0f s, %.0f %s, %.2f of %.0f %s ticking\n", number_at(now, "uptime"),
           connections, noun_for(connections, "connection", "connections"), busy_threads(interval),
           threads, noun_for(threads, "thread", "threads"));
    printf("worlds    %.0f, with %.0f %s among %.0f %s, in %.1f MB\n", number_at(now, "worlds"),
           agents, noun_for(agents, "agent", "agents"), entities,
           noun_for(entities, "entity", "entities"), number_at(now, "world_bytes") / 1e6);
    printf("ticks     %.1f/s, %.0f agent-ticks/s", rate(interval, "ticks"),
           rate(interval, "agent_ticks"));
    if (!isnan(latency_ms(interval, 1)))
        printf(", p50 <= %g ms, p99 <= %g ms", latency_ms(interval, 0.5),
               latency_ms(interval, 0.99));
    printf("\ncommands  %.0f starts/s, %.0f cancels/s\n", rate(interval, "starts"),
           rate(interval, "cancels"));
    printf("planning  %.1f queries/s, %.0f work/s for them and %.0f for agents\n",
           rate(interval, "plans"), rate(interval, "query_work"), rate(interval, "agent_work"));
    printf("traffic   %.2f MB/s in, %.2f MB/s out, %.1f commits/s\n",
           rate(interval, "bytes_in") / 1e6, rate(interval, "bytes_out") / 1e6,
           rate(interval, "commits"));
    double rejected = number_at(now, "rejected");
    printf("problems  %.0f rejected %s; errors: %.0f agent, %.0f request, %.0f storage\n", rejected,
           noun_for(rejected, "value", "values"), number_at(now, "agent_errors"),
           number_at(now, "errors"), number_at(now, "storage_errors"));
}

void top_print_table(const Sample *before, const Sample *after, size_t most_worlds) {
    enum { WORLD_WIDTH = 22, BRAIN_WIDTH = 14 };
    Interval interval = {before, after};
    print_totals(interval);
    WorldRow *rows = rank_worlds(interval);
    printf("\n%-*s %-*s %8s %8s %8s %7s %6s\n", WORLD_WIDTH, "WORLD", BRAIN_WIDTH, "BRAIN",
           "TICKS/S", "AGENTS", "ENTITIES", "TICKETS", "MB");
    for (size_t i = 0; i < after->world_count && i < most_worlds; i++) {
        thk_value summary = rows[i].summary;
        print_name(rows[i].name, WORLD_WIDTH);
        putchar(' ');
        print_name(thk_get(summary, "brain"), BRAIN_WIDTH);
        if (thk_get(summary, "problem").kind != THK_NIL) puts(" set aside: see world.list");
        else
            printf(" %8.1f %8.0f %8.0f %7.0f %6.1f\n", rows[i].ticks_per_second, rows[i].agents,
                   number_at(summary, "entities"), number_at(summary, "open_tickets"),
                   number_at(summary, "bytes") / 1e6);
    }
    if (after->world_count > most_worlds)
        printf("and %zu more\n", after->world_count - most_worlds);
    free(rows);
}

static void print_json_worlds(Interval interval, size_t most_worlds) {
    WorldRow *rows = rank_worlds(interval);
    for (size_t i = 0; i < interval.after->world_count && i < most_worlds; i++) {
        thk_value summary = rows[i].summary;
        uint32_t count = summary.kind == THK_MAP ? summary.count : 0;
        thk_entry *entries = thk_wire_allocate_array(count + 1, sizeof *entries);
        for (uint32_t k = 0; k < count; k++) entries[k] = summary.as.entries[k];
        entries[count] = thk_pair("ticks_per_second", thk_float(rows[i].ticks_per_second));
        if (i) fputs(", ", stdout);
        json_print(stdout, thk_map(entries, count + 1));
        free(entries);
    }
    free(rows);
}

void top_print_json(const Sample *before, const Sample *after, size_t most_worlds) {
    static const char *const counters[] = {"ticks",     "agent_ticks", "starts",     "cancels",
                                           "plans",     "query_work",  "agent_work", "bytes_in",
                                           "bytes_out", "commits",     "rejected",   "agent_errors",
                                           "errors"};
    Interval interval = {before, after};
    thk_entry rates[COUNT_OF(counters)];
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        rates[i] = thk_pair(counters[i], thk_float(rate(interval, counters[i])));
    thk_entry latency[] = {thk_pair("p50", thk_float(latency_ms(interval, 0.5))),
                           thk_pair("p99", thk_float(latency_ms(interval, 0.99)))};
    thk_entry parts[] = {thk_pair("seconds", thk_float(growth(interval, "uptime"))),
                         thk_pair("per_second", MAP_OF(rates)),
                         thk_pair("latency_ms", MAP_OF(latency)),
                         thk_pair("busy_threads", thk_float(busy_threads(interval))),
                         thk_pair("stats", after->stats)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        printf("%s\"%.*s\": ", i ? ", " : "{", TEXT(parts[i].key));
        json_print(stdout, parts[i].value);
    }
    fputs(", \"worlds\": [", stdout);
    print_json_worlds(interval, most_worlds);
    puts("]}");
}
