#include "connection.h"

#include <poll.h>
#include <sys/resource.h>
#include <utlist.h>

#include "log.h"

/* How long a dismissed connection gets to read its last replies. */
enum { FAREWELL_MS = 2000 };
enum { SPARE_DESCRIPTORS = 64 };

typedef enum {
    OPEN,
    ENDING,    /* takes no more requests, and closes once its replies are out */
    REFUSING,  /* likewise, but its input is read and thrown away */
    LINGERING, /* refused and answered; closing before the client does would reset the answer */
    CLOSING,
    CLOSED /* and freed once its last call has finished */
} State;

struct Connection {
    uv_tcp_t socket; /* first, so that the handle is its Connection */
    uv_shutdown_t shutdown;
    Connections *owner;
    thk_address peer;
    State state;
    bool reading, input_ended;
    bool admitted;          /* it counts towards the limit on connections */
    bool dismissed;         /* it is the daemon that wants it to end */
    uint64_t waiting_since; /* for the client to read, in loop time */

    thk_buffer input;
    size_t consumed; /* the spent bytes at the front of `input` */
    thk_scanner scanner;

    /* A call counts from when it is read until its reply is written. */
    size_t calls, queued_bytes;
    size_t unfinished;     /* those calls that have started and not finished */
    Call *awaits_earlier;  /* one that has not started, and why nothing more is read */
    Call *holds_up_later;  /* likewise for one that is running */
    Call *farewell;        /* a refusal, which follows the replies to earlier requests */
    size_t unwritten_seen; /* to tell whether a slow reader is still reading */
    Asker asker;
    bool seen_hung_up; /* at the last look, while it had long searches */
    Connection *prev, *next;
};

static void advance(Connection *connection);

static uv_stream_t *stream_of(Connection *connection) { return (uv_stream_t *)&connection->socket; }

static const Limits *limits_of(const Connection *connection) {
    return &connection->owner->service->config.limits;
}

/* ---- Ending ---- */

static void abandon_searches(Connection *connection) {
    searches_abandon(&connection->owner->service->searches, &connection->asker);
}

static void free_connection(Connection *connection) {
    Connections *owner = connection->owner;
    DL_DELETE(owner->all, connection);
    thk_buffer_free(&connection->input);
    free(connection);
    if (!owner->all && owner->on_empty) owner->on_empty(owner);
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = (Connection *)handle;
    connection->state = CLOSED;
    connection->owner->service->connection_count -= connection->admitted;
    advance(connection);
}

static void close_connection(Connection *connection) {
    if (connection->state >= CLOSING) return;
    connection->state = CLOSING;
    abandon_searches(connection);
    uv_close((uv_handle_t *)&connection->socket, on_closed);
}

static void dismiss(Connection *connection, State state) {
    connection->state = state;
    connection->dismissed = true;
    abandon_searches(connection);
    connection->waiting_since = uv_now(connection->socket.loop);
}

/* ---- Writing ---- */

static void retire(Call *call) {
    call->connection->calls--;
    call->connection->queued_bytes -= call->reply.size;
    call_destroy(call);
}

static void on_written(uv_write_t *write, int status) {
    Call *call = write->data;
    Connection *connection = call->connection;
    retire(call);
    if (status < 0) close_connection(connection);
    advance(connection);
}

static void send_reply(Call *call) {
    Connection *connection = call->connection;
    connection->queued_bytes += call->reply.size;
    if (connection->state >= CLOSING) {
        retire(call);
        return;
    }
    connection->owner->service->totals.bytes_out += call->reply.size;
    uv_buf_t rest = {.base = call->reply.data, .len = call->reply.size};
    int written = uv_try_write(stream_of(connection), &rest, 1);
    if (written > 0) {
        rest.base += written;
        rest.len -= (size_t)written;
    }
    if (rest.len > 0) {
        call->write.data = call;
        if (uv_write(&call->write, stream_of(connection), &rest, 1, on_written) == 0) return;
        close_connection(connection);
    }
    retire(call);
}

/* Says why the connection can't go on: as the reply to the request in `bytes` if it has an id. */
static void refuse(Connection *connection, const thk_error *error, const char *bytes, size_t size) {
    log_line("closing the connection from %s: %s", thk_address_show(&connection->peer).text,
             error->message);
    Call *farewell = thk_wire_allocate(sizeof *farewell);
    farewell->connection = connection;
    connection->calls++;
    if (size > 0) thk_read_request_head(bytes, size, &farewell->head, &farewell->error);
    if (farewell->head.has_id)
        thk_pack_error(&farewell->reply, farewell->head.id, error, thk_nil());
    thk_pack_closing(&farewell->reply, error);
    connection->farewell = farewell;
    dismiss(connection, REFUSING);
}

