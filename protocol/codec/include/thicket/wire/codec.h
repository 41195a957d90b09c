/* Values to and from msgpack. */
#ifndef THICKET_WIRE_CODEC_H
#define THICKET_WIRE_CODEC_H

#include <thicket/wire/buffer.h>
#include <thicket/wire/frame.h>

/* Unpacks a frame that thk_scan gave, which cannot fail. The result points into the frame's bytes
 * and into `arena`, whose earlier contents are lost. A lone scalar needs no arena. */
thk_value thk_unpack(thk_frame frame, thk_buffer *arena);

/* Appends `value`. Text that is not UTF-8 goes as `bin`, so a `str` is always valid. */
void thk_pack(thk_buffer *out, thk_value value);

/* Headers, after which the caller packs `count` items, or `count` keys and values. */
void thk_pack_array(thk_buffer *out, size_t count);
void thk_pack_map(thk_buffer *out, size_t count);

/* Copies the packed map `map`, after which the caller packs `extra` more keys and values. */
void thk_pack_longer_map(thk_buffer *out, const thk_buffer *map, size_t extra);

/* The keys and values of `entries`, without a header. */
void thk_pack_entries(thk_buffer *out, const thk_entry *entries, size_t count);

#endif
