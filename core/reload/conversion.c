/* Checks and converts values, as conversion.h describes. */
#include "reload/conversion.h"

#include "reload/renames.h"
#include "value/collection.h"

enum { KNOWN_FIT = 1, KNOWN_UNFIT };

void converter_free(Converter *converter) {
    for (size_t i = 0; i < converter->shared.count; i++) {
        SharedObject shared = converter->shared.items[i];
        object_release(converter->world_heap, shared.conversion->from, shared.old);
        object_release(converter->world_heap, shared.conversion->to, shared.converted);
    }
    FREE_ON(converter->buffers, converter->shared);
    idmap_free(&converter->known, converter->buffers);
}

static uint64_t key_of(const Object *object, const Conversion *conversion, const Variable *range,
                       bool is_converted) {
    return hash_add(hash_add((uintptr_t)object, (uintptr_t)conversion),
                    (uintptr_t)range + is_converted);
}

/* NULL is the record that has every default, and counts as one shared object. */
static bool is_shared(const Object *object) { return !object || object->references > 1; }

static const Cell *item_of(const Type *type, const Cell *entry) {
    return &entry[type->key ? ENTRY_HEAD : 0];
}

/* ---- Checking ---- */

/* Whether a value that does not fit loses only some of its parts. */
static bool has_parts(const Conversion *conversion) {
    return conversion->element || conversion->fields;
}

/* An item that has parts fits unless `checks_nested`, since it can lose parts of its own. */
static bool entry_fits(Converter *converter, const Conversion *conversion, const Variable *range,
                       const Cell *entry, bool checks_nested) {
    const Conversion *element = conversion->element;
    return (!conversion->key || value_fits(converter, conversion->key, NULL, &entry[MAP_KEY])) &&
           ((has_parts(element) && !checks_nested) ||
            value_fits(converter, element, range, item_of(conversion->from, entry)));
}

/* A member that is gone loses nothing if it had its default. */
static bool members_fit(Converter *converter, const Conversion *conversion, const Object *record) {
    for (size_t i = 0; i < conversion->from->field_count; i++) {
        const TypeField *field = &conversion->from->fields[i];
        const Conversion *member = conversion->fields[i].conversion;
        const Cell *value = record_value(record, field);
        if (!(member ? value_fits(converter, member, NULL, value)
                     : values_equal(converter->entities, field->type, value, field->initial)))
            return false;
    }
    return true;
}

static bool object_fits(Converter *converter, const Conversion *conversion, const Variable *range,
                        const Object *object) {
    uint64_t key = key_of(object, conversion, range, false);
    uint64_t known = is_shared(object) ? idmap_get(&converter->known, key) : 0;
    if (known) return known == KNOWN_FIT;
    bool fits = !conversion->fields || members_fit(converter, conversion, object);
    for (size_t i = 0; conversion->element && fits && i < object->count; i++) {
        const Cell *entry = object_entry(conversion->from, object, i);
        fits = !map_entry_is_live(converter->entities, conversion->from, entry) ||
               entry_fits(converter, conversion, range, entry, true);
    }
    if (is_shared(object))
        idmap_put(&converter->known, converter->buffers, key, fits ? KNOWN_FIT : KNOWN_UNFIT);
    return fits;
}

/* The cell of a node that is not running may hold any number. */
static uint32_t new_member(const Conversion *conversion, Cell value) {
    return value.bits < conversion->from->member_count ? conversion->members[value.i] : NO_MATCH;
}

bool value_fits(Converter *converter, const Conversion *conversion, const Variable *range,
                const Cell *value) {
    if (range && !range->has_min && !range->has_max) range = NULL;
    if (!conversion->can_fail && !range) return true;
    if (has_parts(conversion))
        return (!value->object && !conversion->fields) ||
               object_fits(converter, conversion, range, value->object);
    if (conversion->members) return new_member(conversion, *value) != NO_MATCH;
    return !range ||
           variable_in_range(range, conversion->changes ? (Cell){.f = (double)value->i} : *value);
}

Lanes values_unfit(Converter *converter, const VariableEdit *edit, const Cell *cells, Lanes lanes) {
    if (!edit->to) return lanes;
    Lanes unfit = 0;
    FOR_EACH_LANE (lane, edit->checks_values ? lanes : 0)
        unfit |= (Lanes)!value_fits(converter, edit->conversion, edit->to,
                                    &cells[lane * edit->from->type->width])
                 << lane;
    return unfit;
}

/* ---- Converting ---- */

/* Returns a new collection with one reference, or NULL if no item is left. */
static Object *convert_items(Converter *converter, const Conversion *conversion,
                             const Variable *range, const Object *object) {
    const Type *from = conversion->from, *to = conversion->to;
    Heap *heap = converter->world_heap;
    Cell result = {.object = to->key ? NULL : object_create(heap, to, object->count)};
    if (result.object) result.object->count = 0;
    for (size_t i = 0; i < object->count; i++) {
        const Cell *entry = object_entry(from, object, i);
        if (!map_entry_is_live(converter->entities, from, entry) ||
            !entry_fits(converter, conversion, range, entry, false))
            continue;
        Cell item[MAX_WIDTH] = {0};
        value_store(heap, from->element, item, item_of(from, entry));
        value_convert(converter, conversion->element, NULL, item);
        if (!to->key) {
            cells_copy(&result.object->cells[(size_t)result.object->count++ * to->element->width],
                       item, to->element->width);
            continue;
        }
        if (conversion->key) {
            Cell key[MAX_WIDTH] = {0};
            value_store(heap, from->key, key, &entry[MAP_KEY]);
            value_convert(converter, conversion->key, NULL, key);
            map_put(converter->entities, heap, to, &result, *key, item);
            if (to->key->is_object) object_release(heap, to->key, key->object);
        } else {
            queue_push(heap, to, &result, entry[QUEUE_PRIORITY].f, entry[QUEUE_SERIAL].i, item);
        }
        if (to->element->is_object) object_release(heap, to->element, item->object);
    }
    if (object_count(result.object)) return result.object;
    object_release(heap, to, result.object);
    return NULL;
}

