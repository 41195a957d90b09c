#include "holder.h"

#include <inttypes.h>
#include <thicket/wire/hash.h>
#include <thicket/wire/rpc.h>
#include <thicket/wire/text.h>

/* No world gets this far, so the daemon refuses a probe, and says which number it expects. */
static const uint64_t probing_seq = INT64_MAX;

/* How many resent ticks may be in flight at once. */
enum { RESEND_WINDOW = 32 };

/* A larger log is flushed before the next tick. Notifications usually keep it far smaller, but none
 * come for a world that another client has dropped and restored at the same tick. */
enum { MAX_LOG_BYTES = 256 << 20 };

thk_holder thk_holder_create(const char *world, const char *name) {
    return (thk_holder){.world = world, .name = name};
}

void thk_holder_free(thk_holder *holder) { thk_tick_log_free(&holder->log); }

bool thk_holder_is_blank(const thk_holder *holder) {
    return holder->state == THK_HOLDER_DETACHED && !holder->next_seq && !holder->last_ticket &&
           holder->refusal.status == THK_OK;
}

/* Forgets everything about the world, because that world no longer exists. */
static void forget_world(thk_holder *holder) {
    size_t unanswered = holder->unanswered;
    thk_holder_free(holder);
    *holder = thk_holder_create(holder->world, holder->name);
    holder->unanswered = unanswered;
}

/* Someone else has dropped the world. The game still has its numbers and tickets, so a new world of
 * the same name will answer `sequence`. */
static void note_missing_world(thk_holder *holder) {
    thk_tick_log_free(&holder->log);
    holder->state = THK_HOLDER_DETACHED;
    holder->was_missing = true;
    holder->unchecked.seq = 0;
}

static uint64_t number_in(thk_value map, const char *key) {
    uint64_t number = 0;
    thk_to_uint(thk_get(map, key), &number);
    return number;
}

static thk_position position_in(thk_value map) {
    return (thk_position){number_in(map, "seq"), number_in(map, "chain"), true};
}

static thk_error error_of(const thk_answer *answer) {
    thk_error error = {0};
    if (answer->failure.kind != THK_NIL) thk_read_error(answer->failure, &error);
    return error;
}

static uint64_t hash_of_result(const thk_answer *answer) {
    return thk_hash(answer->packed_result.as.text, answer->packed_result.count);
}

/* ---- Refusals ---- */

static void refuse_ticks(thk_holder *holder, thk_status status, const char *cause) {
    const char *advice = status == THK_REPLACED ? "stop this game, since another has taken over"
                                                : "send a tick with resync and a full snapshot";
    thk_wire_fail(&holder->refusal, status, "world %s takes no ticks: %s (%s)",
                  thk_wire_show(thk_string(holder->world)).text, advice, cause);
    holder->game_knows_refusal = false;
    thk_tick_log_restart(&holder->log, holder->log.durable);
    holder->unchecked.seq = holder->in_flight.seq = 0;
    if (status == THK_REPLACED) holder->state = THK_HOLDER_DETACHED;
    else if (holder->state != THK_HOLDER_DETACHED) holder->state = THK_HOLDER_ATTACHED;
}

static void refuse_as_diverged(thk_holder *holder, const char *cause, uint64_t seq) {
    thk_error reason;
    thk_wire_fail(&reason, THK_DIVERGED, "%s tick %" PRIu64, cause, seq);
    refuse_ticks(holder, reason.status, reason.message);
}

/* A resync that the game sent without knowing of the refusal may lack values that were lost. */
static bool is_refused(const thk_holder *holder, const thk_request *request) {
    if (holder->refusal.status == THK_OK) return false;
    if (request->kind == THK_REQUEST_FLUSH) return true;
    bool may_resync = holder->game_knows_refusal && holder->refusal.status != THK_REPLACED;
    return thk_request_is_tick(request) && !(request->is_resync && may_resync);
}

