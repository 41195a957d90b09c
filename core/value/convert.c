/* Converts wire values to cells and back, and writes the messages for values that do not fit. */
#include "value/convert.h"

#include "base/clock.h"
#include "base/limits.h"
#include "value/collection.h"
#include "value/heatmap.h"
#include "value/record.h"

#include <errno.h>

enum { MOST_QUOTED_CHARACTERS = 40 };

const char *wire_printable(Arena *arena, thk_value text) {
    return text_printable(arena, text.as.text, text.count, MOST_QUOTED_CHARACTERS);
}

static const char *describe(Arena *arena, thk_value value) {
    switch ((thk_kind)value.kind) {
    case THK_NIL: return "nil";
    case THK_BOOL: return value.as.boolean ? "true" : "false";
    case THK_UINT: return scratch_format(arena, "%llu", (unsigned long long)value.as.uint);
    case THK_INT: return scratch_format(arena, "%lld", (long long)value.as.integer);
    case THK_FLOAT:
        return value.as.real != value.as.real ? "NaN"
                                              : scratch_format(arena, "%.9g", value.as.real);
    case THK_TEXT: return scratch_format(arena, "the text '%s'", wire_printable(arena, value));
    case THK_ARRAY: return scratch_format(arena, "an array of %u", value.count);
    case THK_MAP: return "a map";
    case THK_PACKED: return scratch_format(arena, "a typed array of %u", value.count);
    case THK_OPAQUE: break;
    }
    return "an unknown extension";
}

const char *wire_mismatch(Arena *arena, const char *wanted, thk_value value) {
    return scratch_format(arena, "expected %s, but got %s", wanted, describe(arena, value));
}

const char *wire_under_key(Arena *arena, thk_value key, const char *problem) {
    return scratch_format(arena, "key %s: %s",
                          key.kind == THK_TEXT ? wire_printable(arena, key) : describe(arena, key),
                          problem);
}

static const char *string_from_wire(Arena *arena, thk_value value, Cell *out) {
    if (value.kind != THK_TEXT) return wire_mismatch(arena, "a string", value);
    if (value.count > MAX_STRING_BYTES)
        return scratch_format(arena, "a string has at most %d bytes, and this has %u",
                              MAX_STRING_BYTES, value.count);
    if (!text_is_utf8(value.as.text, value.count)) return "the string is not UTF-8";
    out->object = string_temporary(arena, value.as.text, value.count);
    return NULL;
}

static const char *member_from_wire(Arena *arena, const Type *type, thk_value value, Cell *out) {
    out->i = value.kind == THK_TEXT ? type_find_member(type, value.as.text, value.count) : -1;
    if (out->i < 0 && value.kind == THK_TEXT)
        out->i = type_find_former_member(type, value.as.text, value.count);
    if (out->i >= 0) return NULL;
    return wire_mismatch(arena, scratch_format(arena, "a member of %s", type->name), value);
}

static const char *vec_from_wire(Arena *arena, thk_value value, Cell *out) {
    if (!wire_is_list(value) || value.count < 2 || value.count > VEC_WIDTH)
        return wire_mismatch(arena, "[x, y] or [x, y, z]", value);
    out[2].f = 0;
    for (uint32_t i = 0; i < value.count; i++) {
        if (!thk_to_float(thk_item(value, i), &out[i].f))
            return wire_mismatch(arena, "a finite coordinate", thk_item(value, i));
    }
    return NULL;
}

static const char *entity_from_wire(const Entities *entities, Arena *arena, thk_value value,
                                    Cell *out) {
    uint64_t id = 0;
    out->entity = 0;
    if (wire_is_none(value)) return NULL;
    if (!thk_to_uint(value, &id)) return wire_mismatch(arena, "an entity's id, or nil", value);
    out->entity = entity_handle(entities, entity_find(entities, id));
    return NULL;
}

static const char *list_from_wire(const Entities *entities, Arena *arena, const Type *type,
                                  thk_value value, Cell *out) {
    const Type *element = type->element;
    size_t stride = value.kind == THK_PACKED ? element->width : 1, count = value.count / stride;
    out->object = NULL;
    if (type->kind == TYPE_POLYGON && wire_is_none(value)) return NULL;
    if (!wire_is_list(value) || value.count % stride)
        return wire_mismatch(arena, scratch_format(arena, "a %s", type->name), value);
    if (type->kind == TYPE_POLYGON && count > MAX_POLYGON_POINTS)
        return scratch_format(arena, "a polygon has at most %d points, and this has %zu",
                              MAX_POLYGON_POINTS, count);
    if (count > MAX_LIST_ITEMS)
        return scratch_format(arena, "a list has at most %d items, and this has %zu",
                              MAX_LIST_ITEMS, count);
    if (type->kind == TYPE_POLYGON && count > 0 && count < 3)
        return scratch_format(arena, "a polygon has at least 3 points, and this has %zu", count);
    out->object = list_temporary(arena, element, count);
    for (size_t i = 0; i < count; i++) {
        const char *problem =
            value_from_wire(entities, arena, element, wire_item(value, element, i),
                            &out->object->cells[i * element->width]);
        if (problem) return scratch_format(arena, "item %zu: %s", i, problem);
    }
    return NULL;
}

