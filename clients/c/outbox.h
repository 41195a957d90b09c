/* The requests that have no reply yet. It holds each back until it can be sent so that sending it
 * again is safe, numbers the ticks, and merges those that pile up. */
#ifndef THICKET_CLIENT_OUTBOX_H
#define THICKET_CLIENT_OUTBOX_H

#include <thicket/client.h>

#include "merge.h"

typedef struct thk_line thk_line;

typedef struct thk_request {
    void *tag;
    thk_buffer merged_tags; /* of the earlier ticks that this one carries, oldest first */
    size_t tags_given;      /* how many of those have had their replies */
    bool is_tick;           /* and the client numbers it */
    bool was_written, was_resent;
    size_t size; /* on the wire */

    /* Its outcome, while that waits to be handed over. */
    thk_buffer reply; /* empty if it failed without one */
    size_t reply_values;
    thk_error error;

    /* The rest belongs to the outbox. */
    uint32_t id;
    uint64_t seq;
    thk_line *line;
    bool holds_line, is_barrier, is_repeatable, is_probe;
    uint64_t barriers_before;
    thk_buffer params; /* packed, without `seq`; empty while there is a merge */
    thk_merge *merge;
    size_t charged; /* its share of the outbox's bytes */
    struct thk_request *prev, *next;
    char *world;
    char method[];
} thk_request;

/* All zero is empty. */
typedef struct {
    bool columns, merges;   /* settings */
    thk_line *lines;        /* one per world */
    thk_request *gated;     /* a barrier that waits for the lines to empty, and all after it */
    size_t waiting;         /* the requests in lines */
    thk_request *released;  /* for the daemon, oldest first */
    thk_request *unwritten; /* the first of those that this connection has not been given */
    size_t bytes;
    uint32_t last_id;
    uint64_t barriers;
    thk_buffer spare; /* the memory of an earlier request, which spares the next its page faults */
} thk_outbox;

/* Each returns the request that will have the reply. The parameters are the struct that `table`
 * describes, or without a table a thk_value. */
thk_request *thk_outbox_add(thk_outbox *outbox, const char *method, const thk_param *table,
                            const void *params, void *tag);
thk_request *thk_outbox_add_tick(thk_outbox *outbox, const char *world, const thk_tick_input *input,
                                 void *tag, bool is_awaited);

/* Numbers the world's ticks from the next one that is added. */
void thk_outbox_set_seq(thk_outbox *outbox, const char *world, uint64_t seq);

/* Appends the requests that the connection has not been given. */
void thk_outbox_write(thk_outbox *outbox, thk_buffer *out);

/* The released request with that id, or NULL. */
thk_request *thk_outbox_find(const thk_outbox *outbox, uint64_t id);

/* Takes note of the reply to `request`, whose error map is `failure`, and lets others follow.
 * Gives up the request that the reply concludes; NULL if it concludes none. */
thk_request *thk_outbox_settle(thk_outbox *outbox, thk_request *request, thk_value failure);

/* After a lost connection: makes every request unwritten, and gives up a list of those that must
 * not be sent twice. */
thk_request *thk_outbox_rewind(thk_outbox *outbox);

/* Gives up a list of every request, each world's in order, and frees the rest. */
thk_request *thk_outbox_drain(thk_outbox *outbox);

/* For one that has been given up. */
void thk_request_free(thk_request *request);

#endif