static thk_request *give_refusal(thk_holder *holder, thk_request *request) {
    request->error = holder->refusal;
    holder->game_knows_refusal = true;
    return request;
}

/* ---- Sending ---- */

/* With NULL for `params`, the caller packs them. */
static thk_request *create_internal(thk_holder *holder, thk_request_kind kind, thk_method_id method,
                                    const thk_params *params) {
    thk_request *request = thk_request_create(thk_methods[method].name, holder->world);
    if (params) thk_pack_params(&request->params, thk_methods[method].params, params);
    request->kind = kind;
    holder->unanswered++;
    return request;
}

static thk_request *create_probe(thk_holder *holder) {
    thk_params params = {.world = thk_string(holder->world), .seq = probing_seq};
    return create_internal(holder, THK_REQUEST_PROBE, THK_METHOD_WORLD_TICK, &params);
}

static thk_request *create_attach(thk_holder *holder) {
    thk_params params = {.world = thk_string(holder->world), .holder = thk_string(holder->name)};
    if (holder->state == THK_HOLDER_REATTACHING) {
        params.epoch = holder->epoch;
        params.answered = thk_tick_log_end(&holder->log);
    }
    return create_internal(holder, THK_REQUEST_ATTACH, THK_METHOD_WORLD_ATTACH, &params);
}

static thk_request *create_resend(thk_holder *holder) {
    thk_request *resend = create_internal(holder, THK_REQUEST_RESEND, THK_METHOD_WORLD_TICK, NULL);
    resend->seq = holder->next_resend++;
    const thk_buffer *params = &thk_tick_log_at(&holder->log, resend->seq)->params;
    thk_buffer_append(&resend->params, params->data, params->size);
    return resend;
}

static thk_request *create_flush(thk_holder *holder) {
    thk_params params = {.world = thk_string(holder->world)};
    return create_internal(holder, THK_REQUEST_LOG_FLUSH, THK_METHOD_WORLD_FLUSH, &params);
}

/* NULL if none is needed now. */
static thk_request *next_internal(thk_holder *holder, const thk_request *first) {
    if (holder->state == THK_HOLDER_RESENDING) {
        bool has_more = holder->next_resend <= thk_tick_log_end(&holder->log);
        return has_more && holder->unanswered < RESEND_WINDOW ? create_resend(holder) : NULL;
    }
    if (holder->unanswered > 0) return NULL;
    if (holder->state == THK_HOLDER_REATTACHING) return create_attach(holder);
    if (holder->state == THK_HOLDER_PAUSED || !first || first->kind != THK_REQUEST_TICK)
        return NULL;
    if (holder->state == THK_HOLDER_ATTACHED) {
        bool is_full = holder->log.bytes > MAX_LOG_BYTES && !first->is_numbered;
        return is_full && !holder->unchecked.seq ? create_flush(holder) : NULL;
    }
    /* A new world under the old name may be another game's. Only a resync may take it over. */
    if (holder->name && (!holder->was_missing || first->is_resync)) return create_attach(holder);
    return first->seq || holder->next_seq ? NULL : create_probe(holder);
}

thk_step thk_holder_next_step(thk_holder *holder, thk_request *first, thk_request **internal) {
    if (first && is_refused(holder, first)) {
        give_refusal(holder, first);
        return THK_STEP_FAIL_FIRST;
    }
    if (first && holder->state == THK_HOLDER_PAUSED && holder->unanswered == 0) {
        /* A drop needs no recovery, and may be what frees the daemon's disk or memory. */
        if (first->kind == THK_REQUEST_DROP) return THK_STEP_SEND_FIRST;
        /* A world that cannot be attached may stay so, and the game must hear why. */
        if (holder->was_attach_refused) thk_holder_resume(holder);
    }
    *internal = next_internal(holder, first);
    if (*internal) return THK_STEP_SEND_INTERNAL;
    bool is_ready = holder->state == THK_HOLDER_DETACHED || holder->state == THK_HOLDER_ATTACHED;
    return first && is_ready && holder->unanswered == 0 ? THK_STEP_SEND_FIRST : THK_STEP_WAIT;
}

