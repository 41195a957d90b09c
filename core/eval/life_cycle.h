/* The life cycle of nodes, and the functions that a node's tick uses.
 *
 * A node's tick gets the lanes that reached the node, and returns which of them succeeded and which
 * are running. The other lanes failed, unless they are in `tick->errors.lanes`. For example, for
 * the lanes 0b111, the outcome {.success = 0b001, .running = 0b010} means that lane 2 failed.
 *
 * The engine does the rest. It keeps the running bits, passes errors up, interrupts the children of
 * a node that ends, and clears the node's declared memory. */
#ifndef THICKET_EVAL_LIFE_CYCLE_H
#define THICKET_EVAL_LIFE_CYCLE_H

#include "program/node.h"
#include "state/reload_notes.h"
#include "state/tick.h"
#include "value/convert.h"

/* The lanes in which the node is running. During the node's own tick, this is the state from before
 * that tick. */
static inline Lanes running(const Tick *tick, const Node *node) {
    return tick->cursor.words[node->word];
}

static inline Lanes *node_flag(const Tick *tick, const Node *node, size_t flag) {
    return &tick->cursor.words[node->word + 1 + flag];
}

/* The lanes' values of the node's nth cell. No cell before it may be a vec. A node that has an
 * overlaid cell may use this only for its first cell. */
static inline Cell *node_cells(const Tick *tick, const Node *node, uint32_t nth) {
    return tick_cells(tick, node->cell + nth);
}

/* One lane's value of the node's nth cell. Unlike node_cells, this also works after a vec. */
static inline Cell *node_value(const Tick *tick, const Node *node, size_t nth, unsigned lane) {
    return block_value(tick->cursor.block, node->cells.items[nth], lane);
}

/* Of `lanes`, those in which a reload has left `child` to be entered by its running parent. Each
 * lane is returned only once. */
static inline Lanes take_start_notes(const Tick *tick, const Node *child, Lanes lanes) {
    return UNLIKELY(tick->cursor.has_reload_notes)
               ? notes_take(tick->cursor.block, child->id, NOTE_START, lanes)
               : 0;
}

static inline Cell constant_argument(const Node *node, size_t parameter) {
    return node->arguments[parameter]->constant[0];
}

/* Interrupts the children and clears running memory. */
void node_clean_up(Tick *tick, const Node *node, Lanes lanes);
void node_interrupt_running(Tick *tick, const Node *node, Lanes lanes);

/* Whether the node's child can be ticked in its place, as NOTE_PASS asks. That is not so if the
 * node gives its child names, or remembers how its child has ended. */
bool node_can_be_passed(const Node *node);
/* Ticks the node in a think that is recorded, or in a block for which a reload has left notes. */
Outcome node_tick_indirectly(Tick *tick, const Node *node, Lanes lanes);

/* Calls the node's code, without the bookkeeping of node_tick. */
static inline Outcome node_call(Tick *tick, const Node *node, Lanes lanes) {
    NodeTick code = UNLIKELY(tick->cursor.is_indirect) ? node_tick_indirectly : node->tick;
    return code(tick, node, lanes);
}

/* These two are around node_call. `before` and `after` are the node's running bits. */
static inline Lanes node_begin(Tick *tick, const Node *node) { return running(tick, node); }
static inline void node_end(Tick *tick, const Node *node, Lanes before, Lanes after) {
    (void)before;
    tick->cursor.words[node->word] = after;
}

/* A part of a node's tick that is compiled only for single blocks. */
typedef Lanes BlockFunction(Tick *tick, const Node *node, Lanes lanes);

/* A wide block calls the function for each of its blocks that has some of the lanes. */
ALWAYS_INLINE Lanes by_block(BlockFunction *function, Tick *tick, const Node *node, Lanes lanes) {
    return function(tick, node, lanes);
}

/* Uninitialised masks, among the temporaries. */
static inline Lanes *take_masks(Tick *tick, size_t count) {
    return TAKE_ARRAY(tick->temporaries, Lanes, count);
}

/* Declares `function_wide`, which a NodeType can have as `wide`. See wide_names.h. */
#define WIDE_TOO(function) extern const struct WideNodeCode function##_wide

#include "eval/node_calls.h"

/* A point to which the temporaries can be freed. */
typedef struct {
    Arena arena;
    Lanes errors; /* the lanes that had an error at that point */
} TemporariesMark;

static inline TemporariesMark tick_mark_temporaries(const Tick *tick) {
    return (TemporariesMark){*tick->temporaries, tick->errors.lanes};
}

/* Frees the temporaries that were taken since the mark, if they are many. */
static inline void tick_free_temporaries(Tick *tick, TemporariesMark *mark) {
    /* An error's message is a temporary too, and must be kept. */
    if (UNLIKELY(tick->errors.lanes != mark->errors)) *mark = tick_mark_temporaries(tick);
    if (UNLIKELY(tick->temporaries->chunk != mark->arena.chunk))
        scratch_rewind(tick->temporaries, mark->arena);
}

/* Ticks a child in a loop, and frees the temporaries of earlier rounds. The mark is from before
 * the first round. */
static inline Outcome node_tick_in_loop(Tick *tick, const Node *child, Lanes lanes,
                                        TemporariesMark *mark) {
    Outcome outcome = node_tick(tick, child, lanes);
    tick_free_temporaries(tick, mark);
    return outcome;
}

/* Forgets the reset-on-resume and kept memory of the node, and of all nodes under it. */
void node_forget(Tick *tick, const Node *node, Lanes lanes);

/* Requests a call of the node's `settle` hook for these lanes, when the tick is settled. */
void node_request_settle(Tick *tick, const Node *node, Lanes lanes);

/* Call this after ticking the nodes under `node` outside a think, as when a change of tree
 * interrupts an agent. It moves their events to the outbox, and counts their visits with those of
 * the last think. */
void node_finish_between_thinks(Tick *tick, const Node *node);

/* The node's `id`, `node`, `name` and `line`, as `agent.inspect` gives them. */
WireMap node_describe(Arena *arena, const Node *node);

/* Runs one think for these agents: a tick of the root, and the bookkeeping before and after it. */
void tree_tick(Tick *tick, const Tree *tree, Lanes lanes);
/* Runs the nodes' `after_root` hooks. */
void tree_after_root(Tick *tick, const Tree *tree, Lanes lanes);
/* The bookkeeping after the tick of the root, for the agents that are not pinned. */
void tree_end_think(Tick *tick, const Tree *tree, Lanes lanes);

/* Marks the visit to a node that has reset-on-resume memory, and carries out a waiting `reset`. */
void node_begin_visit(Tick *tick, const Node *node, Lanes lanes);

/* The tick of a node that has a label, reset-on-resume memory or a `way_end`, or is at or above an
 * `atomic`. It does the bookkeeping for these, and then calls the node's own tick. */
Outcome node_tick_with_bookkeeping(Tick *tick, const Node *node, Lanes lanes);

/* Chooses the tick function of a node that has been laid out. */
static inline NodeTick node_code(const Node *node) {
    return node->pin_word || node->visit_word || node->reset_word || node->way_end
               ? node_tick_with_bookkeeping
               : node->type->tick;
}

#endif
