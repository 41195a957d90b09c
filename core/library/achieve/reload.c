/* Carries an `achieve` over to an edited brain. If the edit has not touched the node's problem, all
 * goes on as it was, even a search. Otherwise a plan goes on if all its steps still exist, and is
 * checked again; an agent without a plan searches again. If the check fails, and the new plan
 * begins with the step that is running, that step goes on: see NOTE_KEEP_STEP in achieve.c. */
#include "library/achieve/achieve.h"

/* Names a schema in the words of the new brain: its action, arguments, part and roles. `edit` is
 * NULL for a schema of the new brain. */
static uint64_t schema_key(const BrainEdit *edit, const thk_brain *brain, const Node *node,
                           const StepSchema *schema, Arena *arena) {
    SchemaName name = schema->name;
    uint64_t key = hash_add(name.part, schema->subgoal != NULL);
    if (name.action) {
        const StepSchema *step =
            achieve_find_schema(node, (SchemaName){name.action, name.choice, PART_STEP});
        key = hash_add(key, edit ? edit->actions[name.action - 1] : name.action - 1);
        key = hash_text(key, strchr(step_text(arena, step), '('));
    }
    FOR_EACH_LANE (number, schema->roles) {
        const PlanRole *role = brain->roles.items[number];
        const Symbol *renamed =
            edit ? edit_symbol(edit, names_find(&brain->declared.values, role->name)) : NULL;
        key =
            hash_add(hash_text(key, renamed ? renamed->role->name : role->name), role->is_claimed);
    }
    return key;
}

/* By old index in Achieve.schemas: the new index, or NO_MATCH. */
static const uint32_t *match_schemas(const NodeEdit *edit) {
    BrainEdit *brain = edit->brain;
    const StepSchemas *old = &achieve_data(edit->from)->schemas,
                      *new = &achieve_data(edit->to)->schemas;
    Arena scratch = {0};
    IdMap indexes = {0};
    for (size_t i = 0; i < new->count; i++)
        idmap_put(&indexes, &brain->heap,
                  schema_key(NULL, brain->to, edit->to, new->items[i], &scratch), i + 1);
    uint32_t *matches = TAKE_ARRAY(&brain->arena, uint32_t, old->count);
    for (size_t i = 0; i < old->count; i++) {
        uint64_t found = idmap_get(
            &indexes, schema_key(brain, brain->from, edit->from, old->items[i], &scratch));
        matches[i] = brain->has_first_rules ? (uint32_t)i : found ? (uint32_t)found - 1 : NO_MATCH;
    }
    idmap_free(&indexes, &brain->heap);
    scratch_free(&scratch);
    return matches;
}

static uint64_t hash_of(BrainEdit *edit, const thk_brain *brain, const Achieve *achieve) {
    uint64_t hash =
        problem_hash(brain, achieve->problem, &achieve->schemas, &edit->hook_cache, &edit->heap);
    const StepSchemas *with_nodes = &achieve->problem->with_nodes;
    for (size_t i = 0; i < with_nodes->count; i++) {
        const SimulatedBody *body = step_body(with_nodes->items[i]);
        if (body) hash = hash_add(hash, body->hash);
    }
    return hash_add(hash_add(hash, achieve->is_fast), achieve->budget);
}

bool achieve_prepare_reload(NodeEdit *edit) {
    BrainEdit *brain = edit->brain;
    const Achieve *old = achieve_data(edit->from), *new = achieve_data(edit->to);
    edit->needs_apply = brain->has_first_rules ||
                        hash_of(brain, brain->from, old) != hash_of(brain, brain->to, new);
    if (edit->needs_apply) edit->data = match_schemas(edit);
    return old->problem->goal->stages.count == new->problem->goal->stages.count;
}

/* `node` is the old or the new node, and has the moves in their old numbers. */
static Lanes lanes_without_their_steps(const Tick *tick, const Node *node,
                                       const uint32_t *matches) {
    Lanes lanes = 0;
    FOR_EACH_LANE (lane, achieve_flagged(tick, node, ACHIEVE_HAS_PLAN)) {
        for (size_t i = 0; i < achieve_move_count(tick, node, lane); i++)
            lanes |= (Lanes)(matches[achieve_move_schema(tick, node, lane, i)] == NO_MATCH) << lane;
    }
    return lanes;
}

Lanes achieve_loses_plan(const Tick *tick, const NodeEdit *edit) {
    return lanes_without_their_steps(tick, edit->from, edit->data);
}

void achieve_count_rechecks(const Tick *tick, NodeEdit *edit, Converter *converter) {
    (void)converter;
    if (!edit->goes_on || !edit->needs_apply) return;
    Lanes planned = achieve_flagged(tick, edit->from, ACHIEVE_HAS_PLAN);
    atomic_fetch_add(&edit->rechecked, count_lanes(planned & ~achieve_loses_plan(tick, edit)));
}

void achieve_apply_reload(Tick *tick, const NodeEdit *edit) {
    static const AchieveFlag outdated[] = {ACHIEVE_IS_CHECKED, ACHIEVE_WAITS,
                                           ACHIEVE_GAVE_UP,    ACHIEVE_HAS_ERROR,
                                           ACHIEVE_HAS_FAILED, ACHIEVE_RECHECKS};
    const Node *node = edit->to;
    for (size_t i = 0; i < COUNT_OF(outdated); i++) *node_flag(tick, node, outdated[i]) = 0;
    achieve_drop_plan(tick, node, lanes_without_their_steps(tick, node, edit->data));
    FOR_EACH_LANE (lane, achieve_flagged(tick, node, ACHIEVE_HAS_PLAN))
        achieve_renumber_moves(tick, node, lane, edit->data);
    if (!edit->brain->has_first_rules)
        notes_add(tick->shared.heap, tick->cursor.block,
                  (ReloadNote){node->id, NOTE_KEEP_STEP, children_running(tick, node)});
}