void thk_holder_note_sending(thk_holder *holder, thk_request *request) {
    if (!thk_request_is_tick(request)) return;
    if (request->kind == THK_REQUEST_TICK && !request->is_numbered) {
        if (request->seq) holder->next_seq = request->seq;
        thk_request_number(request, holder->next_seq, request->is_resync ? holder->last_ticket : 0);
    }
    holder->in_flight.seq = request->seq;
    holder->in_flight.is_resync = request->is_resync;
}

/* ---- Attaching and resending ---- */

static void pause_recovery(thk_holder *holder, const thk_error *reason, bool was_attach_refused) {
    holder->state = THK_HOLDER_PAUSED;
    holder->pause_reason = *reason;
    holder->was_attach_refused = was_attach_refused;
}

void thk_holder_resume(thk_holder *holder) {
    if (holder->state == THK_HOLDER_PAUSED) holder->state = THK_HOLDER_REATTACHING;
}

void thk_holder_note_outage(thk_holder *holder) {
    holder->unanswered = 0;
    if (holder->state != THK_HOLDER_DETACHED) holder->state = THK_HOLDER_REATTACHING;
}

/* Whether the daemon's position may be just after the tick in flight, whose reply was then lost. */
static bool follows_tick_in_flight(const thk_holder *holder, thk_position daemon) {
    return daemon.seq != 0 && daemon.seq == holder->in_flight.seq &&
           (holder->in_flight.is_resync || daemon.seq == thk_tick_log_end(&holder->log) + 1);
}

/* Compares the daemon's history with the game's, after attaching again. */
static void reconcile(thk_holder *holder, thk_position daemon) {
    thk_tick_log *log = &holder->log;
    holder->unchecked.seq = 0;
    if (thk_tick_log_contains(log, daemon)) {
        thk_tick_log_trim(log, daemon);
        holder->next_resend = daemon.seq + 1;
        if (daemon.seq < thk_tick_log_end(log)) holder->state = THK_HOLDER_RESENDING;
    } else if (follows_tick_in_flight(holder, daemon)) {
        holder->unchecked = daemon;
    } else if (daemon.seq > thk_tick_log_end(log)) {
        refuse_ticks(holder, THK_SEQUENCE, "it has ticks whose replies this game did not get");
    } else if (daemon.seq < log->durable.seq) {
        refuse_as_diverged(holder, "the daemon has lost durable data, and is back at", daemon.seq);
    } else {
        refuse_as_diverged(holder, "the daemon's history is not the game's at", daemon.seq);
    }
}

static void note_attached(thk_holder *holder, thk_value result) {
    uint64_t next_seq = number_in(result, "next_seq");
    thk_position daemon = {next_seq - 1, number_in(result, "chain"), true};
    thk_value early = thk_get(result, "early");
    bool is_first = holder->state == THK_HOLDER_DETACHED;
    holder->state = THK_HOLDER_ATTACHED;
    holder->epoch = number_in(result, "epoch");
    holder->is_answered_early = early.kind == THK_BOOL && early.as.boolean;
    if (is_first) thk_tick_log_restart(&holder->log, daemon);
    else if (holder->refusal.status == THK_OK) reconcile(holder, daemon);
    if (!holder->next_seq || holder->refusal.status != THK_OK) holder->next_seq = next_seq;
}

/* Whatever stopped an internal request also stops the request that waits for it. */
static thk_request *fail_waiting(thk_holder *holder, thk_request *first, const thk_error *error) {
    if (!first || first->kind == THK_REQUEST_DROP) return NULL;
    first->error = *error;
    /* Most errors promise that nothing happened, which is unknown for a request that was sent. */
    if (first->was_written && thk_request_is_tick(first) && holder->state == THK_HOLDER_PAUSED)
        thk_wire_fail(&first->error, THK_CONNECTION,
                      "the tick may have run before the connection was lost; now: %s",
                      error->message);
    return first;
}

