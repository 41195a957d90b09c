#include "outbox.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <thicket/wire/hash_map.h>
#include <thicket/wire/rpc.h>
#include <thicket/wire/text.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

#include "log.h"

/* The requests of one world. Only one request that changes the world is in flight at a time. So the
 * daemon's newest stored reply is always the one that a resend needs, and a resend cannot arrive
 * after a later change. */
struct thk_world_queue {
    thk_request *waiting;
    thk_request *newest; /* the latest that was added, while later ticks may be merged into it */
    bool is_blocked;
    bool is_recovering;    /* as counted in the outbox */
    bool has_logged_pause; /* since the holder last recovered */
    size_t requests;       /* the number of requests that point to this queue */
    uint64_t chosen_seq;   /* for the next tick that is added; 0 if none */
    thk_holder holder;
    UT_hash_handle hh;
    char name[];
};

/* The client treats a method that it does not know in the safest way. */
static const thk_method UNKNOWN_METHOD = {.effect = THK_EFFECT_CHANGES_WORLD};

static thk_request_kind kind_of(thk_method_id method) {
    switch (method) {
    case THK_METHOD_WORLD_TICK: return THK_REQUEST_PLAIN_TICK;
    case THK_METHOD_WORLD_CREATE: return THK_REQUEST_CREATE;
    case THK_METHOD_WORLD_RESTORE: return THK_REQUEST_RESTORE;
    case THK_METHOD_WORLD_DROP: return THK_REQUEST_DROP;
    case THK_METHOD_WORLD_DETACH: return THK_REQUEST_DETACH;
    case THK_METHOD_WORLD_FLUSH: return THK_REQUEST_FLUSH;
    default: return THK_REQUEST_OTHER;
    }
}

/* ---- The worlds' queues ---- */

void thk_outbox_init(thk_outbox *outbox, const thk_client_def *def) {
    *outbox = (thk_outbox){.def = def};
    uint64_t random[2];
    if (getentropy(random, sizeof random) != 0) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        random[0] = (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec;
        random[1] = (uint64_t)getpid() << 32 ^ (uintptr_t)outbox;
    }
    snprintf(outbox->holder_name, sizeof outbox->holder_name, "%016" PRIx64 "%016" PRIx64,
             random[0], random[1]);
}

static thk_world_queue *find_queue(const thk_outbox *outbox, thk_value name) {
    thk_world_queue *queue;
    HASH_FIND(hh, outbox->queues, name.as.text, name.count, queue);
    return queue;
}

static thk_world_queue *find_or_add_queue(thk_outbox *outbox, thk_value name) {
    thk_world_queue *queue = find_queue(outbox, name);
    if (queue) return queue;
    queue = thk_wire_allocate(sizeof *queue + name.count + 1);
    memcpy(queue->name, name.as.text, name.count);
    queue->holder =
        thk_holder_create(queue->name, outbox->def->attach ? outbox->holder_name : NULL);
    HASH_ADD_KEYPTR(hh, outbox->queues, queue->name, name.count, queue);
    return queue;
}

static void free_queue(thk_world_queue *queue) {
    thk_holder_free(&queue->holder);
    free(queue);
}

static void remove_queue_if_unused(thk_outbox *outbox, thk_world_queue *queue) {
    if (queue->requests > 0 || queue->chosen_seq || !thk_holder_is_blank(&queue->holder)) return;
    HASH_DEL(outbox->queues, queue);
    free_queue(queue);
}

void thk_outbox_free(thk_outbox *outbox) {
    thk_world_queue *queue = outbox->queues;
    HASH_CLEAR(hh, outbox->queues);
    while (queue) {
        thk_world_queue *next_queue = queue->hh.next;
        free_queue(queue);
        queue = next_queue;
    }
    thk_buffer_free(&outbox->spare);
}

void thk_outbox_set_seq(thk_outbox *outbox, const char *world, uint64_t seq) {
    find_or_add_queue(outbox, thk_string(world))->chosen_seq = seq;
}

void thk_outbox_raise_last_ticket(thk_outbox *outbox, const char *world, uint64_t ticket) {
    thk_holder *holder = &find_or_add_queue(outbox, thk_string(world))->holder;
    if (ticket > holder->last_ticket) holder->last_ticket = ticket;
}

const thk_holder *thk_outbox_holder(const thk_outbox *outbox, const char *world) {
    const thk_world_queue *queue = find_queue(outbox, thk_string(world));
    return queue ? &queue->holder : NULL;
}

uint64_t thk_outbox_count_undurable(const thk_outbox *outbox) {
    uint64_t count = 0;
    for (const thk_world_queue *queue = outbox->queues; queue; queue = queue->hh.next)
        count += thk_tick_log_end(&queue->holder.log) - queue->holder.log.durable.seq;
    return count;
}

