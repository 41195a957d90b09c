#include "monitoring/metrics.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "monitoring/figures.h"

/* Clients choose the names of worlds, so their number is unbounded. Only the oldest get series of
 * their own. */
enum { MOST_LABELLED_WORLDS = 100, LONGEST_TEXT = 512, NS_PER_SECOND = 1000000000 };

/* Only for the daemon's own text, which is never longer than LONGEST_TEXT. */
__attribute__((format(printf, 2, 3))) static void put(thk_buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *room = thk_buffer_reserve(out, LONGEST_TEXT);
    vsnprintf(room, LONGEST_TEXT, format, arguments);
    out->size += strlen(room);
    va_end(arguments);
}

/* The format has no escape for most control characters, so they become the text \xNN. So does a
 * backslash before an x, which keeps different names different. */
static void put_label(thk_buffer *out, const char *name, thk_value text) {
    put(out, "%s=\"", name);
    for (uint32_t i = 0; i < text.count; i++) {
        unsigned char byte = (unsigned char)text.as.text[i];
        bool mimics_escape = byte == '\\' && i + 1 < text.count && text.as.text[i + 1] == 'x';
        if (byte == '\n') put(out, "\\n");
        else if (byte < ' ' || byte == 0x7f || mimics_escape) put(out, "\\\\x%02x", byte);
        else if (byte == '"' || byte == '\\') put(out, "\\%c", byte);
        else thk_buffer_append(out, &byte, 1);
    }
    put(out, "\"");
}

/* Ends a sample. A metric in seconds is given nanoseconds. */
static void put_value(thk_buffer *out, const char *metric, uint64_t value) {
    if (strstr(metric, "_seconds"))
        put(out, " %" PRIu64 ".%09" PRIu64 "\n", value / NS_PER_SECOND, value % NS_PER_SECOND);
    else put(out, " %" PRIu64 "\n", value);
}

static void put_head(thk_buffer *out, const char *metric, const char *help) {
    const char *type = strstr(metric, "_duration_") ? "histogram"
                       : strstr(metric, "_total")   ? "counter"
                                                    : "gauge";
    put(out, "# HELP thicket_%s %s\n# TYPE thicket_%s %s\n", metric, help, metric, type);
}

static void put_plain(thk_buffer *out, const char *metric, const char *help, uint64_t value) {
    put_head(out, metric, help);
    put(out, "thicket_%s", metric);
    put_value(out, metric, value);
}

/* `method` may be NULL. */
static void put_durations(thk_buffer *out, const char *metric, const char *method,
                          const Durations *durations) {
    char first[64] = "", only[64] = "";
    if (method) {
        snprintf(first, sizeof first, "method=\"%s\",", method);
        snprintf(only, sizeof only, "{method=\"%s\"}", method);
    }
    uint64_t seen = 0;
    for (size_t i = 0; i < DURATION_BOUND_COUNT; i++) {
        seen += durations->buckets[i];
        put(out, "thicket_%s_bucket{%sle=\"%g\"} %" PRIu64 "\n", metric, first,
            (double)duration_bound_ns(i) / NS_PER_SECOND, seen);
    }
    put(out, "thicket_%s_bucket{%sle=\"+Inf\"} %" PRIu64 "\n", metric, first, durations->count);
    put(out, "thicket_%s_sum%s", metric, only);
    put_value(out, metric, durations->sum_ns);
    put(out, "thicket_%s_count%s %" PRIu64 "\n", metric, only, durations->count);
}

static void put_requests(thk_buffer *out, const Totals *totals) {
    const char *metric = "request_duration_seconds";
    put_head(out, metric, "From reading a request to having its reply.");
    for (size_t id = 0; id < THK_METHOD_COUNT; id++)
        put_durations(out, metric, thk_methods[id].name, &totals->requests[id]);
    put_durations(out, metric, "unknown", &totals->requests[THK_METHOD_COUNT]);
    put_head(out, "request_errors_total", "Requests that were answered with an error.");
    for (int status = THK_OK + 1; status < STATUS_COUNT; status++)
        put(out, "thicket_request_errors_total{code=\"%s\"} %" PRIu64 "\n",
            thk_status_code((thk_status)status), totals->outcomes[status]);
}

static uint64_t world_agents(const World *world) { return world->head.stats.agents; }
static uint64_t world_sleepers(const World *world) { return world->published.sleeping_agents; }
static uint64_t world_memory(const World *world) { return world->published.bytes; }
static uint64_t world_ticks(const World *world) { return world->head.stats.ticks; }
static uint64_t world_busy(const World *world) { return world->busy_ns; }

static void put_worlds(thk_buffer *out, const Service *service, const char *metric,
                       const char *help, uint64_t (*read)(const World *world)) {
    if (service->catalog.worlds) put_head(out, metric, help);
    const World *world = service->catalog.worlds;
    for (size_t i = 0; world && i < MOST_LABELLED_WORLDS; i++, world = world->hh.next) {
        put(out, "thicket_%s{", metric);
        put_label(out, "brain", world->brain->name);
        put_label(out, ",world", world->name);
        put(out, "}");
        put_value(out, metric, read(world));
    }
}

void metrics_append(const Service *service, thk_buffer *out) {
    const Totals *totals = &service->totals;
    put_head(out, "build_info", "The daemon's version.");
    put(out, "thicket_build_info{version=\"" THICKET_VERSION "\"} 1\n");
    put_plain(out, "uptime_seconds", "Time since the start.", uv_hrtime() - service->started_at);
    Figures figures = figures_read(service);
    for (const Figure *figure = figures.items; figure->key; figure++) {
        if (figure->metric) put_plain(out, figure->metric, figure->help, figure->value);
    }
    put_requests(out, totals);
    put_head(out, "tick_duration_seconds", "Applying a tick's updates, and thinking.");
    put_durations(out, "tick_duration_seconds", NULL, &totals->ticks);
    put_head(out, "commit_duration_seconds", "Storing one group of ticks.");
    put_durations(out, "commit_duration_seconds", NULL, &totals->commits);
    put_worlds(out, service, "world_agents", "Agents of a world.", world_agents);
    put_worlds(out, service, "world_sleeping_agents", "Agents that a world's ticks skip for now.",
               world_sleepers);
    put_worlds(out, service, "world_memory_bytes", "Memory that a world holds.", world_memory);
    put_worlds(out, service, "world_ticks_total", "Ticks of a world.", world_ticks);
    put_worlds(out, service, "world_busy_seconds_total", "Time that a world's ticks took.",
               world_busy);
}
