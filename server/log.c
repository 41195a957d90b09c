#include "log.h"

#include <stdarg.h>
#include <stdio.h>
#include <thicket/wire/text.h>
#include <time.h>

enum { LINES_PER_SECOND = 20 };

void log_line(const char *format, ...) {
    char raw[512], line[1024], stamp[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    thk_wire_escape(line, sizeof line, thk_string(raw));

    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    fprintf(stderr, "%s %s\n", stamp, line);
}

void log_catch_up(LogThrottle *throttle) {
    time_t now = time(NULL);
    if (throttle->second == now) return;
    if (throttle->skipped > 0) log_line("%u more lines like that are left out", throttle->skipped);
    *throttle = (LogThrottle){.second = now};
}

bool log_allows(LogThrottle *throttle) {
    log_catch_up(throttle);
    bool allowed = throttle->written < LINES_PER_SECOND;
    throttle->written += allowed;
    throttle->skipped += !allowed;
    return allowed;
}