/* ---- Requests ---- */

/* `id` is THK_METHOD_COUNT for a method that the client does not know. `queue` may be NULL. */
static thk_request *create_request(thk_outbox *outbox, const char *method, thk_method_id id,
                                   thk_world_queue *queue) {
    thk_request *request = thk_request_create(method, queue ? queue->name : "");
    const thk_method *traits = id < THK_METHOD_COUNT ? &thk_methods[id] : &UNKNOWN_METHOD;
    request->kind = queue ? kind_of(id) : THK_REQUEST_OTHER;
    request->queue = queue;
    request->blocks_queue = queue && traits->effect != THK_EFFECT_READS;
    request->changes_brain = !queue && traits->effect == THK_EFFECT_CHANGES_BRAIN;
    request->is_resendable = traits->is_resendable;
    request->brain_changes_before = outbox->brain_changes;
    if (queue) queue->requests++;
    if (queue && thk_request_is_tick(request))
        request->params = thk_tick_log_take_spare(&queue->holder.log);
    if (!request->params.data) {
        request->params = outbox->spare;
        outbox->spare = (thk_buffer){0};
    }
    return request;
}

static void count_bytes(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->counted_bytes;
    request->counted_bytes = sizeof *request + request->params.size + request->merged_tags.size +
                             (request->merge ? thk_merge_bytes(request->merge) : 0);
    outbox->bytes += request->counted_bytes;
}

/* Stops counting a request, which must be on no list. */
static void stop_tracking(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->counted_bytes;
    if (request->params.capacity > outbox->spare.capacity) {
        thk_buffer_free(&outbox->spare);
        outbox->spare = (thk_buffer){request->params.data, 0, request->params.capacity};
        request->params = (thk_buffer){0};
    }
    thk_world_queue *queue = request->queue;
    request->queue = NULL;
    if (!queue) return;
    queue->requests--;
    if (queue->newest == request) queue->newest = NULL;
}

/* Moves a request to `failed`. The request must be on no list, and its error must be set. */
static void fail(thk_outbox *outbox, thk_request *request) {
    stop_tracking(outbox, request);
    DL_APPEND(outbox->failed, request);
}

static void fail_list(thk_outbox *outbox, thk_request *list, const thk_error *error) {
    thk_request *request, *following;
    DL_FOREACH_SAFE(list, request, following) {
        request->error = *error;
        fail(outbox, request);
    }
}

static thk_params tick_head(const thk_outbox *outbox, const thk_world_queue *queue) {
    return (thk_params){.world = thk_string(queue->name), .columns = !outbox->def->row_replies};
}

/* ---- Releasing ---- */

static void release(thk_outbox *outbox, thk_request *request) {
    if (!request->id) request->id = ++outbox->last_id;
    DL_APPEND(outbox->released, request);
    if (!outbox->unwritten) outbox->unwritten = request;
    outbox->unwritten_bytes += request->params.size;
}

static thk_request *take_first(thk_outbox *outbox, thk_world_queue *queue) {
    thk_request *request = queue->waiting;
    assert(request);
    DL_DELETE(queue->waiting, request);
    outbox->waiting--;
    if (queue->newest == request) queue->newest = NULL;
    return request;
}

static void release_first(thk_outbox *outbox, thk_world_queue *queue) {
    thk_request *request = take_first(outbox, queue);
    if (request->merge) {
        thk_merge_pack(request->merge, tick_head(outbox, queue), &request->params);
        thk_merge_destroy(request->merge);
        request->merge = NULL;
    }
    thk_holder_note_sending(&queue->holder, request);
    count_bytes(outbox, request);
    queue->is_blocked = request->blocks_queue;
    release(outbox, request);
}

static void release_internal(thk_outbox *outbox, thk_world_queue *queue, thk_request *request) {
    request->queue = queue;
    queue->requests++;
    /* The tick that causes a first attach counts as in flight, so later ticks are not merged into
     * it. */
    if (queue->holder.state == THK_HOLDER_DETACHED && queue->newest == queue->waiting)
        queue->newest = NULL;
    release(outbox, request);
}

static void note_holder_state(thk_outbox *outbox, thk_world_queue *queue) {
    const thk_holder *holder = &queue->holder;
    outbox->recovering -= queue->is_recovering;
    queue->is_recovering = thk_holder_is_recovering(holder);
    outbox->recovering += queue->is_recovering;
    if (holder->state == THK_HOLDER_ATTACHED) queue->has_logged_pause = false;
    if (holder->state != THK_HOLDER_PAUSED) return;
    outbox->wants_retry = true;
    if (queue->has_logged_pause) return;
    queue->has_logged_pause = true;
    thk_log_line(outbox->def, "world %s cannot be recovered yet: %s; trying again",
                 thk_wire_show(thk_string(queue->name)).text, holder->pause_reason.message);
}

