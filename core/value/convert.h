/* Converts between wire values (thk_value, as in requests and replies) and the engine's cells. */
#ifndef THICKET_VALUE_CONVERT_H
#define THICKET_VALUE_CONVERT_H

#include "value/entities.h"

#include <thicket/data.h>

/* Returns NULL, or what is wrong with `value`. Objects in `out` are temporaries in `arena`. */
const char *value_from_wire(const Entities *entities, Arena *arena, const Type *type,
                            thk_value value, Cell *out);
/* Like value_from_wire, and also checks the variable's valid range. If the variable is a map,
 * `value` is the value under one key. */
const char *variable_from_wire(const Entities *entities, Arena *arena, const Variable *variable,
                               thk_value value, Cell *out);
/* The same, but for a map `value` is the whole map. */
const char *whole_variable_from_wire(const Entities *entities, Arena *arena,
                                     const Variable *variable, thk_value value, Cell *out);
/* Converts a key of the map `type`. An entity that does not exist becomes `none`. */
const char *key_from_wire(const Entities *entities, Arena *arena, const Type *type, thk_value key,
                          Cell *out);
/* The result lives in `arena`, or in the brain. */
thk_value value_to_wire(const Entities *entities, Arena *arena, const Type *type,
                        const Cell *value);

/* Item `index` of a list of `type`, as it would be in a plain array. In a typed array a vec is
 * three numbers, a bool is 0 or 1, and an enum's member is its index. */
thk_value wire_item(thk_value list, const Type *type, size_t index);

/* Returns the message "expected `wanted`, but got ...". */
const char *wire_mismatch(Arena *arena, const char *wanted, thk_value value);
/* Returns the message "key `key`: `problem`". */
const char *wire_under_key(Arena *arena, thk_value key, const char *problem);
/* Text from the game, made safe and short enough for a message. */
const char *wire_printable(Arena *arena, thk_value text);

/* An empty map counts as a list, because some encoders write both in the same way. */
static inline bool wire_is_list(thk_value value) {
    return value.kind == THK_ARRAY || value.kind == THK_PACKED ||
           (value.kind == THK_MAP && value.count == 0);
}

static inline bool wire_is_map(thk_value value) {
    return value.kind == THK_MAP || (value.kind == THK_ARRAY && value.count == 0);
}

/* False counts as `none`, because some encoders cannot put nil in an array. */
static inline bool wire_is_none(thk_value value) {
    return value.kind == THK_NIL || (value.kind == THK_BOOL && !value.as.boolean);
}

static inline bool wire_to_int(thk_value value, int64_t *out) {
    if (value.kind == THK_FLOAT) {
        if (!(value.as.real >= -0x1p63 && value.as.real < 0x1p63)) return false;
        *out = (int64_t)value.as.real;
        return (double)*out == value.as.real;
    }
    *out = value.as.integer;
    return value.kind == THK_INT || (value.kind == THK_UINT && value.as.uint <= INT64_MAX);
}

/* Looks up `name` in `names`. Returns NULL if it is missing, or is not text. */
static inline void *wire_find_name(const Names *names, thk_value name) {
    return name.kind == THK_TEXT ? names_find_sized(names, name.as.text, name.count) : NULL;
}

/* A map or an array that is built item by item in an arena. */
typedef VECTOR(thk_entry) WireMap;
typedef VECTOR(thk_value) WireArray;

static inline void wire_put(Arena *arena, WireMap *map, const char *key, thk_value value) {
    PUSH_IN(arena, *map, thk_pair(key, value));
}

static inline thk_value wire_map(WireMap map) { return thk_map(map.items, map.count); }
static inline thk_value wire_array(WireArray array) { return thk_array(array.items, array.count); }

#endif
