/* Exactly once: a world's next `seq`, and its latest replies, for clients that ask again. */
#ifndef THICKET_REPLAY_RESEND_H
#define THICKET_REPLAY_RESEND_H

#include <thicket/wire/codec.h>

/* All zero is a world that has not ticked. */
typedef struct {
    uint64_t last_seq;
    thk_buffer replies; /* a queue of StoredReply, oldest first */
    size_t consumed;    /* the bytes at its front that are forgotten replies */
    size_t bytes;       /* of the results */
} ResendWindow;

typedef struct {
    size_t ticks, bytes;
} ResendLimits;

typedef struct {
    uint64_t seq;  /* 0 takes the next number */
    uint64_t hash; /* of the packed parameters */
    bool resync;
} TickIdentity;

/* Decides what a tick request is. If it has been answered, `stored` is that result, valid until
 * the window changes; if it is new, `stored` is nil; otherwise this is THK_SEQUENCE. */
thk_status resend_check(const ResendWindow *window, TickIdentity tick, thk_value *stored,
                        thk_error *error);

/* The number that a new request ticks under. */
uint64_t resend_number(const ResendWindow *window, TickIdentity tick);

/* Counts a new request as ticked, and keeps a copy of its packed result. */
void resend_record(ResendWindow *window, ResendLimits limits, TickIdentity tick, const char *result,
                   size_t size);

/* Starts to load the memory that resend_record will write. With many worlds it is not in the cache,
 * so call this before the tick runs. */
void resend_prefetch(const ResendWindow *window);

void resend_clear(ResendWindow *window);

void resend_pack(thk_buffer *out, const ResendWindow *window);
/* Fills an empty window. False if the bytes are not one; the caller still clears it. */
bool resend_unpack(thk_cursor *cursor, ResendWindow *window, ResendLimits limits);

#endif
