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

#include "problems.h"

/* A world's requests. Only one that changes the world is out at a time, so its stored reply is
 * always the daemon's newest, and a resend cannot fall behind a later change. */
struct thk_line {
    thk_request *waiting;
    thk_request *newest; /* the latest that was added, while later ticks may be merged into it */
    bool is_held;
    bool is_recovering;    /* as counted in the outbox */
    bool has_logged_pause; /* since the holder last recovered */
    size_t requests;       /* all that point here */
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

/* ---- Lines ---- */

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

static thk_line *find_line(const thk_outbox *outbox, thk_value name) {
    thk_line *line;
    HASH_FIND(hh, outbox->lines, name.as.text, name.count, line);
    return line;
}

static thk_line *find_or_add_line(thk_outbox *outbox, thk_value name) {
    thk_line *line = find_line(outbox, name);
    if (line) return line;
    line = thk_wire_allocate(sizeof *line + name.count + 1);
    memcpy(line->name, name.as.text, name.count);
    line->holder = thk_holder_create(line->name, outbox->def->attach ? outbox->holder_name : NULL);
    HASH_ADD_KEYPTR(hh, outbox->lines, line->name, name.count, line);
    return line;
}

static void free_line(thk_line *line) {
    thk_holder_free(&line->holder);
    free(line);
}

static void remove_line_if_unused(thk_outbox *outbox, thk_line *line) {
    if (line->requests > 0 || line->chosen_seq || !thk_holder_is_blank(&line->holder)) return;
    HASH_DEL(outbox->lines, line);
    free_line(line);
}

void thk_outbox_free(thk_outbox *outbox) {
    thk_line *line = outbox->lines;
    HASH_CLEAR(hh, outbox->lines);
    while (line) {
        thk_line *next_line = line->hh.next;
        free_line(line);
        line = next_line;
    }
    thk_buffer_free(&outbox->spare);
}

void thk_outbox_set_seq(thk_outbox *outbox, const char *world, uint64_t seq) {
    find_or_add_line(outbox, thk_string(world))->chosen_seq = seq;
}

void thk_outbox_raise_last_ticket(thk_outbox *outbox, const char *world, uint64_t ticket) {
    thk_holder *holder = &find_or_add_line(outbox, thk_string(world))->holder;
    if (ticket > holder->last_ticket) holder->last_ticket = ticket;
}

const thk_holder *thk_outbox_holder(const thk_outbox *outbox, const char *world) {
    const thk_line *line = find_line(outbox, thk_string(world));
    return line ? &line->holder : NULL;
}

uint64_t thk_outbox_count_undurable(const thk_outbox *outbox) {
    uint64_t count = 0;
    for (const thk_line *line = outbox->lines; line; line = line->hh.next)
        count += thk_tick_log_end(&line->holder.log) - line->holder.log.durable.seq;
    return count;
}

/* ---- Requests ---- */

/* `line` may be NULL. */
static thk_request *create_request(thk_outbox *outbox, const char *method, thk_line *line) {
    thk_request *request = thk_request_create(method, line ? line->name : "");
    thk_method_id id = thk_find_method(thk_string(method));
    const thk_method *traits = id < THK_METHOD_COUNT ? &thk_methods[id] : &UNKNOWN_METHOD;
    request->kind = line ? kind_of(id) : THK_REQUEST_OTHER;
    request->line = line;
    request->holds_line = line && traits->effect != THK_EFFECT_READS;
    request->is_barrier = !line && traits->effect == THK_EFFECT_CHANGES_BRAIN;
    request->is_repeatable = traits->is_resendable;
    request->barriers_before = outbox->barriers;
    if (line) line->requests++;
    if (line && thk_request_is_tick(request))
        request->params = thk_tick_log_take_spare(&line->holder.log);
    if (!request->params.data) {
        request->params = outbox->spare;
        outbox->spare = (thk_buffer){0};
    }
    return request;
}

static void charge(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->charged;
    request->charged = sizeof *request + request->params.size + request->merged_tags.size +
                       (request->merge ? thk_merge_bytes(request->merge) : 0);
    outbox->bytes += request->charged;
}

/* For one that is on no list. The outbox then no longer counts it. */
static void give_up(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->charged;
    if (request->params.capacity > outbox->spare.capacity) {
        thk_buffer_free(&outbox->spare);
        outbox->spare = (thk_buffer){request->params.data, 0, request->params.capacity};
        request->params = (thk_buffer){0};
    }
    thk_line *line = request->line;
    request->line = NULL;
    if (!line) return;
    line->requests--;
    if (line->newest == request) line->newest = NULL;
}

/* For one that is on no list, and has its error. */
static void fail(thk_outbox *outbox, thk_request *request) {
    give_up(outbox, request);
    DL_APPEND(outbox->failed, request);
}

static void fail_list(thk_outbox *outbox, thk_request *list, const thk_error *error) {
    thk_request *request, *following;
    DL_FOREACH_SAFE(list, request, following) {
        request->error = *error;
        fail(outbox, request);
    }
}

static thk_params tick_head(const thk_outbox *outbox, const thk_line *line) {
    return (thk_params){.world = thk_string(line->name), .columns = !outbox->def->row_replies};
}

/* ---- Releasing ---- */

static void release(thk_outbox *outbox, thk_request *request) {
    if (!request->id) request->id = ++outbox->last_id;
    DL_APPEND(outbox->released, request);
    if (!outbox->unwritten) outbox->unwritten = request;
}

static thk_request *take_first(thk_outbox *outbox, thk_line *line) {
    thk_request *request = line->waiting;
    assert(request);
    DL_DELETE(line->waiting, request);
    outbox->waiting--;
    if (line->newest == request) line->newest = NULL;
    return request;
}

static void release_first(thk_outbox *outbox, thk_line *line) {
    thk_request *request = take_first(outbox, line);
    if (request->merge) {
        thk_merge_pack(request->merge, tick_head(outbox, line), &request->params);
        thk_merge_destroy(request->merge);
        request->merge = NULL;
    }
    thk_holder_note_sending(&line->holder, request);
    charge(outbox, request);
    line->is_held = request->holds_line;
    release(outbox, request);
}

static void release_internal(thk_outbox *outbox, thk_line *line, thk_request *request) {
    request->line = line;
    line->requests++;
    /* The tick that causes a first attach counts as under way, so it is not part of a backlog. */
    if (line->holder.state == THK_HOLDER_DETACHED && line->newest == line->waiting)
        line->newest = NULL;
    release(outbox, request);
}

static void note_holder_state(thk_outbox *outbox, thk_line *line) {
    const thk_holder *holder = &line->holder;
    outbox->recovering -= line->is_recovering;
    line->is_recovering = thk_holder_is_recovering(holder);
    outbox->recovering += line->is_recovering;
    if (holder->state == THK_HOLDER_ATTACHED) line->has_logged_pause = false;
    if (holder->state != THK_HOLDER_PAUSED) return;
    outbox->wants_retry = true;
    if (line->has_logged_pause) return;
    line->has_logged_pause = true;
    thk_log_line(outbox->def, "world %s cannot be recovered yet: %s; trying again",
                 thk_wire_show(thk_string(line->name)).text, holder->pause_reason.message);
}

static void advance_line(thk_outbox *outbox, thk_line *line) {
    while (!line->is_held) {
        thk_request *internal;
        thk_step step = thk_holder_next_step(&line->holder, line->waiting, &internal);
        if (step == THK_STEP_WAIT) break;
        if (step == THK_STEP_SEND_FIRST) release_first(outbox, line);
        else if (step == THK_STEP_FAIL_FIRST) fail(outbox, take_first(outbox, line));
        else release_internal(outbox, line, internal);
    }
    note_holder_state(outbox, line);
}

/* A reload that went ahead of resent ticks would change their replies. */
static bool must_wait(const thk_outbox *outbox, const thk_request *request) {
    return request->is_barrier && (outbox->waiting > 0 || outbox->recovering > 0);
}

static void open_gate(thk_outbox *outbox) {
    while (outbox->gated && !must_wait(outbox, outbox->gated)) {
        thk_request *request = outbox->gated;
        DL_DELETE(outbox->gated, request);
        if (!request->line) {
            release(outbox, request);
            continue;
        }
        DL_APPEND(request->line->waiting, request);
        outbox->waiting++;
        advance_line(outbox, request->line);
    }
}

static thk_request *enqueue(thk_outbox *outbox, thk_request *request) {
    charge(outbox, request);
    outbox->barriers += request->is_barrier;
    if (request->line) request->line->newest = request;
    DL_APPEND(outbox->gated, request);
    open_gate(outbox);
    return request;
}

/* Takes out every request that has not been released, each world's in order. */
static thk_request *take_unreleased(thk_outbox *outbox) {
    thk_request *all = NULL;
    for (thk_line *line = outbox->lines; line; line = line->hh.next) {
        DL_CONCAT(all, line->waiting);
        line->waiting = NULL;
    }
    DL_CONCAT(all, outbox->gated);
    outbox->gated = NULL;
    outbox->waiting = 0;
    return all;
}

/* ---- Adding ---- */

/* Returns NULL if `world` is not a name. */
static thk_line *line_for(thk_outbox *outbox, thk_value world) {
    return world.kind == THK_TEXT && world.count > 0 ? find_or_add_line(outbox, world) : NULL;
}

thk_request *thk_outbox_add(thk_outbox *outbox, const char *method, thk_value params, void *tag) {
    thk_request *request =
        create_request(outbox, method, line_for(outbox, thk_get(params, "world")));
    thk_value seq = thk_get(params, "seq"), resync = thk_get(params, "resync");
    request->tag = tag;
    request->is_repeatable |= seq.kind != THK_NIL;
    request->is_resync = resync.kind == THK_BOOL && resync.as.boolean;
    thk_to_uint(seq, &request->seq);
    thk_pack(&request->params, params);
    return enqueue(outbox, request);
}

thk_request *thk_outbox_add_method(thk_outbox *outbox, thk_method_id id, const thk_params *params,
                                   void *tag) {
    const thk_method *method = &thk_methods[id];
    thk_request *request = create_request(outbox, method->name, line_for(outbox, params->world));
    request->tag = tag;
    thk_pack_params(&request->params, method->params, params);
    return enqueue(outbox, request);
}

static bool may_merge_into(const thk_outbox *outbox, const thk_request *request) {
    return outbox->def->merge_backlog && request && request->kind == THK_REQUEST_TICK &&
           request->barriers_before == outbox->barriers;
}

thk_request *thk_outbox_add_tick(thk_outbox *outbox, const char *world, const thk_tick_input *input,
                                 void *tag, bool is_awaited) {
    thk_line *line = find_or_add_line(outbox, thk_string(world));
    thk_request *request = line->newest;
    if (!is_awaited && !line->chosen_seq && may_merge_into(outbox, request) &&
        thk_request_merge(request, input)) {
        thk_buffer_append(&request->merged_tags, &request->tag, sizeof request->tag);
        request->tag = tag;
        charge(outbox, request);
        return request;
    }
    request = create_request(outbox, "world.tick", line);
    request->kind = THK_REQUEST_TICK;
    request->tag = tag;
    request->is_repeatable = true;
    request->is_resync = input->resync;
    request->seq = line->chosen_seq;
    line->chosen_seq = 0;
    thk_params params = tick_head(outbox, line);
    params.tick = *input;
    thk_pack_params(&request->params, thk_world_tick_params, &params);
    return enqueue(outbox, request);
}

size_t thk_outbox_add_detaches(thk_outbox *outbox, void *tag) {
    fail_list(outbox, take_unreleased(outbox), &(thk_error){THK_CONNECTION, "the client closed"});
    size_t count = 0;
    for (thk_line *line = outbox->lines; line; line = line->hh.next) {
        const thk_holder *holder = &line->holder;
        bool is_attaching = holder->name && holder->unanswered > 0;
        if (holder->state == THK_HOLDER_DETACHED && !is_attaching) continue;
        thk_params params = {.world = thk_string(line->name)};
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
}

/* ---- Replies and outages ---- */

thk_request *thk_outbox_find(const thk_outbox *outbox, uint64_t id) {
    thk_request *request;
    DL_SEARCH_SCALAR(outbox->released, request, id, id);
    return request;
}

static void take_back(thk_outbox *outbox, thk_request *request) {
    if (outbox->unwritten == request) outbox->unwritten = request->next;
    DL_DELETE(outbox->released, request);
    if (request->holds_line) request->line->is_held = false;
}

static void discard(thk_outbox *outbox, thk_request *internal) {
    give_up(outbox, internal);
    thk_request_free(internal);
}

bool thk_outbox_settle(thk_outbox *outbox, thk_request *request, const thk_answer *answer) {
    thk_line *line = request->line;
    take_back(outbox, request);
    if (!line) {
        give_up(outbox, request);
        return true;
    }
    thk_request *doomed = thk_holder_note_reply(&line->holder, request, answer, line->waiting);
    bool is_for_game = doomed != request && !thk_request_is_internal(request);
    if (doomed) fail(outbox, doomed == request ? request : take_first(outbox, line));
    if (is_for_game) give_up(outbox, request);
    else if (doomed != request) discard(outbox, request);
    advance_line(outbox, line);
    open_gate(outbox);
    remove_line_if_unused(outbox, line);
    return is_for_game;
}

void thk_outbox_note_durable(thk_outbox *outbox, thk_value notice) {
    thk_value world = thk_get(notice, "world");
    thk_line *line = world.kind == THK_TEXT ? find_line(outbox, world) : NULL;
    if (line) thk_holder_note_durable(&line->holder, notice);
}

void thk_outbox_retry(thk_outbox *outbox) {
    outbox->wants_retry = false;
    for (thk_line *line = outbox->lines; line; line = line->hh.next) {
        thk_holder_resume(&line->holder);
        advance_line(outbox, line);
    }
}

/* Takes out the game's released requests, in order, and frees the internal ones. */
static thk_request *take_released(thk_outbox *outbox) {
    thk_request *all = NULL;
    while (outbox->released) {
        thk_request *request = outbox->released;
        take_back(outbox, request);
        if (thk_request_is_internal(request)) discard(outbox, request);
        else DL_APPEND(all, request);
    }
    return all;
}

void thk_outbox_rewind(thk_outbox *outbox, const thk_error *error) {
    thk_request *all = take_released(outbox), *unreleased = take_unreleased(outbox);
    DL_CONCAT(all, unreleased);
    thk_request *request, *following;
    DL_FOREACH_SAFE(all, request, following) {
        if (request->is_repeatable || !request->was_written) {
            DL_APPEND(outbox->gated, request);
            continue;
        }
        request->error = *error;
        fail(outbox, request);
    }
    outbox->wants_retry = false;
    for (thk_line *line = outbox->lines; line; line = line->hh.next) {
        thk_holder_note_outage(&line->holder);
        advance_line(outbox, line);
    }
    open_gate(outbox);
}

void thk_outbox_fail_all(thk_outbox *outbox, const thk_error *error) {
    if (!outbox->released && !outbox->gated && outbox->waiting == 0) return;
    fail_list(outbox, take_released(outbox), error);
    fail_list(outbox, take_unreleased(outbox), error);
}
