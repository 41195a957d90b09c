/* Writes the game's rows and columns to entities. */
#include "engine/agents.h"
#include "engine/request.h"
#include "engine/saved_agent.h"
#include "engine/think_periods.h"
#include "state/columns.h"
#include "state/ranges.h"
#include "state/vars.h"
#include "state/wake.h"
#include "state/written.h"
#include "value/collection.h"
#include "value/convert.h"

/* Calls `function` with the list's kind of element as a constant, so that its loop is compiled for
 * that kind alone. 0 stands for a plain array. */
#define WITH_ELEMENT(list, function, ...)                                                          \
    switch ((list).kind == THK_PACKED ? (list).element : 0) {                                      \
    case THK_U8: function(THK_U8, __VA_ARGS__); break;                                             \
    case THK_I32: function(THK_I32, __VA_ARGS__); break;                                           \
    case THK_U32: function(THK_U32, __VA_ARGS__); break;                                           \
    case THK_U64: function(THK_U64, __VA_ARGS__); break;                                           \
    case THK_F32: function(THK_F32, __VA_ARGS__); break;                                           \
    case THK_F64: function(THK_F64, __VA_ARGS__); break;                                           \
    default: function(0, __VA_ARGS__); break;                                                      \
    }

ALWAYS_INLINE thk_value item_of(int element, thk_value list, size_t index) {
    return element ? thk_item(thk_packed(element, list.as.packed, 0), index) : list.as.items[index];
}

/* ---- Entities ---- */

/* Looks up the slot of each id. An id that is new or invalid gets slot 0, and is counted. */
ALWAYS_INLINE void find_slots(int element, const Entities *entities, Update *update,
                              size_t *missing) {
    const Entities known = *entities;
    uint32_t slot = 0;
    bool is_run = true;
    for (size_t i = 0, count = update->ids.count; i < count; i++) {
        uint64_t id = 0;
        bool is_id = thk_to_uint(item_of(element, update->ids, i), &id);
        /* Snapshots tend to name entities in the order in which they were created. */
        if (!is_id || !slot_has_id(&known, ++slot, id)) {
            slot = is_id ? entity_find(&known, id) : 0;
            is_run &= i == 0 && slot;
            *missing += slot == 0;
        }
        update->slots[i] = slot;
    }
    update->is_run = is_run;
}

static void create_missing(thk_world *world, thk_workspace *workspace, const Update *update) {
    for (size_t i = 0; i < update->ids.count; i++) {
        if (update->slots[i]) continue;
        uint64_t id = 0;
        thk_value given = thk_item(update->ids, i);
        if (!thk_to_uint(given, &id)) {
            request_reject(workspace, thk_nil(), thk_string("id"),
                           wire_mismatch(&workspace->temporaries, "an unsigned integer", given));
            continue;
        }
        uint32_t slot = entity_find(&world->entities, id);
        update->slots[i] = slot ? slot : entity_create(world, id);
    }
}

void updates_create_entities(thk_world *world, thk_workspace *workspace, const Request *request) {
    uint32_t *slots = TAKE_ARRAY(&workspace->temporaries, uint32_t, request->id_count);
    size_t most_missing = 0;
    for (size_t u = 0; u < request->update_count; u++) {
        Update *update = &request->updates[u];
        size_t missing = 0;
        update->slots = slots;
        slots += update->ids.count;
        WITH_ELEMENT(update->ids, find_slots, &world->entities, update, &missing)
        if (missing > most_missing) most_missing = missing;
    }
    if (!most_missing) return;
    if (most_missing <= world->def.max_entities) entities_reserve(world, most_missing);
    for (size_t u = 0; u < request->update_count; u++)
        create_missing(world, workspace, &request->updates[u]);
}

static bool ids_are_ascending(thk_value ids) {
    uint64_t previous = 0;
    for (size_t i = 0; i < ids.count; i++) {
        uint64_t id = 0;
        if (!thk_to_uint(thk_item(ids, i), &id) || (i && id <= previous)) return false;
        previous = id;
    }
    return true;
}

/* The bytes in a block that each entity of the update needs, if all get the same tree. */
static size_t bytes_per_agent(const thk_brain *brain, const Update *update) {
    const UpdatePart *first = update->part_count ? update->parts : NULL;
    if (!first || !first->key || first->key->kind != KEY_TREE || first->is_column) return 0;
    const Tree *tree = wire_find_name(&brain->tree_names, first->entry->value);
    return tree ? tree->cell_count * sizeof(Cell) : 0;
}