/* JSON and JavaScript have only text for keys. Returns `key` itself unless it is a whole number. */
static thk_value number_in_text(Arena *arena, thk_value key) {
    if (key.kind != THK_TEXT || !key.count || key.count > 20) return key;
    const char *text = scratch_text(arena, key.as.text, key.count);
    size_t sign = text[0] == '-';
    if (key.count == sign || sign + strspn(text + sign, "0123456789") != key.count) return key;
    errno = 0;
    thk_value number = sign ? thk_int(strtoll(text, NULL, 10)) : thk_uint(strtoull(text, NULL, 10));
    return errno ? key : number;
}

const char *key_from_wire(const Entities *entities, Arena *arena, const Type *type, thk_value key,
                          Cell *out) {
    if (type->key == &entity_type || type->key == &int_type) key = number_in_text(arena, key);
    uint64_t id = 0;
    if (type->key == &entity_type && !thk_to_uint(key, &id))
        return wire_mismatch(arena, "an entity's id as a key", key);
    return value_from_wire(entities, arena, type->key, key, out);
}

static const char *map_from_wire(const Entities *entities, Arena *arena, const Type *type,
                                 thk_value value, Cell *out) {
    if (!wire_is_map(value)) return wire_mismatch(arena, "a map", value);
    if (value.count > MAX_LIST_ITEMS)
        return scratch_format(arena, "a map has at most %d keys, and this has %u", MAX_LIST_ITEMS,
                              value.count);
    size_t stride = type_stride(type), count = 0;
    Cell *entries = NEW_ARRAY(arena, Cell, value.count * stride);
    for (size_t i = 0; i < value.count; i++) {
        thk_entry given = value.as.entries[i];
        if (given.value.kind == THK_NIL) continue;
        Cell *entry = &entries[count++ * stride];
        const char *problem = key_from_wire(entities, arena, type, given.key, &entry[MAP_KEY]);
        if (!problem)
            problem =
                value_from_wire(entities, arena, type->element, given.value, &entry[ENTRY_HEAD]);
        if (problem) return wire_under_key(arena, given.key, problem);
    }
    out->object = map_temporary(entities, arena, type, entries, count);
    return NULL;
}

static const char *unknown_member(Arena *arena, const Type *type, thk_value key) {
    if (key.kind != THK_TEXT) return wire_mismatch(arena, "a member's name as a key", key);
    Guess guess = {.wanted = wire_printable(arena, key)};
    names_offer(&type->field_names, &guess);
    return scratch_format(arena, "%s has no member '%s'%s", type->name, guess.wanted,
                          guess_suffix(&guess, arena));
}

/* A member that is missing or nil has its default, because some encoders leave out a nil. */
static const char *record_from_wire(const Entities *entities, Arena *arena, const Type *type,
                                    thk_value value, Cell *out) {
    if (!wire_is_map(value))
        return wire_mismatch(arena, scratch_format(arena, "a map for %s", type->name), value);
    out->object = record_fill_with_defaults(type, record_temporary(arena, type));
    for (size_t i = 0; i < value.count; i++) {
        thk_entry given = value.as.entries[i];
        const TypeField *field = wire_find_name(&type->field_names, given.key);
        if (!field) field = wire_find_name(&type->former_fields, given.key);
        if (!field) return unknown_member(arena, type, given.key);
        if (given.value.kind == THK_NIL) continue;
        const char *problem = value_from_wire(entities, arena, field->type, given.value,
                                              &out->object->cells[field->offset]);
        if (problem) return scratch_format(arena, "member %s: %s", field->name, problem);
    }
    return NULL;
}

thk_value wire_item(thk_value list, const Type *type, size_t index) {
    if (list.kind != THK_PACKED) return list.as.items[index];
    if (type->kind == TYPE_VEC) {
        size_t bytes = VEC_WIDTH * thk_element_size(list.element);
        return thk_packed(list.element, (const char *)list.as.packed + index * bytes, VEC_WIDTH);
    }
    thk_value item = thk_item(list, index);
    uint64_t number = 0;
    if (!thk_to_uint(item, &number)) return item;
    if (type->kind == TYPE_BOOL && number <= 1) return thk_bool(number);
    if (type->kind == TYPE_ENUM && number < type->member_count)
        return thk_string(type->members[number]);
    return item;
}

