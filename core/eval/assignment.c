/* Applies assignments to vars, and queues and settles assignments to shared values. */
#include "eval/assignment.h"

#include "state/dependencies.h"
#include "state/vars.h"
#include "state/wake.h"
#include "state/written.h"
#include "value/collection.h"

#include <float.h>
#include <math.h>

/* Spends fuel for each value that is a temporary, because storing it makes a copy. Storing any
 * other object only adds a reference. */
static Lanes pay_for_copies(Tick *tick, const Type *type, Values values, const Site *site) {
    FOR_EACH_LANE (lane, type->is_object ? values.valid : 0) {
        const Object *object = values.cells[lane].object;
        if (object && object->references == OBJECT_TEMPORARY)
            tick_spend_on(tick, lane, type, &values.cells[lane], site);
    }
    return values.valid & ~tick->errors.lanes;
}

/* A recorded think compares plain vars by itself, but not objects. Only a temporary is compared
 * item by item, because fuel has been spent on its size. */
static void note_new_object(const Tick *tick, unsigned lane, const Type *type, const Cell *old,
                            const Cell *value) {
    bool is_temporary = value->object && value->object->references == OBJECT_TEMPORARY;
    if (old->object != value->object &&
        !(is_temporary && values_equal(tick->entities, type, old, value)))
        keep_awake(tick, lane_bit(lane));
}

Lanes block_store(Tick *tick, const Variable *variable, Values values, const Site *site) {
    const Type *type = variable->type;
    Cell *cells = tick_variable_cells(tick, variable);
    if (type->width == 1 && !type->is_object) {
        FOR_EACH_LANE (lane, values.valid) cells[lane] = values.cells[lane];
        return values.valid;
    }
    Lanes paid = pay_for_copies(tick, type, values, site);
    bool is_noted = is_recording(tick) && type->is_object && variable->role == ROLE_VAR;
    FOR_EACH_LANE (lane, is_noted ? paid : 0)
        note_new_object(tick, lane, type, &cells[lane], &values.cells[lane]);
    FOR_EACH_LANE (lane, paid)
        value_store(tick->shared.heap, type, &cells[lane * type->width],
                    &values.cells[lane * type->width]);
    return paid;
}

/* ---- One change ---- */

/* After an overflow, the sum is the nearest value that the type can hold. */
static bool add_cells(const Type *type, Cell *sum, const Cell *amount) {
    if (type == &int_type) {
        if (!__builtin_add_overflow(sum->i, amount->i, &sum->i)) return true;
        sum->i = amount->i < 0 ? INT64_MIN : INT64_MAX;
        return false;
    }
    bool is_finite = true;
    for (size_t i = 0; i < type->width; i++) {
        sum[i].f += amount[i].f;
        is_finite &= isfinite(sum[i].f) != 0;
        if (!isfinite(sum[i].f)) sum[i].f = copysign(DBL_MAX, sum[i].f);
    }
    return is_finite;
}

static Storing in_world(const Tick *tick) { return (Storing){tick->entities, tick->shared.heap}; }

/* NULL if the part does not exist. */
static const Cell *current_value(Storing storing, const Change *change, const Cell *stored) {
    return key_path_find(storing.entities, change->variable->type, stored, &change->path,
                         change->path.count);
}

/* Follows the first `count` keys of the change's path. */
static Cell *part_to_change(Storing storing, const Change *change, Cell *stored, size_t count) {
    return key_path_find_to_change(storing.entities, storing.heap, change->variable->type, stored,
                                   &change->path, count);
}

static ChangeResult store(Storing storing, const Change *change, Cell *stored, const Cell *value) {
    Cell *part = part_to_change(storing, change, stored, change->path.count);
    if (part) value_store(storing.heap, change_target_type(change), part, value);
    return part ? CHANGED : FULL;
}

