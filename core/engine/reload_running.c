/* Decides which of a block's running nodes go on after a reload, and interrupts the others. */
#include "engine/reload.h"

#include "engine/late_results.h"
#include "engine/think_periods.h"
#include "eval/life_cycle.h"
#include "program/tree_shape.h"

typedef struct {
    Tick *tick;
    const TreeEdit *tree;
    Converter *converter;
    RunningEdit result;
} RunningSearch;

static Lanes *going_on(const TreeEdit *tree, const RunningEdit *edit, const Node *old) {
    return &edit->going_on[old->id - tree->from->root->id];
}

/* The lanes in which the old node runs, and its running memory has a meaning in the new brain. */
static Lanes lanes_that_fit(const RunningSearch *search, const NodeEdit *edit, Lanes lanes) {
    lanes &= edit->goes_on ? running(search->tick, edit->from) : 0;
    for (size_t i = 0; lanes && edit->checks_memory && i < edit->cells.count; i++) {
        const VariableEdit *cell = edit->cells.items[i];
        if (cell->to && cell->from->lifetime == LIFE_RUNNING)
            lanes &= ~values_unfit(search->converter, cell,
                                   tick_cells(search->tick, cell->from->offset), lanes);
    }
    return lanes;
}

/* Returns the lanes among `allowed` in which the new node runs. */
static Lanes find_running(RunningSearch *search, const Node *node, Lanes allowed) {
    const NodeEdit *source = tree_edit_source(search->tree, node);
    if (source) allowed = lanes_that_fit(search, source, allowed);
    if (!allowed) return 0;
    Lanes open = allowed, below = 0;
    if (source && source->needs_apply && node->type->reload.stops_children)
        open &= ~node->type->reload.stops_children(search->tick, source);
    FOR_EACH_CHILD (child, node)
        below |= find_running(search, child, node->type->is_concurrent ? open : open & ~below);
    Lanes lanes = !source || source->needs_running_child ? below : allowed;
    if (source) *going_on(search->tree, &search->result, source->from) = lanes;
    if (lanes) PUSH_IN(search->tick->temporaries, search->result.running, (NodeLanes){node, lanes});
    return lanes;
}

/* A node without a match counts as going on where a node under it does. */
static Lanes find_removed(RunningSearch *search, const Node *old) {
    Lanes *lanes = going_on(search->tree, &search->result, old), below = 0;
    if (!running(search->tick, old)) return 0;
    FOR_EACH_CHILD (child, old) below |= find_removed(search, child);
    if (tree_edit_node(search->tree, old)->to || !below) return *lanes;
    PUSH_IN(search->tick->temporaries, search->result.removed, (NodeLanes){old, below});
    return *lanes = below;
}

static void find_stopped(RunningSearch *search, const Node *old, Lanes lanes) {
    Lanes kept = *going_on(search->tree, &search->result, old);
    Lanes stopped = lanes & running(search->tick, old) & ~kept;
    if (stopped)
        PUSH_IN(search->tick->temporaries, search->result.stopped, (NodeLanes){old, stopped});
    search->result.interrupted |= stopped;
    for (const Node *child = old->first; child && kept; child = child->next)
        find_stopped(search, child, kept);
}

RunningEdit running_edit_find(Tick *tick, const TreeEdit *tree, Converter *converter) {
    Lanes occupied = tick->cursor.block->occupied;
    RunningSearch search = {tick, tree, converter};
    search.result.going_on = NEW_ARRAY(tick->temporaries, Lanes, tree_node_count(tree->from));
    if (tree->to->root) find_running(&search, tree->to->root, occupied);
    find_removed(&search, tree->from->root);
    find_stopped(&search, tree->from->root, occupied);
    return search.result;
}

/* ---- Notes ---- */

typedef struct {
    Tick *tick;
    const TreeEdit *tree;
    VECTOR(ReloadNote) notes;
} NoteWriter;

static void add_note(NoteWriter *writer, ReloadNote note, Lanes lanes) {
    note.lanes = lanes;
    if (note.node && lanes) PUSH_IN(writer->tick->temporaries, writer->notes, note);
}

/* A `let` that the edit has added before the old node is entered on the way to that node's place.
 * This lets it pass the nodes that the lanes have been through. */