const char *value_from_wire(const Entities *entities, Arena *arena, const Type *type,
                            thk_value value, Cell *out) {
    switch (type->kind) {
    case TYPE_BOOL:
        if (value.kind != THK_BOOL) return wire_mismatch(arena, "a bool", value);
        out->i = value.as.boolean;
        return NULL;
    case TYPE_INT:
        return wire_to_int(value, &out->i) ? NULL : wire_mismatch(arena, "an int", value);
    case TYPE_FLOAT:
        return thk_to_float(value, &out->f) ? NULL : wire_mismatch(arena, "a finite number", value);
    case TYPE_STRING: return string_from_wire(arena, value, out);
    case TYPE_ENUM: return member_from_wire(arena, type, value, out);
    case TYPE_VEC: return vec_from_wire(arena, value, out);
    case TYPE_ENTITY: return entity_from_wire(entities, arena, value, out);
    case TYPE_MAP: return map_from_wire(entities, arena, type, value, out);
    case TYPE_RECORD: return record_from_wire(entities, arena, type, value, out);
    case TYPE_HEATMAP: return "a heatmap can be sent only as a global";
    case TYPE_QUEUE: return "a queue cannot be sent whole";
    default: return list_from_wire(entities, arena, type, value, out);
    }
}

const char *whole_variable_from_wire(const Entities *entities, Arena *arena,
                                     const Variable *variable, thk_value value, Cell *out) {
    if (!variable->type->key) return variable_from_wire(entities, arena, variable, value, out);
    const char *problem = value_from_wire(entities, arena, variable->type, value, out);
    return problem || map_is_within_range(variable, out->object)
               ? problem
               : "a value is outside the valid range";
}

const char *variable_from_wire(const Entities *entities, Arena *arena, const Variable *variable,
                               thk_value value, Cell *out) {
    const char *problem =
        value_from_wire(entities, arena, variable_number_type(variable), value, out);
    if (problem || variable_in_range(variable, *out)) return problem;
    return scratch_format(arena, "%s is outside the valid range %s", describe(arena, value),
                          variable_range_text(variable, arena));
}

static thk_value items_to_wire(const Entities *entities, Arena *arena, const Type *element,
                               const Cell *cells, size_t count) {
    thk_value *items = TAKE_ARRAY(arena, thk_value, count);
    for (size_t i = 0; i < count; i++)
        items[i] = value_to_wire(entities, arena, element, &cells[i * element->width]);
    return thk_array(items, count);
}

static thk_value map_to_wire(const Entities *entities, Arena *arena, const Type *type,
                             const Object *map) {
    WireMap entries = {0};
    for (size_t i = 0; i < object_count(map); i++) {
        const Cell *entry = object_entry(type, map, i);
        if (map_entry_is_live(entities, type, entry))
            PUSH_IN(arena, entries,
                    (thk_entry){value_to_wire(entities, arena, type->key, &entry[MAP_KEY]),
                                value_to_wire(entities, arena, type->element, &entry[ENTRY_HEAD])});
    }
    return wire_map(entries);
}

static thk_value record_to_wire(const Entities *entities, Arena *arena, const Type *type,
                                const Object *record) {
    thk_entry *entries = TAKE_ARRAY(arena, thk_entry, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const TypeField *field = &type->fields[i];
        entries[i] = thk_pair(
            field->name, value_to_wire(entities, arena, field->type, record_value(record, field)));
    }
    return thk_map(entries, type->field_count);
}

static thk_value queue_to_wire(const Entities *entities, Arena *arena, const Type *type,
                               const Object *queue) {
    WireArray items = {0};
    if (!queue) return wire_array(items);
    const Cell *entry = queue_in_order(arena, type, queue);
    for (size_t i = 0; i < queue->count; i++, entry += type_stride(type)) {
        WireMap item = {0};
        wire_put(arena, &item, "item",
                 value_to_wire(entities, arena, type->element, &entry[ENTRY_HEAD]));
        wire_put(arena, &item, "priority", thk_float(entry[QUEUE_PRIORITY].f));
        PUSH_IN(arena, items, wire_map(item));
    }
    return wire_array(items);
}

thk_value value_to_wire(const Entities *entities, Arena *arena, const Type *type,
                        const Cell *value) {
    switch (type->kind) {
    case TYPE_BOOL: return thk_bool(value->i);
    case TYPE_INT: return thk_int(value->i);
    case TYPE_FLOAT: return thk_float(value->f);
    case TYPE_TIME: return thk_float(time_to_seconds(value->i));
    case TYPE_ENUM: return thk_string(type->members[value->i]);
    case TYPE_VEC: return items_to_wire(entities, arena, &float_type, value, VEC_WIDTH);
    case TYPE_ENTITY:
        if (!entity_if_alive(entities, value->entity)) return thk_nil();
        return thk_uint(entities->ids[handle_slot(value->entity)]);
    case TYPE_MAP: return map_to_wire(entities, arena, type, value->object);
    case TYPE_RECORD: return record_to_wire(entities, arena, type, value->object);
    case TYPE_HEATMAP: return heatmap_to_wire(arena, value->object);
    case TYPE_QUEUE: return queue_to_wire(entities, arena, type, value->object);
    case TYPE_STRING: {
        size_t size = object_count(value->object);
        return thk_text(scratch_text(arena, string_bytes(value->object), size), size);
    }
    default:
        if (!value->object) return thk_array(NULL, 0);
        return items_to_wire(entities, arena, type->element, value->object->cells,
                             value->object->count);
    }
}
