#include <replay/resend.h>

#include <inttypes.h>
#include <stdlib.h>
#include <thicket/wire/text.h>
#include <utlist.h>

#include <replay/bytes.h>

struct StoredReply {
    uint64_t seq, hash;
    size_t size;
    StoredReply *prev, *next;
    char result[];
};

static thk_status refuse(const ResendWindow *window, uint64_t seq, const char *reason,
                         thk_error *error) {
    return thk_wire_fail(error, THK_SEQUENCE, "seq %" PRIu64 " %s; the next tick is %" PRIu64, seq,
                         reason, window->last_seq + 1);
}

thk_status resend_check(const ResendWindow *window, TickIdentity tick, thk_value *stored,
                        thk_error *error) {
    *stored = thk_nil();
    if (tick.seq == 0 || tick.seq == window->last_seq + 1) return THK_OK;
    StoredReply *reply;
    DL_SEARCH_SCALAR(window->replies, reply, seq, tick.seq);
    /* A game that restarts twice sends the same resync twice, and both must run. So a resync counts
     * as a resend only until the next tick. */
    bool restarted_again = tick.resync && tick.seq != window->last_seq;
    if (reply && reply->hash == tick.hash && !restarted_again) {
        *stored = thk_text(reply->result, reply->size);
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

static void forget_oldest(ResendWindow *window) {
    StoredReply *oldest = window->replies;
    DL_DELETE(window->replies, oldest);
    window->count--;
    window->bytes -= oldest->size;
    free(oldest);
}

void resend_clear(ResendWindow *window) {
    while (window->replies) forget_oldest(window);
}

void resend_record(ResendWindow *window, ResendLimits limits, TickIdentity tick, const char *result,
                   size_t size) {
    if (tick.resync) resend_clear(window);
    window->last_seq = resend_number(window, tick);
    if (tick.seq == 0) return; /* no resend could be recognised */

    while (window->replies && (window->count >= limits.ticks || window->bytes > limits.bytes))
        forget_oldest(window);
    StoredReply *reply = malloc(sizeof *reply + size);
    if (!reply) thk_wire_out_of_memory();
    *reply = (StoredReply){.seq = tick.seq, .hash = tick.hash, .size = size};
    memcpy(reply->result, result, size);
    DL_APPEND(window->replies, reply);
    window->count++;
    window->bytes += size;
}

void resend_pack(thk_buffer *out, const ResendWindow *window) {
    thk_pack(out, thk_uint(window->count));
    for (const StoredReply *reply = window->replies; reply; reply = reply->next) {
        thk_pack(out, thk_uint(reply->seq));
        thk_pack(out, thk_uint(reply->hash));
        thk_pack(out, thk_text(reply->result, reply->size));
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
