/* Finds the node that ends with a crossing result, and leads the agent's next think to that node.
 *
 * For example, `take(jobs, into: job) { work pay }` gets the body `claim(job) { rest work pay }`,
 * and the success of `work` crosses the reload. Then `work` gets NOTE_SUCCESS. So does `rest`,
 * since a sequence does not go back. The `claim` gets NOTE_PASS, and `pay` runs at once. */
#include "engine/late_notes.h"

#include "eval/life_cycle.h"
#include "program/action.h"

/* The first node from `top` down that starts the result's action, or NULL. `top` may be NULL. */
static const Node *find_action(const Node *top, const LateResult *result) {
    if (!top || top->is_planned) return NULL;
    bool is_action = top->type->has_ticket || top->type->construct == CONSTRUCT_EXPANSION;
    if (is_action && ((const Action *)top->data)->index + 1 == result->action) return top;
    const Node *found = NULL;
    for (const Node *child = top->first; child && !found; child = child->next)
        found = find_action(child, result);
    return found;
}

/* The same action ends with the result. Another node in its place does so only if the result has
 * finished the job of `holder`, since that node would do the job again. Both may be NULL. */
static const Node *node_to_end(const Node *place, const Node *holder, const LateResult *result) {
    const Node *same = find_action(place, result);
    if (!holder) return same;
    if (place && place != holder && node_contains(holder, place)) return same ? same : place;
    const Node *inside = find_action(holder, result);
    return inside ? inside : same;
}

static void add_note(Tick *tick, const Node *node, NoteKind kind, Lanes lane) {
    notes_add(tick->shared.heap, tick->cursor.block, (ReloadNote){node->id, kind, lane});
}

/* Whether the parent may keep running after this child has succeeded. */
static bool may_run_after(const Node *child) {
    const NodeType *type = child->parent->type;
    if (!type->is_sequential) return !type->passes_success;
    bool may_run = false;
    for (const Node *later = child->next; later; later = later->next)
        may_run |= (later->gives & MAY_RUN) != 0;
    return may_run;
}

/* Lets a sequence or a selector that is entered go straight to this child. */
static void skip_earlier_siblings(Tick *tick, const Node *child, Lanes lane) {
    const NodeType *type = child->parent->type;
    if (!type->resumes || !(type->is_sequential || type->passes_success)) return;
    for (const Node *earlier = child->parent->first; earlier != child; earlier = earlier->next)
        add_note(tick, earlier, type->is_sequential ? NOTE_SUCCESS : NOTE_FAILURE, lane);
}

/* Lets a running parent that has lost its running child go on at this child. */
static void resume_at(Tick *tick, const Node *child, Lanes lane) {
    lane &= ~children_running(tick, child->parent);
    if (child->parent->type->is_concurrent) return;
    FOR_EACH_CHILD (sibling, child->parent)
        notes_take(tick->cursor.block, sibling->id, NOTE_START, lane);
    add_note(tick, child, NOTE_START, lane);
}

void late_notes_add(Tick *tick, const LateResult *result, Lanes lane, bool succeeded) {
    const Node *const *nodes = tick->world->brain->nodes.items;
    const Node *holder = succeeded ? nodes[result->job_holder] : NULL;
    const Node *node = node_to_end(nodes[result->place], holder, result);
    if (holder) add_note(tick, holder, NOTE_JOB_DONE, lane & running(tick, holder));
    if (!node || (lane & running(tick, node))) return;
    add_note(tick, node, succeeded ? NOTE_SUCCESS : NOTE_FAILURE, lane);
    bool has_ended = succeeded;
    for (; node->parent && !(lane & running(tick, node->parent)); node = node->parent) {
        has_ended &= !may_run_after(node);
        skip_earlier_siblings(tick, node, lane);
        if (has_ended && node_can_be_passed(node->parent))
            add_note(tick, node->parent, NOTE_PASS, lane);
        else has_ended &= !node->parent->type->waits;
    }
    if (node->parent) resume_at(tick, node, lane);
}
