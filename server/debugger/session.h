/* What is kept about a world while somebody looks at it. */
#ifndef THICKETD_DEBUGGER_SESSION_H
#define THICKETD_DEBUGGER_SESSION_H

#include "debugger/views.h"

typedef struct Session Session;
struct Session {
    HistorySource world_history;
    /* Frames and ranges each have a player, so that one does not move the other's. */
    Player frame_player, range_player;
    LatestThink thought;
    uint64_t used_at;
    Session *prev, *next;
    thk_buffer name;
};

/* Creates an empty session. `registry` must allow tracing. */
Session *session_create(thk_value name, const thk_registry *registry, const Limits *limits,
                        const atomic_bool *is_interrupted);
void session_destroy(Session *session);

/* The most memory that the session is expected to take. */
size_t session_bytes(const Session *session);

/* Updates the session from the daemon's world that has the session's name. */
thk_status session_follow(Session *session, Service *service, LoopCalls *loop_calls,
                          thk_error *error);

/* Plays the whole recording once, which checks it and adds keyframes. A recording that does not
 * replay to its end is cut off before its first difference. The frame player is then at the last
 * tick. */
thk_status session_read_recording(Session *session, const char *path, thk_error *error);

#endif
