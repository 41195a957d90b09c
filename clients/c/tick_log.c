#include "tick_log.h"

#include <assert.h>
#include <thicket/wire/hash.h>

/* A buffer is not reused if it is this many times as large as its tick, plus a few pages.
 * Otherwise a rare large tick would in time make every buffer large. */
enum { OVERSIZE_FACTOR = 4, OVERSIZE_SLACK_BYTES = 16 * 1024 };

/* Each trim frees one in this many of the spares that no tick has needed since the last trim. */
enum { SPARE_DECAY = 8 };

static size_t tick_count(const thk_tick_log *log) {
    return log->ticks.size / sizeof(thk_logged_tick);
}

static size_t spare_count(const thk_tick_log *log) { return log->spares.size / sizeof(thk_buffer); }

thk_buffer thk_tick_log_take_spare(thk_tick_log *log) {
    if (spare_count(log) == 0) return (thk_buffer){0};
    log->spares.size -= sizeof(thk_buffer);
    return ((thk_buffer *)log->spares.data)[spare_count(log)];
}

static void free_spares(thk_tick_log *log, size_t count) {
    for (size_t i = 0; i < count; i++) {
        thk_buffer spare = thk_tick_log_take_spare(log);
        thk_buffer_free(&spare);
    }
}

static void recycle(thk_tick_log *log, thk_buffer params) {
    log->bytes -= params.capacity;
    if (params.capacity > OVERSIZE_FACTOR * params.size + OVERSIZE_SLACK_BYTES) {
        thk_buffer_free(&params);
        return;
    }
    params.size = 0;
    thk_buffer_append(&log->spares, &params, sizeof params);
}

static void forget_oldest(thk_tick_log *log, size_t count) {
    if (count == 0) return;
    free_spares(log, spare_count(log) / SPARE_DECAY);
    thk_logged_tick *ticks = (thk_logged_tick *)log->ticks.data;
    for (size_t i = 0; i < count; i++) recycle(log, ticks[i].params);
    log->ticks.size -= count * sizeof *ticks;
    memmove(ticks, ticks + count, log->ticks.size);
}

void thk_tick_log_trim(thk_tick_log *log, thk_position durable) {
    assert(durable.seq >= log->durable.seq);
    uint64_t covered = durable.seq - log->durable.seq;
    forget_oldest(log, covered < tick_count(log) ? covered : tick_count(log));
    log->durable = durable;
}

void thk_tick_log_restart(thk_tick_log *log, thk_position durable) {
    forget_oldest(log, tick_count(log));
    log->durable = durable;
}

void thk_tick_log_free(thk_tick_log *log) {
    thk_tick_log_restart(log, (thk_position){0});
    free_spares(log, spare_count(log));
    thk_buffer_free(&log->ticks);
    thk_buffer_free(&log->spares);
}

void thk_tick_log_append(thk_tick_log *log, thk_buffer *params, uint64_t reply_hash) {
    thk_logged_tick tick = {*params, reply_hash};
    thk_buffer_append(&log->ticks, &tick, sizeof tick);
    log->bytes += params->capacity;
    *params = (thk_buffer){0};
}

const thk_logged_tick *thk_tick_log_at(const thk_tick_log *log, uint64_t seq) {
    assert(seq > log->durable.seq && seq <= thk_tick_log_end(log));
    return &((const thk_logged_tick *)log->ticks.data)[seq - log->durable.seq - 1];
}

bool thk_tick_log_contains(const thk_tick_log *log, thk_position position) {
    if (position.seq < log->durable.seq || position.seq > thk_tick_log_end(log)) return false;
    if (!log->durable.has_chain) return true;
    uint64_t chain = log->durable.chain;
    for (uint64_t seq = log->durable.seq + 1; seq <= position.seq; seq++) {
        const thk_logged_tick *tick = thk_tick_log_at(log, seq);
        uint64_t request_hash = thk_hash(tick->params.data, tick->params.size);
        chain = thk_chain_next(chain, request_hash, tick->reply_hash);
    }
    return chain == position.chain;
}
