/* Where the daemon keeps its brains and the history of its worlds. One store uses SQLite, and
 * another uses memory.
 *
 * A world's history is a log of records, one for each tick and each reload. An image holds the
 * whole world at one position of that log. An image and the records after it rebuild the world.
 *
 * Any thread may call the methods. Each method blocks, and makes its change whole or not at all.
 * A change is *committed* when the method returns: it survives a crash of the daemon. It is
 * *durable* after a later sync: it also survives a power cut. No method waits for a sync. The store
 * reports each sync through `on_sync`. */
#ifndef THICKETD_STORAGE_STORE_H
#define THICKETD_STORAGE_STORE_H

#include <replay/replay.h>
#include <stdatomic.h>

/* A place in a world's log, and what the world was like there. It is enough to list a world without
 * loading it. */
typedef struct {
    uint64_t position; /* the number of records so far */
    uint64_t logged;   /* the bytes of those records, trimmed ones included */
    uint64_t next_seq;
    uint64_t chain; /* see thk_chain_next */
    thk_world_stats stats;
} LogPosition;

/* A stored record takes about this much besides its request and its search log. */
enum { RECORD_OVERHEAD_BYTES = 120 };

typedef struct LogRecord LogRecord;
struct LogRecord {
    int64_t world;
    LogPosition head;       /* after this record */
    Entry entry;            /* a tick or a reload */
    LogRecord *prev, *next; /* to store several at once */
};

typedef struct {
    thk_value name, source;
    int64_t source_id; /* 0 until it is stored */
} StoredBrain;

/* The game that a world answers early. */
typedef struct {
    uint64_t epoch; /* rises whenever another game takes the world over */
    thk_value name; /* nil if the world has no holder */
} StoredHolder;

typedef struct {
    int64_t id;
    thk_value name, brain;
    StoredHolder holder;
} StoredWorld;

typedef struct {
    int64_t world;
    LogPosition head;
    const StoredBrain *brain;
    thk_buffer snapshot; /* the store may take it, and leave it empty */
    bool has_spare;      /* it is stored twice, because the world has no good older image */
} NewImage;

typedef struct {
    int64_t id;
    LogPosition head;
    uint64_t size;
} ImageInfo;

/* The memory that an Entry from the store points into. All zero is empty. */
typedef struct {
    thk_buffer source, bytes, searches;
} EntryBuffers;

typedef struct {
    void (*brain)(void *context, const StoredBrain *brain);
    void (*world)(void *context, const StoredWorld *world);
    void *context;
} StoreVisitor;

typedef struct Store Store;

/* A failure of the disk is THK_STORAGE. Data that is damaged is THK_BAD_REQUEST. */
typedef struct {
    /* With `is_settled`, the next start finds `was_settled`. */
    void (*close)(Store *store, bool is_settled);

    /* Sets `source_id`. `reloads` has a record for each world of a brain that this replaces. */
    thk_status (*put_brain)(Store *store, StoredBrain *brain, const LogRecord *reloads,
                            thk_error *error);
    /* Sets the image's `world` to the new id. Stores the brain too, if it is not stored yet. */
    thk_status (*add_world)(Store *store, thk_value name, StoredBrain *brain, NewImage *image,
                            thk_error *error);
    thk_status (*erase_world)(Store *store, int64_t world, thk_error *error);

    thk_status (*add_ticks)(Store *store, const LogRecord *ticks, thk_error *error);
    /* One image is written in short steps, between the commits of ticks. Several images share one
     * commit. An image of an erased world is skipped. */
    thk_status (*add_images)(Store *store, NewImage *images, size_t count, thk_error *error);
    /* Deletes the images before `position`, and the records up to it, in short steps. */
    thk_status (*delete_before)(Store *store, int64_t world, uint64_t position, thk_error *error);

    /* Fills `images` with ImageInfo, oldest first. */
    thk_status (*list_images)(Store *store, int64_t world, thk_buffer *images, thk_error *error);
    /* THK_NOT_FOUND if the image has been deleted. */
    thk_status (*read_image)(Store *store, int64_t world, const ImageInfo *image,
                             EntryBuffers *buffers, thk_error *error);
    /* Reads the first record after `position`, and sets record->head.position even if that record
     * is damaged. THK_NOT_FOUND if there is none. */
    thk_status (*read_record)(Store *store, int64_t world, uint64_t position, LogRecord *record,
                              EntryBuffers *buffers, thk_error *error);
} StoreMethods;

/* The further methods of a store whose data outlives the daemon. They serve a later start. */
typedef struct {
    /* Shows every brain, then every world. The visitor borrows them, and must not use the store. */
    thk_status (*list)(Store *store, StoreVisitor visitor, thk_error *error);
    /* Moves `head` forward to the world's last record, if that is later. */
    thk_status (*read_head)(Store *store, int64_t world, LogPosition *head, thk_error *error);

    thk_status (*drop_brain)(Store *store, thk_value name, thk_error *error);
    /* Gives up the world's name. Its data stays until erase_world, or the next start. */
    thk_status (*drop_world)(Store *store, int64_t world, thk_error *error);
    thk_status (*set_holder)(Store *store, int64_t world, StoredHolder holder, thk_error *error);
    /* Keeps the bytes durably beside the data, for people to look at. */
    thk_status (*keep_file)(Store *store, const char *name, thk_buffer bytes, thk_error *error);

    /* Starts a sync of all that is committed, and returns at once. */
    void (*request_sync)(Store *store);
    uint64_t (*file_bytes)(Store *store);
} PersistenceMethods;

/* Called on a thread of the store, after a sync has ended or failed. */
typedef struct {
    void (*on_sync)(void *context);
    void *context;
} StoreListener;

struct Store {
    const StoreMethods *methods;
    const PersistenceMethods *persistence; /* NULL if the data ends with the daemon */
    /* The last daemon left every answered tick durable, so no holder has any to send again. */
    bool was_settled;

    /* The store changes the rest at any time. Commits are numbered from 1, and every commit up to
     * `durable` is durable. A store that needs no syncs leaves both at 0. */
    _Atomic uint64_t committed, durable;
    _Atomic uint64_t unsynced_bytes;
    /* A sync has failed, so the commits after `durable` may or may not last. Every change is
     * refused until the store has made them durable in another way. */
    atomic_bool has_failed_sync;
    _Atomic uint64_t used_bytes, capacity_bytes;
    _Atomic uint64_t syncs, failed_syncs, repairs;
};

#endif