static ChangeResult add_to(Storing storing, const Change *change, Cell *stored,
                           const Cell *current) {
    const Type *type = change_target_type(change);
    if (type->kind == TYPE_LIST) {
        Cell *list = part_to_change(storing, change, stored, change->path.count);
        return list && list_append(storing.heap, type, list, change->value) ? CHANGED : FULL;
    }
    Cell sum[MAX_WIDTH] = {0};
    cells_copy(sum, current, type->width);
    /* A shared sum is clamped to its range later, after all agents have added to it. */
    bool is_own = change->variable->role != ROLE_SHARED;
    if (!add_cells(type, sum, change->value) && is_own) return OVERFLOWED;
    if (is_own && !variable_in_range(change->variable, *sum)) return OUT_OF_RANGE;
    return store(storing, change, stored, sum);
}

/* The type of the value that directly holds the target. NULL for a whole variable. */
static const Type *holder_type(const Change *change) {
    size_t count = change->path.count;
    return count ? key_path_type(change->variable->type, &change->path, count - 1) : NULL;
}

/* Whether the target is a key that its map does not have. */
static bool is_missing_key(Storing storing, const Change *change, const Cell *stored) {
    const Type *holder = holder_type(change);
    if (!holder || holder->kind != TYPE_MAP) return false;
    size_t last = change->path.count - 1;
    const Cell *map =
        key_path_find(storing.entities, change->variable->type, stored, &change->path, last);
    return !map_find(storing.entities, holder, map->object, change->path.keys[last]);
}

/* A variable and a record's member get their defaults. A key and an item are removed. */
static ChangeResult clear(Storing storing, const Change *change, Cell *stored) {
    const Type *type = holder_type(change);
    if (!type) return store(storing, change, stored, change->variable->initial);
    Cell key = change->path.keys[change->path.count - 1];
    if (type->kind == TYPE_RECORD)
        return store(storing, change, stored, type->fields[key.i].initial);
    if (is_missing_key(storing, change, stored)) return CHANGED;
    Cell *holder = part_to_change(storing, change, stored, change->path.count - 1);
    if (!holder) return FULL;
    if (type->kind == TYPE_MAP) map_remove(storing.entities, storing.heap, type, holder, key);
    else collection_edit(storing.heap, type, holder, &(EntryEdits){&(EntryEdit){key.bits}, 1});
    return CHANGED;
}

ChangeResult change_apply(Storing storing, const Change *change, Cell *stored) {
    const Cell *current = current_value(storing, change, stored);
    if (!current) return NO_SUCH_PART;
    switch (change->kind) {
    case CHANGE_SET: return store(storing, change, stored, change->value);
    case CHANGE_CLEAR: return clear(storing, change, stored);
    default: return add_to(storing, change, stored, current);
    }
}

/* Whether the variable counts as written after the change. */
static bool leaves_written(const Change *change) {
    return change->kind != CHANGE_CLEAR || change->path.count;
}

static const char *explain(Arena *arena, ChangeResult verdict) {
    return verdict == FULL
               ? scratch_format(arena, "a variable holds at most %d items", MAX_LIST_ITEMS)
               : "overflow: the sum is too big";
}

/* ---- While thinking ---- */

static Lanes lanes_in_range(const Expr *target, Values values) {
    const Variable *variable = target_variable(target);
    Lanes refused = 0;
    if (variable->has_min || variable->has_max) {
        FOR_EACH_LANE (lane, values.valid) {
            Cell value = values.cells[lane];
            refused |= (Lanes) !(target->type->key ? map_is_within_range(variable, value.object)
                                                   : variable_in_range(variable, value))
                       << lane;
        }
    }
    return values.valid & ~refused;
}

/* Gives an error to the lanes whose value holds a list that is too long. A value that is too large
 * to search runs out of fuel when it is stored. */
static Lanes lanes_short_enough(Tick *tick, const Expr *target, const Type *type, Values values) {
    Lanes refused = 0;
    FOR_EACH_LANE (lane, values.valid)
        refused |=
            (Lanes)object_has_long_list(type, values.cells[lane].object, &(size_t){FUEL_PER_THINK})
            << lane;
    if (refused) tick_fail(tick, refused, &target->site, explain(tick->temporaries, FULL));
    return values.valid & ~refused;
}

