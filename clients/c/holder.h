/* What the client knows about one world, and what it must do next for it. This file numbers the
 * world's ticks, attaches to the world, resends what the daemon has lost, and refuses ticks that
 * would be wrong. It does no input or output: the outbox asks it for steps and gives it replies.
 *
 * The daemon answers a world's holder before the tick is durable. So the holder keeps each tick in
 * its log until the daemon says that the tick is durable. A client that does not attach stays
 * DETACHED. The daemon answers it only after a sync, so it keeps nothing.
 *
 *   state       event                                          next state
 *   DETACHED    the first tick: an attach succeeds             ATTACHED
 *   any other   the connection is lost                         REATTACHING
 *   ATTACHED    a tick gets `sequence` or `diverged`           REATTACHING
 *   REATTACHING the daemon has every answered tick             ATTACHED
 *   REATTACHING the daemon lacks ticks that the log holds      RESENDING
 *   RESENDING   every resent tick got its first reply again    ATTACHED
 *   REATTACHING or RESENDING: a temporary refusal              PAUSED
 *   PAUSED      thk_holder_resume                              REATTACHING
 *   any         the world is detached, dropped or made anew    DETACHED
 *
 * Apart from the state there may be a refusal. After `sequence` or `diverged`, only a resync is
 * sent, and its success ends the refusal. After `replaced`, no tick is ever sent. */
#ifndef THICKET_CLIENT_HOLDER_H
#define THICKET_CLIENT_HOLDER_H

#include "request.h"
#include "tick_log.h"

typedef enum {
    THK_HOLDER_DETACHED,
    THK_HOLDER_ATTACHED,
    THK_HOLDER_REATTACHING,
    THK_HOLDER_RESENDING,
    THK_HOLDER_PAUSED
} thk_holder_state;

typedef struct {
    const char *world;
    const char *name; /* the client's name as a holder; NULL if it never attaches */

    thk_holder_state state;
    uint64_t epoch;
    bool is_answered_early;
    bool was_missing; /* the daemon has said `not_found` since the last successful tick */
    thk_tick_log log;
    size_t unanswered; /* internal requests that are in flight */

    uint64_t next_seq;       /* 0 while unknown */
    uint64_t last_ticket;    /* the highest that the game has been given */
    thk_error refusal;       /* THK_OK if there is none */
    bool game_knows_refusal; /* one of its requests has failed with it */

    /* The game's tick that has been released and has no reply yet; `seq` is 0 if there is none. */
    struct {
        uint64_t seq;
        bool is_resync;
    } in_flight;
    /* The daemon's position at the last attach, if that was just after the tick in flight. The
     * chain can be checked only once that tick's reply has come. `seq` is 0 otherwise. */
    thk_position unchecked;

    uint64_t next_resend;    /* while RESENDING */
    thk_error pause_reason;  /* while PAUSED */
    bool was_attach_refused; /* while PAUSED; otherwise a resent tick was refused */
} thk_holder;

/* The daemon's reply to one of the world's requests. */
typedef struct {
    thk_value failure, result; /* the error map is nil on success */
    /* Only for a successful tick: */
    thk_value packed_result;
    uint64_t seq, highest_ticket;
} thk_answer;

/* Borrows both texts for as long as the holder lives. */
thk_holder thk_holder_create(const char *world, const char *name);
void thk_holder_free(thk_holder *holder);

/* True if freeing the holder would lose no information. */
bool thk_holder_is_blank(const thk_holder *holder);

/* True while it is attaching again or resending. A reload must wait for that. */
static inline bool thk_holder_is_recovering(const thk_holder *holder) {
    return holder->state == THK_HOLDER_REATTACHING || holder->state == THK_HOLDER_RESENDING;
}

/* ---- Sending ---- */

typedef enum {
    THK_STEP_WAIT,
    THK_STEP_SEND_FIRST,   /* call thk_holder_note_sending, and send the game's request */
    THK_STEP_FAIL_FIRST,   /* the game's request has been given its error */
    THK_STEP_SEND_INTERNAL /* send `*internal`, which the caller now owns */
} thk_step;

/* Decides the next step. `first` is the game's oldest request for the world that has not been sent,
 * or NULL. No request of the game that changes the world may be in flight. */
thk_step thk_holder_next_step(thk_holder *holder, thk_request *first, thk_request **internal);

/* Gives a tick its number, unless it has one. The tick's parameters must be packed. */
void thk_holder_note_sending(thk_holder *holder, thk_request *request);

/* ---- Events ---- */

/* Takes the reply to any request of the holder's world. The holder may take `request->params`.
 * `first` is as for thk_holder_next_step. If `request` or `first` must fail, sets its error and
 * returns it. Otherwise returns NULL. */
thk_request *thk_holder_note_reply(thk_holder *holder, thk_request *request,
                                   const thk_answer *answer, thk_request *first);

/* `notice` is the map of a `durable` notification. */
void thk_holder_note_durable(thk_holder *holder, thk_value notice);

/* The connection is lost, and with it every internal request. */
void thk_holder_note_outage(thk_holder *holder);

/* Ends a pause, if there is one. */
void thk_holder_resume(thk_holder *holder);

#endif
