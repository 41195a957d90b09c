/* Saves and restores the records of late_results.h. The format is:
 *
 *     records:  their number, the records
 *     record:   the agent, the ticket, LateState, the action, two nodes, two vars, the number of
 *               changes, the changes
 *     change:   a variable, ChangeKind, whether it has a key, the owner, the serial, the key, the
 *               value
 *     action:   1 plus its index, or 0 for none
 *     node:     1 plus its index in the agent's tree, or 0 for none
 *     variable: its name, or an empty name for none; then its storage, and its node if it is
 *               private */
#include "engine/late_results.h"

#include "program/tree_shape.h"
#include "value/collection.h"

static void save_node(StreamWriter *writer, const Tree *tree, uint32_t id) {
    write_number(writer, id ? 1 + id - tree->root->id : 0);
}

static uint32_t read_node(StreamReader *reader, const Tree *tree) {
    uint32_t number = (uint32_t)read_below(reader, tree_node_count(tree) + 1);
    return number ? tree->root->id + number - 1 : 0;
}

/* The id of the node that has the private var, found by the node's running word.
 * Words grow with the nodes' ids. Cells do not, because nodes may share them. */
static uint32_t owner_of(const thk_brain *brain, const Tree *tree, const Variable *var) {
    uint32_t low = tree->root->id, high = tree->root->last_id;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (brain->nodes.items[middle]->word <= var->running_word) low = middle;
        else high = middle - 1;
    }
    return low;
}

static void save_variable(StreamWriter *writer, const thk_brain *brain, const Tree *tree,
                          const Variable *variable) {
    write_text(writer, variable ? variable->name : "");
    if (!variable) return;
    write_number(writer, variable->storage);
    save_node(writer, tree, variable->key ? 0 : owner_of(brain, tree, variable));
}

static const Variable *read_variable(StreamReader *reader, const thk_brain *brain,
                                     const Tree *tree) {
    const char *name = read_text(reader);
    if (!*name) return NULL;
    size_t storage = read_below(reader, STORAGE_BLOCK + 1);
    const Node *owner = brain->nodes.items[read_node(reader, tree)];
    const UpdateKey *key = names_find(&brain->update_keys, name);
    const Variable *found = storage == STORAGE_WORLD ? names_find(&brain->global_names, name)
                            : key && !owner          ? key->variable
                                                     : NULL;
    for (size_t i = 0; owner && i < owner->cells.count; i++) {
        const Variable *cell = owner->cells.items[i];
        if (cell->role == ROLE_VAR && strcmp(cell->name, name) == 0) found = cell;
    }
    if (found && (found->role == ROLE_VAR || found->role == ROLE_SHARED)) return found;
    read_fail(reader, "a cancelled action writes '%s', which is not a var", name);
    return NULL;
}

void late_results_save(StreamWriter *writer, const thk_world *world) {
    const PendingOutput *pending = &world->pending_output;
    write_number(writer, pending->results.count);
    for (size_t i = 0; i < pending->results.count; i++) {
        const LateResult *result = &pending->results.items[i];
        const Tree *tree = agent_block(world, handle_slot(result->agent))->tree;
        write_value(writer, &entity_type, &(Cell){.entity = result->agent});
        write_number(writer, result->ticket);
        write_number(writer, result->state);
        write_number(writer, result->action);
        save_node(writer, tree, result->place);
        save_node(writer, tree, result->job_holder);
        save_variable(writer, world->brain, tree, result->into);
        save_variable(writer, world->brain, tree, result->reason);
        write_number(writer, result->change_count);
        for (uint32_t k = 0; k < result->change_count; k++) {
            const Change *change = &pending->changes.items[result->first_change + k];
            save_variable(writer, world->brain, tree, change->variable);
            write_number(writer, change->kind);
            write_number(writer, change->path.count);
            write_value(writer, &entity_type, &(Cell){.entity = change->owner});
            write_number(writer, (uint64_t)change->serial);
            for (size_t step = 0; step < change->path.count; step++)
                write_value(
                    writer,
                    key_path_key_type(key_path_type(change->variable->type, &change->path, step)),
                    &change->path.keys[step]);
            write_value(writer, change_value_type(change), change->value);
        }
    }
}

