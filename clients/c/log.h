/* Writes to the game's log: outages, rejected values and the agents' errors. */
#ifndef THICKET_CLIENT_LOG_H
#define THICKET_CLIENT_LOG_H

#include <thicket/client.h>

void thk_log_to_stderr(void *context, const char *line);
__attribute__((format(printf, 2, 3))) void thk_log_line(const thk_client_def *def,
                                                        const char *format, ...);
void thk_log_problems(const thk_client_def *def, const char *world, const thk_tick_output *tick);

#endif
