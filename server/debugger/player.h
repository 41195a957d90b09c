/* A private copy of a world, with a traceable brain, that can be wound to any tick of its past. */
#ifndef THICKETD_DEBUGGER_PLAYER_H
#define THICKETD_DEBUGGER_PLAYER_H

#include <thicket/debug.h>

#include "history_source.h"

/* An agent to trace. */
typedef struct {
    bool is_chosen;
    uint64_t id;
} Subject;

typedef struct {
    History history; /* first, so that it leads back here */
    HistorySource *past;
    const atomic_bool *is_interrupted;
    TickResources resources;

    Replay replay;
    int64_t world_id;
    uint64_t position;
    const Keyframe *opening; /* while it starts from one */
    StoredHistory stored;

    thk_buffer source; /* of the brain that it has now */
    thk_brain *brain;
    uint64_t brain_hash;

    Subject subject;
    bool is_fresh; /* the workspace still holds the subject's trace of the tick that it is at */
    uint64_t unsaved_ns, save_ns;
} Player;

/* `settings` has no workspace. The player must stay where it is. */
void player_open(Player *player, HistorySource *past, TickResources settings,
                 const atomic_bool *is_interrupted);
void player_close(Player *player);

/* Leaves the world as this tick left it. The past's first tick has no trace. */
thk_status player_seek(Player *player, uint64_t tick, Subject subject, thk_error *error);

/* Of the tick that it is at; empty unless it is fresh. */
thk_trace player_trace(const Player *player);

/* As agent.inspect; nil if there is no such entity. */
thk_value player_inspect(Player *player, uint64_t agent);

/* Makes a keyframe of where it is, unless there is one. */
void player_keep(Player *player);

#endif
