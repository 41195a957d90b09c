/* A run of a world's steps, in memory. */
#ifndef THICKET_HISTORY_TAPE_H
#define THICKET_HISTORY_TAPE_H

#include "replay.h"

/* All zero is empty. */
typedef struct {
    thk_buffer entries; /* of Entry, each with one allocation of its own */
    uint64_t dropped;   /* from the front; positions stay as they were */
    uint64_t ticks;     /* among all that were ever added */
    size_t bytes;
} Tape;

/* Copies a tick or a reload. */
void tape_add(Tape *tape, const Entry *entry);

/* Moves every step of `more` to the end, and leaves that all zero. */
void tape_splice(Tape *tape, Tape *more);

/* The step that follows `position`, which has not been dropped; ENTRY_END if there is none. */
Entry tape_after(const Tape *tape, uint64_t position);

/* Forgets the steps up to and including this one. */
void tape_drop_until(Tape *tape, uint64_t position);

void tape_free(Tape *tape);

#endif
