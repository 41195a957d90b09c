/* A private copy of a world, with a traceable brain. It can be moved to any tick of the world's
 * history. */
#ifndef THICKETD_DEBUGGER_PLAYER_H
#define THICKETD_DEBUGGER_PLAYER_H

#include <thicket/debug.h>

#include "debugger/history_source.h"

/* An agent to trace. */
typedef struct {
    bool is_chosen;
    uint64_t id;
} TracedAgent;

typedef struct {
    History history; /* must be first: callbacks cast it to this struct */
    HistorySource *world_history;
    const atomic_bool *is_interrupted;
    TickResources resources;

    Replay replay;
    int64_t world_id;
    uint64_t position;
    const Keyframe *first_keyframe; /* set while the player starts from a keyframe */
    StoredHistory stored;

    thk_buffer source; /* of the brain that it has now */
    thk_brain *brain;
    uint64_t brain_hash;

    TracedAgent traced;
    bool has_trace; /* the workspace holds the traced agent's trace of the current tick */
    uint64_t unsaved_ns, save_ns;
    size_t most_keyframe_bytes; /* the owner sets it */
} Player;

/* `settings` has no workspace. The player points into itself, so it must not be moved. */
void player_open(Player *player, HistorySource *world_history, TickResources settings,
                 const atomic_bool *is_interrupted);
void player_close(Player *player);

/* Puts the world in its state after `tick`. The oldest stored tick has no trace. */
thk_status player_seek(Player *player, uint64_t tick, TracedAgent traced, thk_error *error);

/* The trace of the current tick. It is empty unless `has_trace` is set. */
thk_trace player_trace(const Player *player);

/* As agent.inspect; nil if there is no such entity. */
thk_value player_inspect(Player *player, uint64_t agent);

/* Adds a keyframe at the current tick, unless there is one. */
void player_add_keyframe(Player *player);

#endif