/* Returns a new record with one reference. */
static Object *convert_members(Converter *converter, const Conversion *conversion,
                               const Object *old) {
    Heap *heap = converter->world_heap;
    Object *record =
        record_fill_with_defaults(conversion->to, object_create(heap, conversion->to, 1));
    for (size_t i = 0; i < conversion->from->field_count; i++) {
        FieldConversion member = conversion->fields[i];
        const Cell *value = record_value(old, &conversion->from->fields[i]);
        if (!member.to || !(has_parts(member.conversion) ||
                            value_fits(converter, member.conversion, NULL, value)))
            continue;
        Cell *stored = &record->cells[member.to->offset];
        stored->object = NULL;
        value_store(heap, member.conversion->from, stored, value);
        value_convert(converter, member.conversion, NULL, stored);
    }
    return record;
}

/* Whether the object may stay as it is. For a shared object that holds other objects, the answer is
 * no, so that convert_object looks into it only once. */
static bool is_unchanged(const Conversion *conversion, const Object *object) {
    if (!object) return !conversion->fields || !conversion->changes;
    if (conversion->changes || object->references == OBJECT_CONSTANT) return false;
    if (!conversion->may_hold_constants || !conversion->from->inner_count) return true;
    if (object->references != 1) return false;
    for (size_t i = 0; conversion->fields && i < conversion->from->field_count; i++) {
        const TypeField *field = &conversion->from->fields[i];
        if (field->type->is_object &&
            !is_unchanged(conversion->fields[i].conversion, record_value(object, field)->object))
            return false;
    }
    const Conversion *element = conversion->element, *key = conversion->key;
    for (size_t i = 0; element && i < object->count; i++) {
        const Cell *entry = object_entry(conversion->from, object, i);
        if ((key && key->from->is_object && !is_unchanged(key, entry[MAP_KEY].object)) ||
            (element->from->is_object &&
             !is_unchanged(element, item_of(conversion->from, entry)->object)))
            return false;
    }
    return true;
}

/* Returns a new reference. */
static Object *convert_object(Converter *converter, const Conversion *conversion,
                              const Variable *range, Object *object) {
    Heap *heap = converter->world_heap;
    uint64_t key = key_of(object, conversion, range, true);
    size_t known = is_shared(object) ? idmap_get(&converter->known, key) : 0;
    if (known)
        return object_retain(heap, conversion->to, converter->shared.items[known - 1].converted);
    Object *converted = conversion->element  ? convert_items(converter, conversion, range, object)
                        : conversion->fields ? convert_members(converter, conversion, object)
                                             : object_copy(heap, conversion->to, object);
    if (!is_shared(object)) return converted;
    PUSH_ON(converter->buffers, converter->shared,
            (SharedObject){conversion, object_retain(heap, conversion->from, object),
                           object_retain(heap, conversion->to, converted)});
    idmap_put(&converter->known, converter->buffers, key, converter->shared.count);
    return converted;
}

void value_convert(Converter *converter, const Conversion *conversion, const Variable *range,
                   Cell *value) {
    if (range && !range->has_min && !range->has_max) range = NULL;
    if (conversion->from->is_object) {
        Object *old = value->object;
        if (is_unchanged(conversion, old) && value_fits(converter, conversion, range, value))
            return;
        value->object = convert_object(converter, conversion, range, old);
        object_release(converter->world_heap, conversion->from, old);
    } else if (conversion->members) {
        value->i = new_member(conversion, *value) == NO_MATCH ? 0 : new_member(conversion, *value);
    } else if (conversion->changes) {
        value->f = (double)value->i;
    }
}

void values_move(Converter *converter, const VariableEdit *edit, Cell *cells, Lanes lanes,
                 Lanes *written) {
    assert(edit->to);
    const Conversion *conversion = edit->conversion;
    const Type *type = conversion->from;
    Lanes kept = written ? *written & lanes : lanes;
    /* Node memory and waiting signals have lists that belong together, so these lose no items. */
    bool may_lose_parts = has_parts(conversion) && (written || type->kind == TYPE_MAP);
    Lanes unfit = may_lose_parts ? 0 : values_unfit(converter, edit, cells, kept);
    kept &= ~unfit;
    if (written) *written &= ~unfit;
    bool converts = conversion->changes || conversion->may_hold_constants || edit->checks_values;
    FOR_EACH_LANE (lane, converts ? kept : 0) {
        if (!type->is_object || cells[lane].object || (written && conversion->fields))
            value_convert(converter, conversion, edit->checks_values ? edit->to : NULL,
                          &cells[lane * type->width]);
    }
    FOR_EACH_LANE (lane, edit->resets_unwritten ? lanes & ~kept : unfit) {
        if (type->is_object) object_release(converter->world_heap, type, cells[lane].object);
        cells_copy(&cells[lane * type->width], edit->to->initial, type->width);
    }
}
