/* One request, from its bytes to the bytes of its reply, and what a method needs to serve it. */
#ifndef THICKETD_CALL_H
#define THICKETD_CALL_H

#include <thicket/wire/methods.h>
#include <thicket/wire/rpc.h>

#include "rpc/buffer_pool.h"
#include "worlds/service.h"

typedef struct Call Call;

/* How the daemon serves one method. The method's name, parameters and ordering are in the
 * protocol's table, thk_methods. */
typedef struct {
    /* Its reply may be far larger than its request, so the connection's later requests wait until
     * the size is known. */
    bool has_large_reply;
    size_t state_size; /* of call->state */

    /* On the loop: chooses where `run` runs. Usually it is one of the call_start functions. */
    void (*start)(Call *call);
    /* Packs the result into the reply, or fails with call->error. `worker` is NULL on the loop. */
    thk_status (*run)(Call *call, const thk_params *params, Worker *worker);
    /* On the loop, after `run` or after an earlier failure. It sees that call_finish follows. If
     * this is NULL, call_finish follows at once. */
    void (*conclude)(Call *call);
} MethodHandler;

/* A handler for each method, by thk_method_id. */
typedef const MethodHandler *const *MethodHandlers;

/* What methods know of the connection that a request came by. It belongs to the loop, and lives
 * until the connection's last call has been answered. */
typedef struct Peer Peer;
struct Peer {
    WriterClient writer_client; /* must be first: callbacks cast it to this struct */
    SearchClient search_client;
    bool wants_text_errors;
    thk_buffer upload; /* the parts of an image so far; counted in memory_used */

    /* Sends the call's reply, or closes the connection if `is_known` is false. Frees the call. */
    void (*answer)(Call *call, bool is_known);
    /* Lets the connection take further requests, after a call has become a long search. */
    void (*advance)(Peer *peer);
};

struct Call {
    Job job; /* first, so that a Job is its Call */
    Service *service;
    Peer *peer;
    size_t capacity;  /* of the memory that holds this struct and its state */
    uint64_t read_at; /* in nanoseconds */
    thk_buffer request, reply;
    thk_request_head head;
    thk_frame params;             /* inside `request` */
    thk_method_id method_id;      /* THK_METHOD_COUNT if the request names no method */
    const thk_method *method;     /* NULL in that case */
    const MethodHandler *handler; /* likewise */
    thk_error error;
    bool is_error_packed;
    bool lacks_room; /* its world could not come back into memory */
    int evictions;   /* of larger worlds, to make that room */

    World *world;                       /* that the request names, once it has been found */
    Mailbox *kept;                      /* is released by call_finish */
    DurableWait durable;                /* the method sets the commit that the reply waits for */
    _Alignas(max_align_t) char state[]; /* the method's own; starts as zero */
};

/* ---- For the connection ---- */

/* The memory of finished calls. */
typedef struct {
    BufferPool calls, messages;
} CallPools;

/* Takes `request`, a message of `values` values, and reads its head. The call may have failed
 * already, or be a notification, or lack an id: see `head`. */
Call *call_create(CallPools *pools, Service *service, MethodHandlers methods, Peer *peer,
                  thk_buffer request, size_t values);
void call_destroy(CallPools *pools, Call *call);

static inline thk_method_ordering call_ordering(const Call *call) {
    return call->method ? call->method->ordering : THK_ORDER_BY_SUBJECT;
}

/* The peer's `answer` is called in a later turn of the loop. */
void call_start(Call *call);

/* ---- For MethodHandler.start ---- */

void call_start_on_loop(Call *call);
/* In the mailbox of the world that the method's first parameter names. */
void call_start_in_world(Call *call);
/* For a method that adds or removes a brain or a world. */
void call_start_in_catalog(Call *call);
/* In any mailbox. With NULL, the call has failed, and goes straight to MethodHandler.conclude. */
void call_start_in(Call *call, Mailbox *mailbox);

/* Sets call->world from the method's first parameter. */
thk_status call_find_world(Call *call);

/* ---- For MethodHandler.run ---- */

/* The job that reads the parameters and calls MethodHandler.run. */
void call_run_method(Job *job, Worker *worker);

/* Brings call->world into memory. */
thk_status call_load_world(Call *call, Worker *worker);

/* Makes call->error the reply, with the entries of the map `details` added to it. */
void call_pack_error(Call *call, thk_value details);

/* ---- For MethodHandler.conclude ---- */

/* Gives the call a further job, whose `finish` sees that call_finish follows. */
void call_continue(Call *call, Mailbox *mailbox, void (*run)(Job *job, Worker *worker),
                   void (*finish)(Job *job));

/* Has the call answered once call->durable.commit is durable. That may free the call at once. */
void call_finish(Call *call);
/* The same, for a reply that must wait for everything that has been committed so far. */
void call_finish_when_durable(Call *call);

#endif
