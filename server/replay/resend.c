#include <replay/resend.h>

#include <inttypes.h>
#include <stdlib.h>
#include <thicket/wire/text.h>

#include <replay/bytes.h>

/* A result of up to this size takes over the memory of the result that it replaces. */
enum { SMALL_RESULT_BYTES = 512, CACHE_LINE_BYTES = 64 };

typedef struct {
    uint64_t seq, hash;
    thk_buffer result;
} StoredReply;

static size_t reply_count(const ResendWindow *window) {
    return (window->replies.size - window->consumed) / sizeof(StoredReply);
}

static StoredReply *reply_at(const ResendWindow *window, size_t index) {
    return (StoredReply *)(window->replies.data + window->consumed) + index;
}

static const StoredReply *find_reply(const ResendWindow *window, uint64_t seq) {
    for (size_t i = 0; i < reply_count(window); i++) {
        if (reply_at(window, i)->seq == seq) return reply_at(window, i);
    }
    return NULL;
}

static thk_status refuse(const ResendWindow *window, uint64_t seq, const char *reason,
                         thk_error *error) {
    return thk_wire_fail(error, THK_SEQUENCE, "seq %" PRIu64 " %s; the next tick is %" PRIu64, seq,
                         reason, window->last_seq + 1);
}

thk_status resend_check(const ResendWindow *window, TickIdentity tick, thk_value *stored,
                        thk_error *error) {
    *stored = thk_nil();
    if (tick.seq == 0 || tick.seq == window->last_seq + 1) return THK_OK;
    const StoredReply *reply = find_reply(window, tick.seq);
    /* A game that restarts twice sends the same resync twice, and both must run. So a resync counts
     * as a resend only until the next tick. */
    bool restarted_again = tick.resync && tick.seq != window->last_seq;
    if (reply && reply->hash == tick.hash && !restarted_again) {
        *stored = bytes_of(reply->result);
        return THK_OK;
    }
    if (tick.resync) return THK_OK;
    if (reply) return refuse(window, tick.seq, "was used by a different request", error);
    if (tick.seq > window->last_seq) return refuse(window, tick.seq, "leaves a gap", error);
    return refuse(window, tick.seq,
                  "is past, and has no stored reply (limits resend_ticks and resend_bytes)", error);
}

uint64_t resend_number(const ResendWindow *window, TickIdentity tick) {
    return tick.seq != 0 ? tick.seq : window->last_seq + 1;
}

void resend_prefetch(const ResendWindow *window) {
    if (reply_count(window) == 0) return;
    __builtin_prefetch(reply_at(window, reply_count(window)));
    const thk_buffer *oldest = &reply_at(window, 0)->result;
    for (size_t at = 0; at < oldest->capacity && at < SMALL_RESULT_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch(oldest->data + at);
}

void resend_clear(ResendWindow *window) {
    for (size_t i = 0; i < reply_count(window); i++) thk_buffer_free(&reply_at(window, i)->result);
    thk_buffer_free(&window->replies);
    window->consumed = window->bytes = 0;
}

/* Forgets the replies that the limits leave no room for. Returns memory for a result of `size`. */
static thk_buffer make_room(ResendWindow *window, ResendLimits limits, size_t size) {
    thk_buffer memory = {0};
    while (reply_count(window) > 0 &&
           (reply_count(window) >= limits.ticks || window->bytes > limits.bytes)) {
        thk_buffer_free(&memory);
        memory = reply_at(window, 0)->result;
        window->consumed += sizeof(StoredReply);
        window->bytes -= memory.size;
    }
    thk_buffer_compact(&window->replies, &window->consumed);
    if (size < memory.capacity && memory.capacity <= SMALL_RESULT_BYTES) return memory;
    thk_buffer_free(&memory);
    size_t capacity = (size / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
    return (thk_buffer){thk_wire_reallocate(NULL, capacity), .capacity = capacity};
}

void resend_record(ResendWindow *window, ResendLimits limits, TickIdentity tick, const char *result,
                   size_t size) {
    if (tick.resync) resend_clear(window);
    window->last_seq = resend_number(window, tick);
    if (tick.seq == 0) return; /* no resend could be recognised */

    StoredReply reply = {tick.seq, tick.hash, make_room(window, limits, size)};
    copy_bytes(&reply.result, thk_text(result, size));
    thk_buffer_append(&window->replies, &reply, sizeof reply);
    window->bytes += size;
}

void resend_pack(thk_buffer *out, const ResendWindow *window) {
    thk_pack(out, thk_uint(reply_count(window)));
    for (size_t i = 0; i < reply_count(window); i++) {
        const StoredReply *reply = reply_at(window, i);
        thk_pack(out, thk_uint(reply->seq));
        thk_pack(out, thk_uint(reply->hash));
        thk_pack(out, bytes_of(reply->result));
    }
    thk_pack(out, thk_uint(window->last_seq));
}

bool resend_unpack(thk_cursor *cursor, ResendWindow *window, ResendLimits limits) {
    uint64_t count;
    if (!thk_cursor_next_uint(cursor, &count)) return false;
    for (; count > 0; count--) {
        TickIdentity tick = {0};
        thk_value result;
        thk_frame frame;
        /* A stored reply goes to a client as it is, so it must be one whole value. */
        if (!thk_cursor_next_uint(cursor, &tick.seq) || !thk_cursor_next_uint(cursor, &tick.hash) ||
            !thk_cursor_next_text(cursor, &result) || !is_packed_map(result, &frame))
            return false;
        resend_record(window, limits, tick, result.as.text, result.count);
    }
    return thk_cursor_next_uint(cursor, &window->last_seq) && window->last_seq < UINT64_MAX;
}
