/* What the daemon keeps on disk. Any thread may call these; each blocks, and a change is committed
 * when it returns THK_OK.
 *
 * A world's life is a row of steps: its creation, then its ticks and reloads. Some steps also have
 * an image of the world as they left it. */
#ifndef THICKETD_STORAGE_STORE_H
#define THICKETD_STORAGE_STORE_H

#include "history/replay.h"

typedef struct Database Store;

/* Where a step left its world. It is enough to list a world without loading it. */
typedef struct {
    uint64_t position; /* 0 for the creation */
    uint64_t logged;   /* bytes that the steps so far have taken, trimmed ones included */
    uint64_t next_seq;
    thk_world_stats stats; /* `bytes` is not stored */
} Mark;

/* A row, with its place in the index, takes about this much besides its request. */
enum { STEP_BYTES = 80 };

typedef struct Step Step;
struct Step {
    int64_t world;
    Mark mark;
    thk_value request; /* a tick's packed parameters; nil for the others */
    uint64_t reply_hash;
    Step *prev, *next; /* to store several at once */
};

/* What a world's images amount to. */
typedef struct {
    uint64_t position, logged, size; /* of the newest */
    uint64_t older_bytes;            /* of all before it, which only a look into the past needs */
} Shelf;

typedef struct {
    thk_value name, source;
    int64_t source_id; /* 0 until it is stored */
} StoredBrain;

typedef struct {
    int64_t id;
    thk_value name, brain;
    Mark mark;
    Shelf shelf;
} StoredWorld;

Store *store_open(const char *folder, uint32_t max_mebibytes, thk_error *error);
void store_close(Store *store);

typedef struct {
    void (*brain)(void *context, const StoredBrain *brain);
    void (*world)(void *context, const StoredWorld *world);
    void *context;
} StoreVisitor;

/* Shows every brain, then every world. The visitor borrows them, and must not use the store. */
thk_status store_list(Store *store, StoreVisitor visitor, thk_error *error);

/* ---- Changes: each happens whole or not at all ---- */

/* Sets `source_id`. `reloads` has a step for each world of a brain that this replaces. */
thk_status store_put_brain(Store *store, StoredBrain *brain, const Step *reloads, thk_error *error);
thk_status store_drop_brain(Store *store, thk_value name, thk_error *error);

/* Sets the world's `id` and `shelf`. Stores the brain too, if it is not stored yet. */
thk_status store_add_world(Store *store, StoredWorld *world, StoredBrain *brain,
                           thk_buffer snapshot, thk_error *error);

/* Gives up the world's name. Its data stays until store_erase_world, or the next start. */
thk_status store_drop_world(Store *store, int64_t world, thk_error *error);
thk_status store_erase_world(Store *store, int64_t world, thk_error *error);

thk_status store_add_ticks(Store *store, const Step *ticks, thk_error *error);

/* ---- Images and the window of history ---- */

/* A world as its stored step at `position` left it. */
typedef struct {
    int64_t world;
    uint64_t position;
    int64_t source_id;
    thk_buffer snapshot;
} Image;

/* Writes them all in one commit, for which all others wait. An image is skipped if its step has one
 * already, or has been erased. */
thk_status store_add_images(Store *store, const Image *images, size_t count, thk_error *error);

/* The rest work in short turns, between others' commits. */

thk_status store_add_image(Store *store, const Image *image, thk_error *error);

/* Forgets the oldest history until `older_bytes` is at most `most`, and fills `shelf`. */
thk_status store_trim(Store *store, int64_t world, uint64_t most, Shelf *shelf, thk_error *error);

/* Gives the tick of the image that store_history would start with. */
thk_status store_find_image(Store *store, int64_t world, uint64_t tick, uint64_t *found,
                            thk_error *error);

/* Reads a world's history for replay_until. It is THK_NOT_FOUND if a part has been trimmed. */
typedef struct {
    History history; /* first, so that it leads back here */
    Store *store;
    int64_t world;
    uint64_t tick;
    bool is_past_image;
    uint64_t position, end; /* of the step that was read last, and of the one to end with */
    thk_buffer source, bytes;
} StoredHistory;

/* Starts with the newest image that is not later than `tick`, or else with the oldest. */
StoredHistory store_history(Store *store, int64_t world, uint64_t tick, uint64_t end);
/* Starts with the step after `position`. */
StoredHistory store_history_after(Store *store, int64_t world, uint64_t position, uint64_t end);
void stored_history_free(StoredHistory *history);

#endif
