/* Without storage a world has no past, so a tap collects its steps while the debugger looks. A tap
 * belongs to its world's mailbox, and closes by itself when nobody empties it. */
#ifndef THICKETD_TAP_H
#define THICKETD_TAP_H

#include "history/tape.h"

typedef struct Tap Tap;

/* Replaces any that is there. Steps that take more than `most_bytes` close it. */
void tap_open(Tap **tap, size_t most_bytes);

/* These accept a world without one. */
void tap_note(Tap **tap, const Entry *step);
void tap_close(Tap **tap);

/* Moves the steps so far to the end of `tape`. */
void tap_empty(Tap *tap, Tape *tape);

#endif
