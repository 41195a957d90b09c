/* Encodes and decodes the numbers, text and plain values of an image. */
#include "value/stream.h"
#include "base/clock.h"
#include "base/memory_limit.h"

#include "value/record.h"
#include "value/stream_objects.h"

#include <math.h>

enum { ENTITY_NONE, ENTITY_REMOVED, ENTITY_FIRST_INDEX };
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

void bytes_append(Bytes *bytes, const void *more, size_t size) {
    bytes_reserve(bytes, size);
    memcpy(&bytes->items[bytes->count], more, size);
    bytes->count += size;
}

void writer_free(StreamWriter *writer) {
    bytes_free(&writer->bytes);
    bytes_free(&writer->objects.bytes);
}

void write_text(StreamWriter *writer, const char *text) {
    size_t size = strlen(text);
    write_number(writer, size);
    bytes_append(&writer->bytes, text, size);
}

const char *saved_field_text(Arena *arena, const TypeField *field) {
    return scratch_format(arena, "%s: %s", field->name, field->type->name);
}

/* Removed entities are numbered in the order in which they appear, so that two different ones stay
 * different. */
static void write_entity(StreamWriter *writer, Handle entity) {
    bool is_alive = entity_if_alive(writer->entities, entity);
    write_number(writer, is_alive ? ENTITY_FIRST_INDEX +
                                        (uint64_t)writer->entity_indexes[handle_slot(entity)]
                         : entity ? ENTITY_REMOVED
                                  : ENTITY_NONE);
    if (is_alive || !entity) return;
    if (!idmap_get(&writer->removed, entity))
        idmap_put(&writer->removed, writer->heap, entity, writer->removed.count + 1);
    write_number(writer, idmap_get(&writer->removed, entity) - 1);
}

ALWAYS_INLINE void encode_value(StreamWriter *writer, const Type *type, const Cell *value) {
    switch (type->kind) {
    case TYPE_INT: write_number(writer, value->bits << 1 ^ -(value->bits >> 63)); break;
    case TYPE_FLOAT:
    case TYPE_VEC:
        /* The bytes of a float are reversed. A round number ends in zero bytes, which the varint
         * then leaves out. */
        for (size_t i = 0; i < type->width; i++)
            write_number(writer, __builtin_bswap64(value[i].bits));
        break;
    case TYPE_ENTITY: write_entity(writer, value->entity); break;
    default:
        if (type->is_object) write_object(writer, type, value->object);
        else write_number(writer, value->bits);
    }
}

void write_value(StreamWriter *writer, const Type *type, const Cell *value) {
    encode_value(writer, type, value);
}

void write_values(StreamWriter *writer, const Type *type, const Cell *values, size_t count) {
    for (size_t i = 0; i < count; i++) encode_value(writer, type, &values[i * type->width]);
}

size_t section_begin(StreamWriter *writer) {
    bytes_reserve(&writer->bytes, SECTION_SIZE_BYTES);
    return writer->bytes.count += SECTION_SIZE_BYTES;
}

void section_end(StreamWriter *writer, size_t begin) {
    uint8_t *size = &writer->bytes.items[begin - SECTION_SIZE_BYTES];
    for (size_t i = 0; i < SECTION_SIZE_BYTES; i++)
        size[i] = (uint8_t)(((writer->bytes.count - begin) >> 7 * i & 0x7f) |
                            (i + 1 < SECTION_SIZE_BYTES ? 0x80 : 0));
}

/* ---- Reading ---- */

bool read_fail(StreamReader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!reader->problem) reader->problem = scratch_vformat(reader->arena, format, arguments);
    va_end(arguments);
    reader->at = reader->end;
    return false;
}

uint64_t read_below(StreamReader *reader, uint64_t bound) {
    uint64_t number = read_number(reader);
    return number < bound ? number : read_fail(reader, "a number is out of range");
}

size_t read_count(StreamReader *reader) {
    uint64_t count = read_number(reader);
    return count <= (size_t)(reader->end - reader->at) ? count
                                                       : read_fail(reader, "it is cut short");
}

thk_value read_utf8(StreamReader *reader) {
    size_t size = read_count(reader);
    const char *text = (const char *)reader->at;
    reader->at += size;
    if (!text_is_utf8(text, size)) size = read_fail(reader, "a text is not UTF-8");
    return thk_text(text, size);
}

const char *read_text(StreamReader *reader) {
    thk_value text = read_utf8(reader);
    return text_printable(reader->arena, text.as.text, text.count, SIZE_MAX);
}

static Object *read_plain_string(StreamReader *reader) {
    thk_value text = read_utf8(reader);
    return string_temporary(reader->arena, text.as.text, text.count);
}

const uint8_t *read_section(StreamReader *reader) {
    size_t size = read_count(reader);
    return reader->at + size;
}

static int64_t read_member(StreamReader *reader, const Type *type) {
    const SavedType *members = names_find(&reader->types, type->name);
    size_t index = read_below(reader, members ? members->count : 0);
    if (reader->problem || !members) return 0;
    int64_t member = type_find_member(type, members->names[index], strlen(members->names[index]));
    return member >= 0
               ? member
               : read_fail(reader, "%s has no member '%s'", type->name, members->names[index]);
}

void read_value(StreamReader *reader, const Type *type, Cell *out) {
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
        number = read_below(reader, ENTITY_FIRST_INDEX + reader->entity_count);
        out->entity =
            number >= ENTITY_FIRST_INDEX
                ? entity_handle(reader->entities, reader->slots[number - ENTITY_FIRST_INDEX])
                : 0;
        /* Slot 0 always has generation 0. So a handle with slot 0 and another generation is a
         * removed entity, and is different from `none`. */
        if (number == ENTITY_REMOVED) out->entity = (read_below(reader, UINT32_MAX) + 1) << 32;
        break;
    case TYPE_STRING:
        out->object = reader->objects ? read_object(reader, type) : read_plain_string(reader);
        break;
    default: out->object = type->is_object ? read_object(reader, type) : NULL;
    }
}
