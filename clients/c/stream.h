/* A socket that never blocks, with a queue of bytes going out and whole messages coming in. */
#ifndef THICKET_CLIENT_STREAM_H
#define THICKET_CLIENT_STREAM_H

#include <thicket/wire/address.h>
#include <thicket/wire/buffer.h>
#include <thicket/wire/frame.h>

typedef struct {
    int fd;
    bool connected;
    bool write_failed; /* reading goes on, since the daemon may have said why */
    thk_error failure; /* THK_OK while the stream is usable */
    thk_wire_phrase address;
    thk_buffer output, input;
    size_t written, consumed; /* the spent bytes at the front of each */
    thk_scanner scanner;
} thk_stream;

/* Starts to connect. On failure there is nothing to close. */
thk_status thk_stream_open(thk_stream *stream, const char *address, thk_error *error);
void thk_stream_close(thk_stream *stream);

/* Ends the stream, unless it has already failed for another reason. */
void thk_stream_fail(thk_stream *stream, thk_status status, const char *reason);

/* Finishes connecting and writes `output`, as far as the socket allows. */
void thk_stream_flush(thk_stream *stream);

/* Gives the next message if it has arrived; it lasts until the next call. Without `may_read`,
 * only bytes that have already been read count. */
bool thk_stream_receive(thk_stream *stream, bool may_read, thk_frame *frame);

size_t thk_stream_unwritten(const thk_stream *stream);
bool thk_stream_wants_write(const thk_stream *stream);

/* A time on the monotonic clock, in nanoseconds; a negative timeout gives one that never comes. */
int64_t thk_stream_deadline(int timeout_ms);

/* Sleeps until the socket is ready. False if it isn't by the deadline. */
bool thk_stream_wait(thk_stream *stream, int64_t deadline);

#endif