static thk_request *note_attach_reply(thk_holder *holder, const thk_answer *answer,
                                      thk_request *first) {
    thk_error error = error_of(answer);
    if (error.status == THK_OK) {
        note_attached(holder, answer->result);
    } else if (holder->state == THK_HOLDER_DETACHED) {
        return fail_waiting(holder, first, &error);
    } else if (error.status == THK_NOT_FOUND) {
        note_missing_world(holder);
    } else if (error.status == THK_REPLACED) {
        refuse_ticks(holder, error.status, error.message);
    } else {
        pause_recovery(holder, &error, true);
        return fail_waiting(holder, first, &error);
    }
    return NULL;
}

static void note_resend_reply(thk_holder *holder, uint64_t seq, const thk_answer *answer) {
    /* After one resent tick has failed, the replies to those behind it mean nothing. */
    if (holder->state != THK_HOLDER_RESENDING) return;
    thk_error error = error_of(answer);
    switch (error.status) {
    case THK_OK:
        if (hash_of_result(answer) != thk_tick_log_at(&holder->log, seq)->reply_hash)
            refuse_as_diverged(holder, "after an outage the daemon gave another reply to", seq);
        else if (seq == thk_tick_log_end(&holder->log)) holder->state = THK_HOLDER_ATTACHED;
        break;
    case THK_STORAGE:
    case THK_LIMIT:
    case THK_IN_USE: pause_recovery(holder, &error, false); break;
    case THK_NOT_FOUND: note_missing_world(holder); break;
    case THK_REPLACED: refuse_ticks(holder, THK_REPLACED, error.message); break;
    default: refuse_ticks(holder, THK_DIVERGED, error.message);
    }
}

void thk_holder_note_durable(thk_holder *holder, thk_value notice) {
    thk_position durable = position_in(notice);
    /* A tick stays in the log until its reply has been compared. */
    uint64_t first_uncompared = holder->next_resend - holder->unanswered;
    bool is_compared = holder->state == THK_HOLDER_RESENDING
                           ? durable.seq < first_uncompared
                           : holder->state == THK_HOLDER_ATTACHED && !holder->unchecked.seq;
    if (is_compared && holder->refusal.status == THK_OK && durable.seq >= holder->log.durable.seq)
        thk_tick_log_trim(&holder->log, durable);
}

/* ---- The game's ticks ---- */

static void note_resync(thk_holder *holder, const thk_request *tick, const thk_answer *answer) {
    uint64_t request_hash = thk_hash(tick->params.data, tick->params.size);
    uint64_t chain = thk_chain_next(0, request_hash, hash_of_result(answer));
    thk_tick_log_restart(&holder->log, (thk_position){answer->seq, chain, true});
    holder->refusal.status = THK_OK;
    holder->next_seq = answer->seq + 1;
}

static void log_tick(thk_holder *holder, thk_request *tick, const thk_answer *answer) {
    thk_tick_log *log = &holder->log;
    /* An older number was answered from the daemon's stored replies, and changed nothing. */
    if (answer->seq <= thk_tick_log_end(log)) return;
    bool may_be_lost = holder->state == THK_HOLDER_ATTACHED && holder->is_answered_early &&
                       answer->seq == thk_tick_log_end(log) + 1;
    if (may_be_lost) thk_tick_log_append(log, &tick->params, hash_of_result(answer));
    else thk_tick_log_trim(log, (thk_position){.seq = answer->seq});
}

/* False if the reply shows that the daemon's history is not the game's. */
static bool note_ticked(thk_holder *holder, thk_request *tick, const thk_answer *answer) {
    thk_position unchecked = holder->unchecked;
    holder->unchecked.seq = 0;
    if (tick->is_resync) note_resync(holder, tick, answer);
    else log_tick(holder, tick, answer);
    if (!tick->is_resync && unchecked.seq == answer->seq) {
        if (!thk_tick_log_contains(&holder->log, unchecked)) {
            refuse_as_diverged(holder, "the daemon's history is not the game's at", answer->seq);
            return false;
        }
        thk_tick_log_trim(&holder->log, unchecked);
    }
    holder->was_missing = false;
    if (answer->seq >= holder->next_seq) holder->next_seq = answer->seq + 1;
    if (answer->highest_ticket > holder->last_ticket) holder->last_ticket = answer->highest_ticket;
    return true;
}

