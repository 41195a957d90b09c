/* The built-in types, and the rules for building, comparing and converting types. */
#include "value/type.h"

const Type bool_type = {.kind = TYPE_BOOL, .width = 1, .name = "bool"};
const Type int_type = {.kind = TYPE_INT, .width = 1, .name = "int"};
const Type float_type = {.kind = TYPE_FLOAT, .width = 1, .name = "float"};
const Type string_type = {.kind = TYPE_STRING, .width = 1, .is_object = true, .name = "string"};
const Type vec_type = {.kind = TYPE_VEC, .width = VEC_WIDTH, .name = "vec"};
const Type entity_type = {.kind = TYPE_ENTITY, .width = 1, .name = "entity"};
const Type polygon_type = {
    .kind = TYPE_POLYGON, .width = 1, .is_object = true, .name = "polygon", .element = &vec_type};
const Type heatmap_type = {
    .kind = TYPE_HEATMAP, .width = 1, .is_object = true, .name = "heatmap", .element = &float_type};
const Type time_type = {.kind = TYPE_TIME, .width = 1, .name = "time"};
const Type nothing_type = {.kind = TYPE_NOTHING, .width = 1, .name = "nothing"};
const Type entity_list_type = {.kind = TYPE_LIST,
                               .width = 1,
                               .is_object = true,
                               .name = "list<entity>",
                               .element = &entity_type};
const Type generic_types[GENERIC_COUNT] = {
    {.kind = TYPE_GENERIC, .generic = GENERIC_T, .name = "T"},
    {.kind = TYPE_GENERIC, .generic = GENERIC_U, .name = "U"},
    {.kind = TYPE_GENERIC, .generic = GENERIC_NUMBER, .name = "number"},
    {.kind = TYPE_GENERIC, .generic = GENERIC_SYMBOL, .name = "symbol"},
};

static Type *with_inner_objects(Arena *arena, Type *type) {
    if (!type->element->is_object && type->key != &string_type) return type;
    InnerObject *inner = NEW_ARRAY(arena, InnerObject, 2);
    if (type->key == &string_type)
        inner[type->inner_count++] = (InnerObject){ENTRY_HEAD - 1, type->key};
    if (type->element->is_object)
        inner[type->inner_count++] = (InnerObject){(uint32_t)type_stride(type) - 1, type->element};
    type->inner = inner;
    return type;
}

const Type *type_list_of(Arena *arena, const Type *element) {
    Type *list = NEW(arena, Type);
    *list = entity_list_type;
    list->element = element;
    list->name = scratch_format(arena, "list<%s>", element->name);
    return with_inner_objects(arena, list);
}

static const Type *keyed(Arena *arena, TypeKind kind, const Type *key, const Type *element,
                         const char *name) {
    Type *type = NEW(arena, Type);
    *type = (Type){kind, 1, true, .name = name, .element = element, .key = key};
    return with_inner_objects(arena, type);
}

const Type *type_map_of(Arena *arena, const Type *key, const Type *element) {
    return keyed(arena, TYPE_MAP, key, element,
                 scratch_format(arena, "map<%s, %s>", key->name, element->name));
}

const Type *type_queue_of(Arena *arena, const Type *element) {
    return keyed(arena, TYPE_QUEUE, &float_type, element,
                 scratch_format(arena, "queue<%s>", element->name));
}

bool type_equal(const Type *a, const Type *b) {
    return a == b || (a->kind == b->kind && a->element && a->key == b->key &&
                      type_equal(a->element, b->element));
}

/* Whether the same cells are a value of both types. */
static bool fits_as_it_is(const Type *from, const Type *to) {
    if (from->kind == TYPE_LIST && to->kind == TYPE_LIST)
        return from->element == &nothing_type || fits_as_it_is(from->element, to->element);
    return type_equal(from, to);
}

bool type_converts(const Type *from, const Type *to) {
    return fits_as_it_is(from, to) || (from == &int_type && to == &float_type);
}

const Type *type_common(const Type *a, const Type *b) {
    return type_converts(b, a) ? a : type_converts(a, b) ? b : NULL;
}

int64_t type_find_former_member(const Type *type, const char *name, size_t size) {
    const char **member = names_find_sized(&type->former_members, name, size);
    return member ? member - type->members : -1;
}

int64_t type_find_member(const Type *type, const char *name, size_t size) {
    const char **member = names_find_sized(&type->member_names, name, size);
    return member ? member - type->members : -1;
}