/* ---- Calls ---- */

static void on_call_finished(Job *job) {
    Call *call = (Call *)job;
    Connection *connection = call->connection;
    if (searches_keep(&call->service->searches, call)) {
        advance(connection);
        return;
    }
    call_complete(call);
    connection->unfinished--;
    if (connection->holds_up_later == call) connection->holds_up_later = NULL;
    connection->queued_bytes -= call->request.size;
    thk_buffer_free(&call->request);
    send_reply(call);
    advance(connection);
}

/* A long search changes nothing, so no report waits for it. */
static bool has_work_in_hand(const Connection *connection) {
    return connection->unfinished > connection->asker.searches;
}

static void start_call(Connection *connection, Call *call) {
    if (call_turn(call) == BEFORE_LATER) connection->holds_up_later = call;
    connection->unfinished++;
    call_start(call, on_call_finished);
}

/* Moves the first `size` unspent bytes out of the input. Usually they are all of it. */
static thk_buffer take_input(Connection *connection, size_t size) {
    thk_buffer *input = &connection->input, taken = {0};
    if (connection->consumed == 0 && size > input->size / 2) {
        taken = *input;
        *input = (thk_buffer){0};
        thk_buffer_append(input, taken.data + size, taken.size - size);
        taken.size = size;
        return taken;
    }
    thk_buffer_append(&taken, input->data + connection->consumed, size);
    connection->consumed += size;
    thk_buffer_compact(input, &connection->consumed);
    if (input->size == 0) thk_buffer_free(input);
    return taken;
}

static void take_message(Connection *connection, thk_frame frame) {
    Call *call =
        call_create(connection->owner->service, take_input(connection, frame.size), frame.values);
    if (!call->head.has_id) {
        if (!call->head.is_notification) refuse(connection, &call->error, NULL, 0);
        call_destroy(call);
        return;
    }
    call->connection = connection;
    call->asker = &connection->asker;
    connection->calls++;
    connection->queued_bytes += frame.size;
    if (call_turn(call) == AFTER_EARLIER && has_work_in_hand(connection))
        connection->awaits_earlier = call;
    else start_call(connection, call);
}

static bool has_room(const Connection *connection) {
    const Limits *limits = limits_of(connection);
    return !connection->awaits_earlier && !connection->holds_up_later &&
           connection->calls < limits->queued_requests &&
           connection->queued_bytes < limits->queued_bytes;
}

static void take_messages(Connection *connection) {
    const Limits *limits = limits_of(connection);
    thk_frame_limits frame_limits = {limits->message_bytes, limits->message_values};
    while (connection->state == OPEN && has_room(connection)) {
        size_t size = connection->input.size - connection->consumed;
        const char *bytes = size > 0 ? connection->input.data + connection->consumed : NULL;
        thk_frame frame;
        thk_error error;
        switch (thk_scan(&connection->scanner, bytes, size, frame_limits, &frame, &error)) {
        case THK_SCAN_COMPLETE: take_message(connection, frame); break;
        case THK_SCAN_REFUSED: refuse(connection, &error, bytes, size); break;
        case THK_SCAN_PARTIAL:
            if (connection->input_ended) connection->state = ENDING;
            return;
        }
    }
}

/* ---- Reading ---- */

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    Connections *owner = ((Connection *)handle)->owner;
    *buffer = uv_buf_init(owner->landing, sizeof owner->landing);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    Connection *connection = (Connection *)stream;
    if (size == UV_EOF) {
        connection->input_ended = true;
    } else if (size < 0) {
        close_connection(connection);
    } else if (connection->state == OPEN) {
        connection->owner->service->totals.bytes_in += (size_t)size;
        thk_buffer_append(&connection->input, buffer->base, (size_t)size);
    }
    advance(connection);
}

static void update_reading(Connection *connection) {
    State state = connection->state;
    bool wanted = !connection->input_ended &&
                  (state == OPEN ? has_room(connection) : state == REFUSING || state == LINGERING);
    if (state >= CLOSING || wanted == connection->reading) return;
    connection->reading = wanted;
    if (!wanted) uv_read_stop(stream_of(connection));
    else if (uv_read_start(stream_of(connection), on_allocate, on_read) != 0)
        close_connection(connection);
}