/* Only a request with one update of distinct ids is estimated, because that estimate is cheap and
 * certain. */
size_t updates_least_growth(const thk_world *world, const Request *request) {
    if (request->update_count != 1) return 0;
    const Update *update = request->updates;
    size_t capacity = world->entities.capacity;
    if (update->ids.count <= capacity || !ids_are_ascending(update->ids)) return 0;
    return (update->ids.count - capacity) * (ENTITY_BYTES + bytes_per_agent(world->brain, update));
}

/* ---- One value. Each of these returns NULL, or why it was left out. ---- */

static const char *write_tree(thk_world *world, thk_workspace *workspace, uint32_t slot,
                              thk_value name) {
    const Block *block = agent_block(world, slot);
    const Tree *tree = world->brain->trees.items[0];
    if (wire_is_none(name)) {
        if (!block) return NULL;
    } else if (block && block->tree->root && thk_is_text(name, block->tree->name)) {
        return NULL;
    } else {
        const Names *trees = &world->brain->tree_names;
        tree = wire_find_name(trees, name);
        const Symbol *declared = tree ? NULL : wire_find_name(&world->brain->declared.nodes, name);
        if (declared && declared->why_not_root)
            return scratch_format(&workspace->temporaries, "no agent can run the tree '%s': %s",
                                  declared->signature.name, declared->why_not_root);
        if (!tree) return request_describe_unknown(workspace, "tree", name, trees);
    }
    agent_assign(world, workspace, slot, tree);
    return NULL;
}

static const char *write_think(thk_world *world, Arena *arena, uint32_t slot, thk_value value) {
    double seconds = 0;
    if (!wire_is_none(value) && (!thk_to_float(value, &seconds) || seconds < 0))
        return wire_mismatch(arena, "0 or more seconds", value);
    agent_set_think_period(world, slot, time_from_step(seconds));
    return NULL;
}

/* An unknown tag is left out, and the others apply. */
static const char *write_tags(thk_world *world, thk_workspace *workspace, uint32_t slot,
                              thk_value value) {
    thk_value tags = value.kind == THK_TEXT ? thk_array(&value, 1) : value;
    if (!wire_is_list(tags))
        return wire_mismatch(&workspace->temporaries, "an array of tags", value);
    const Names *known = &world->brain->tag_names;
    uint64_t *words = NEW_ARRAY(&workspace->temporaries, uint64_t, tags_word_count(world->brain));
    for (size_t i = 0; i < tags.count; i++) {
        thk_value name = thk_item(tags, i);
        const uint32_t *tag = wire_find_name(known, name);
        if (tag) words[*tag / 64] |= lane_bit(*tag % 64);
        else
            request_reject(workspace, thk_uint(world->entities.ids[slot]), thk_string("tags"),
                           request_describe_unknown(workspace, "tag", name, known));
    }
    tags_assign(world, slot, words);
    return NULL;
}

static bool is_shape(const Variable *variable) {
    return variable && variable->storage == STORAGE_COLUMN && variable->offset <= COLUMN_BOUNDARY;
}

static Cell *stored_value_of(thk_world *world, thk_workspace *workspace, uint32_t slot,
                             const Variable *variable) {
    if (variable->storage == STORAGE_BLOCK && !agent_block(world, slot))
        agent_assign(world, workspace, slot, world->brain->trees.items[0]);
    return variable_cells(world, variable, slot);
}

/* A think that clears a var would make it unwritten again, so the first write to a var counts as a
 * change. move_end reports a change of shape. */
static void note_write(thk_world *world, const Variable *variable, uint32_t slot,
                       bool has_changed) {
    if (has_sleepers(world) && !is_shape(variable) &&
        (has_changed ||
         (variable->storage == STORAGE_BLOCK && !variable_is_written(world, variable, slot))))
        wake_for_variable(world, variable, slot);
    variable_set_written(world, variable, slot, true);
}