static void advance_queue(thk_outbox *outbox, thk_world_queue *queue) {
    while (!queue->is_blocked) {
        thk_request *internal;
        thk_step step = thk_holder_next_step(&queue->holder, queue->waiting, &internal);
        if (step == THK_STEP_WAIT) break;
        if (step == THK_STEP_SEND_FIRST) release_first(outbox, queue);
        else if (step == THK_STEP_FAIL_FIRST) fail(outbox, take_first(outbox, queue));
        else release_internal(outbox, queue, internal);
    }
    note_holder_state(outbox, queue);
}

/* A reload that went ahead of resent ticks would change their replies. */
static bool must_wait(const thk_outbox *outbox, const thk_request *request) {
    return request->changes_brain && (outbox->waiting > 0 || outbox->recovering > 0);
}

static void admit_incoming(thk_outbox *outbox) {
    while (outbox->incoming && !must_wait(outbox, outbox->incoming)) {
        thk_request *request = outbox->incoming;
        DL_DELETE(outbox->incoming, request);
        if (!request->queue) {
            release(outbox, request);
            continue;
        }
        DL_APPEND(request->queue->waiting, request);
        outbox->waiting++;
        advance_queue(outbox, request->queue);
    }
}

static thk_request *enqueue(thk_outbox *outbox, thk_request *request) {
    count_bytes(outbox, request);
    outbox->brain_changes += request->changes_brain;
    if (request->queue) request->queue->newest = request;
    DL_APPEND(outbox->incoming, request);
    admit_incoming(outbox);
    return request;
}

/* Takes out every request that has not been released, each world's in order. */
static thk_request *take_unreleased(thk_outbox *outbox) {
    thk_request *all = NULL;
    for (thk_world_queue *queue = outbox->queues; queue; queue = queue->hh.next) {
        DL_CONCAT(all, queue->waiting);
        queue->waiting = NULL;
    }
    DL_CONCAT(all, outbox->incoming);
    outbox->incoming = NULL;
    outbox->waiting = 0;
    return all;
}

/* ---- Adding ---- */

/* Returns NULL if `world` is not a name. */
static thk_world_queue *queue_for(thk_outbox *outbox, thk_value world) {
    return world.kind == THK_TEXT && world.count > 0 ? find_or_add_queue(outbox, world) : NULL;
}

thk_request *thk_outbox_add(thk_outbox *outbox, const char *method, thk_value params, void *tag) {
    thk_request *request = create_request(outbox, method, thk_find_method(thk_string(method)),
                                          queue_for(outbox, thk_get(params, "world")));
    thk_value seq = thk_get(params, "seq"), resync = thk_get(params, "resync");
    request->tag = tag;
    request->is_resendable |= seq.kind != THK_NIL;
    request->is_resync = resync.kind == THK_BOOL && resync.as.boolean;
    thk_to_uint(seq, &request->seq);
    thk_pack(&request->params, params);
    return enqueue(outbox, request);
}

thk_request *thk_outbox_add_method(thk_outbox *outbox, thk_method_id id, const thk_params *params,
                                   void *tag) {
    const thk_method *method = &thk_methods[id];
    thk_request *request =
        create_request(outbox, method->name, id, queue_for(outbox, params->world));
    request->tag = tag;
    thk_pack_params(&request->params, method->params, params);
    return enqueue(outbox, request);
}

static bool may_merge_into(const thk_outbox *outbox, const thk_request *request) {
    return outbox->def->merge_backlog && request && request->kind == THK_REQUEST_TICK &&
           request->brain_changes_before == outbox->brain_changes;
}

thk_request *thk_outbox_add_tick(thk_outbox *outbox, const char *world, const thk_tick_input *input,
                                 void *tag, bool is_awaited) {
    thk_world_queue *queue = find_or_add_queue(outbox, thk_string(world));
    thk_request *request = queue->newest;
    if (!is_awaited && !queue->chosen_seq && may_merge_into(outbox, request) &&
        thk_request_merge(request, input)) {
        thk_buffer_append(&request->merged_tags, &request->tag, sizeof request->tag);
        request->tag = tag;
        count_bytes(outbox, request);
        return request;
    }
    request = create_request(outbox, "world.tick", THK_METHOD_WORLD_TICK, queue);
    request->kind = THK_REQUEST_TICK;
    request->tag = tag;
    request->is_resendable = true;
    request->is_resync = input->resync;
    request->seq = queue->chosen_seq;
    queue->chosen_seq = 0;
    thk_params params = tick_head(outbox, queue);
    params.tick = *input;
    thk_pack_params(&request->params, thk_world_tick_params, &params);
    return enqueue(outbox, request);
}

