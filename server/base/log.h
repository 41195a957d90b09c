/* The daemon's log. Any thread may write to it. The log never waits for its reader: if
 * standard error is full, the line is dropped and counted. */
#ifndef THICKETD_LOG_H
#define THICKETD_LOG_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG, LOG_LEVEL_COUNT } LogLevel;
extern const char *const log_level_names[LOG_LEVEL_COUNT];

/* Before any other thread starts. Until then the log is text, at LOG_INFO. */
void log_configure(LogLevel most_detailed, bool as_json);

/* Writes one line to standard error, with the time. Whatever the arguments hold, it stays one
 * line of text. */
__attribute__((format(printf, 2, 3))) void log_at(LogLevel level, const char *format, ...);

/* How many lines have been dropped since the start. */
uint64_t log_dropped_lines(void);

#define log_error(...) log_at(LOG_ERROR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_at(LOG_DEBUG, __VA_ARGS__)

/* Limits how often a line is written that clients can cause. All zero is ready. */
typedef struct {
    int64_t second;
    unsigned written, skipped;
} LogThrottle;

/* Whether one more line may be written now. */
bool log_allows(LogThrottle *throttle);

/* Logs how many lines were skipped, once the second in which that happened is over. */
void log_catch_up(LogThrottle *throttle);

#endif
