/* Stores and finds the notes that reload_notes.h describes. */
#include "state/reload_notes.h"

/* The index of the note, or of the first note after it. */
static size_t position_of(const ReloadNotes *notes, uint32_t node, NoteKind kind) {
    size_t low = 0, high = notes->all.count;
    while (low < high) {
        const ReloadNote *middle = &notes->all.items[(low + high) / 2];
        if (middle->node != node ? middle->node < node : middle->kind < kind)
            low = (low + high) / 2 + 1;
        else high = (low + high) / 2;
    }
    return low;
}

static ReloadNote *find(const Block *block, uint32_t node, NoteKind kind) {
    const ReloadNotes *notes = block->reload_notes;
    size_t at = notes ? position_of(notes, node, kind) : 0;
    ReloadNote *note = notes && at < notes->all.count ? &notes->all.items[at] : NULL;
    return note && note->node == node && note->kind == kind ? note : NULL;
}

void notes_add(Heap *heap, Block *block, ReloadNote note) {
    ReloadNote *known = find(block, note.node, note.kind);
    if (known) known->lanes |= note.lanes;
    if (known || !note.lanes) return;
    if (!block->reload_notes) block->reload_notes = heap_zeroed(heap, sizeof(ReloadNotes));
    ReloadNotes *notes = block->reload_notes;
    size_t at = position_of(notes, note.node, note.kind);
    PUSH_ON(heap, notes->all, note);
    ReloadNote *place = &notes->all.items[at];
    memmove(place + 1, place, (notes->all.count - 1 - at) * sizeof note);
    *place = note;
}

Lanes notes_find(const Block *block, uint32_t node, NoteKind kind) {
    const ReloadNote *note = find(block, node, kind);
    return note ? note->lanes : 0;
}

Lanes notes_take(Block *block, uint32_t node, NoteKind kind, Lanes lanes) {
    ReloadNote *note = find(block, node, kind);
    if (!note) return 0;
    lanes &= note->lanes;
    note->lanes &= ~lanes;
    return lanes;
}

void notes_clear(Heap *heap, Block *block, Lanes lanes) {
    ReloadNotes *notes = block->reload_notes;
    if (!notes) return;
    size_t kept = 0;
    for (size_t i = 0; i < notes->all.count; i++) {
        notes->all.items[i].lanes &= ~lanes;
        if (notes->all.items[i].lanes) notes->all.items[kept++] = notes->all.items[i];
    }
    notes->all.count = kept;
    if (kept) return;
    FREE_ON(heap, notes->all);
    heap_free(heap, notes, sizeof *notes);
    block->reload_notes = NULL;
}
