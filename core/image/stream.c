#include "image/stream.h"

#include "expr/collection.h"

#include <math.h>

enum { PLACE_NONE, PLACE_REMOVED, FIRST_PLACE };
enum { SECTION_SIZE_BYTES = 5 };

void bytes_grow(Bytes *bytes, size_t extra) {
    size_t capacity = bytes->capacity + bytes->capacity / 2 + extra + 1024;
    memory_limit_take(NULL, capacity - bytes->capacity);
    bytes->items = memory_resize(bytes->items, capacity);
    bytes->capacity = capacity;
}

void bytes_free(Bytes *bytes) {
    memory_limit_give_back(NULL, bytes->capacity);
    free(bytes->items);
    *bytes = (Bytes){0};
}

static void write_bytes(Writer *writer, const char *bytes, size_t size) {
    write_number(writer, size);
    bytes_reserve(&writer->bytes, size);
    memcpy(&writer->bytes.items[writer->bytes.count], bytes, size);
    writer->bytes.count += size;
}

void write_text(Writer *writer, const char *text) { write_bytes(writer, text, strlen(text)); }

static void write_items(Writer *writer, const Type *type, const Object *object) {
    size_t count = 0;
    for (size_t i = 0; i < object_count(object); i++)
        count += map_entry_is_live(writer->entities, type, object_entry(type, object, i));
    write_number(writer, count);
    for (size_t i = 0; i < object_count(object); i++) {
        const Cell *entry = object_entry(type, object, i);
        if (!map_entry_is_live(writer->entities, type, entry)) continue;
        if (type->kind == TYPE_MAP) write_value(writer, type->key, &entry[MAP_KEY]);
        if (type->kind == TYPE_QUEUE) write_value(writer, &float_type, &entry[QUEUE_PRIORITY]);
        if (type->kind == TYPE_QUEUE) write_value(writer, &int_type, &entry[QUEUE_SERIAL]);
        write_value(writer, type->element, &entry[type->key ? ENTRY_HEAD : 0]);
    }
}

/* Removed entities are numbered as they come up, so that two stay two. */
static void write_entity(Writer *writer, Handle entity) {
    bool is_alive = entity_if_alive(writer->entities, entity);
    write_number(writer, is_alive ? FIRST_PLACE + (uint64_t)writer->places[handle_slot(entity)]
                         : entity ? PLACE_REMOVED
                                  : PLACE_NONE);
    if (is_alive || !entity) return;
    if (!idmap_get(&writer->removed, entity))
        idmap_put(&writer->removed, writer->heap, entity, writer->removed.count + 1);
    write_number(writer, idmap_get(&writer->removed, entity) - 1);
}

void write_value(Writer *writer, const Type *type, const Cell *value) {
    switch (type->kind) {
    case TYPE_INT: write_number(writer, value->bits << 1 ^ -(value->bits >> 63)); break;
    case TYPE_FLOAT:
    case TYPE_VEC:
        /* A round number ends in zeros, which then take no room. */
        for (size_t i = 0; i < type->width; i++)
            write_number(writer, __builtin_bswap64(value[i].bits));
        break;
    case TYPE_ENTITY: write_entity(writer, value->entity); break;
    case TYPE_STRING:
        write_bytes(writer, string_bytes(value->object), object_count(value->object));
        break;
    default:
        if (type->is_object) write_items(writer, type, value->object);
        else write_number(writer, value->bits);
    }
}

size_t section_begin(Writer *writer) {
    bytes_reserve(&writer->bytes, SECTION_SIZE_BYTES);
    return writer->bytes.count += SECTION_SIZE_BYTES;
}

void section_end(Writer *writer, size_t begin) {
    uint8_t *size = &writer->bytes.items[begin - SECTION_SIZE_BYTES];
    for (size_t i = 0; i < SECTION_SIZE_BYTES; i++)
        size[i] = (uint8_t)(((writer->bytes.count - begin) >> 7 * i & 0x7f) |
                            (i + 1 < SECTION_SIZE_BYTES ? 0x80 : 0));
}

/* ---- Reading ---- */

bool read_fail(Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!reader->problem) reader->problem = scratch_vformat(reader->arena, format, arguments);
    va_end(arguments);
    reader->at = reader->end;
    return false;
}

