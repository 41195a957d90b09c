/* What a reload has left for the next think of a block's agents.
 *
 * For example, a reload replaces `b` in `sequence { a b c }` with `d`, while `b` is running. The
 * sequence is then running, but none of its children is. The note NOTE_START on `d` tells the
 * sequence where to go on. A note lasts until it is used, or until its agent has thought. A
 * note with a status lasts longer while a node above it, such as a `claim`, waits to enter it. */
#ifndef THICKET_STATE_RELOAD_NOTES_H
#define THICKET_STATE_RELOAD_NOTES_H

#include "state/blocks.h"

/* Images store these numbers. */
typedef enum {
    NOTE_START,   /* the node's running parent goes on by entering this node */
    NOTE_SUCCESS, /* the node's work is done already, so it succeeds without a tick */
    NOTE_FAILURE,
    NOTE_PASS,      /* the node only ticks its child, since the work that it guards is done */
    NOTE_JOB_DONE,  /* the node's job is finished, so an interruption does not give it back */
    NOTE_KEEP_STEP, /* if the node plans again, its running step goes on as the new plan's first */
    NOTE_KIND_COUNT
} NoteKind;

typedef struct {
    uint32_t node; /* its id */
    NoteKind kind;
    Lanes lanes;
} ReloadNote;

/* Sorted by node, and then by kind. */
typedef struct ReloadNotes {
    VECTOR(ReloadNote) all;
} ReloadNotes;

void notes_add(Heap *heap, Block *block, ReloadNote note);
/* The lanes that have the note. */
Lanes notes_find(const Block *block, uint32_t node, NoteKind kind);
/* Removes the note from `lanes`. Returns those of them that had it. */
Lanes notes_take(Block *block, uint32_t node, NoteKind kind, Lanes lanes);
/* Removes all notes of these lanes, and frees the notes that have no lane left. */
void notes_clear(Heap *heap, Block *block, Lanes lanes);

#endif
