#include "base/log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <thicket/wire/text.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

enum { LINES_PER_SECOND = 20 };

const char *const log_level_names[LOG_LEVEL_COUNT] = {"error", "warning", "info", "debug"};

static LogLevel threshold = LOG_INFO;
static bool writes_json;
static int output = STDERR_FILENO;
static _Atomic uint64_t dropped_lines, unreported_lines;

void log_configure(LogLevel most_detailed, bool as_json) {
    threshold = most_detailed;
    writes_json = as_json;
    json_object_seed(0); /* otherwise two threads could race to seed it */

    /* A pipe or a terminal is opened again, because O_NONBLOCK on standard error itself would also
     * affect the other programs that share it. */
    uv_handle_type kind = uv_guess_handle(STDERR_FILENO);
    if (kind != UV_TTY && kind != UV_NAMED_PIPE) return;
    int own = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (own >= 0) output = own;
}

static char *format_json(const char *stamp, const char *level, const char *message) {
    json_t *entry = json_pack("{ssssss}", "time", stamp, "level", level, "message", message);
    char *line = entry ? json_dumps(entry, JSON_COMPACT) : NULL;
    if (!line) thk_wire_out_of_memory();
    json_decref(entry);
    return line;
}

/* A line is shorter than PIPE_BUF, so a pipe takes all of it or nothing. */
static bool write_line(LogLevel level, const char *raw_message) {
    char message[1024], stamp[32], line[3 * sizeof message];
    thk_wire_escape(message, sizeof message, thk_string(raw_message));
    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    if (writes_json) {
        char *json = format_json(stamp, log_level_names[level], message);
        snprintf(line, sizeof line, "%s\n", json);
        free(json);
    } else {
        snprintf(line, sizeof line, "%s %s: %s\n", stamp, log_level_names[level], message);
    }
    struct pollfd room = {output, POLLOUT};
    return poll(&room, 1, 0) == 1 && write(output, line, strlen(line)) == (ssize_t)strlen(line);
}

static void report_dropped_lines(void) {
    uint64_t count = atomic_exchange(&unreported_lines, 0);
    char message[96];
    snprintf(message, sizeof message, "lines dropped because the log was not read: %" PRIu64,
             count);
    if (count > 0 && !write_line(LOG_WARNING, message)) unreported_lines += count;
}

void log_at(LogLevel level, const char *format, ...) {
    if (level > threshold) return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_dropped_lines();
    if (write_line(level, message)) return;
    dropped_lines++;
    unreported_lines++;
}

uint64_t log_dropped_lines(void) { return dropped_lines; }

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
