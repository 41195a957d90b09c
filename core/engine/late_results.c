/* Records and applies the results that cross a reload: see late_results.h. */
#include "engine/late_results.h"

#include "engine/late_notes.h"
#include "eval/assignment.h"
#include "eval/effects.h"

/* ---- Recording ---- */

/* `node` is an action, which may expand. A plan checks its steps anew, so a step has no place. */
static void set_place(LateResult *result, const Node *node) {
    result->action = ((const Action *)node->data)->index + 1;
    result->place = node->is_planned ? 0 : node->id;
}

/* Lets the nodes above the action request what its success would change, and records whose work
 * that would finish. */
static void ask_ancestors(Tick *tick, const TreeEdit *tree, const Node *action, Lanes lane,
                          const Lanes *going_on, LateResult *result) {
    for (const Node *above = action->parent; above; above = above->parent) {
        if (!above->type->reload.late_success || !lanes_about_to_succeed(tick, above->first, lane))
            continue;
        Lanes interrupted = lane & ~going_on[above->id - tree->from->root->id];
        if (above->type->reload.late_success(tick, above, lane, interrupted) &&
            tree_edit_node(tree, above)->to && !result->job_holder)
            result->job_holder = above->id;
        /* The record has this node's effects now, so the node must not succeed again. */
        if (interrupted && above->type->construct == CONSTRUCT_EXPANSION) set_place(result, above);
    }
}

static void record(thk_workspace *workspace, const TreeEdit *tree, const Node *action,
                   unsigned lane, const Lanes *going_on) {
    thk_world *world = workspace->world;
    PendingOutput *pending = &world->pending_output;
    Tick *tick = &workspace->tick;
    IdRecords *writes = &workspace->outbox.writes;
    size_t first_write = writes->count;
    Lanes *succeeded = node_flag(tick, action, ACTION_SUCCEEDED), had_succeeded = *succeeded;
    LateResult result = {action_open_ticket(tick, action, lane),
                         entity_handle(tick->entities, tick->cursor.block->slots[lane]),
                         .first_change = (uint32_t)pending->changes.count};
    set_place(&result, action);
    tick->output.defers_vars = true;
    if (result.ticket) {
        result.into = action_answer_var(action, true);
        result.reason = action_answer_var(action, false);
        if (((const Action *)action->data)->model) effects_apply(tick, action, lane_bit(lane));
        *succeeded |= lane_bit(lane);
    } else {
        result.state = has_lane(had_succeeded, lane) ? LATE_SUCCEEDED : LATE_FAILED;
    }
    ask_ancestors(tick, tree, action, lane_bit(lane), going_on, &result);
    *succeeded = had_succeeded;
    tick->output.defers_vars = false;
    tick->errors.lanes = 0;

    for (size_t i = first_write; i < writes->count; i++, result.change_count++)
        PUSH_ON(&world->heap, pending->changes, *(const Change *)writes->items[i].data);
    writes->count = first_write;
    if (result.into || result.reason || result.place || result.change_count)
        PUSH_ON(&world->heap, pending->results, result);
}

void late_results_record(thk_workspace *workspace, const TreeEdit *tree, const Node *action,
                         Lanes lanes, const Lanes *going_on) {
    FOR_EACH_LANE (lane, lanes) record(workspace, tree, action, lane, going_on);
}

/* ---- Following an edit ---- */

/* Follows the change's path. Returns the conversion of its target, or NULL if the new brain has no
 * such part. If `converts`, it also converts the keys. */
static const Conversion *follow_path(Converter *converter, const Conversion *conversion,
                                     KeyPath *path, bool converts) {
    for (Cell *key = path->keys; conversion && key < path->keys + path->count; key++) {
        if (conversion->fields) {
            FieldConversion field = conversion->fields[key->i];
            if (converts) key->i = field.to - conversion->to->fields;
            conversion = field.conversion;
            continue;
        }
        if (conversion->key && !value_fits(converter, conversion->key, NULL, key)) return NULL;
        if (conversion->key && converts) value_convert(converter, conversion->key, NULL, key);
        conversion = conversion->element;
    }
    return conversion;
}

/* Returns false, and changes nothing, if the new brain has no place for the change. */
static bool convert_change(const BrainEdit *edit, Converter *converter, Change *change) {
    const VariableEdit *variable = edit_of_variable(edit, change->variable);
    if (!variable->to || variable->to->role != change->variable->role) return false;
    const Conversion *value = follow_path(converter, variable->conversion, &change->path, false);
    if (!value) return false;
    if (change->kind != CHANGE_SET && value->element) value = value->element;
    if (change_has_value(change)) {
        if (!value_fits(converter, value, change->kind == CHANGE_SET ? variable->to : NULL,
                        change->value))
            return false;
        value_convert(converter, value, NULL, change->value);
    }
    follow_path(converter, variable->conversion, &change->path, true);
    change->variable = variable->to;
    change->site = NULL;
    return true;
}

