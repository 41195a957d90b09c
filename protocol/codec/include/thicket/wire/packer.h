/* msgpack-c's packer, instantiated to write straight into a thk_buffer, so that it inlines. */
#ifndef THICKET_WIRE_PACKER_H
#define THICKET_WIRE_PACKER_H

#include <limits.h>
#include <msgpack/sysdep.h>
#include <msgpack/timestamp.h>
#include <msgpack/util.h>
#include <thicket/wire/buffer.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "typed arrays are copied as they lie in memory, which must be little-endian"
#endif

static inline int packer_append(thk_buffer *out, const void *bytes, size_t size) {
    thk_buffer_append(out, bytes, size);
    return 0;
}

#define msgpack_pack_inline_func(name) static inline int msgpack_pack##name
#define msgpack_pack_user thk_buffer *
#define msgpack_pack_append_buffer(out, bytes, size) return packer_append(out, bytes, size)
#include <msgpack/pack_template.h>

/* For text that is known to be UTF-8. */
static inline void pack_key(thk_buffer *out, const char *text) {
    size_t size = strlen(text);
    msgpack_pack_str(out, size);
    thk_buffer_append(out, text, size);
}

#endif