Values target_owners(Tick *tick, const Expr *target, Lanes lanes, Cell *out) {
    const Expr *base = target_base(target);
    if (base->operand_count) return expr_eval_present(tick, base->operands[0], lanes, out);
    bool is_own = base->variable->storage == STORAGE_COLUMN;
    FOR_EACH_LANE (lane, lanes)
        out[lane].entity =
            is_own ? entity_handle(tick->entities, tick->cursor.block->slots[lane]) : 0;
    return (Values){out, lanes};
}

static void defer(Tick *tick, unsigned lane, const Change *change) {
    Change *kept = memcpy(TAKE_ARRAY(tick->results, Change, 1), change, sizeof *change);
    change_retain(tick->shared.heap, kept);
    PUSH_ON(tick->buffers, tick->outbox->writes,
            (IdRecord){tick_agent_id(tick, lane), .data = kept});
}

/* Whether a change to a var that holds an object is sure to leave it as it is. */
static bool changes_nothing(const Tick *tick, const Change *change, const Cell *stored) {
    if (!change->path.count)
        return change->kind == CHANGE_CLEAR && stored->object == change->variable->initial->object;
    const Cell *old = current_value(in_world(tick), change, stored);
    if (!old) return true;
    if (is_missing_key(in_world(tick), change, stored)) return change->kind == CHANGE_CLEAR;
    return change->kind == CHANGE_SET &&
           values_identical(change_target_type(change), old, change->value);
}

/* Returns whether the change was made. */
static bool change_cells(Tick *tick, unsigned lane, const Change *change, Cell *stored) {
    if (is_recording(tick) && change->variable->type->is_object &&
        !changes_nothing(tick, change, stored))
        keep_awake(tick, lane_bit(lane));
    ChangeResult verdict = change_apply(in_world(tick), change, stored);
    if (verdict > OUT_OF_RANGE)
        tick_fail(tick, lane_bit(lane), change->site, explain(tick->temporaries, verdict));
    return verdict == CHANGED;
}

static bool change_var(Tick *tick, unsigned lane, const Change *change) {
    Block *block = tick->cursor.block;
    const Variable *var = tree_variable(block->tree, change->variable);
    if (!change_cells(tick, lane, change, block_value(block, var, lane))) return false;
    bit_set_put(written_lanes(block, var), lane, leaves_written(change));
    return true;
}

void change_make(thk_world *world, Tick *tick, unsigned lane, const Change *change) {
    uint32_t slot = tick->cursor.block->slots[lane];
    if (change->variable->role == ROLE_SHARED) defer(tick, lane, change);
    else if (change_cells(tick, lane, change, variable_cells(world, change->variable, slot)))
        variable_set_written(world, change->variable, slot, leaves_written(change));
}

/* The keys of a target's path, for all lanes. */
typedef struct {
    size_t count;
    bool has_index; /* of a list */
    const Cell *keys[MAX_PATH_KEYS];
    Cell buffers[MAX_PATH_KEYS][LANE_COUNT];
} PathKeys;

/* Returns the lanes in which every key has a value. */
static Lanes evaluate_path(Tick *tick, const Expr *target, Lanes lanes, PathKeys *path) {
    if (!is_path_step(target)) return lanes;
    lanes = evaluate_path(tick, target->operands[0], lanes, path);
    const Expr *key = target->operands[1];
    Values keys = expr_eval_present(tick, key, lanes, path->buffers[path->count]);
    path->keys[path->count++] = keys.cells;
    path->has_index |= expr_calls(target, OP_LIST_ITEM);
    return key->type->is_object ? pay_for_copies(tick, key->type, keys, &key->site) : keys.valid;
}

