/* The answered ticks of one world that are not durable yet.
 *
 * The log takes over each tick's buffer, and gives it out again once the tick is durable, so a game
 * that ticks steadily neither copies nor allocates its requests. Requests are hashed only when a
 * chain is asked for, which happens after an outage. */
#ifndef THICKET_CLIENT_TICK_LOG_H
#define THICKET_CLIENT_TICK_LOG_H

#include <stdbool.h>
#include <stdint.h>
#include <thicket/wire/buffer.h>

/* A place in a world's history: just after the tick `seq`. */
typedef struct {
    uint64_t seq;
    uint64_t chain; /* see thk_chain_next */
    bool has_chain;
} thk_position;

typedef struct {
    thk_buffer params; /* exactly as they were sent */
    uint64_t reply_hash;
} thk_logged_tick;

/* A zeroed struct is empty. For example, with `durable.seq` 7 and three ticks, it holds 8, 9
 * and 10. */
typedef struct {
    thk_position durable;
    thk_buffer ticks;  /* an array of thk_logged_tick */
    size_t bytes;      /* the memory that their requests take */
    thk_buffer spares; /* an array of empty thk_buffer */
} thk_tick_log;

/* Leaves it empty and usable. */
void thk_tick_log_free(thk_tick_log *log);

/* The number of its newest tick, or `durable.seq` if it holds none. */
static inline uint64_t thk_tick_log_end(const thk_tick_log *log) {
    return log->durable.seq + log->ticks.size / sizeof(thk_logged_tick);
}

/* Adds the tick after the newest. Takes the memory of `params`, and leaves it empty. */
void thk_tick_log_append(thk_tick_log *log, thk_buffer *params, uint64_t reply_hash);

/* The log must hold the tick `seq`. */
const thk_logged_tick *thk_tick_log_at(const thk_tick_log *log, uint64_t seq);

/* Whether `position` is in the history that the log describes, from `durable` to its end. */
bool thk_tick_log_contains(const thk_tick_log *log, thk_position position);

/* Forgets the ticks up to `durable`. That may be past the end, but not before `log->durable`. */
void thk_tick_log_trim(thk_tick_log *log, thk_position durable);

/* Forgets every tick, and goes on from `durable`, which may be anywhere. */
void thk_tick_log_restart(thk_tick_log *log, thk_position durable);

/* An empty buffer for a new tick. It has the memory of a forgotten tick, if there is one. */
thk_buffer thk_tick_log_take_spare(thk_tick_log *log);

#endif
