/* What is kept about a world while somebody looks at it. */
#ifndef THICKETD_DEBUGGER_SESSION_H
#define THICKETD_DEBUGGER_SESSION_H

#include "views.h"

typedef struct Session Session;
struct Session {
    HistorySource past;
    /* One for frames and one for stretches, so that neither undoes the other's work. */
    Player frame_player, range_player;
    Thought thought;
    uint64_t used_at;
    Session *prev, *next;
    thk_buffer name;
};

/* It knows nothing yet. `registry` allows tracing. */
Session *session_create(thk_value name, const thk_registry *registry, const Limits *limits,
                        const atomic_bool *is_interrupted);
void session_destroy(Session *session);

/* Catches up with the daemon's world of its name. */
thk_status session_follow(Session *session, Service *service, LoopCalls *loop_calls,
                          thk_error *error);

/* Plays it through once, which checks it and leaves keyframes all along. A recording that does
 * not replay to its end is cut off before its first difference. The frame player is then at the
 * last tick. */
thk_status session_read_recording(Session *session, const char *path, thk_error *error);

#endif
