#ifndef THICKETD_LOG_H
#define THICKETD_LOG_H

#include <stdbool.h>
#include <stdint.h>

/* Writes one line to standard error, after the time. Whatever the arguments hold, it stays one
 * line of text. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

/* Keeps a kind of line that clients can cause from flooding the log. All zero is ready. */
typedef struct {
    int64_t second;
    unsigned written, skipped;
} LogThrottle;

/* Whether one more line may be written now. */
bool log_allows(LogThrottle *throttle);

/* Says how many were skipped, once their second is over. */
void log_catch_up(LogThrottle *throttle);

#endif