static int by_ticket(const void *left, const void *right) {
    const LateResult *a = left, *b = right;
    return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

/* The order of the records without a ticket must not depend on the agents' slots. */
static int by_ticket_and_agent(const void *left, const void *right, void *entities) {
    const LateResult *a = left, *b = right;
    const uint64_t *ids = ((const Entities *)entities)->ids;
    uint64_t first = ids[handle_slot(a->agent)], second = ids[handle_slot(b->agent)];
    if (a->ticket != b->ticket) return by_ticket(a, b);
    if (first != second) return first < second ? -1 : 1;
    return (a->first_change > b->first_change) - (a->first_change < b->first_change);
}

/* `known` has the answers so far, plus 1. Many agents are interrupted at one node. */
static uint32_t new_place(const BrainEdit *edit, uint32_t old, IdMap *known, Heap *heap) {
    if (!old) return 0;
    if (!idmap_get(known, old)) {
        const Node *place = edit_find_place(edit, edit->from->nodes.items[old]);
        idmap_put(known, heap, old, place ? place->id + 1 : 1);
    }
    return (uint32_t)idmap_get(known, old) - 1;
}

void late_results_follow_edit(thk_world *world, const BrainEdit *edit, Converter *converter) {
    PendingOutput *pending = &world->pending_output;
    IdMap places = {0};
    for (size_t i = 0; i < pending->results.count; i++) {
        LateResult *result = &pending->results.items[i];
        result->into = edit_variable(edit, result->into);
        result->reason = edit_variable(edit, result->reason);
        uint32_t action = result->action ? edit->actions[result->action - 1] : NO_MATCH;
        result->action = action == NO_MATCH ? 0 : action + 1;
        result->place = new_place(edit, result->place, &places, converter->buffers);
        result->job_holder = edit->node_ids[result->job_holder];
        uint32_t kept = 0;
        for (uint32_t k = 0; k < result->change_count; k++) {
            Change change = pending->changes.items[result->first_change + k];
            if (convert_change(edit, converter, &change))
                pending->changes.items[result->first_change + kept++] = change;
            else change_release(&world->heap, &change);
        }
        result->change_count = kept;
    }
    idmap_free(&places, converter->buffers);
    if (pending->results.count)
        qsort_r(pending->results.items, pending->results.count, sizeof(LateResult),
                by_ticket_and_agent, &world->entities);
}

/* ---- Applying ---- */

LateResult *late_result_find(PendingOutput *pending, uint64_t ticket) {
    if (!pending->results.count) return NULL;
    LateResult *result = bsearch(&(LateResult){ticket}, pending->results.items,
                                 pending->results.count, sizeof *result, by_ticket);
    return result && result->state == LATE_AWAITED ? result : NULL;
}

void late_result_apply(thk_workspace *workspace, LateResult *result, bool succeeded) {
    /* The source of these changes is in a brain that is gone. */
    static const Site unknown_site;
    thk_world *world = workspace->world;
    uint32_t slot = handle_slot(result->agent);
    unsigned lane = address_lane(world->entities.lane_addresses[slot]);
    Block *block = agent_block(world, slot);
    Tick *tick = tick_enter_block(workspace, block);
    late_notes_add(tick, result, lane_bit(lane), succeeded);
    for (uint32_t i = 0; succeeded && i < result->change_count; i++) {
        Change change = world->pending_output.changes.items[result->first_change + i];
        change.site = &unknown_site;
        if (change.kind != CHANGE_FINISH_JOB) change_make(world, tick, lane, &change);
    }
    tick_report_errors(tick, tick->errors.lanes);
    result->state = succeeded ? LATE_APPLIED : LATE_FAILED;
}

/* A serial number belongs to one entry of one queue in the world. */
static void drop_serials(thk_workspace *workspace, const Type *type, Cell *queue,
                         const IdMap *serials) {
    Heap *heap = &workspace->world->heap;
    Object *old = queue->object;
    if (!old) return;
    const Cell *entries = queue_in_order(&workspace->temporaries, type, old);
    queue->object = NULL;
    for (size_t i = 0; i < object_count(old); i++) {
        const Cell *entry = &entries[i * type_stride(type)];
        if (!idmap_get(serials, entry[QUEUE_SERIAL].bits))
            queue_push(heap, type, queue, entry[QUEUE_PRIORITY].f, entry[QUEUE_SERIAL].i,
                       &entry[ENTRY_HEAD]);
    }
    object_release(heap, type, old);
}

static void finish_jobs(thk_workspace *workspace) {
    thk_world *world = workspace->world;
    const PendingOutput *pending = &world->pending_output;
    IdMap serials = {0}, queues = {0};
    VECTOR(const Change *) firsts = {0}; /* one for each queue */
    for (size_t i = 0; i < pending->results.count; i++) {
        const LateResult *result = &pending->results.items[i];
        for (uint32_t k = 0; result->state == LATE_APPLIED && k < result->change_count; k++) {
            const Change *change = &pending->changes.items[result->first_change + k];
            if (change->kind != CHANGE_FINISH_JOB) continue;
            uint64_t queue = change_target_key(change);
            if (shared_cells(world, change->variable, change->owner) && !idmap_get(&queues, queue))
                PUSH_IN(&workspace->temporaries, firsts, change);
            idmap_put(&queues, &workspace->buffers, queue, 1);
            idmap_put(&serials, &workspace->buffers, (uint64_t)change->serial, 1);
        }
    }
    for (size_t i = 0; i < firsts.count; i++)
        drop_serials(workspace, firsts.items[i]->variable->type,
                     shared_cells(world, firsts.items[i]->variable, firsts.items[i]->owner),
                     &serials);
    idmap_free(&serials, &workspace->buffers);
    idmap_free(&queues, &workspace->buffers);
}

void late_results_finish(thk_workspace *workspace) {
    thk_world *world = workspace->world;
    PendingOutput *pending = &world->pending_output;
    for (size_t i = 0; i < pending->results.count && !pending->results.items[i].ticket; i++) {
        LateResult *result = &pending->results.items[i];
        late_result_apply(workspace, result, result->state == LATE_SUCCEEDED);
    }
    finish_jobs(workspace);
    for (size_t i = 0; i < pending->results.count; i++) {
        const LateResult *result = &pending->results.items[i];
        for (uint32_t k = 0; k < result->change_count; k++)
            change_release(&world->heap, &pending->changes.items[result->first_change + k]);
    }
    FREE_ON(&world->heap, pending->results);
    FREE_ON(&world->heap, pending->changes);
}
