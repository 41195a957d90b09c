/* Strings of stored bytes, most of which hold msgpack values end to end. */
#ifndef THICKET_HISTORY_FIELDS_H
#define THICKET_HISTORY_FIELDS_H

#include <thicket/wire/codec.h>
#include <thicket/wire/hash.h>
#include <thicket/wire/text.h>

static inline thk_value bytes_of(thk_buffer buffer) { return thk_text(buffer.data, buffer.size); }

static inline thk_cursor cursor_over(thk_value bytes) {
    return bytes.count ? (thk_cursor){bytes.as.text, bytes.as.text + bytes.count} : (thk_cursor){0};
}

/* Whether `bytes` are exactly one map, which `frame` is then fit to unpack. */
bool is_packed_map(thk_value bytes, thk_frame *frame);

#endif