size_t thk_outbox_add_detaches(thk_outbox *outbox, void *tag) {
    fail_list(outbox, take_unreleased(outbox), &(thk_error){THK_CONNECTION, "the client closed"});
    size_t count = 0;
    for (thk_world_queue *queue = outbox->queues; queue; queue = queue->hh.next) {
        const thk_holder *holder = &queue->holder;
        bool is_attaching = holder->name && holder->unanswered > 0;
        if (holder->state == THK_HOLDER_DETACHED && !is_attaching) continue;
        thk_params params = {.world = thk_string(queue->name)};
        thk_outbox_add_method(outbox, THK_METHOD_WORLD_DETACH, &params, tag);
        count++;
    }
    return count;
}

/* ---- Writing ---- */

void thk_outbox_write(thk_outbox *outbox, thk_buffer *out) {
    for (thk_request *request = outbox->unwritten; request; request = request->next) {
        size_t start = out->size;
        thk_pack_request_head(out, request->id, request->method);
        thk_buffer_append(out, request->params.data, request->params.size);
        request->size = out->size - start;
        request->was_resent = request->was_written;
        request->was_written = true;
    }
    outbox->unwritten = NULL;
    outbox->unwritten_bytes = 0;
}

/* ---- Replies and outages ---- */

thk_request *thk_outbox_find(const thk_outbox *outbox, uint64_t id) {
    thk_request *request;
    DL_SEARCH_SCALAR(outbox->released, request, id, id);
    return request;
}

static void unrelease(thk_outbox *outbox, thk_request *request) {
    if (outbox->unwritten == request) outbox->unwritten = request->next;
    DL_DELETE(outbox->released, request);
    if (request->blocks_queue) request->queue->is_blocked = false;
}

static void discard(thk_outbox *outbox, thk_request *internal) {
    stop_tracking(outbox, internal);
    thk_request_free(internal);
}

bool thk_outbox_take_reply(thk_outbox *outbox, thk_request *request, const thk_answer *answer) {
    thk_world_queue *queue = request->queue;
    unrelease(outbox, request);
    if (!queue) {
        stop_tracking(outbox, request);
        return true;
    }
    thk_request *failed = thk_holder_note_reply(&queue->holder, request, answer, queue->waiting);
    bool is_for_game = failed != request && !thk_request_is_internal(request);
    if (failed) fail(outbox, failed == request ? request : take_first(outbox, queue));
    if (is_for_game) stop_tracking(outbox, request);
    else if (failed != request) discard(outbox, request);
    advance_queue(outbox, queue);
    admit_incoming(outbox);
    remove_queue_if_unused(outbox, queue);
    return is_for_game;
}

void thk_outbox_note_durable(thk_outbox *outbox, thk_value notice) {
    thk_value world = thk_get(notice, "world");
    thk_world_queue *queue = world.kind == THK_TEXT ? find_queue(outbox, world) : NULL;
    if (queue) thk_holder_note_durable(&queue->holder, notice);
}

void thk_outbox_retry(thk_outbox *outbox) {
    outbox->wants_retry = false;
    for (thk_world_queue *queue = outbox->queues; queue; queue = queue->hh.next) {
        thk_holder_resume(&queue->holder);
        advance_queue(outbox, queue);
    }
}

/* Takes out the game's released requests, in order, and frees the internal ones. */
static thk_request *take_released(thk_outbox *outbox) {
    thk_request *all = NULL;
    while (outbox->released) {
        thk_request *request = outbox->released;
        unrelease(outbox, request);
        if (thk_request_is_internal(request)) discard(outbox, request);
        else DL_APPEND(all, request);
    }
    return all;
}

void thk_outbox_requeue(thk_outbox *outbox, const thk_error *error) {
    thk_request *all = take_released(outbox), *unreleased = take_unreleased(outbox);
    DL_CONCAT(all, unreleased);
    thk_request *request, *following;
    DL_FOREACH_SAFE(all, request, following) {
        if (request->is_resendable || !request->was_written) {
            DL_APPEND(outbox->incoming, request);
            continue;
        }
        request->error = *error;
        fail(outbox, request);
    }
    outbox->wants_retry = false;
    for (thk_world_queue *queue = outbox->queues; queue; queue = queue->hh.next) {
        thk_holder_note_outage(&queue->holder);
        advance_queue(outbox, queue);
    }
    admit_incoming(outbox);
}

void thk_outbox_fail_all(thk_outbox *outbox, const thk_error *error) {
    if (!outbox->released && !outbox->incoming && outbox->waiting == 0) return;
    fail_list(outbox, take_released(outbox), error);
    fail_list(outbox, take_unreleased(outbox), error);
}
