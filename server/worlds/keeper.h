/* Looks after stored worlds between their ticks: writes their images, trims their history, and puts
 * idle ones out of memory. All of this runs on the loop. */
#ifndef THICKETD_KEEPER_H
#define THICKETD_KEEPER_H

#include "scheduler.h"
#include "storage/store.h"

typedef struct Chore Chore;
typedef struct Service Service;
typedef struct World World;

/* What the keeper knows of one world. */
typedef struct {
    Shelf shelf;
    uint64_t replay_ns; /* that the steps since the newest image would take */
    uint64_t save_ns;   /* that the newest image took from the world */
    uint64_t retry_at;  /* after a failure */
    Chore *chore;       /* the one under way, if any */
} Upkeep;

typedef struct {
    uv_timer_t timer;
    World *next_to_visit;
    size_t visits_left; /* in this period */
    size_t chores, departures;
    bool is_tidying, is_closing;
} Keeper;

void keeper_open(Service *service, uv_loop_t *loop);

/* Starts no more chores, and stops the scheduler after the last. No call may be left. */
void keeper_close(Service *service);

/* Follows each committed step, with the time that it took to run. */
void keeper_note_step(Service *service, World *world, uint64_t ns);

/* For a world that was found in the store, once it has its mark. */
void keeper_note_recovery(World *world, Shelf shelf);

/* Follows the last job of a world that is about to be freed. */
void keeper_forget(World *world);

/* Whether it has steps since its newest image, and can be rebuilt. */
bool keeper_lacks_image(const World *world);

#endif
