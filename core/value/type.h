/* The types of the language. */
#ifndef THICKET_VALUE_TYPE_H
#define THICKET_VALUE_TYPE_H

#include "base/memory.h"

#include <containers/names.h>

typedef enum {
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_STRING,
    TYPE_ENUM,
    TYPE_VEC,
    TYPE_ENTITY,
    TYPE_POLYGON,
    TYPE_LIST,
    TYPE_MAP,
    TYPE_QUEUE,
    TYPE_RECORD,
    TYPE_HEATMAP, /* see heatmap.h */
    TYPE_TIME,    /* a point on the world's clock; only in node memory */
    TYPE_NOTHING, /* the element of `[]` */
    TYPE_GENERIC  /* T, U, number or symbol; only in the registry's signatures */
} TypeKind;

enum { VEC_WIDTH = 3, MAX_WIDTH = VEC_WIDTH };
/* The cells before the value in an entry of a map or a queue: see collection.h. */
enum { ENTRY_HEAD = 2 };

/* A cell within each item of an object that points to another object. */
typedef struct {
    uint32_t offset;
    const struct Type *type;
} InnerObject;

typedef struct Type {
    TypeKind kind;
    uint8_t width;   /* cells per value */
    bool is_object;  /* its cell points to an Object */
    bool is_used;    /* of an enum or a record: the source names it or a member */
    uint8_t generic; /* GENERIC_T and so on, for TYPE_GENERIC */
    const char *name;
    const struct Type *element; /* of a list, a polygon or a queue; a map's value */
    const struct Type *key;     /* of a map; a queue's priority */
    const InnerObject *inner;
    uint32_t inner_count;
    uint32_t member_count; /* of an enum */
    const char **members;
    Names member_names;   /* each maps to its item in `members` */
    Names former_members; /* the same for the names from `was`, which only the game may use */
    const struct Object *all_members; /* of an enum, as a list */

    /* A record's members, or a table's columns: see record.h. */
    struct TypeField *fields;
    Names field_names, former_fields; /* of TypeField */
    uint32_t field_count;
    /* The rest is only for a record. */
    uint32_t record_cells;
    uint32_t default_size; /* its object_deep_size when every member has its default */
    uint8_t levels;        /* 0 until its members are known */
    bool has_entities;
} Type;

/* A number is an int or a float. A symbol is a bool, an enum or an entity. */
enum { GENERIC_T, GENERIC_U, GENERIC_NUMBER, GENERIC_SYMBOL, GENERIC_COUNT };

extern const Type bool_type, int_type, float_type, string_type, vec_type, entity_type, polygon_type,
    heatmap_type, time_type, nothing_type, entity_list_type, generic_types[GENERIC_COUNT];

const Type *type_list_of(Arena *arena, const Type *element);
const Type *type_map_of(Arena *arena, const Type *key, const Type *element);
const Type *type_queue_of(Arena *arena, const Type *element);
bool type_equal(const Type *a, const Type *b);
/* Whether a value of type `from` is accepted where `to` is expected, as an int is for a float. */
bool type_converts(const Type *from, const Type *to);
/* The type to which both convert, or NULL. */
const Type *type_common(const Type *a, const Type *b);
/* The index of an enum's member, or -1. */
int64_t type_find_member(const Type *type, const char *name, size_t size);
/* The index of the member that had this name before, or -1. */
int64_t type_find_former_member(const Type *type, const char *name, size_t size);

static inline bool type_is_generic(const Type *type) {
    return type->kind == TYPE_GENERIC || (type->element && type_is_generic(type->element)) ||
           (type->key && type_is_generic(type->key));
}

static inline bool type_holds_entities(const Type *type) {
    return type == &entity_type || type->key == &entity_type || type->has_entities ||
           (type->element && type_holds_entities(type->element));
}

/* `list<list<int>>` has three levels. A record has one more than its deepest member. */
static inline unsigned type_levels(const Type *type) {
    if (type->element && type->kind != TYPE_POLYGON) return 1 + type_levels(type->element);
    return type->kind == TYPE_RECORD ? type->levels : 1;
}

static inline bool type_can_be_key(const Type *type) {
    return type == &entity_type || type == &int_type || type == &string_type ||
           type->kind == TYPE_ENUM;
}

/* The cells per item, of a type that has an element. */
static inline size_t type_stride(const Type *type) {
    return type->element->width + (type->key ? ENTRY_HEAD : 0);
}

static inline bool type_is_number(const Type *type) {
    return type->kind == TYPE_INT || type->kind == TYPE_FLOAT;
}

#endif