static const char *write_item(thk_world *world, thk_workspace *workspace, uint32_t slot,
                              const UpdatePart *part, size_t index) {
    const UpdateKey *key = part->key;
    thk_value value = part->entry->value;
    if (!key)
        return request_describe_unknown(workspace, "field or var", part->entry->key,
                                        &world->brain->update_keys);
    if (part->is_column)
        value = wire_item(value, key->variable ? key->variable->type : &int_type, index);
    switch (key->kind) {
    case KEY_TREE: return write_tree(world, workspace, slot, value);
    case KEY_THINK: return write_think(world, &workspace->temporaries, slot, value);
    case KEY_RANGES: return ranges_receive(workspace, slot, value);
    case KEY_TAGS: return write_tags(world, workspace, slot, value);
    case KEY_KEPT_MEMORY: return kept_memory_receive(workspace, slot, value);
    default: break;
    }
    assert(key->variable);
    bool has_changed = false;
    const char *problem = variable_receive(
        workspace, thk_uint(world->entities.ids[slot]), key->variable,
        stored_value_of(world, workspace, slot, key->variable), value, &has_changed);
    if (!problem) note_write(world, key->variable, slot, has_changed);
    return problem;
}

/* Whether a write to the variable must be reported as a move. */
static bool is_watched_shape(const thk_world *world, const Variable *variable, uint32_t slot) {
    return is_shape(variable) && (has_sleepers(world) || groups_follow_any(world, &slot, 1));
}

/* ---- One value for many entities ---- */

enum { IS_SAME = 1, IS_DIFFERENT };

/* Many entities may share the old object too, so `verdicts` keeps the result for each address. */
static bool differs_from_common(thk_workspace *workspace, IdMap *verdicts, const Type *type,
                                const Cell *old, const Cell *common) {
    if (!type->is_object) return !values_identical(type, old, common);
    uint64_t verdict = idmap_get(verdicts, (uintptr_t)old->object);
    if (verdict) return verdict == IS_DIFFERENT;
    bool differs = !values_equal(&workspace->world->entities, type, old, common);
    if (old->object && old->object->references > 1)
        idmap_put(verdicts, &workspace->buffers, (uintptr_t)old->object,
                  differs ? IS_DIFFERENT : IS_SAME);
    return differs;
}

/* The value is read once, and the entities share it. */
static void write_to_all(thk_world *world, thk_workspace *workspace, const Update *update,
                         const UpdatePart *part) {
    const Variable *variable = part->key->variable;
    Cell common[MAX_WIDTH] = {0};
    IdMap verdicts = {0};
    const char *problem = variable_receive(workspace, thk_nil(), variable, common,
                                           part->entry->value, &(bool){false});
    if (!problem && variable->storage == STORAGE_COLUMN)
        column_reserve(world, variable, update->ids.count);
    for (size_t i = 0; i < update->ids.count; i++) {
        uint32_t slot = update->slots[i];
        if (slot && problem)
            request_reject(workspace, thk_uint(world->entities.ids[slot]), part->entry->key,
                           problem);
        if (!slot || problem) continue;
        Move move;
        bool is_watched = is_watched_shape(world, variable, slot);
        if (is_watched) move_begin(world, slot, &move);
        Cell *stored = stored_value_of(world, workspace, slot, variable);
        bool has_changed =
            (is_watched || has_sleepers(world)) &&
            differs_from_common(workspace, &verdicts, variable->type, stored, common);
        value_store(&world->heap, variable->type, stored, common);
        note_write(world, variable, slot, has_changed);
        if (is_watched) move_end_compared(world, &move, has_changed);
    }
    idmap_free(&verdicts, &workspace->buffers);
    if (variable->type->is_object) object_release(&world->heap, variable->type, common->object);
}

/* ---- Columns of numbers ---- */

/* Who must hear of changed numbers. `slots` has the entities of the rows that are written. */
typedef struct {
    thk_world *world;
    const uint32_t *slots;
} Listener;

/* Call this before a number or a vec is overwritten with another, if agents sleep or a group is
 * followed. Returns false for a move in a followed group, which needs write_item. */
static bool note_new_number(thk_world *world, const Variable *field, uint32_t slot,
                            const Cell *value) {
    if (!is_shape(field)) {
        wake_for_entity(world, slot);
        return true;
    }
    if (groups_follow_any(world, &slot, 1)) return false;
    Shape before = entity_shape(&world->entities, slot);
    wake_for_move(world, slot, before, (Shape){value, before.polygon});
    return true;
}

/* Copies from `*at` on, and stops at the end or at the first value that needs write_item.
 * `listener` may be NULL. */
