#include "tap.h"

#include <stdlib.h>
#include <uv.h>

#define PATIENCE_NS (UINT64_C(90) * 1000 * 1000 * 1000) /* a hidden tab asks once a minute */

struct Tap {
    Tape steps;
    size_t most_bytes;
    uint64_t emptied_at;
};

void tap_open(Tap **tap, size_t most_bytes) {
    tap_close(tap);
    *tap = thk_wire_allocate(sizeof **tap);
    **tap = (Tap){.most_bytes = most_bytes, .emptied_at = uv_hrtime()};
}

void tap_note(Tap **tap, const Entry *step) {
    if (!*tap) return;
    if ((*tap)->steps.bytes > (*tap)->most_bytes || uv_hrtime() - (*tap)->emptied_at > PATIENCE_NS)
        tap_close(tap);
    else tape_add(&(*tap)->steps, step);
}

void tap_close(Tap **tap) {
    if (!*tap) return;
    tape_free(&(*tap)->steps);
    free(*tap);
    *tap = NULL;
}

void tap_empty(Tap *tap, Tape *tape) {
    tape_splice(tape, &tap->steps);
    tap->emptied_at = uv_hrtime();
}
