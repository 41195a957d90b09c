/* The requests that have no reply yet. The outbox delays each request until resending it would be
 * safe, and merges the ticks that are waiting. Each world's holder says which other requests must
 * be sent first, and which must not be sent at all.
 *
 * A request moves from `incoming` to its world's queue, and from there to `released`. A released
 * request may be written to the connection. After a lost connection, all requests start again from
 * `incoming`, in the same order. */
#ifndef THICKET_CLIENT_OUTBOX_H
#define THICKET_CLIENT_OUTBOX_H

#include "holder.h"

typedef struct {
    const thk_client_def *def;
    char holder_name[33];
    thk_world_queue *queues; /* one per world */
    thk_request *incoming;   /* a change of a brain that waits for the queues to empty, and the
                                requests after it */
    size_t waiting;          /* the number of requests in the queues */
    size_t recovering;       /* the number of queues whose holders are recovering */
    thk_request *released;   /* for the daemon, oldest first */
    thk_request
        *unwritten; /* the first released request that is not written to this connection yet */
    size_t unwritten_bytes; /* of the parameters that were released since the last writing */
    /* The requests that have failed without a reply, oldest first. The caller takes them from here.
     */
    thk_request *failed;
    bool wants_retry; /* a holder has paused, so thk_outbox_retry must be called a little later */
    size_t bytes;
    uint32_t last_id;
    uint64_t brain_changes;
    thk_buffer spare; /* an earlier request's memory, reused to avoid page faults */
} thk_outbox;

/* Borrows `def`. The outbox must not move afterwards. */
void thk_outbox_init(thk_outbox *outbox, const thk_client_def *def);

/* The outbox must hold no request; see thk_outbox_fail_all. */
void thk_outbox_free(thk_outbox *outbox);

/* Each of these returns the request that will have the reply. */
thk_request *thk_outbox_add(thk_outbox *outbox, const char *method, thk_value params, void *tag);
thk_request *thk_outbox_add_method(thk_outbox *outbox, thk_method_id id, const thk_params *params,
                                   void *tag);
thk_request *thk_outbox_add_tick(thk_outbox *outbox, const char *world, const thk_tick_input *input,
                                 void *tag, bool is_awaited);

/* For closing. Fails every request that has not been released, and adds a detach with `tag` for
 * each world that the client holds. Returns how many it added. */
size_t thk_outbox_add_detaches(thk_outbox *outbox, void *tag);

/* Numbers the world's ticks from the next one that is added. */
void thk_outbox_set_seq(thk_outbox *outbox, const char *world, uint64_t seq);
void thk_outbox_raise_last_ticket(thk_outbox *outbox, const char *world, uint64_t ticket);

/* NULL if the outbox knows nothing about the world. */
const thk_holder *thk_outbox_holder(const thk_outbox *outbox, const char *world);

/* The answered ticks of all worlds that are not known to be durable. */
uint64_t thk_outbox_count_undurable(const thk_outbox *outbox);

/* Appends the released requests that have not been written to this connection. */
void thk_outbox_write(thk_outbox *outbox, thk_buffer *out);

/* The released request with that id, or NULL. */
thk_request *thk_outbox_find(const thk_outbox *outbox, uint64_t id);

/* Records the reply to `request`, and releases the requests that waited for it. Returns true if the
 * game is to get this reply; the caller then owns the request. */
bool thk_outbox_take_reply(thk_outbox *outbox, thk_request *request, const thk_answer *answer);

/* `notice` is the map of a `durable` notification. */
void thk_outbox_note_durable(thk_outbox *outbox, thk_value notice);

/* Lets the holders that have paused try again. */
void thk_outbox_retry(thk_outbox *outbox);

/* After a lost connection: makes every request unwritten, and fails those that must not be sent
 * twice with `error`. */
void thk_outbox_requeue(thk_outbox *outbox, const thk_error *error);

/* Fails every request with `error`, each world's in order. Nothing may be added afterwards. */
void thk_outbox_fail_all(thk_outbox *outbox, const thk_error *error);

#endif
