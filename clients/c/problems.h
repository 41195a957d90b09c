/* Tells the game's log of outages, of what a tick left out, and of agents that met an error. */
#ifndef THICKET_CLIENT_PROBLEMS_H
#define THICKET_CLIENT_PROBLEMS_H

#include <thicket/client.h>

void thk_log_to_stderr(void *context, const char *line);
__attribute__((format(printf, 2, 3))) void thk_log_line(const thk_client_def *def,
                                                        const char *format, ...);
void thk_log_problems(const thk_client_def *def, const char *world, const thk_tick_output *tick);

#endif