static void skip_passed_nodes(NoteWriter *writer, const Node *old, const Node *let, Lanes lanes) {
    if (!let || let->type->construct != CONSTRUCT_LET) return;
    NoteKind passed = let->type->is_sequential ? NOTE_SUCCESS : NOTE_FAILURE;
    const Node *last = NULL;
    FOR_EACH_CHILD (child, let) {
        const NodeEdit *source = tree_edit_source(writer->tree, child);
        if (source && source->from->parent == old->parent && source->from->id < old->id &&
            !source->is_tested_again && !child->type->binds_result && node_resumes(let))
            add_note(writer, (ReloadNote){child->id, passed}, lanes);
        last = child;
    }
    skip_passed_nodes(writer, old, last, lanes);
}

/* Notes where these lanes go on, which were at the old node. */
static void note_position(NoteWriter *writer, const Node *old, Lanes lanes) {
    const NodeEdit *edit = tree_edit_node(writer->tree, old);
    for (const Node *child = old->first; child && !edit->to && node_is_ordered(old);
         child = child->next) {
        Lanes here = lanes & running(writer->tick, child);
        if (here) note_position(writer, child, here);
        lanes &= ~here;
    }
    add_note(writer, (ReloadNote){edit->resume.node, NOTE_START}, lanes);
    if (edit->resume.kind != NOTE_START) add_note(writer, edit->resume, lanes);
    else skip_passed_nodes(writer, old, edit->brain->to->nodes.items[edit->resume.node], lanes);
}

/* The first child of the new sequence that will be entered on the way to `branch`, which leads to
 * the moved step. The sequence does not go back before the wrapper that the step has left. */
static const Node *first_entered(const TreeEdit *tree, const NodeEdit *step, const Node *branch) {
    const Node *sequence = branch->parent;
    const Node *first = sequence == step->move->new_top ? branch : sequence->first;
    for (const Node *old = step->from->parent; old != step->move->old_top; old = old->parent) {
        const Node *left = tree_edit_node(tree, old)->to;
        for (const Node *child = sequence->first; left && child != branch; child = child->next) {
            if (node_contains(child, left)) first = child->next;
        }
    }
    return first;
}

/* Lets the sequences on the way to the moved step's `branch` pass the steps that are done. Returns
 * false inside a loop or a `take`, whose body must start from its beginning. */
static bool skip_done_steps(NoteWriter *writer, const NodeEdit *step, const Node *branch,
                            Lanes lanes) {
    const Node *parent = branch->parent, *old_top = step->move->old_top;
    if (!parent) return true;
    if (parent != step->move->new_top) {
        if (!skip_done_steps(writer, step, parent, lanes)) return false;
        if (!parent->type->is_sequential)
            return parent->type->passes_success && !parent->type->reload.late_success;
    }
    for (const Node *earlier = first_entered(writer->tree, step, branch); earlier != branch;
         earlier = earlier->next) {
        const NodeEdit *source = tree_edit_source(writer->tree, earlier);
        if (source && !source->is_tested_again && source->from->last_id < step->from->id &&
            (!old_top || node_contains(old_top, source->from)))
            add_note(writer, (ReloadNote){earlier->id, NOTE_SUCCESS}, lanes);
    }
    return true;
}

/* Leads the lanes back to the moved steps that they were at, from `old` down. `stopped` is the
 * topmost interrupted node. Returns the lanes that go on before that node's place. */
static Lanes note_moved_steps(NoteWriter *writer, const Node *stopped, const Node *old,
                              Lanes lanes) {
    const NodeEdit *step = tree_edit_node(writer->tree, old);
    lanes &= running(writer->tick, old);
    if (!lanes) return 0;
    if (step->move && !(step->move->old_top && node_contains(stopped, step->move->old_top))) {
        skip_done_steps(writer, step, step->to, lanes);
        if (!step->move->is_to_front) return 0;
        add_note(writer, step->resume, lanes);
        return lanes;
    }
    Lanes in_front = 0;
    FOR_EACH_CHILD (child, old) in_front |= note_moved_steps(writer, stopped, child, lanes);
    return in_front;
}

