#include "stream.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, NS_PER_MS = 1000 * 1000 };

/* Far above any real reply; they only keep a confused peer from taking all memory. */
static const thk_frame_limits reply_limits = {.bytes = 1u << 30, .values = 1u << 27};

void thk_stream_fail(thk_stream *stream, thk_status status, const char *reason) {
    if (stream->failure.status != THK_OK) return;
    thk_wire_fail(&stream->failure, status, "%s %s: %s",
                  stream->connected ? "lost the connection to" : "cannot connect to",
                  stream->address.text, reason);
    shutdown(stream->fd, SHUT_RDWR);
}

static void fail_with_errno(thk_stream *stream, int number) {
    thk_stream_fail(stream, THK_CONNECTION, strerror(number));
}

thk_status thk_stream_open(thk_stream *stream, const char *address, thk_error *error) {
    thk_address peer;
    if (thk_address_parse(address, &peer, error)) return error->status;
    *stream = (thk_stream){.address = thk_address_show(&peer)};
    stream->fd = socket(peer.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (stream->fd >= 0) {
        setsockopt(stream->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (connect(stream->fd, &peer.any, thk_address_size(&peer)) == 0 || errno == EINPROGRESS)
            return THK_OK;
    }
    fail_with_errno(stream, errno);
    if (stream->fd >= 0) close(stream->fd);
    *error = stream->failure;
    return error->status;
}

void thk_stream_close(thk_stream *stream) {
    close(stream->fd);
    thk_buffer_free(&stream->output);
    thk_buffer_free(&stream->input);
}

static void finish_connecting(thk_stream *stream) {
    if (poll(&(struct pollfd){stream->fd, POLLOUT, 0}, 1, 0) != 1) return;
    int number = 0;
    getsockopt(stream->fd, SOL_SOCKET, SO_ERROR, &number, &(socklen_t){sizeof number});
    if (number != 0) fail_with_errno(stream, number);
    else stream->connected = true;
}

size_t thk_stream_unwritten(const thk_stream *stream) {
    return stream->output.size - stream->written;
}

bool thk_stream_wants_write(const thk_stream *stream) {
    return stream->failure.status == THK_OK && !stream->write_failed &&
           (!stream->connected || thk_stream_unwritten(stream) > 0);
}

static bool is_temporary(int number) { return number == EAGAIN || number == EINTR; }

void thk_stream_flush(thk_stream *stream) {
    if (!stream->connected && thk_stream_wants_write(stream)) finish_connecting(stream);
    if (!stream->connected || !thk_stream_wants_write(stream)) return;
    ssize_t sent = send(stream->fd, stream->output.data + stream->written,
                        thk_stream_unwritten(stream), MSG_NOSIGNAL);
    if (sent < 0) {
        stream->write_failed = !is_temporary(errno);
        return;
    }
    stream->written += (size_t)sent;
    thk_buffer_compact(&stream->output, &stream->written);
}

static bool read_more(thk_stream *stream) {
    thk_buffer *input = &stream->input;
    thk_buffer_compact(input, &stream->consumed);
    char *space = thk_buffer_reserve(input, READ_BYTES);
    ssize_t received = recv(stream->fd, space, input->capacity - input->size, 0);
    if (received > 0) input->size += (size_t)received;
    else if (received == 0) thk_stream_fail(stream, THK_CONNECTION, "the daemon closed it");
    else if (!is_temporary(errno)) fail_with_errno(stream, errno);
    return received > 0;
}

static bool take_message(thk_stream *stream, thk_frame *frame) {
    size_t available = stream->input.size - stream->consumed;
    if (available == 0) return false;
    thk_error error;
    thk_scan_result result = thk_scan(&stream->scanner, stream->input.data + stream->consumed,
                                      available, reply_limits, frame, &error);
    if (result == THK_SCAN_REFUSED) thk_stream_fail(stream, THK_CONNECTION, error.message);
    if (result == THK_SCAN_COMPLETE) stream->consumed += frame->size;
    return result == THK_SCAN_COMPLETE;
}

bool thk_stream_receive(thk_stream *stream, bool may_read, thk_frame *frame) {
    while (stream->connected && stream->failure.status == THK_OK) {
        if (take_message(stream, frame)) return true;
        if (!may_read || !read_more(stream)) break;
    }
    return false;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

int64_t thk_stream_deadline(int timeout_ms) {
    return timeout_ms < 0 ? INT64_MAX : now() + (int64_t)timeout_ms * NS_PER_MS;
}

bool thk_stream_wait(thk_stream *stream, int64_t deadline) {
    struct pollfd watch = {stream->fd, POLLIN | (thk_stream_wants_write(stream) ? POLLOUT : 0), 0};
    for (;;) {
        int timeout_ms = -1;
        if (deadline != INT64_MAX) {
            int64_t left = deadline - now();
            timeout_ms = left > 0 ? (int)((left + NS_PER_MS - 1) / NS_PER_MS) : 0;
        }
        int ready = poll(&watch, 1, timeout_ms);
        if (ready >= 0 || errno != EINTR) return ready > 0;
    }
}