static Lanes change_each(Tick *tick, const Expr *target, ChangeKind kind, Values values,
                         const Cell *priorities) {
    Cell owner_buffer[LANE_COUNT];
    PathKeys path;
    path.count = path.has_index = false;
    Change change = {target_variable(target), &target->site, kind};
    assert(change.variable);
    Values owners = target_owners(tick, target, values.valid, owner_buffer);
    values.valid = evaluate_path(tick, target, owners.valid, &path);
    bool is_shared = change.variable->role == ROLE_SHARED,
         waits = is_shared || tick->output.defers_vars;
    /* A change that waits cannot fail later, so its indexes are checked now. */
    Register buffer;
    if (waits && path.has_index) values.valid = expr_eval(tick, target, values.valid, buffer).valid;
    if (!values.valid) return 0;
    change.path.count = path.count;
    for (size_t i = 0; i < path.count; i++)
        change.path.keys[i] = path.keys[i][first_lane(values.valid)];
    const Type *type = change_value_type(&change);
    Lanes lanes = pay_for_copies(tick, type, values, change.site);
    if (is_shared) lanes = tick_spend_each(tick, lanes, FUEL_PER_MESSAGE, change.site);
    FOR_EACH_LANE (lane, lanes) {
        change.owner = owners.cells[lane].entity;
        for (size_t i = 0; i < path.count; i++) change.path.keys[i] = path.keys[i][lane];
        if (priorities) change.priority = priorities[lane].f;
        if (kind != CHANGE_CLEAR)
            cells_copy(change.value, &values.cells[lane * type->width], type->width);
        if (waits) defer(tick, lane, &change);
        else if (!change_var(tick, lane, &change)) lanes &= ~lane_bit(lane);
    }
    return lanes;
}

Lanes target_change(Tick *tick, const Expr *target, ChangeKind kind, Values values,
                    const Cell *priorities) {
    if (kind == CHANGE_SET) values.valid = lanes_in_range(target, values);
    const Type *type = kind == CHANGE_SET ? target->type : target->type->element;
    if (kind != CHANGE_CLEAR && type && type->is_object)
        values.valid = lanes_short_enough(tick, target, type, values);
    if (kind != CHANGE_SET || target->kind != EXPR_VARIABLE ||
        target->variable->storage != STORAGE_BLOCK || UNLIKELY(tick->output.defers_vars))
        return change_each(tick, target, kind, values, priorities);
    Lanes stored = block_store(tick, target->variable, values, &target->site);
    *written_lanes(tick->cursor.block, target->variable) |= stored;
    return stored;
}

void shared_put_back(Tick *tick, unsigned lane, const Variable *queue, Handle owner,
                     const Cell *entry) {
    Change change = {queue,
                     NULL,
                     CHANGE_PUT_BACK,
                     .owner = owner,
                     .priority = entry[QUEUE_PRIORITY].f,
                     .serial = entry[QUEUE_SERIAL].i};
    cells_copy(change.value, &entry[ENTRY_HEAD], queue->type->element->width);
    defer(tick, lane, &change);
}

void shared_finish_job(Tick *tick, unsigned lane, const Variable *queue, Handle owner,
                       int64_t serial) {
    defer(tick, lane, &(Change){queue, NULL, CHANGE_FINISH_JOB, .owner = owner, .serial = serial});
}

/* ---- Settling ---- */

Cell *shared_cells(thk_world *world, const Variable *variable, Handle owner) {
    if (variable->storage != STORAGE_WORLD && !entity_if_alive(&world->entities, owner))
        return NULL;
    return variable_cells(world, variable, handle_slot(owner));
}

/* Returns NULL if the target's entity or key has been removed since the agent asked for the
 * change. */
static Cell *cells_to_change(thk_world *world, const Change *change) {
    bool has_lost_key = change->path.count && change->variable->type->key == &entity_type &&
                        !entity_if_alive(&world->entities, change->path.keys->entity);
    return has_lost_key ? NULL : shared_cells(world, change->variable, change->owner);
}

/* Returns whether the item is in its queue already, and records it in `seen`. `seen` has hashes of
 * queues and of their items. A queue's items are added to `seen` at the first unique post to that
 * queue. */
static bool is_repeated(thk_world *world, IdMap *seen, const Change *change, const Cell *stored) {
    const Type *type = change->variable->type;
    uint64_t queue = change_target_key(change);
    if (!idmap_get(seen, queue) && change->kind != CHANGE_POST_UNIQUE) return false;
    for (size_t i = 0; !idmap_get(seen, queue) && i < object_count(stored->object); i++)
        idmap_put(seen, &world->heap,
                  value_hash(&world->entities, queue, type->element,
                             &object_entry(type, stored->object, i)[ENTRY_HEAD]),
                  1);
    idmap_put(seen, &world->heap, queue, 1);
    size_t known = seen->count;
    idmap_put(seen, &world->heap, value_hash(&world->entities, queue, type->element, change->value),
              1);
    return seen->count == known && change->kind == CHANGE_POST_UNIQUE;
}

