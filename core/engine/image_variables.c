/* Saves and restores fields, vars and the world's values. */
#include "engine/image.h"
#include "state/columns.h"
#include "state/ranges.h"
#include "state/vars.h"
#include "state/written.h"
#include "value/collection.h"
#include "value/stream_objects.h"

/* A saved variable has its key, its kind of storage, its type, and a section with the written
 * values. The section has runs over the entities in order of id: the number that are left out, the
 * number that follow, and their values. The engine's own variables leave out the values that are
 * zero.
 *
 * Format 1 has a flag before the section, which is ignored. Its section has a value for every
 * entity that has a place for one. */

static bool is_saved(const thk_world *world, const Variable *variable) {
    return variable->key &&
           (variable->storage != STORAGE_COLUMN || column_rows(world, variable).cells);
}

/* Tests whether the entity's value is in the image, and if so finds it. */
static const Cell *saved_value(const thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable_is_declared(variable))
        return variable_is_written(world, variable, slot) ? variable_value(world, variable, slot)
                                                          : NULL;
    const Cell *value = variable_value(world, variable, slot);
    assert(variable->type->width == 1);
    return value->bits ? value : NULL;
}

typedef VECTOR(uint32_t) Indexes;

/* The entities that are saved, in order of id. */
typedef struct {
    const uint32_t *slots;
    size_t count;
    /* By Variable.number: the indexes in `slots` of the entities that have a place for the variable
     * in a block or in the side table. With them, saving need not ask each entity for each var. */
    Indexes *holders;
} SavedEntities;

static Indexes *find_holders(const thk_world *world, Arena *arena, const uint32_t *slots,
                             size_t count) {
    Indexes *holders = NEW_ARRAY(arena, Indexes, world->brain->numbered_count);
    for (uint32_t i = 0; i < count; i++) {
        const Block *block = agent_block(world, slots[i]);
        for (size_t k = 0; block && k < block->tree->vars->all.count; k++)
            PUSH_IN(arena, holders[block->tree->vars->all.items[k]->number], i);
        for (SideList kind = 0; world->arrays.side && kind < SIDE_LISTS; kind++) {
            const SparseColumn *column = world->arrays.side->first[slots[i]][kind];
            for (; column; column = column->next[sparse_row(column, slots[i])]) {
                /* A var that has moved into the block leaves its row behind. */
                Indexes *list = &holders[column->variable->number];
                if (!list->count || list->items[list->count - 1] != i) PUSH_IN(arena, *list, i);
            }
        }
    }
    return holders;
}

static void save_values(StreamWriter *writer, const thk_world *world, const Variable *variable,
                        SavedEntities saved) {
    /* A run is at most this long, so that its count takes one byte, which is set afterwards. */
    enum { LONGEST_RUN = 127 };
    const Type *type = variable->type;
    const Cell *column =
        variable->storage == STORAGE_COLUMN ? world->entities.columns[variable->offset] : NULL;
    const uint64_t *written = column ? world->arrays.written[variable->offset] : NULL;
    const Indexes *holders = column || !saved.holders ? NULL : &saved.holders[variable->number];
    size_t next = 0, run = 0, count_at = 0;
    for (size_t k = 0, count = holders ? holders->count : saved.count; k < count; k++) {
        size_t i = holders ? holders->items[k] : k;
        uint32_t slot = saved.slots[i];
        const Cell *value = !written                     ? saved_value(world, variable, slot)
                            : bit_set_has(written, slot) ? &column[(size_t)slot * type->width]
                                                         : NULL;
        if (!value) continue;
        if (i != next || !run || run == LONGEST_RUN) {
            write_number(writer, i - next);
            count_at = writer->bytes.count;
            write_number(writer, 0);
            run = 0;
        }
        next = i + 1;
        writer->bytes.items[count_at] = (uint8_t)++run;
        write_value(writer, type, value);
    }
}

static void save_variable(StreamWriter *writer, const thk_world *world, const Variable *variable,
                          SavedEntities saved) {
    write_text(writer, variable->key);
    write_number(writer, variable->storage);
    write_text(writer, variable->type->name);
    size_t section = section_begin(writer);
    SavedEntities only_world = {&(uint32_t){0}, 1};
    save_values(writer, world, variable, variable->storage == STORAGE_WORLD ? only_world : saved);
    section_end(writer, section);
}

void variables_save(StreamWriter *writer, const thk_world *world, Arena *arena,
                    const uint32_t *slots, size_t count) {
    SavedEntities saved = {slots, count, find_holders(world, arena, slots, count)};
    const Variables *homes[] = {&world->brain->columns, &world->brain->globals,
                                &world->brain->vars};
    for (size_t home = 0; home < COUNT_OF(homes); home++) {
        for (size_t i = 0; i < homes[home]->count; i++) {
            if (is_saved(world, homes[home]->items[i]))
                save_variable(writer, world, homes[home]->items[i], saved);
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

static void restore_value(StreamReader *reader, thk_world *world, const Variable *variable,
                          uint32_t slot) {
    Cell value[MAX_WIDTH] = {0};
    if (variable->storage == STORAGE_BLOCK && !agent_block(world, slot)) {
        if (reader->format > 1) read_fail(reader, "an entity without vars has '%s'", variable->key);
        return;
    }
    read_value(reader, variable->type, value);
    if (!is_within_range(reader, variable, value))
        read_fail(reader, "a value of '%s' is outside the range %s", variable->key,
                  variable_range_text(variable, reader->arena));
    if (reader->problem) return;
    /* Format 1 has every var of every agent, and a default needs no row in the side table. */
    if (reader->format == 1 && variable->storage == STORAGE_BLOCK &&
        !value_differs_from_default(world, variable, value))
        return;
    value_store(&world->heap, variable->type, variable_cells(world, variable, slot), value);
    if (variable_is_declared(variable)) variable_set_written(world, variable, slot, true);
}

static void restore_values(StreamReader *reader, thk_world *world, const Variable *variable,
                           const uint8_t *end) {
    bool is_global = variable->storage == STORAGE_WORLD;
    size_t count = is_global ? 1 : reader->entity_count;
    if (variable->storage == STORAGE_COLUMN) entities_column(world, variable->offset);
    for (size_t next = 0; reader->at < end && next < count;) {
        if (reader->format > 1) next += read_below(reader, count - next);
        size_t run_end = reader->format > 1 ? next + read_below(reader, count - next + 1) : count;
        for (; next < run_end && !reader->problem; next++)
            restore_value(reader, world, variable, is_global ? 0 : reader->slots[next]);
    }
    if (variable->storage == STORAGE_COLUMN)
        column_compact(world, variable, world->entities.capacity);
    if (reader->at != end) read_fail(reader, "'%s' has the wrong number of values", variable->key);
}

static void restore_variable(StreamReader *reader, thk_world *world, const Names *known,
                             const char *key) {
    size_t storage = read_below(reader, STORAGE_BLOCK + 1);
    const char *type = read_text(reader);
    if (reader->format == 1) read_below(reader, 2);
    const uint8_t *end = read_section(reader);
    const Variable *variable = names_find(&known[storage], key);
    if (variable && strcmp(type, variable->type->name) == 0)
        restore_values(reader, world, variable, end);
    else read_fail(reader, "the brain has no '%s' of type %s", key, type);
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