ALWAYS_INLINE void copy_numbers(int element, bool is_int, size_t width, Cell *column,
                                const Update *update, const UpdatePart *part, size_t *at,
                                const Listener *listener) {
    const Variable field = *part->key->variable;
    const thk_value list = part->entry->value;
    const uint32_t *slots = update->slots;
    bool has_range = field.has_min || field.has_max;
    size_t i = *at;
    for (size_t count = update->ids.count; i < count && slots[i]; i++) {
        Cell value[MAX_WIDTH] = {0};
        bool is_good = true;
        for (size_t k = 0; k < width; k++) {
            thk_value item = item_of(element, list, i * width + k);
            is_good &= is_int ? wire_to_int(item, &value[k].i) : thk_to_float(item, &value[k].f);
        }
        if (UNLIKELY(!is_good || (has_range && !variable_in_range(&field, value[0])))) break;
        if (listener && memcmp(&column[slots[i] * width], value, width * sizeof(Cell)) != 0 &&
            !note_new_number(listener->world, part->key->variable, listener->slots[i], value))
            break;
        for (size_t k = 0; k < width; k++) column[slots[i] * width + k] = value[k];
    }
    *at = i;
}

/* Takes a few entities at a time, because a group is no longer followed once many of its members
 * have moved. The rest are then copied without a comparison. */
static size_t copy_vecs(const Listener *listener, Cell *column, const Update *update,
                        const UpdatePart *part, size_t at) {
    enum { BATCH = 128 };
    const thk_world *world = listener->world;
    uint32_t offset = part->key->variable->offset;
    Update batch = *update;
    do {
        batch.ids.count =
            (uint32_t)(at + BATCH < update->ids.count ? at + BATCH : update->ids.count);
        bool is_followed = offset == COLUMN_POS &&
                           groups_follow_any(world, &update->slots[at], batch.ids.count - at);
        WITH_ELEMENT(part->entry->value, copy_numbers, false, VEC_WIDTH, column, &batch, part, &at,
                     is_followed || has_sleepers(world) ? listener : NULL)
    } while (at == batch.ids.count && at < update->ids.count);
    return at;
}

/* `update` has the entities' rows in the column in place of their slots. */
static size_t copy_column(const Listener *listener, const Update *update, const UpdatePart *part,
                          size_t at) {
    const Variable *field = part->key->variable;
    thk_value list = part->entry->value;
    ColumnRows column = column_rows(listener->world, field);
    size_t first = at;
    const Listener *sleepers = has_sleepers(listener->world) ? listener : NULL;
    if (field->type == &int_type) {
        WITH_ELEMENT(list, copy_numbers, true, 1, column.cells, update, part, &at, sleepers)
    } else if (field->type == &float_type) {
        WITH_ELEMENT(list, copy_numbers, false, 1, column.cells, update, part, &at, sleepers)
    } else if (field->type == &vec_type && list.kind == THK_PACKED) {
        at = copy_vecs(listener, column.cells, update, part, at);
    }
    rows_set_written(column.written, &update->slots[first], at - first, update->is_run);
    return at;
}

static void write_part(thk_world *world, thk_workspace *workspace, const Update *update,
                       const UpdatePart *part) {
    const Variable *variable = part->key ? part->key->variable : NULL;
    bool is_field_column = part->is_column && variable && variable->storage == STORAGE_COLUMN;
    if (!part->is_column && variable && !variable->type->key && update->ids.count > 1) {
        write_to_all(world, workspace, update, part);
        return;
    }
    Update rows = *update;
    if (is_field_column && update->ids.count) {
        rows.slots = column_add_rows(world, variable, update->slots, update->ids.count,
                                     &workspace->temporaries);
        rows.is_run &= rows.slots == update->slots;
    }
    for (size_t i = 0; i < update->ids.count; i++) {
        if (is_field_column) i = copy_column(&(Listener){world, update->slots}, &rows, part, i);
        uint32_t slot = i < update->ids.count ? update->slots[i] : 0;
        if (!slot) continue;
        Move move;
        bool is_watched = is_watched_shape(world, variable, slot);
        if (is_watched) move_begin(world, slot, &move);
        const char *problem = write_item(world, workspace, slot, part, i);
        if (is_watched) move_end(world, &move);
        if (problem)
            request_reject(workspace, thk_uint(world->entities.ids[slot]), part->entry->key,
                           problem);
    }
}

void updates_write(thk_world *world, thk_workspace *workspace, const Request *request) {
    for (size_t u = 0; u < request->update_count; u++) {
        const Update *update = &request->updates[u];
        for (size_t p = 0; p < update->part_count; p++)
            write_part(world, workspace, update, &update->parts[p]);
    }
}
