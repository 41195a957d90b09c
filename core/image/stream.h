/* The bytes of an image: numbers, text and values. docs/storage.md gives the format.
 *
 * An entity is written as its place among the world's ids, and an enum's member as its place in the
 * image's own list of that enum, so an image knows nothing of slots, and can be read under another
 * brain. */
#ifndef THICKET_IMAGE_STREAM_H
#define THICKET_IMAGE_STREAM_H

#include "world/tick.h"

enum { IMAGE_FORMAT = 2 };

typedef VECTOR(uint8_t) Bytes;

typedef struct Writer {
    Bytes bytes;
    const Entities *entities;
    const uint32_t *places; /* by slot */
    IdMap removed;
    Heap *heap; /* for the writer's tables */
} Writer;

/* The bytes are plain memory, but they count as scratch for a memory limit. */
void bytes_grow(Bytes *bytes, size_t extra);
void bytes_free(Bytes *bytes);

static inline void bytes_reserve(Bytes *bytes, size_t extra) {
    if (UNLIKELY(bytes->count + extra > bytes->capacity)) bytes_grow(bytes, extra);
}

static inline void write_number(Writer *writer, uint64_t number) {
    bytes_reserve(&writer->bytes, 10);
    uint8_t *at = &writer->bytes.items[writer->bytes.count];
    for (; number >= 0x80; number >>= 7) *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    writer->bytes.count = (size_t)(at - writer->bytes.items);
}

void write_text(Writer *writer, const char *text);
void write_value(Writer *writer, const Type *type, const Cell *value);

/* A section starts with its size, so that a reader can step over it. */
size_t section_begin(Writer *writer);
void section_end(Writer *writer, size_t begin);

/* An enum as the image has it. */
typedef struct {
    size_t count;
    const char **names;
} Members;

/* After the first problem it reads only zeros, so callers need check only where they loop. */
typedef struct Reader {
    const uint8_t *at, *end;
    const char *problem;
    uint64_t format; /* of the image */
    Arena *arena;
    const Entities *entities;
    const uint32_t *slots; /* by place */
    size_t entity_count;
    Names enums; /* of Members */
} Reader;

/* Always false. */
bool read_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

static inline uint64_t read_number(Reader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; reader->at < reader->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*reader->at & 0x7f) << shift;
        if (*reader->at++ < 0x80) return number;
    }
    return read_fail(reader, "it is cut short");
}

uint64_t read_below(Reader *reader, uint64_t bound);
/* Of things that take at least a byte each, so a false count reserves no memory. */
size_t read_count(Reader *reader);
const char *read_text(Reader *reader);
/* An object comes out as a temporary in the reader's arena. */
void read_value(Reader *reader, const Type *type, Cell *out);
/* Returns where the section ends. */
const uint8_t *read_section(Reader *reader);

#endif