/* Whether an action's effect, or a job, could have requested the change. */
static bool is_possible(const Change *change) {
    const Type *type = change->variable->type;
    if (type->kind == TYPE_QUEUE) return change->kind == CHANGE_FINISH_JOB;
    const Type *target = change_target_type(change);
    return change->kind == CHANGE_SET ||
           (change->kind == CHANGE_ADD &&
            (type_is_number(target) || target == &vec_type || target->kind == TYPE_LIST));
}

/* Returns false unless the keys can lead into a value of `type`. */
static bool read_path(StreamReader *reader, const Type *type, KeyPath *path) {
    for (Cell *key = path->keys; key < path->keys + path->count; key++) {
        if (!type_has_parts(type)) return false;
        Cell cell[MAX_WIDTH] = {0};
        read_value(reader, key_path_key_type(type), cell);
        *key = *cell;
        if (type->kind == TYPE_RECORD && key->bits >= type->field_count) return false;
        type = key_path_step_type(type, *key);
    }
    return true;
}

static void restore_change(StreamReader *reader, thk_world *world, const Tree *tree) {
    Change change = {read_variable(reader, world->brain, tree)};
    change.kind = (ChangeKind)read_below(reader, CHANGE_FINISH_JOB + 1);
    change.path.count = read_below(reader, MAX_PATH_KEYS + 1);
    Cell cell[MAX_WIDTH] = {0};
    read_value(reader, &entity_type, cell);
    change.owner = cell->entity;
    change.serial = (int64_t)read_below(reader, UINT64_C(1) << 62);
    if (!change.variable || !read_path(reader, change.variable->type, &change.path) ||
        !is_possible(&change)) {
        read_fail(reader, "a cancelled action has an impossible effect");
        return;
    }
    read_value(reader, change_value_type(&change), change.value);
    change_retain(&world->heap, &change);
    PUSH_ON(&world->heap, world->pending_output.changes, change);
}

void late_results_restore(StreamReader *reader, thk_world *world) {
    PendingOutput *pending = &world->pending_output;
    for (size_t left = reader->format > 1 ? read_count(reader) : 0; left && !reader->problem;
         left--) {
        Cell agent[MAX_WIDTH] = {0};
        read_value(reader, &entity_type, agent);
        uint32_t slot = handle_slot(entity_if_alive(&world->entities, agent->entity));
        const Block *block = slot ? agent_block(world, slot) : NULL;
        LateResult result = {read_number(reader), agent->entity};
        result.state = (LateState)read_below(reader, LATE_APPLIED);
        uint64_t previous =
            pending->results.count ? pending->results.items[pending->results.count - 1].ticket : 0;
        if (!block || result.ticket < previous ||
            !result.ticket != (result.state != LATE_AWAITED)) {
            read_fail(reader, "the record of a cancelled action contradicts itself");
            return;
        }
        result.action = (uint32_t)read_below(reader, world->brain->actions.count + 1);
        result.place = read_node(reader, block->tree);
        result.job_holder = read_node(reader, block->tree);
        result.into = read_variable(reader, world->brain, block->tree);
        result.reason = read_variable(reader, world->brain, block->tree);
        if ((result.into && result.into->role != ROLE_VAR) ||
            (result.reason && result.reason->role != ROLE_VAR))
            read_fail(reader, "a cancelled action answers into a shared value");
        result.first_change = (uint32_t)pending->changes.count;
        for (size_t changes = read_count(reader); changes && !reader->problem; changes--)
            restore_change(reader, world, block->tree);
        result.change_count = (uint32_t)pending->changes.count - result.first_change;
        PUSH_ON(&world->heap, pending->results, result);
    }
}
