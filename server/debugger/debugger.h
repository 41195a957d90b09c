/* Answers the page's queries. It works on copies of the worlds, on the HTTP threads. */
#ifndef THICKETD_DEBUGGER_H
#define THICKETD_DEBUGGER_H

#include "base/loop_call.h"
#include "worlds/service.h"

typedef struct Debugger Debugger;

/* The arguments in a URL's query. `find` gives text, or nil. */
typedef struct {
    thk_value (*find)(void *context, const char *name);
    void *context;
} Arguments;

/* Reads the recording, if the daemon was given one. Logs why, and returns NULL, if it fails. */
Debugger *debugger_open(Service *service, LoopCalls *loop_calls);

/* Off the loop. The topics are "worlds", "frame" and "range". */
thk_status debugger_answer(Debugger *debugger, const char *topic, Arguments arguments,
                           thk_buffer *json, thk_error *error);

/* Makes every replay fail from now on. */
void debugger_interrupt(Debugger *debugger);

/* No query may be under way. */
void debugger_close(Debugger *debugger);

#endif
