#include <thicket/wire/codec.h>
#include <thicket/wire/text.h>

#include <thicket/wire/packer.h>

void thk_pack_array(thk_buffer *out, size_t count) { msgpack_pack_array(out, count); }

void thk_pack_map(thk_buffer *out, size_t count) { msgpack_pack_map(out, count); }

void thk_pack_longer_map(thk_buffer *out, const thk_buffer *map, size_t extra) {
    thk_cursor cursor = {map->data, map->data + map->size};
    thk_value header;
    thk_cursor_next(&cursor, &header);
    msgpack_pack_map(out, header.count + extra);
    thk_buffer_append(out, cursor.at, (size_t)(cursor.end - cursor.at));
}

void thk_pack_entries(thk_buffer *out, const thk_entry *entries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        thk_pack(out, entries[i].key);
        thk_pack(out, entries[i].value);
    }
}

static void pack_text(thk_buffer *out, thk_value text) {
    if (thk_wire_is_utf8(text.as.text, text.count)) msgpack_pack_str(out, text.count);
    else msgpack_pack_bin(out, text.count);
    thk_buffer_append(out, text.as.text, text.count);
}

static void pack_extension(thk_buffer *out, thk_value value) {
    size_t size = value.count * (value.kind == THK_PACKED ? thk_element_size(value.element) : 1);
    msgpack_pack_ext(out, size, (int8_t)value.element);
    thk_buffer_append(out, value.as.packed, size);
}

void thk_pack(thk_buffer *out, thk_value value) {
    switch ((thk_kind)value.kind) {
    case THK_NIL: msgpack_pack_nil(out); break;
    case THK_BOOL: value.as.boolean ? msgpack_pack_true(out) : msgpack_pack_false(out); break;
    case THK_UINT: msgpack_pack_uint64(out, value.as.uint); break;
    case THK_INT: msgpack_pack_int64(out, value.as.integer); break;
    case THK_FLOAT: msgpack_pack_double(out, value.as.real); break;
    case THK_TEXT: pack_text(out, value); break;
    case THK_ARRAY:
        msgpack_pack_array(out, value.count);
        for (uint32_t i = 0; i < value.count; i++) thk_pack(out, value.as.items[i]);
        break;
    case THK_MAP:
        msgpack_pack_map(out, value.count);
        thk_pack_entries(out, value.as.entries, value.count);
        break;
    case THK_PACKED:
    case THK_OPAQUE: pack_extension(out, value); break;
    }
}
