/* A wire value is its kind, and then its bits, or its count and its parts. */
#include "value/stream_wire.h"

enum { MOST_LEVELS = 256 };

void write_wire(StreamWriter *writer, thk_value value) {
    assert(value.kind <= THK_MAP);
    write_number(writer, value.kind);
    if (value.kind == THK_NIL) return;
    write_number(writer, value.kind == THK_BOOL  ? value.as.boolean
                         : value.kind < THK_TEXT ? value.as.uint
                                                 : value.count);
    if (value.kind == THK_TEXT && value.count)
        bytes_append(&writer->bytes, value.as.text, value.count);
    for (size_t i = 0; value.kind == THK_ARRAY && i < value.count; i++)
        write_wire(writer, value.as.items[i]);
    for (size_t i = 0; value.kind == THK_MAP && i < value.count; i++) {
        write_wire(writer, value.as.entries[i].key);
        write_wire(writer, value.as.entries[i].value);
    }
}

static thk_value read_within(StreamReader *reader, int levels) {
    if (!levels) read_fail(reader, "a value is nested too deeply");
    thk_kind kind = (thk_kind)read_below(reader, THK_MAP + 1);
    if (kind == THK_NIL) return thk_nil();
    if (kind == THK_BOOL) return thk_bool(read_below(reader, 2));
    if (kind < THK_TEXT) return (thk_value){.kind = kind, .as.uint = read_number(reader)};
    if (kind == THK_TEXT) {
        thk_value text = read_utf8(reader);
        return thk_text(scratch_text(reader->arena, text.as.text, text.count), text.count);
    }
    VECTOR(thk_value) items = {0};
    VECTOR(thk_entry) entries = {0};
    for (size_t left = read_count(reader); left && !reader->problem; left--) {
        thk_entry entry = {read_within(reader, levels - 1)};
        if (kind == THK_ARRAY) {
            PUSH_IN(reader->arena, items, entry.key);
            continue;
        }
        entry.value = read_within(reader, levels - 1);
        PUSH_IN(reader->arena, entries, entry);
    }
    return kind == THK_ARRAY ? thk_array(items.items, items.count)
                             : thk_map(entries.items, entries.count);
}

thk_value read_wire(StreamReader *reader) { return read_within(reader, MOST_LEVELS); }