/* Does whatever has become possible. Every event ends here, and this may free the connection. */
static void advance(Connection *connection) {
    if (connection->awaits_earlier && !has_work_in_hand(connection)) {
        start_call(connection, connection->awaits_earlier);
        connection->awaits_earlier = NULL;
    }
    take_messages(connection);
    if (connection->farewell && connection->unfinished == 0) {
        send_reply(connection->farewell);
        connection->farewell = NULL;
    }
    update_reading(connection);
    if (connection->state == OPEN || connection->calls > 0) return;

    if (connection->state == CLOSED) {
        free_connection(connection);
    } else if (connection->state == ENDING || connection->input_ended) {
        close_connection(connection);
    } else if (connection->state == REFUSING) {
        connection->state = LINGERING;
        thk_buffer_free(&connection->input);
        if (uv_shutdown(&connection->shutdown, stream_of(connection), NULL) != 0)
            close_connection(connection);
    }
}

/* ---- All connections ---- */

/* Out of descriptors, libuv drops clients without a word, so the limit must come first. */
static void fit_descriptor_limit(Limits *limits) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    struct rlimit raised = {files.rlim_max, files.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
    if (files.rlim_cur >= (rlim_t)limits->connections + SPARE_DESCRIPTORS) return;
    limits->connections =
        files.rlim_cur > SPARE_DESCRIPTORS ? (uint32_t)files.rlim_cur - SPARE_DESCRIPTORS : 1;
    log_line("the limit on open files leaves room for %u connections", limits->connections);
}

bool connections_open(Connections *connections, Config *config) {
    connections->all = NULL;
    fit_descriptor_limit(&config->limits);
    return true;
}

void connections_close(Connections *connections) { connections->service = NULL; }

void connections_accept(Connections *connections, uv_stream_t *listener) {
    Service *service = connections->service;
    Connection *connection = thk_wire_allocate(sizeof *connection);
    connection->owner = connections;
    DL_APPEND(connections->all, connection);
    uv_tcp_init(listener->loop, &connection->socket);
    if (uv_accept(listener, stream_of(connection)) != 0) {
        close_connection(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, 1);
    uv_tcp_getpeername(&connection->socket, &connection->peer.any, &(int){sizeof connection->peer});
    if (service->connection_count < service->config.limits.connections) {
        connection->admitted = true;
        service->connection_count++;
    } else {
        thk_error error;
        REFUSE_OVER_LIMIT(&error, &service->config.limits, connections, "another connection");
        refuse(connection, &error, NULL, 0);
    }
    advance(connection);
}

/* The clock runs while replies wait to be written and none of their bytes go. */
static bool has_stalled(Connection *connection, uint64_t now) {
    uint32_t seconds = limits_of(connection)->stall_seconds;
    size_t unwritten = uv_stream_get_write_queue_size(stream_of(connection));
    if (unwritten == 0 || unwritten != connection->unwritten_seen) connection->waiting_since = now;
    connection->unwritten_seen = unwritten;
    if (now - connection->waiting_since < (uint64_t)seconds * 1000) return false;
    log_line("closing the connection from %s: unread replies exceed the limit stall_seconds (%u)",
             thk_address_show(&connection->peer).text, seconds);
    return true;
}

static bool has_outstayed(Connection *connection, uint64_t now) {
    /* A tick that is still running is not the client's delay. */
    if (connection->unfinished > 0) connection->waiting_since = now;
    return now - connection->waiting_since >= FAREWELL_MS;
}

/* Asks the socket, since reading may be paused. A client that has only closed its sending side
 * looks the same as one that has gone, so its searches get until the next look. */
static void check_for_hang_up(Connection *connection) {
    if (connection->seen_hung_up) abandon_searches(connection);
    struct pollfd probe = {.events = POLLRDHUP};
    connection->seen_hung_up =
        uv_fileno((uv_handle_t *)&connection->socket, &probe.fd) == 0 && poll(&probe, 1, 0) > 0;
}

void connections_expire(Connections *connections) {
    for (Connection *connection = connections->all; connection; connection = connection->next) {
        if (connection->state >= CLOSING) continue;
        if (connection->asker.searches > 0) check_for_hang_up(connection);
        uint64_t now = uv_now(connection->socket.loop);
        if (connection->dismissed ? has_outstayed(connection, now) : has_stalled(connection, now))
            close_connection(connection);
    }
}

void connections_drain(Connections *connections) {
    Connection *connection, *following;
    DL_FOREACH_SAFE(connections->all, connection, following) {
        if (connection->state >= CLOSING) continue;
        /* A busy client may have requests unread, and closing on those would reset its replies. */
        dismiss(connection, connection->calls > 0 ? REFUSING : ENDING);
        advance(connection);
    }
}
