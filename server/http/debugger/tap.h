/* Without storage a world has no past, so a tap collects its steps while somebody looks. A tap
 * belongs to its world's mailbox, and closes by itself when nobody empties it. */
#ifndef THICKETD_DEBUGGER_TAP_H
#define THICKETD_DEBUGGER_TAP_H

#include "tape.h"

typedef struct Tap Tap;

/* Replaces any that is there. Steps that take more than `most_bytes` close it. */
void tap_open(Tap **tap, size_t most_bytes);

/* These accept a world without one. */
void tap_note(Tap **tap, const Entry *step);
void tap_close(Tap **tap);

/* Moves the steps so far to the end of `tape`. */
void tap_empty(Tap *tap, Tape *tape);

#endif
