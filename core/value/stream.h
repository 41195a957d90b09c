/* The bytes of an image: numbers, text and values. docs/storage.md gives the format.
 *
 * An entity is written as its place among the world's ids, and an enum's member as its place in the
 * image's own list of that enum, so an image knows nothing of slots, and can be read under another
 * brain. */
#ifndef THICKET_VALUE_STREAM_H
#define THICKET_VALUE_STREAM_H

#include "value/entities.h"

enum { IMAGE_FORMAT = 2 };

enum { MAX_NUMBER_BYTES = 10 };

/* Plain memory, so that the caller of thk_world_save can free it. It counts as scratch for a memory
 * limit. */
typedef VECTOR(uint8_t) Bytes;

void bytes_grow(Bytes *bytes, size_t extra);
void bytes_append(Bytes *bytes, const void *more, size_t size);
void bytes_free(Bytes *bytes);

static inline void bytes_reserve(Bytes *bytes, size_t extra) {
    if (UNLIKELY(bytes->count + extra > bytes->capacity)) bytes_grow(bytes, extra);
}

/* Returns the end of the number. */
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
    const uint32_t *entity_indexes; /* by slot */
    IdMap removed;
    WrittenObjects objects;
    Heap *heap; /* for the writer's tables */
} StreamWriter;

static inline void write_number(StreamWriter *writer, uint64_t number) {
    bytes_append_number(&writer->bytes, number);
}

/* Frees the writer's plain memory, which includes the image. */
void writer_free(StreamWriter *writer);
void write_text(StreamWriter *writer, const char *text);
void write_value(StreamWriter *writer, const Type *type, const Cell *value);
void write_values(StreamWriter *writer, const Type *type, const Cell *values, size_t count);

/* A section starts with its size, so that a reader can step over it. */
size_t section_begin(StreamWriter *writer);
void section_end(StreamWriter *writer, size_t begin);

/* An enum as the image has it. */
typedef struct {
    size_t count;
    const char **names;
} SavedEnum;

/* After the first problem it reads only zeros, so callers need check only where they loop. */
typedef struct StreamReader {
    const uint8_t *at, *end;
    const char *problem;
    uint64_t format; /* of the image */
    Arena *arena;
    const Entities *entities;
    const uint32_t *slots; /* by place */
    size_t entity_count;
    Names enums; /* of Members */
    /* NULL in a stream that is not an image. The only objects there are strings from write_text. */
    struct ReadObjects *objects;
} StreamReader;

/* Always false. */
bool read_fail(StreamReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

static inline uint64_t read_number(StreamReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; reader->at < reader->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*reader->at & 0x7f) << shift;
        if (*reader->at++ < 0x80) return number;
    }
    return read_fail(reader, "it is cut short");
}

uint64_t read_below(StreamReader *reader, uint64_t bound);
/* Of things that take at least a byte each, so a false count reserves no memory. */
size_t read_count(StreamReader *reader);
const char *read_text(StreamReader *reader);
/* An object is valid until the image has been read. Store or copy it, and do not change it. */
void read_value(StreamReader *reader, const Type *type, Cell *out);
/* Returns where the section ends. */
const uint8_t *read_section(StreamReader *reader);

#endif
