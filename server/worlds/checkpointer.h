/* Looks after worlds between their ticks: writes their images, trims their history, and takes idle
 * worlds out of memory. All of this runs on the loop. */
#ifndef THICKETD_CHECKPOINTER_H
#define THICKETD_CHECKPOINTER_H

#include <uv.h>

#include "storage/history.h"

typedef struct CheckpointJob CheckpointJob;
typedef struct Service Service;
typedef struct World World;

/* What the checkpointer knows of one world. */
typedef struct {
    ImageSummary images;
    uint64_t replay_ns;     /* that the records since the newest image would take */
    uint64_t save_ns;       /* that the newest image took from the world */
    uint64_t retry_at;      /* after a failure */
    uint64_t watched_until; /* the debugger looks at the world until then */
    size_t most_entities;   /* since the world came into memory */
    size_t last_entities;   /* after the last record */
    bool needs_two_images;  /* the stored ones may be damaged, or keep too many records */
    CheckpointJob *job;     /* the one under way, if any */
} CheckpointState;

typedef struct {
    uv_timer_t timer;
    World *next_to_visit;
    size_t visits_left; /* in this period */
    size_t jobs, evictions;
    uint64_t repairs_seen;
    bool is_cleaning_up, is_closing;
} Checkpointer;

void checkpointer_open(Service *service, uv_loop_t *loop);

/* Starts no more jobs, and stops the scheduler after the last. No call may be left. */
void checkpointer_close(Service *service);

/* Tells the checkpointer which images a world has, once the world has its head. */
void checkpointer_adopt(World *world, ImageSummary images);

/* Follows each committed record, with the time that it took to run. */
void checkpointer_note_record(Service *service, World *world, uint64_t ns);

/* Follows a tick that was undone at a memory limit. The world is rebuilt at once, before others
 * take its memory. It also gets an image, so that the next such tick is quick to undo. */
void checkpointer_note_undo(Service *service, World *world);

/* Follows a tick that was refused for lack of disk. The world gets two new images, so that its
 * records can go. */
void checkpointer_note_full_disk(Service *service, World *world);

/* With --in-memory, a world keeps history beyond its last image only while this is called. */
void checkpointer_note_watcher(World *world);

/* The first comes before a world leaves the catalog, and the second before it is freed. */
void checkpointer_skip(Checkpointer *checkpointer, const World *world);
void checkpointer_forget(World *world);

#endif
