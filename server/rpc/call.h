/* One request, from its bytes to the bytes of its reply, and the table of methods that serve it. */
#ifndef THICKETD_CALL_H
#define THICKETD_CALL_H

#include <thicket/wire/methods.h>
#include <thicket/wire/rpc.h>

#include "worlds/world.h"

typedef struct Call Call;
typedef struct Connection Connection;

typedef enum {
    ON_LOOP,     /* quick, so it runs as soon as it is read */
    ON_WORLD,    /* from the mailbox of the world that the parameter `world` names */
    ON_COMPILER, /* from the compiler's mailbox */
    ON_CATALOG,  /* from the catalog's mailbox, as it adds or removes a brain or a world */
    ON_CHOICE    /* from a world's mailbox, or from one of its own */
} Place;

/* How a method keeps its turn among the requests of its connection. */
typedef enum {
    IN_PLACE,      /* its place sees to that */
    AFTER_EARLIER, /* it reports on what earlier requests did, so it waits for them */
    BEFORE_LATER   /* later requests may rely on it, so they wait for it */
} Turn;

typedef struct {
    const char *name;
    const thk_param *params;
    Place place;
    Turn turn;
    bool is_control;     /* it is held to control_bytes, as every method of the loop is */
    bool needs_no_state; /* its world may stay out of memory */
    /* For ON_CHOICE: runs on the loop, and sets call->world unless it needs none. */
    thk_status (*choose)(Call *call);
    /* Packs the result into the reply, or fails with call->error. `worker` is NULL on the loop. */
    thk_status (*run)(Call *call, const thk_params *params, Worker *worker);
    /* Runs in place of `run` while the call has a planner. */
    void (*resume)(Job *job, Worker *worker);
    /* Optional: runs on the loop if `run` succeeded, and sees that call_finish follows. */
    void (*proceed)(Call *call);
    /* Optional: runs on the loop just before a result is sent. */
    void (*count)(Call *call);
} Method;

extern const Method hello_method, stats_method;
extern const Method brain_load_method, brain_list_method, brain_drop_method;
extern const Method world_create_method, world_list_method, world_drop_method;
extern const Method world_save_method, world_restore_method, world_history_method;
extern const Method world_tick_method, agent_inspect_method, plan_method;

/* Methods are numbered from 0. One more number stands for all unknown ones, and for NULL. */
size_t method_number(const Method *method);
/* NULL past the last number. */
const char *method_name(size_t number);

typedef struct {
    Mailbox mailbox;      /* its own, so that queries on a brain run in parallel */
    thk_brain *brain;     /* retained, so that a later load or drop doesn't reach it */
    thk_planner *planner; /* while a search is paused */
    uint64_t epoch;       /* its world's, when the planner started */
    uint64_t work;        /* once it has a result */
    bool is_long, has_place, is_in_slice;
} PlanQuery;

struct Call {
    Job job; /* first, so that a Job is its Call */
    void (*answer)(Job *job);
    Mailbox *kept; /* released once the call is answered */
    Service *service;
    Connection *connection;
    Asker *asker; /* the connection's */
    uv_write_t write;

    uint64_t read_at; /* in nanoseconds */
    thk_buffer request, reply;
    thk_request_head head;
    thk_frame params;     /* inside `request` */
    const Method *method; /* NULL if the request names none */
    World *world;         /* for ON_WORLD */
    PlanQuery query;
    thk_error error;
    bool error_is_packed;

    /* What `run` hands on. */
    Edition *edition; /* retained */
    World *subject;   /* one that is to be added or removed */
    Brain *brain;     /* likewise */
    struct {
        Step step;
        bool resent;
        TickTotals totals;
    } tick;
};

/* Takes `request`, a message of `values` values, and reads its head. The call may have failed
 * already, or be a notification, or lack an id: see `head`. */
Call *call_create(Service *service, thk_buffer request, size_t values);
void call_destroy(Call *call);

static inline Turn call_turn(const Call *call) {
    return call->method ? call->method->turn : IN_PLACE;
}

/* Sets call->world from the method's first parameter. */
thk_status call_find_world(Call *call);

static inline Mailbox *call_mailbox(Call *call) {
    return call->world ? &call->world->mailbox : &call->query.mailbox;
}

/* `answer` is called in a later turn of the loop. Unless searches_keep keeps the call, it must call
 * call_complete. */
void call_start(Call *call, void (*answer)(Job *job));

/* For `proceed`: gives the call a further job, whose `finish` sees that call_finish follows. */
void call_continue(Call *call, Mailbox *mailbox, void (*run_job)(Job *job, Worker *worker),
                   void (*finish)(Job *job));

/* Has the call answered, which may free it. */
void call_finish(Call *call);

/* Makes `reply` final. */
void call_complete(Call *call);

/* Makes call->error the reply, with the entries of the map `details` added to it. */
void call_pack_error(Call *call, thk_value details);

#endif
