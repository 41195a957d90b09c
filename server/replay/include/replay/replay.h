/* Rebuilds a world at any tick, from an image and what happened after it. Recovery, `thicket
 * replay` and anything else that looks into the past all come through replay_until. */
#ifndef THICKET_REPLAY_REPLAY_H
#define THICKET_REPLAY_REPLAY_H

#include <replay/live_world.h>

/* The numbers are stored in recordings. */
typedef enum { ENTRY_END, ENTRY_IMAGE, ENTRY_TICK, ENTRY_RELOAD } EntryKind;

typedef struct {
    EntryKind kind;
    thk_value source; /* of an image's or a reload's brain */
    /* An image's snapshot, or the packed parameters of a tick. Those of a reload are the map
     * {discard}, or no bytes at all if release 0.1.0 stored the reload. */
    thk_value bytes;
    uint64_t reply_hash; /* of a tick's packed result */
    uint64_t revision;   /* of the engine that ran a tick; 0 if that engine logged no searches */
    thk_value searches;  /* the tick's search log */
} Entry;

/* Gives an image, then ticks and reloads, then ENTRY_END. An entry lasts until the next. */
typedef struct History History;
struct History {
    thk_status (*next)(History *history, Entry *entry, thk_error *error);
};

/* Reads the next entry. It fails unless the first entry, and only the first, is an image. */
thk_status history_read(History *history, bool is_first, Entry *entry, thk_error *error);

/* The caller sets the first group of members, and leaves the rest zero. */
typedef struct {
    History *history;
    TickResources *resources;
    /* Optional: where the history has this source, this brain is used, and nothing is compiled. */
    thk_value known_source;
    thk_brain *known_brain;
    bool is_edited; /* `known_brain` is an edit of that source, so replies may differ */
    /* The world already differs from the one that the game saw. Replies are not compared, and the
     * game's results are left out, because their tickets may now belong to other actions. */
    bool has_diverged;

    LiveWorld world; /* the caller may take it, leaving zero */
    TickReport last_tick;
    uint64_t reloads;
    bool has_ended;
    bool is_in_first_release; /* release 0.1.0 stored the last entry that was followed */
    bool has_known_brain;     /* the world is under `known_brain` */
    thk_buffer arena, reply;
} Replay;

#define REPLAY_TO_END UINT64_MAX

/* Goes on until the world has ticked `tick` times in its life, or the history ends. A reply that
 * differs from the history's is an error. It may be called again with a later tick. After an error
 * that has left a world, it goes on with the next entry.
 *
 * A tick of this engine's revision searches for plans again. A tick of another revision takes the
 * results of its searches from its log. */
thk_status replay_until(Replay *replay, uint64_t tick, thk_error *error);

/* Moves the world to the brain with this source, as a reload in the history does. */
thk_status replay_reload(Replay *replay, thk_value source, const thk_reload_def *def,
                         thk_error *error);

/* How many times the world has ticked in its life. It must have been rebuilt. */
uint64_t replay_tick(const Replay *replay);

void replay_free(Replay *replay);

#endif
