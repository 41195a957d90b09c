/* Saves and restores fields, vars and the world's values. */
#include "engine/image.h"
#include "state/ranges.h"
#include "value/collection.h"
#include "value/stream_objects.h"

/* A saved variable has its key, its kind of storage, its type, whether every value is the initial
 * value, and a section with the values. */

static bool is_saved(const thk_world *world, const Variable *variable) {
    return variable->key &&
           (variable->storage != STORAGE_COLUMN || world->entities.columns[variable->offset]);
}

/* Returns NULL for a var of an entity that has no block. */
static Cell *cells_of(thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable->storage == STORAGE_COLUMN) entities_column(world, variable->offset);
    return variable->storage != STORAGE_BLOCK || agent_block(world, slot)
               ? (Cell *)variable_value(world, variable, slot)
               : NULL;
}

/* Returns whether all of the values are the initial one. */
static bool save_values(StreamWriter *writer, const thk_world *world, const Variable *variable,
                        const uint32_t *slots, size_t count) {
    const Type *type = variable->type;
    const Cell *column =
        variable->storage == STORAGE_COLUMN ? world->entities.columns[variable->offset] : NULL;
    /* Comparing with the previous value is quick where entities share one long list. */
    const Cell *previous = variable->initial;
    /* Constants that share their parts can be too large to compare. They count as changed. */
    bool is_initial = !type->is_object ||
                      object_deep_size(type, previous->object, FUEL_PER_THINK) <= FUEL_PER_THINK;
    for (size_t i = 0; i < count; i++) {
        const Cell *value = column ? &column[(size_t)slots[i] * type->width]
                                   : cells_of((thk_world *)world, variable, slots[i]);
        if (!value) continue;
        is_initial = is_initial && values_equal(&world->entities, type, value, previous);
        previous = value;
        write_value(writer, type, value);
    }
    return is_initial;
}

static void save_variable(StreamWriter *writer, const thk_world *world, const Variable *variable,
                          const uint32_t *slots, size_t count) {
    write_text(writer, variable->key);
    write_number(writer, variable->storage);
    write_text(writer, variable->type->name);
    size_t flag = writer->bytes.count;
    write_number(writer, true);
    size_t section = section_begin(writer);
    bool is_initial = variable->storage == STORAGE_WORLD
                          ? save_values(writer, world, variable, &(uint32_t){0}, 1)
                          : save_values(writer, world, variable, slots, count);
    writer->bytes.items[flag] = is_initial;
    section_end(writer, section);
}

void variables_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots,
                    size_t count) {
    const Variables *homes[] = {&world->brain->columns, &world->brain->globals,
                                &world->brain->vars};
    for (size_t home = 0; home < COUNT_OF(homes); home++) {
        for (size_t i = 0; i < homes[home]->count; i++) {
            if (is_saved(world, homes[home]->items[i]))
                save_variable(writer, world, homes[home]->items[i], slots, count);
        }
    }
    write_text(writer, "");
    ranges_save(writer, world, slots, count);
}

static bool is_within_range(StreamReader *reader, const Variable *variable, const Cell *value) {
    if (variable->type->kind != TYPE_MAP) return variable_in_range(variable, *value);
    /* A map that many entities share is checked once. */
    return !value->object || !(variable->has_min || variable->has_max) ||
           objects_note_variable(reader, value->object, variable) ||
           map_is_within_range(variable, value->object);
}

/* Returns int for float, and list<int> for list<float>. A reload may change a variable from ints to
 * floats. */
static const Type *int_version_of(Arena *arena, const Type *type) {
    if (type->kind == TYPE_LIST && type->element == &float_type)
        return type_list_of(arena, &int_type);
    return type == &float_type ? &int_type : type;
}

/* `type` is the one with floats. */
static void ints_to_floats(StreamReader *reader, const Type *type, Cell *value) {
    if (type->is_object) value->object = objects_ints_to_floats(reader, type, value->object);
    else value->f = (double)value->i;
}

static void restore_values(StreamReader *reader, thk_world *world, const Variable *variable,
                           const Type *stored) {
    bool is_global = variable->storage == STORAGE_WORLD;
    for (size_t i = 0; i < (is_global ? 1 : reader->entity_count) && !reader->problem; i++) {
        uint32_t slot = is_global ? 0 : reader->slots[i];
        Cell *target = cells_of(world, variable, slot), value[MAX_WIDTH] = {0};
        if (!target) continue;
        read_value(reader, stored, value);
        if (stored != variable->type) ints_to_floats(reader, variable->type, value);
        if (!is_within_range(reader, variable, value))
            read_fail(reader, "its value is outside the range %s",
                      variable_range_text(variable, reader->arena));
        if (!reader->problem) value_store(&world->heap, variable->type, target, value);
        else if (is_global)
            reader->problem =
                scratch_format(reader->arena, "'%s': %s", variable->key, reader->problem);
        else
            reader->problem =
                scratch_format(reader->arena, "'%s' of entity %llu: %s", variable->key,
                               (unsigned long long)world->entities.ids[slot], reader->problem);
    }
}

/* A variable that the brain no longer declares is dropped. A variable whose kind has changed is
 * accepted only if all its saved values are the initial value. */
static void restore_variable(StreamReader *reader, thk_world *world, const Names *known,
                             const char *key) {
    size_t storage = read_below(reader, STORAGE_BLOCK + 1);
    const char *type = read_text(reader);
    bool is_initial = read_below(reader, 2);
    const uint8_t *end = read_section(reader);
    const Variable *variable = names_find(&known[storage], key), *rival = variable;
    for (size_t other = 0; !rival && other <= STORAGE_BLOCK; other++)
        rival = names_find(&known[other], key);
    const Type *stored = variable ? variable->type : NULL;
    if (variable && strcmp(type, stored->name) != 0) stored = int_version_of(reader->arena, stored);
    if (variable && strcmp(type, stored->name) == 0) {
        restore_values(reader, world, variable, stored);
        if (reader->at != end) read_fail(reader, "'%s' has the wrong number of values", key);
    } else if (rival && rival->name && !is_initial) {
        read_fail(reader,
                  "'%s' holds values of type %s, and is now %s; give it a new name to start afresh",
                  key, type, variable ? variable->type->name : "another kind of variable");
    }
    if (!reader->problem) reader->at = end;
}

void variables_restore(StreamReader *reader, thk_world *world) {
    const Variables *homes[] = {[STORAGE_COLUMN] = &world->brain->columns,
                                [STORAGE_WORLD] = &world->brain->globals,
                                [STORAGE_BLOCK] = &world->brain->vars};
    Names known[COUNT_OF(homes)] = {0};
    for (size_t home = 0; home < COUNT_OF(homes); home++) {
        for (size_t i = 0; i < homes[home]->count; i++) {
            const Variable *variable = homes[home]->items[i];
            if (variable->key && !names_find(&known[home], variable->key))
                names_add(&known[home], reader->arena, variable->key, (void *)variable);
        }
    }
    for (const char *key = read_text(reader); *key; key = read_text(reader))
        restore_variable(reader, world, known, key);
    ranges_restore(reader, world);
}
