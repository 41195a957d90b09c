/* Who may tick a world, and whose replies need not wait for a sync.
 *
 * A world's *holder* is the game that has attached to it. The holder keeps its ticks until it hears
 * that they are durable, and sends them again after a power cut. So it is answered early.
 *
 * A world's *epoch* rises whenever another game attaches or resyncs. A connection that last wrote
 * under an earlier epoch belongs to a game that has been replaced, and its ticks are refused.
 *
 * After a crash a world with a holder is *held*: nothing else may change it until the holder has
 * sent its ticks again, since a change that came first would alter their replies. */
#ifndef THICKETD_HOLDERS_H
#define THICKETD_HOLDERS_H

#include <uv.h>

#include "storage/store.h"

typedef struct Service Service;
typedef struct World World;
typedef struct WorldWriter WorldWriter; /* one connection's standing in one world */

/* A connection, as far as this file knows it. All of it belongs to the loop. */
typedef struct WriterClient WriterClient;
struct WriterClient {
    /* Takes `message`. Neither function frees the client, or calls anything in this file. */
    void (*notify)(WriterClient *client, thk_buffer message);
    void (*disconnect)(WriterClient *client, const thk_error *why);
    WorldWriter *writers;
};

/* A tick that may not be durable yet. */
typedef struct {
    uint64_t commit, seq, chain;
} TickCommit;

/* A world's part. All zero has no holder. */
typedef struct {
    /* These belong to the world's mailbox. */
    uint64_t epoch;
    thk_buffer name;      /* empty without a holder */
    bool is_new;          /* that name first attached after the daemon started */
    uint64_t held_until;  /* in nanoseconds; 0 if the world is not held */
    uint64_t awaited_seq; /* the hold ends with this tick */

    /* The holder's open connection, or NULL. The loop clears it, so it is only compared. */
    _Atomic(WorldWriter *) connected;

    /* These belong to the loop. */
    WorldWriter *writers;
    uint64_t barrier;           /* the last commit that the holder could not send again */
    TickCommit syncing, latest; /* the next to tell the holder of, and the newest */
    uint64_t syncing_since;     /* in loop time */
    bool has_undurable;
    World *prev, *next; /* among the worlds that have undurable ticks */
} HolderState;

typedef struct {
    uv_timer_t timer; /* runs while the list is not empty */
    World *undurable;
} Holders;

/* ---- On the loop ---- */

void holders_open(Service *service, uv_loop_t *loop);
void holders_close(Service *service);

/* For a world that was found in the store. */
void holders_restore(Service *service, World *world, StoredHolder stored);
/* No job may be running. */
bool holders_is_any_held(const Service *service);

/* Creates the writer if need be. It lives until the client or the world is forgotten. */
WorldWriter *holders_find_writer(World *world, WriterClient *client);
void holders_forget_client(WriterClient *client);
void holders_forget_world(Service *service, World *world);

/* Follows a change that no holder could send again. Returns the commit that its reply waits for. */
uint64_t holders_add_barrier(Service *service, World *world);

/* Follows a committed tick, while the world's mailbox is still kept. Returns the commit that its
 * reply waits for. */
uint64_t holders_note_tick(Service *service, World *world, WorldWriter *writer, TickIdentity tick);

/* The same for a tick that was answered from its stored reply. */
uint64_t holders_note_resend(Service *service, World *world, WorldWriter *writer,
                             TickIdentity tick);

/* After a failed sync: closes the connections of the holders whose ticks are not durable. */
void holders_disconnect_all(Service *service);

/* ---- From the world's mailbox ---- */

/* THK_REPLACED if another game has taken the world from this writer. THK_SEQUENCE for a numbered
 * tick of a new connection while the holder is connected. */
thk_status holders_check_writer(const World *world, const WorldWriter *writer, TickIdentity tick,
                                thk_error *error);

/* THK_IN_USE if the world is held for another than `writer`, which may be NULL. */
thk_status holders_check_hold(const World *world, const WorldWriter *writer, thk_error *error);

/* Comes before a resync is committed. A resync by another than the holder takes the world over. */
thk_status holders_prepare_resync(Service *service, World *world, WorldWriter *writer,
                                  thk_error *error);

/* `params` are those of world.attach. */
thk_status holders_attach(Service *service, World *world, WorldWriter *writer,
                          const thk_params *params, thk_error *error);
/* Changes nothing unless `writer` is the holder. */
thk_status holders_detach(Service *service, World *world, WorldWriter *writer, thk_error *error);

#endif