static void translate_notes(NoteWriter *writer, const RunningEdit *edit) {
    const ReloadNotes *notes = writer->tick->cursor.block->reload_notes;
    for (size_t i = 0; notes && i < notes->all.count; i++) {
        ReloadNote note = notes->all.items[i];
        const Node *old = writer->tick->world->brain->nodes.items[note.node];
        const Node *new = tree_edit_node(writer->tree, old)->to;
        /* A status may wait under a parent that has yet to be entered. */
        Lanes exempt =
            old->parent && note.kind != NOTE_START ? ~running(writer->tick, old->parent) : 0;
        if (old->parent) note.lanes &= exempt | *going_on(writer->tree, edit, old->parent);
        if (note.kind == NOTE_START) note_position(writer, old, note.lanes);
        else add_note(writer, (ReloadNote){new ? new->id : 0, note.kind}, note.lanes);
    }
}

/* A node that runs its children side by side starts those that the edit has added. */
static void note_new_branches(NoteWriter *writer, NodeLanes parent) {
    if (!parent.node->type->is_concurrent || !node_resumes(parent.node)) return;
    FOR_EACH_CHILD (child, parent.node) {
        if (writer->tree->is_new_branch[child->id - writer->tree->to->root->id])
            add_note(writer, (ReloadNote){child->id, NOTE_START}, parent.lanes);
    }
}

/* ---- Interrupting ---- */

static void record_actions(thk_workspace *workspace, const TreeEdit *tree, const RunningEdit *edit,
                           const Node *old, Lanes lanes) {
    lanes &= running(&workspace->tick, old);
    if (!lanes) return;
    if (old->type->has_ticket) late_results_record(workspace, tree, old, lanes, edit->going_on);
    FOR_EACH_CHILD (child, old) record_actions(workspace, tree, edit, child, lanes);
}

/* A `reset` waits for its target's next visit. The edit may take the target's name away, or move
 * nodes into or out of the target. So a target that is not running is reset now. */
static void finish_resets(Tick *tick, const TreeEdit *tree) {
    for (size_t i = 0; i < tree->named.count && !tree->has_same_layout; i++) {
        const Node *node = tree->named.items[i];
        Lanes *waiting = &tick->cursor.words[node->reset_word];
        Lanes due = *waiting & ~running(tick, node);
        if (due) node_forget(tick, node, due);
        *waiting &= ~due;
    }
}

void running_edit_interrupt(thk_workspace *workspace, const TreeEdit *tree,
                            const RunningEdit *edit) {
    Tick *tick = &workspace->tick;
    Block *block = tick->cursor.block;
    bool has_first_rules = tree->nodes->brain->has_first_rules;
    const NodeLanes *stopped = edit->stopped.items, *removed = edit->removed.items;
    NoteWriter writer = {tick, tree};
    translate_notes(&writer, edit);
    for (size_t i = 0; i < edit->running.count; i++)
        note_new_branches(&writer, edit->running.items[i]);
    for (size_t i = 0; i < edit->stopped.count && !has_first_rules; i++) {
        const Node *node = stopped[i].node;
        Lanes in_front =
            tree->has_moved_steps ? note_moved_steps(&writer, node, node, stopped[i].lanes) : 0;
        note_position(&writer, node, stopped[i].lanes & ~in_front);
        record_actions(workspace, tree, edit, node, stopped[i].lanes);
    }

    /* An edit is not the failure of a plan's step, and only a silent interruption says so. */
    tick->output.is_silent = !has_first_rules;
    for (size_t i = 0; i < edit->stopped.count; i++)
        node_interrupt(tick, stopped[i].node, stopped[i].lanes);
    for (size_t i = 0; i < edit->removed.count; i++) {
        const Node *node = removed[i].node;
        if (node->type->interrupt) node->type->interrupt(tick, node, removed[i].lanes);
    }
    finish_resets(tick, tree);
    IdRecords *silent = &workspace->outbox.silent_cancels;
    for (size_t i = 0; i < silent->count; i++)
        PUSH_ON(tick->buffers, workspace->outbox.cancels, silent->items[i]);
    silent->count = 0;

    notes_clear(tick->shared.heap, block, ~(Lanes)0);
    for (size_t i = 0; i < writer.notes.count; i++)
        notes_add(tick->shared.heap, block, writer.notes.items[i]);
    FOR_EACH_LANE (lane, has_first_rules ? 0 : edit->interrupted)
        agent_think_next_tick(workspace->world, block->slots[lane]);
}
