#include "tape.h"

#include <stdlib.h>

static Entry *entries_of(const Tape *tape) { return (Entry *)tape->entries.data; }

static thk_value *payload_of(Entry *entry) {
    return entry->kind == ENTRY_TICK ? &entry->bytes : &entry->source;
}

void tape_add(Tape *tape, const Entry *entry) {
    Entry copy = *entry;
    thk_value *payload = payload_of(&copy);
    char *bytes = thk_wire_allocate(payload->count + (size_t)1);
    if (payload->count) memcpy(bytes, payload->as.text, payload->count);
    payload->as.text = bytes;
    tape->bytes += sizeof copy + payload->count;
    tape->ticks += copy.kind == ENTRY_TICK;
    *(Entry *)thk_buffer_extend(&tape->entries, sizeof copy) = copy;
}

void tape_splice(Tape *tape, Tape *more) {
    thk_buffer_append(&tape->entries, more->entries.data, more->entries.size);
    tape->ticks += more->ticks;
    tape->bytes += more->bytes;
    thk_buffer_free(&more->entries);
    *more = (Tape){0};
}

/* The position of the last step. */
static uint64_t tape_end(const Tape *tape) {
    return tape->dropped + tape->entries.size / sizeof(Entry);
}

Entry tape_after(const Tape *tape, uint64_t position) {
    if (position >= tape_end(tape)) return (Entry){.kind = ENTRY_END};
    return entries_of(tape)[position - tape->dropped];
}

void tape_drop_until(Tape *tape, uint64_t position) {
    size_t count = position - tape->dropped;
    if (count == 0) return;
    for (size_t i = 0; i < count; i++) {
        const thk_value *payload = payload_of(&entries_of(tape)[i]);
        tape->bytes -= sizeof(Entry) + payload->count;
        free((void *)payload->as.text);
    }
    tape->entries.size -= count * sizeof(Entry);
    memmove(entries_of(tape), entries_of(tape) + count, tape->entries.size);
    tape->dropped = position;
}

void tape_free(Tape *tape) {
    tape_drop_until(tape, tape_end(tape));
    thk_buffer_free(&tape->entries);
    *tape = (Tape){0};
}
