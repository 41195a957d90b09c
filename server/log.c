#include "log.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <thicket/wire/text.h>
#include <time.h>

enum { LINES_PER_SECOND = 20 };

const char *const log_level_names[LOG_LEVEL_COUNT] = {"error", "warning", "info", "debug"};

static LogLevel threshold = LOG_INFO;
static bool writes_json;

void log_configure(LogLevel most_detailed, bool as_json) {
    threshold = most_detailed;
    writes_json = as_json;
    json_object_seed(0); /* left to the first use, two threads could race for it */
}

static void write_json(const char *stamp, const char *level, const char *message) {
    json_t *entry = json_pack("{ssssss}", "time", stamp, "level", level, "message", message);
    char *line = entry ? json_dumps(entry, JSON_COMPACT) : NULL;
    if (!line) thk_wire_out_of_memory();
    fprintf(stderr, "%s\n", line);
    free(line);
    json_decref(entry);
}

void log_at(LogLevel level, const char *format, ...) {
    if (level > threshold) return;
    char raw[512], line[1024], stamp[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    thk_wire_escape(line, sizeof line, thk_string(raw));

    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    if (writes_json) write_json(stamp, log_level_names[level], line);
    else fprintf(stderr, "%s %s: %s\n", stamp, log_level_names[level], line);
}

void log_catch_up(LogThrottle *throttle) {
    time_t now = time(NULL);
    if (throttle->second == now) return;
    if (throttle->skipped > 0)
        log_warning("%u more lines like that are left out", throttle->skipped);
    *throttle = (LogThrottle){.second = now};
}

bool log_allows(LogThrottle *throttle) {
    log_catch_up(throttle);
    bool allowed = throttle->written < LINES_PER_SECOND;
    throttle->written += allowed;
    throttle->skipped += !allowed;
    return allowed;
}
