/* Writes and reads the numbers, text and values of an image (a saved world). docs/storage.md gives
 * the format.
 *
 * An entity is written as its index in the sorted list of the world's ids: with the ids 4, 9 and
 * 20, entity 9 has index 1. An enum's member is written as its index in the image's own list of
 * that enum. So an image does not depend on slots. */
#ifndef THICKET_VALUE_STREAM_H
#define THICKET_VALUE_STREAM_H

#include "value/entities.h"

#include <thicket/data.h>

enum { IMAGE_FORMAT = 2 };

enum { MAX_NUMBER_BYTES = 10 };

/* A byte buffer from malloc, so that the caller of thk_world_save can free it. A memory limit
 * counts the buffer as scratch memory. */
typedef VECTOR(uint8_t) Bytes;

void bytes_grow(Bytes *bytes, size_t extra);
void bytes_append(Bytes *bytes, const void *more, size_t size);
void bytes_free(Bytes *bytes);

static inline void bytes_reserve(Bytes *bytes, size_t extra) {
    if (UNLIKELY(bytes->count + extra > bytes->capacity)) bytes_grow(bytes, extra);
}

/* Writes a varint, with the lowest 7 bits first: 300 becomes 0xAC 0x02. Returns the end of the
 * bytes. */
static inline uint8_t *encode_number(uint8_t *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7) *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline void bytes_append_number(Bytes *bytes, uint64_t number) {
    bytes_reserve(bytes, MAX_NUMBER_BYTES);
    uint8_t *items = bytes->items;
    bytes->count = (size_t)(encode_number(items + bytes->count, number) - items);
}

typedef struct {
    const Type *type;
    size_t offset, size; /* in the table's bytes */
} WrittenObject;

/* The table of objects, while an image is written: see stream_objects.h. */
typedef struct {
    Bytes bytes;
    VECTOR(WrittenObject) entries;
    IdMap by_content, by_address; /* an entry's index, plus 1 */
} WrittenObjects;

typedef struct StreamWriter {
    Bytes bytes;
    const Entities *entities;
    const uint32_t *entity_indexes; /* by slot: the entity's index in the image */
    IdMap removed;
    WrittenObjects objects;
    Heap *heap; /* for the writer's tables */
} StreamWriter;

static inline void write_number(StreamWriter *writer, uint64_t number) {
    bytes_append_number(&writer->bytes, number);
}

/* Frees the writer's byte buffers, which include the image. */
void writer_free(StreamWriter *writer);
void write_text(StreamWriter *writer, const char *text);
void write_value(StreamWriter *writer, const Type *type, const Cell *value);
void write_values(StreamWriter *writer, const Type *type, const Cell *values, size_t count);

/* A section starts with its size, so that a reader can step over it. */
size_t section_begin(StreamWriter *writer);
void section_end(StreamWriter *writer, size_t begin);

/* The members of an enum or a record, in the order that the image has. For a record, each is the
 * text of saved_field_text. */
typedef struct {
    size_t count;
    const char **names;
    const struct TypeField **fields; /* of a record: the brain's members; NULL until one is read */
} SavedType;

/* A record's member with its type, as in "at: vec". */
const char *saved_field_text(Arena *arena, const struct TypeField *field);

/* After the first problem, every read returns zero. So a caller needs to check `problem` only in
 * loops. */
typedef struct StreamReader {
    const uint8_t *at, *end;
    const char *problem;
    uint64_t format; /* of the image */
    Arena *arena;
    const Entities *entities;
    const uint32_t *slots; /* by an entity's index in the image */
    size_t entity_count;
    Names types; /* of SavedType */
    /* NULL in a stream that is not an image. The only objects there are strings from write_text. */
    struct ReadObjects *objects;
} StreamReader;

/* Records the problem, unless there is one already. Always returns false. */
bool read_fail(StreamReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

static inline uint64_t read_number(StreamReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; reader->at < reader->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*reader->at & 0x7f) << shift;
        if (*reader->at++ < 0x80) return number;
    }
    return read_fail(reader, "it is cut short");
}

/* Reads a number. A number that is not below `bound` is a problem. */
uint64_t read_below(StreamReader *reader, uint64_t bound);
/* Reads the length of a sequence whose items take at least one byte each. A length above the number
 * of remaining bytes is a problem, so a damaged image cannot cause a huge allocation. */
size_t read_count(StreamReader *reader);
/* The result points into the stream. */
thk_value read_utf8(StreamReader *reader);
const char *read_text(StreamReader *reader);
/* An object is valid until the image has been read. Store or copy it, and do not change it. */
void read_value(StreamReader *reader, const Type *type, Cell *out);
/* Returns where the section ends. */
const uint8_t *read_section(StreamReader *reader);

#endif
