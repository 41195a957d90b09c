/* One request, from the moment when it is added until its outcome is handed to the game. */
#ifndef THICKET_CLIENT_REQUEST_H
#define THICKET_CLIENT_REQUEST_H

#include <thicket/client.h>

#include "merge.h"

/* What a request means for the client's record of its world. */
typedef enum {
    THK_REQUEST_OTHER,
    THK_REQUEST_TICK,       /* the client gives it a number */
    THK_REQUEST_PLAIN_TICK, /* a plain call of world.tick, which is sent as the game wrote it */
    THK_REQUEST_CREATE,
    THK_REQUEST_RESTORE,
    THK_REQUEST_DROP,
    THK_REQUEST_FLUSH,
    THK_REQUEST_DETACH,
    /* The client makes the rest by itself. The game never sees their replies. */
    THK_REQUEST_PROBE, /* a tick that the daemon must refuse, to learn the next number */
    THK_REQUEST_ATTACH,
    THK_REQUEST_LOG_FLUSH, /* empties a log that has grown too large */
    THK_REQUEST_RESEND     /* an answered tick that the daemon has lost */
} thk_request_kind;

typedef struct thk_world_queue thk_world_queue;

typedef struct thk_request {
    thk_request_kind kind;
    bool is_resync;
    uint64_t seq;      /* of a tick; 0 until it is known */
    bool is_numbered;  /* the client has added `seq` to `params`, which now never change */
    thk_buffer params; /* the packed map; empty while there is a merge */

    void *tag;
    thk_buffer merged_tags; /* of the earlier ticks that this one carries, oldest first */
    size_t tags_given;      /* how many of those ticks have had their replies */
    bool was_written, was_resent;
    size_t size; /* on the wire */

    /* The request's outcome, until the game takes it. */
    thk_buffer reply; /* empty if it failed without one */
    size_t reply_values;
    thk_error error;

    /* The rest belongs to the outbox. */
    uint32_t id;
    thk_world_queue *queue;
    bool blocks_queue, changes_brain, is_resendable;
    uint64_t brain_changes_before;
    thk_merge *merge;
    size_t counted_bytes; /* its share of the outbox's bytes */
    struct thk_request *prev, *next;
    char *world;
    char method[];
} thk_request;

static inline bool thk_request_is_tick(const thk_request *request) {
    return request->kind == THK_REQUEST_TICK || request->kind == THK_REQUEST_PLAIN_TICK;
}

static inline bool thk_request_is_internal(const thk_request *request) {
    return request->kind >= THK_REQUEST_PROBE;
}

/* `world` is empty for a request that names none. */
thk_request *thk_request_create(const char *method, const char *world);
void thk_request_free(thk_request *request);

/* Adds `seq` to a tick's parameters, and `last_ticket` unless that is 0. */
void thk_request_number(thk_request *tick, uint64_t seq, uint64_t last_ticket);

/* Folds `input` into a tick that has not been sent. False, with nothing changed, if `input` must be
 * a tick of its own. */
bool thk_request_merge(thk_request *tick, const thk_tick_input *input);

#endif
