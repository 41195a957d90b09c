#include "stream.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024 };

/* A peer whose machine has crashed sends no close, so keepalive probes must end the connection. */
enum { PROBE_SECONDS = 5, SILENCE_MS = 30 * 1000 };

/* A TLS server starts with a handshake or an alert. */
enum { TLS_ALERT_BYTE = 0x15 };

/* A saved world may be as large as msgpack allows. The limit on values is far above any real reply,
 * and only keeps a confused peer from taking all memory. */
static const thk_frame_limits reply_limits = {.bytes = UINT32_MAX, .values = 1u << 27};

static void fail(thk_stream *stream, const char *reason) {
    thk_wire_fail(&stream->failure, THK_CONNECTION, "%s", reason);
}

static bool is_temporary(int number) { return number == EAGAIN || number == EINTR; }

/* ---- Connecting ---- */

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

static void set_tcp_options(int fd) {
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, SILENCE_MS);
}

void thk_stream_connect(thk_stream *stream, const thk_address *peer, thk_tls_context *tls,
                        const char *host) {
    int fd = socket(peer->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    stream->fd = fd;
    if (fd < 0 || (connect(fd, &peer->any, thk_address_size(peer)) != 0 && errno != EINPROGRESS)) {
        fail(stream, strerror(errno));
        return;
    }
    if (!thk_address_is_unix(peer)) set_tcp_options(fd);
    if (tls) stream->tls = thk_tls_connect(tls, host, &stream->encrypted);
}

/* Retries on a local port that nobody listens on can end up connected to themselves. */
static bool is_connected_to_itself(int fd) {
    thk_address near = {0}, far = {0};
    return getsockname(fd, &near.any, &(socklen_t){sizeof near}) == 0 &&
           getpeername(fd, &far.any, &(socklen_t){sizeof far}) == 0 &&
           memcmp(&near.any, &far.any, thk_address_size(&near)) == 0;
}

static void finish_connecting(thk_stream *stream) {
    if (poll(&(struct pollfd){stream->fd, POLLOUT, 0}, 1, 0) != 1) return;
    int number = 0;
    getsockopt(stream->fd, SOL_SOCKET, SO_ERROR, &number, &(socklen_t){sizeof number});
    if (number == 0 && is_connected_to_itself(stream->fd)) number = ECONNREFUSED;
    if (number != 0) fail(stream, strerror(number));
    else stream->connected = true;
}

bool thk_stream_is_ready(const thk_stream *stream) {
    return stream->connected && (!stream->tls || thk_tls_is_established(stream->tls));
}

/* ---- Writing ---- */

static bool can_write(const thk_stream *stream) {
    return stream->fd >= 0 && stream->failure.status == THK_OK && !stream->write_failed;
}

bool thk_stream_wants_write(const thk_stream *stream) {
    return can_write(stream) &&
           (!stream->connected || stream->encrypted.size > 0 || stream->output.size > 0);
}

/* True if nothing is left. */
static bool write_from(thk_stream *stream, thk_buffer *queue, size_t *consumed) {
    if (queue->size == 0) return true;
    ssize_t sent = send(stream->fd, queue->data + *consumed, queue->size - *consumed, MSG_NOSIGNAL);
    if (sent < 0) {
        stream->write_failed = !is_temporary(errno);
        return false;
    }
    *consumed += (size_t)sent;
    thk_buffer_compact(queue, consumed);
    return queue->size == 0;
}

/* Encrypts one chunk at a time, so that the game's thread encrypts only what the socket accepts. */
static void write_encrypted(thk_stream *stream) {
    thk_buffer *output = &stream->output;
    while (write_from(stream, &stream->encrypted, &stream->encrypted_consumed) &&
           output->size > 0) {
        size_t size = output->size - stream->output_consumed;
        if (size > CHUNK_BYTES) size = CHUNK_BYTES;
        stream->write_failed = !thk_tls_send(stream->tls, output->data + stream->output_consumed,
                                             size, &stream->encrypted);
        if (stream->write_failed) return;
        stream->output_consumed += size;
        thk_buffer_compact(output, &stream->output_consumed);
    }
}

void thk_stream_flush(thk_stream *stream) {
    if (!stream->connected && can_write(stream)) finish_connecting(stream);
    if (!stream->connected || !can_write(stream)) return;
    if (stream->tls) write_encrypted(stream);
    else write_from(stream, &stream->output, &stream->output_consumed);
}

/* ---- Disconnecting ---- */

void thk_stream_disconnect(thk_stream *stream) {
    if (stream->tls && stream->connected && can_write(stream)) {
        thk_tls_end(stream->tls, &stream->encrypted);
        write_from(stream, &stream->encrypted, &stream->encrypted_consumed);
    }
    if (stream->fd >= 0) close(stream->fd);
    thk_tls_free(stream->tls);
    thk_buffer_free(&stream->output);
    thk_buffer_free(&stream->encrypted);
    *stream = (thk_stream){.fd = -1, .input = {stream->input.data, 0, stream->input.capacity}};
}

void thk_stream_free(thk_stream *stream) {
    thk_stream_disconnect(stream);
    thk_buffer_free(&stream->input);
}

/* ---- Reading ---- */

static void decrypt(thk_stream *stream, const char *bytes, size_t size) {
    if (!stream->has_received && bytes[0] != THK_TLS_FIRST_BYTE && bytes[0] != TLS_ALERT_BYTE) {
        fail(stream, "it does not speak TLS");
        stream->is_permanent = true;
        return;
    }
    /* `bytes` are in the input's spare room, which the plain text would overwrite. */
    thk_buffer plain = {0};
    thk_status status =
        thk_tls_receive(stream->tls, bytes, size, &plain, &stream->encrypted, &stream->failure);
    thk_buffer_append(&stream->input, plain.data, plain.size);
    thk_buffer_free(&plain);
    stream->is_permanent = status == THK_UNAUTHORIZED;
    thk_stream_flush(stream);
}

static bool read_more(thk_stream *stream) {
    thk_buffer *input = &stream->input;
    thk_buffer_compact(input, &stream->input_consumed);
    char *space = thk_buffer_reserve(input, CHUNK_BYTES);
    ssize_t received = recv(stream->fd, space, input->capacity - input->size, 0);
    if (received == 0) fail(stream, "the daemon closed it");
    else if (received < 0 && !is_temporary(errno)) fail(stream, strerror(errno));
    if (received <= 0) return false;
    if (stream->tls) decrypt(stream, space, (size_t)received);
    else input->size += (size_t)received;
    stream->has_received = true;
    return true;
}

static bool take_message(thk_stream *stream, thk_frame *frame) {
    size_t available = stream->input.size - stream->input_consumed;
    if (available == 0) return false;
    thk_error error;
    thk_scan_result result = thk_scan(&stream->scanner, stream->input.data + stream->input_consumed,
                                      available, reply_limits, frame, &error);
    if (result == THK_SCAN_REFUSED) {
        fail(stream, error.message);
        stream->is_permanent = true;
    }
    if (result == THK_SCAN_COMPLETE) stream->input_consumed += frame->size;
    return result == THK_SCAN_COMPLETE;
}

bool thk_stream_receive(thk_stream *stream, bool may_read, thk_frame *frame) {
    while (stream->connected && stream->failure.status == THK_OK) {
        if (take_message(stream, frame)) return true;
        if (!may_read || stream->failure.status != THK_OK || !read_more(stream)) break;
    }
    return false;
}
