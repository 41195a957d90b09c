/* The search log: everything in one tick that depends on searching or on counted work. Another
 * revision of the engine replays the tick from it (thicket/replay.h).
 *
 * This file keeps the log's entries in order. logged_results.c says what each kind of entry holds.
 * All numbers are written as in an image. A log is empty, or its format followed by entries:
 *
 *     kind, the agent's id, the index of the `achieve` in its tree, size, that many bytes
 *
 * The entries of the think phase come first, by agent id, so their order does not depend on where
 * the agents sit in memory. The entries of the queue follow, in the order in which they happened.
 */
#ifndef THICKET_LIBRARY_ACHIEVE_SEARCH_LOG_H
#define THICKET_LIBRARY_ACHIEVE_SEARCH_LOG_H

#include "eval/life_cycle.h"
#include "value/stream.h"

/* These numbers are stored, and never change. */
typedef enum {
    /* While thinking: */
    LOG_TRY = 0,           /* the agent wanted a plan; empty if it did not search */
    LOG_ROLES_CHANGED = 1, /* an agent without a plan saw its roles or places change */
    LOG_LEG = 2,           /* the next waypoint on a way round obstacles */
    LOG_LOOK = 3,          /* what the searches of a `look_ahead` gave */
    /* While settling: */
    LOG_QUEUE = 4, /* a search in the queue began or ended */
    LOG_REPEAT = 5 /* the same as the LOG_QUEUE that is this many entries before it */
} LogKind;

/* Whether this tick takes its results from a log. */
bool search_log_is_replaying(const Tick *tick);
/* The work that the searches of this tick's think phase have done. */
uint64_t search_log_thinking_work(Tick *tick);
void search_log_add_thinking_work(Tick *tick, uint64_t work);
/* Adds the entries and the work of a worker's think phase to this tick's. */
void search_log_merge(Tick *tick, Tick *worker);
/* Completes the log that the tick has written, or forgets the log that it has used. */
void search_log_end_tick(Tick *tick);
void search_log_free(struct SearchLog *log);

/* Begins an entry, and returns the writer of its content. A `LOG_TRY` that changed nothing is a
 * placeholder: it is kept only if the agent has a later entry in the same think. */
StreamWriter *search_log_add(Tick *tick, LogKind kind, const Node *node, unsigned lane,
                             bool is_placeholder);

/* Identifies the entry that was added last, for search_log_repeat. */
size_t search_log_last_queued(Tick *tick);
/* Adds an entry of the queue with the same content as an earlier one of this tick. */
void search_log_repeat(Tick *tick, const Node *node, unsigned lane, size_t earlier);

/* Takes the agent's next entry of the think phase, if it has this kind and this node. */
bool search_log_take(Tick *tick, LogKind kind, const Node *node, unsigned lane,
                     StreamReader *content);
/* Takes the next entry of the queue, and enters its agent's block. Returns the `achieve`, or NULL
 * at the end. */
const Node *search_log_take_queued(thk_workspace *workspace, unsigned *lane, StreamReader *content);

#endif