static void bring_into_range(thk_world *world, const Tick *tick, const Change *change) {
    const Variable *variable = change->variable;
    Cell *stored = variable->has_min || variable->has_max ? cells_to_change(world, change) : NULL;
    if (!stored) return;
    Cell sum = *current_value(in_world(tick), change, stored);
    if (variable_in_range(variable, sum)) return;
    bool is_low =
        variable->has_min && number_is_less(change_target_type(change), sum, variable->min);
    store(in_world(tick), change, stored,
          (Cell[MAX_WIDTH]){is_low ? variable->min : variable->max});
}

static ChangeResult enqueue(thk_world *world, const Change *change, Cell *stored) {
    const Type *type = change->variable->type;
    if (type->element == &entity_type && !entity_if_alive(&world->entities, change->value->entity))
        return CHANGED;
    bool is_new = change->kind != CHANGE_PUT_BACK;
    if (is_new && object_count(stored->object) >= MAX_LIST_ITEMS) return FULL;
    queue_push(&world->heap, type, stored, change->priority,
               change->serial ? change->serial : ++world->posts, change->value);
    queue_index_add(world, change->variable, stored, change->value);
    return CHANGED;
}

/* Whether the change is sure to add or remove a key of a map that is a whole variable. */
static bool changes_key(const Change *change) {
    return change->path.count == 1 && change->variable->type->kind == TYPE_MAP;
}

static void prepare_keys(thk_world *world, const Tick *tick, bool adding) {
    KeyChanges keys = {0};
    /* Every map gets its row first, because a new row may move the others. */
    for (size_t i = 0; i < tick->outbox->writes.count; i++) {
        const Change *change = tick->outbox->writes.items[i].data;
        if (changes_key(change)) cells_to_change(world, change);
    }
    for (size_t i = 0; i < tick->outbox->writes.count; i++) {
        const Change *change = tick->outbox->writes.items[i].data;
        if (!changes_key(change) || (change->kind >= CHANGE_ADD) != adding) continue;
        KeyChange key = {change->variable->type, cells_to_change(world, change), *change->path.keys,
                         change->kind == CHANGE_CLEAR};
        if (key.map) PUSH_IN(tick->temporaries, keys, key);
    }
    maps_prepare(&world->entities, &world->heap, tick->temporaries, &keys);
}

void settle_shared_writes(thk_world *world, Tick *tick) {
    const IdRecords *writes = &tick->outbox->writes;
    IdMap seen = {0};
    for (int adding = 0; adding < 2; adding++) {
        if (writes->count >= MANY_KEY_CHANGES) prepare_keys(world, tick, adding);
        for (size_t i = 0; i < writes->count; i++) {
            const Change *change = writes->items[i].data;
            if ((change->kind >= CHANGE_ADD) != adding) continue;
            Cell *stored = cells_to_change(world, change);
            if (!stored ||
                (change->kind >= CHANGE_POST && is_repeated(world, &seen, change, stored)))
                continue;
            variable_set_written(world, change->variable, handle_slot(change->owner),
                                 leaves_written(change));
            wake_for_variable(world, change->variable, handle_slot(change->owner));
            if ((change->kind >= CHANGE_POST
                     ? enqueue(world, change, stored)
                     : change_apply(in_world(tick), change, stored)) == FULL)
                outbox_add_fault(tick, writes->items[i].id, change->site,
                                 explain(tick->temporaries, FULL));
        }
    }
    idmap_free(&seen, &world->heap);
    for (size_t i = 0; i < writes->count; i++) {
        const Change *change = writes->items[i].data;
        if (change->kind == CHANGE_ADD) bring_into_range(world, tick, change);
        change_release(&world->heap, change);
    }
}
