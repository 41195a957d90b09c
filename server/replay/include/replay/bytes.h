/* Strings of stored bytes, most of which hold msgpack values end to end. */
#ifndef THICKET_REPLAY_BYTES_H
#define THICKET_REPLAY_BYTES_H

#include <thicket/wire/codec.h>
#include <thicket/wire/hash.h>
#include <thicket/wire/text.h>

static inline thk_value bytes_of(thk_buffer buffer) { return thk_text(buffer.data, buffer.size); }

/* Copies `bytes` to `memory`, and returns that copy. */
static inline thk_value place_bytes(char *memory, thk_value bytes) {
    return thk_text(bytes.count ? memcpy(memory, bytes.as.text, bytes.count) : memory, bytes.count);
}

/* Replaces the buffer's contents with a copy of `bytes`, and returns that copy. */
static inline thk_value copy_bytes(thk_buffer *buffer, thk_value bytes) {
    buffer->size = 0;
    thk_buffer_append(buffer, bytes.as.text, bytes.count);
    return bytes_of(*buffer);
}

static inline thk_cursor cursor_over(thk_value bytes) {
    return bytes.count ? (thk_cursor){bytes.as.text, bytes.as.text + bytes.count} : (thk_cursor){0};
}

/* Whether `bytes` are exactly one msgpack map. If so, `frame` can be unpacked. */
bool is_packed_map(thk_value bytes, thk_frame *frame);

#endif
