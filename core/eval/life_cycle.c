/* The life cycle that life_cycle.h describes: a think, interruption, and the clearing of node
 * memory. */
#include "eval/pins.h"
#include "eval/recorded_think.h"
#include "eval/trace.h"
#include "program/registry.h"
#include "state/dependencies.h"
#include "state/kept_signals.h"
#include "state/signals.h"
#include "state/written.h"

static void clear_memory(Tick *tick, const Node *node, Lanes lanes, Lifetime lifetime) {
    for (size_t i = 0; i < node->flags.count; i++) {
        if (node->flags.items[i].lifetime == lifetime) *node_flag(tick, node, i) &= ~lanes;
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        if (cell->lifetime != lifetime || (lifetime == LIFE_RUNNING && !cell->type->is_object))
            continue;
        FOR_EACH_LANE (lane, lanes)
            value_store(tick->shared.heap, cell->type, block_value(tick->cursor.block, cell, lane),
                        cell->initial);
        if (cell->role == ROLE_VAR) *written_lanes(tick->cursor.block, cell) &= ~lanes;
    }
}

static void end_running_memory(Tick *tick, const Node *node, Lanes lanes) {
    for (size_t i = node->watchers.count; i-- > 0;)
        node->watchers.items[i]->type->watched_ended(tick, node->watchers.items[i], lanes);
    clear_memory(tick, node, lanes, LIFE_RUNNING);
}

void node_clean_up(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_CHILD (child, node) node_interrupt(tick, child, lanes);
    if (node->has_running_memory) end_running_memory(tick, node, lanes);
}

void node_interrupt_running(Tick *tick, const Node *node, Lanes lanes) {
    if (UNLIKELY(tick->tracer)) trace_interruption(tick, node, lanes);
    if (node->type->before_interrupt) node->type->before_interrupt(tick, node, lanes);
    if (node->type->take_pending_end &&
        (node->pin_word || tick->cursor.block->tree->late_nodes.count))
        node->type->take_pending_end(tick, node, lanes);
    tick->cursor.words[node->word] &= ~lanes;
    FOR_EACH_CHILD (child, node) node_interrupt(tick, child, lanes);
    if (node->type->interrupt) node->type->interrupt(tick, node, lanes);
    if (node->has_running_memory) end_running_memory(tick, node, lanes);
}

void node_forget(Tick *tick, const Node *node, Lanes lanes) {
    clear_memory(tick, node, lanes, LIFE_RESUME);
    clear_memory(tick, node, lanes, LIFE_KEPT);
    FOR_EACH_CHILD (child, node) node_forget(tick, child, lanes);
}

void node_request_settle(Tick *tick, const Node *node, Lanes lanes) {
    NodeInstance first = node_instance(node->id, lane_address(tick->cursor.block, 0));
    FOR_EACH_LANE (lane, lanes)
        PUSH_ON(tick->buffers, tick->outbox->requests,
                (IdRecord){tick_agent_id(tick, lane), {first + lane}});
}

void node_finish_between_thinks(Tick *tick, const Node *node) {
    starts_move_to_outbox(&tick->output.starts, tick->results, tick->entities->ids,
                          tick->cursor.block->slots, tick->buffers, &tick->outbox->starts);
    starts_clear(&tick->output.starts);
    for (uint32_t id = node->id; id <= node->last_id; id++) {
        uint32_t word = tick->world->brain->nodes.items[id]->visit_word;
        if (!word) continue;
        tick->cursor.words[word + 1] |= tick->cursor.words[word];
        tick->cursor.words[word] = 0;
    }
}

bool node_can_be_passed(const Node *node) {
    const NodeType *type = node->type;
    bool remembers = false;
    for (size_t i = 0; i < node->flags.count; i++)
        remembers |= node->flags.items[i].lifetime != LIFE_RUNNING;
    for (size_t i = 0; i < node->cells.count; i++)
        remembers |= node->cells.items[i]->lifetime != LIFE_RUNNING;
    return type->passes_success && node->child_count == 1 && !remembers && !type->binds_names &&
           !type->opens_scope;
}

/* Ticks the node's child in place of the node. The node has not been entered, so the child is
 * interrupted where it keeps running. The result has those lanes as running. */
static Outcome pass_through(Tick *tick, const Node *node, Lanes lanes) {
    Outcome outcome = node_tick(tick, node->first, lanes);
    node_interrupt(tick, node->first, outcome.running);
    return outcome;
}

/* Ticks the node, except in the lanes for which a reload has noted its status. */
static Outcome node_tick_with_notes(Tick *tick, const Node *node, Lanes lanes) {
    Lanes succeeded = notes_take(tick->cursor.block, node->id, NOTE_SUCCESS, lanes),
          ended = succeeded | notes_take(tick->cursor.block, node->id, NOTE_FAILURE, lanes);
    node_interrupt(tick, node, ended);
    Lanes passing =
        notes_take(tick->cursor.block, node->id, NOTE_PASS, entering(tick, node, lanes & ~ended));
    if (passing && node_can_be_passed(node)) {
        Outcome child = pass_through(tick, node, passing);
        succeeded |= child.success;
        ended |= passing & ~child.running;
    }
    Outcome outcome = lanes & ~ended ? node->tick(tick, node, lanes & ~ended) : (Outcome){0, 0};
    outcome.success |= succeeded;
    return outcome;
}

/* Of `lanes`, those in which the nearest running node above `node` waits to enter its child. A
 * `take` does not count, since its child will work on another job. */