uint64_t read_below(Reader *reader, uint64_t bound) {
    uint64_t number = read_number(reader);
    return number < bound ? number : read_fail(reader, "a number is out of range");
}

size_t read_count(Reader *reader) {
    uint64_t count = read_number(reader);
    return count <= (size_t)(reader->end - reader->at) ? count
                                                       : read_fail(reader, "it is cut short");
}

static thk_value read_bytes(Reader *reader) {
    size_t size = read_count(reader);
    thk_value text = thk_text((const char *)reader->at, size);
    reader->at += size;
    return text_is_utf8(text.as.text, size) || read_fail(reader, "a text is not UTF-8")
               ? text
               : thk_string("");
}

const char *read_text(Reader *reader) {
    thk_value text = read_bytes(reader);
    return text_printable(reader->arena, text.as.text, text.count, SIZE_MAX);
}

const uint8_t *read_section(Reader *reader) {
    size_t size = read_count(reader);
    return reader->at + size;
}

static int64_t read_member(Reader *reader, const Type *type) {
    const Members *members = names_find(&reader->enums, type->name);
    size_t place = read_below(reader, members ? members->count : 0);
    if (reader->problem || !members) return 0;
    int64_t member = type_find_member(type, members->names[place], strlen(members->names[place]));
    return member >= 0
               ? member
               : read_fail(reader, "%s has no member '%s'", type->name, members->names[place]);
}

static int by_rank(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    return (a[MAP_RANK].bits > b[MAP_RANK].bits) - (a[MAP_RANK].bits < b[MAP_RANK].bits);
}

static Object *read_items(Reader *reader, const Type *type) {
    size_t count = read_count(reader), stride = type_stride(type);
    if (type->kind == TYPE_POLYGON && count && (count < 3 || count > MAX_POLYGON_POINTS))
        count = read_fail(reader, "a polygon has %zu points", count);
    if (!count) return NULL;
    Object *object = object_temporary(reader->arena, count, stride * sizeof(Cell));
    for (Cell *entry = object->cells; entry < &object->cells[count * stride]; entry += stride) {
        Cell head[MAX_WIDTH] = {0};
        if (type->key) read_value(reader, type->key, head);
        if (type->kind == TYPE_MAP) {
            entry[MAP_KEY] = *head;
            entry[MAP_RANK].bits = map_rank(reader->entities, type, *head);
        } else if (type->kind == TYPE_QUEUE) {
            entry[QUEUE_PRIORITY] = *head;
            read_value(reader, &int_type, head);
            entry[QUEUE_SERIAL] = *head;
        }
        read_value(reader, type->element, &entry[type->key ? ENTRY_HEAD : 0]);
    }
    /* An enum's members may be in a new order. */
    if (type->kind == TYPE_MAP) qsort(object->cells, count, stride * sizeof(Cell), by_rank);
    return object;
}

void read_value(Reader *reader, const Type *type, Cell *out) {
    uint64_t number = 0;
    switch (type->kind) {
    case TYPE_BOOL: out->bits = read_below(reader, 2); break;
    case TYPE_TIME: out->bits = read_below(reader, 3 * CENTURY + 1); break;
    case TYPE_ENUM: out->i = read_member(reader, type); break;
    case TYPE_INT:
        number = read_number(reader);
        out->bits = number >> 1 ^ -(number & 1);
        break;
    case TYPE_FLOAT:
    case TYPE_VEC:
        for (size_t i = 0; i < type->width; i++) {
            out[i].bits = __builtin_bswap64(read_number(reader));
            if (!isfinite(out[i].f)) out[i].f = read_fail(reader, "a float is not finite");
        }
        break;
    case TYPE_ENTITY:
        number = read_below(reader, FIRST_PLACE + reader->entity_count);
        out->entity = number >= FIRST_PLACE
                          ? entity_handle(reader->entities, reader->slots[number - FIRST_PLACE])
                          : 0;
        /* Slot 0 only ever has generation 0, so these are removed, and yet not `none`. */
        if (number == PLACE_REMOVED) out->entity = (read_below(reader, UINT32_MAX) + 1) << 32;
        break;
    case TYPE_STRING: {
        thk_value text = read_bytes(reader);
        out->object = string_temporary(reader->arena, text.as.text, text.count);
        break;
    }
    default: out->object = type->is_object ? read_items(reader, type) : NULL;
    }
}
