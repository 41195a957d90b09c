#ifndef THICKETD_LOG_H
#define THICKETD_LOG_H

/* Writes one line to standard error, after the time. Whatever the arguments hold, it stays one
 * line of text. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

#endif