static Lanes lanes_on_the_way(const Tick *tick, const Node *node, Lanes lanes) {
    Lanes found = 0;
    for (const Node *above = node->parent; above && lanes; above = above->parent) {
        const NodeType *type = above->type;
        if (type->waits && type->passes_success && !type->reload.late_success)
            found |= lanes & running(tick, above) & ~children_running(tick, above);
        lanes &= ~running(tick, above);
    }
    return found;
}

/* Removes the notes of the lanes that have thought, except for a status that is still due. */
static void expire_notes(Tick *tick, Lanes lanes) {
    ReloadNotes *notes = tick->cursor.block->reload_notes;
    for (size_t i = 0; notes && i < notes->all.count; i++) {
        ReloadNote *note = &notes->all.items[i];
        bool has_status = note->kind == NOTE_SUCCESS || note->kind == NOTE_FAILURE;
        note->lanes &= ~lanes | lanes_on_the_way(tick, tick->world->brain->nodes.items[note->node],
                                                 has_status ? note->lanes & lanes : 0);
    }
    notes_clear(tick->shared.heap, tick->cursor.block, 0);
}

/* A block that has notes is never recorded. */
Outcome node_tick_indirectly(Tick *tick, const Node *node, Lanes lanes) {
    return (is_recording(tick) ? node_tick_recorded : node_tick_with_notes)(tick, node, lanes);
}

void node_begin_visit(Tick *tick, const Node *node, Lanes lanes) {
    if (node->visit_word) tick->cursor.words[node->visit_word] |= lanes;
    /* A reset waits for the next visit, since its target may be in the middle of a tick. */
    Lanes pinned = node->pin_word ? tick->cursor.words[node->pin_word + PIN_HELD] : 0;
    Lanes resetting = node->reset_word ? tick->cursor.words[node->reset_word] & lanes & ~pinned : 0;
    if (resetting) {
        tick->cursor.words[node->reset_word] &= ~resetting;
        node_interrupt(tick, node, resetting);
        node_forget(tick, node, resetting);
        keep_awake(tick, resetting);
    }
}

Outcome node_tick_with_bookkeeping(Tick *tick, const Node *node, Lanes lanes) {
    node_begin_visit(tick, node, lanes);
    Lanes fresh = node->way_end ? entering(tick, node, lanes) : 0;
    if (fresh) lanes &= ~fresh | tick->world->brain->registry->admit(tick, node, fresh);
    if (!lanes) return (Outcome){0, 0};
    return (node->pin_word ? pins_tick : node->type->tick)(tick, node, lanes);
}

void tree_after_root(Tick *tick, const Tree *tree, Lanes lanes) {
    while (lanes) {
        Lanes changed = 0;
        for (size_t i = 0; i < tree->late_nodes.count; i++) {
            const Node *node = tree->late_nodes.items[i];
            Lanes due = lanes & running(tick, node);
            if (due) changed |= node->type->after_root(tick, node, due);
        }
        lanes = changed;
    }
}

void tree_tick(Tick *tick, const Tree *tree, Lanes lanes) {
    /* A pinned agent runs only a part of its tree (see pins.c). So its signals and its
     * reset-on-resume memory are kept for a later think. */
    Lanes pinned = tree->pinning_nodes.count ? pins_set(tick, tree, lanes) : 0,
          whole = lanes & ~pinned;
    if (tree->kept_signals.count) kept_signals_begin_think(tick, lanes, pinned);
    Lanes without_signals = pinned & tick->cursor.block->signalled;
    Cell *withheld = without_signals ? signals_withhold(tick, without_signals) : NULL;
    if (tree->pinning_nodes.count) atomics_take_results(tick, tree, whole);
    node_tick(tick, tree->root, lanes);
    if (tree->late_nodes.count) tree_after_root(tick, tree, lanes);
    if (without_signals) {
        signals_restore(tick, without_signals, withheld);
        kept_signals_end_think(tick, without_signals);
    }
    if (tree->pinning_nodes.count) pins_clear(tick, tree);
    tree_end_think(tick, tree, whole);
}

void tree_end_think(Tick *tick, const Tree *tree, Lanes lanes) {
    if (lanes & tick->cursor.block->signalled) {
        kept_signals_end_think(tick, lanes);
        signals_clear(tick, lanes & tick->cursor.block->signalled);
    }
    tick->cursor.block->needs_removal_check &= ~lanes;
    if (tick->cursor.has_reload_notes) expire_notes(tick, lanes);
    for (size_t i = 0; i < tree->resuming_nodes.count; i++) {
        const Node *node = tree->resuming_nodes.items[i];
        /* visits[0] has the lanes that visited the node in this think, and visits[1] those that
         * visited it in their previous think. */
        Lanes *visits = &tick->cursor.words[node->visit_word];
        Lanes passed_over = visits[1] & lanes & ~visits[0];
        visits[1] = (visits[1] & ~lanes) | visits[0];
        visits[0] = 0;
        if (passed_over) clear_memory(tick, node, passed_over, LIFE_RESUME);
    }
}

WireMap node_describe(Arena *arena, const Node *node) {
    WireMap entry = {0};
    wire_put(arena, &entry, "node", thk_string(node->title));
    if (node->label) wire_put(arena, &entry, "name", thk_string(node->label));
    wire_put(arena, &entry, "line", thk_uint(node->site.line));
    wire_put(arena, &entry, "id", thk_uint(node->id));
    return entry;
}
