/* Tells the game's log what a tick left out, and which agents met an error. */
#ifndef THICKET_CLIENT_PROBLEMS_H
#define THICKET_CLIENT_PROBLEMS_H

#include <thicket/client.h>

void thk_log_to_stderr(void *context, const char *line);
void thk_log_problems(const thk_client_def *def, const char *world, const thk_tick_output *tick);

#endif