/* Any error that is not named here has used up no number, and the game goes on. */
static void note_failed_tick(thk_holder *holder, const thk_request *tick,
                             const thk_answer *answer) {
    thk_error error = error_of(answer);
    /* A wrong `seq` in a plain call does not make the client refuse later ticks. */
    bool is_out_of_step = error.status == THK_DIVERGED ||
                          (error.status == THK_SEQUENCE && tick->kind == THK_REQUEST_TICK);
    if (error.status == THK_NOT_FOUND) note_missing_world(holder);
    if (is_out_of_step || error.status == THK_REPLACED) {
        refuse_ticks(holder, error.status, error.message);
        holder->game_knows_refusal = true;
        /* The cause may be a new world under the old name, to which the client is not attached. */
        if (holder->state == THK_HOLDER_ATTACHED) holder->state = THK_HOLDER_REATTACHING;
    }
    uint64_t expected = number_in(answer->failure, "expected");
    if (is_out_of_step && expected) holder->next_seq = expected;
}

static thk_request *note_tick_reply(thk_holder *holder, thk_request *tick,
                                    const thk_answer *answer) {
    holder->in_flight.seq = 0;
    /* A tool that only makes plain calls leaves every check to the daemon. */
    if (tick->kind == THK_REQUEST_PLAIN_TICK && thk_holder_is_blank(holder)) return NULL;
    if (answer->failure.kind != THK_NIL) {
        note_failed_tick(holder, tick, answer);
        return NULL;
    }
    return note_ticked(holder, tick, answer) ? NULL : give_refusal(holder, tick);
}

/* ---- Replies ---- */

static void note_success(thk_holder *holder, thk_request_kind kind, thk_value result) {
    if (kind == THK_REQUEST_FLUSH || kind == THK_REQUEST_DETACH)
        thk_holder_note_durable(holder, result);
    if (kind == THK_REQUEST_DETACH) holder->state = THK_HOLDER_DETACHED;
    /* Each part of an image but the last gets an empty result. */
    bool is_restored = kind == THK_REQUEST_RESTORE && result.count > 0;
    if (is_restored || kind == THK_REQUEST_CREATE || kind == THK_REQUEST_DROP) forget_world(holder);
    if (kind == THK_REQUEST_CREATE) holder->next_seq = 1;
}

thk_request *thk_holder_note_reply(thk_holder *holder, thk_request *request,
                                   const thk_answer *answer, thk_request *first) {
    if (thk_request_is_tick(request)) return note_tick_reply(holder, request, answer);
    if (thk_request_is_internal(request)) holder->unanswered--;
    thk_error error = error_of(answer);
    switch (request->kind) {
    case THK_REQUEST_ATTACH: return note_attach_reply(holder, answer, first);
    case THK_REQUEST_RESEND: note_resend_reply(holder, request->seq, answer); return NULL;
    case THK_REQUEST_LOG_FLUSH:
        if (error.status == THK_NOT_FOUND) note_missing_world(holder);
        if (error.status != THK_OK) return fail_waiting(holder, first, &error);
        thk_tick_log_restart(&holder->log, position_in(answer->result));
        return NULL;
    case THK_REQUEST_PROBE:
        holder->next_seq = number_in(answer->failure, "expected");
        return holder->next_seq ? NULL : fail_waiting(holder, first, &error);
    default:
        if (error.status == THK_OK) note_success(holder, request->kind, answer->result);
        else if (error.status == THK_NOT_FOUND && request->kind == THK_REQUEST_DROP)
            forget_world(holder);
        return NULL;
    }
}
