/* One connection, with or without TLS, that never blocks: a queue of bytes going out and whole
 * messages coming in. */
#ifndef THICKET_CLIENT_STREAM_H
#define THICKET_CLIENT_STREAM_H

#include <thicket/wire/address.h>
#include <thicket/wire/frame.h>
#include <thicket/wire/tls.h>

typedef struct {
    int fd; /* -1 between connections */
    thk_tls *tls;
    bool connected;
    bool has_received; /* the peer has sent something */
    bool write_failed; /* reading goes on, since the daemon may have said why */
    thk_error failure; /* THK_OK while the stream is usable */
    bool is_permanent; /* another connection would fail in the same way */
    thk_buffer output, encrypted, input;
    size_t output_consumed, encrypted_consumed, input_consumed; /* bytes at the front of each */
    thk_scanner scanner;
} thk_stream;

/* Starts to connect a stream that is zeroed or disconnected. `tls` may be NULL; otherwise the
 * peer's certificate must be for `host`. */
void thk_stream_connect(thk_stream *stream, const thk_address *peer, thk_tls_context *tls,
                        const char *host);

/* Sends TLS close_notify if the socket takes it at once, and forgets the connection and its
 * unfinished bytes. The last message stays readable. */
void thk_stream_disconnect(thk_stream *stream);
void thk_stream_free(thk_stream *stream);

/* Connected, and past the TLS handshake, which thk_stream_receive carries out. */
bool thk_stream_is_ready(const thk_stream *stream);

/* Finishes connecting and writes `output`, as far as the socket allows. */
void thk_stream_flush(thk_stream *stream);
bool thk_stream_wants_write(const thk_stream *stream);

/* Gives the next message if it has arrived; it lasts until the next call. Without `may_read`,
 * only bytes that have already been read count. */
bool thk_stream_receive(thk_stream *stream, bool may_read, thk_frame *frame);

#endif
