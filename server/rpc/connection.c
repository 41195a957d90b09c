#include "rpc/connection.h"

#include <utlist.h>

enum { HELLO_BYTES = 4 * KIB, KEEPALIVE_SECONDS = 60 };

/* Messages are joined up to this size. Copying more would cost as much as another write. */
enum { MOST_JOINED_BYTES = 64 * KIB };

/* ---- Ending ---- */

static void log_closing(const Connection *connection, const thk_error *why) {
    if (log_allows(&connection->owner->closings))
        log_warning("closing the connection from %s: %s",
                    thk_address_show(&connection->address).text, why->message);
}

void connection_abandon_searches(Connection *connection) {
    searches_abandon(&connection->owner->service->searches, &connection->peer.search_client);
}

static void free_connection(Connection *connection) {
    Connections *owner = connection->owner;
    DL_DELETE(owner->all, connection);
    holders_forget_client(&connection->peer.writer_client);
    owner->service->memory_used -= connection->peer.upload.size;
    thk_buffer_free(&connection->peer.upload);
    thk_buffer_free(&connection->input);
    thk_tls_free(connection->tls);
    free(connection);
    if (!owner->all && owner->on_empty) owner->on_empty(owner);
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = (Connection *)handle;
    connection->state = CLOSED;
    connection->owner->service->connection_count -= connection->admitted;
    connection_advance(connection);
}

void connection_close(Connection *connection) {
    if (connection->state >= CLOSING) return;
    connection->state = CLOSING;
    pending_remove(&connection->owner->pending, &connection->pending_entry);
    connection_abandon_searches(connection);
    uv_close(&connection->socket.handle, on_closed);
}

void connection_close_with_reason(Connection *connection, const thk_error *why) {
    log_closing(connection, why);
    connection_close(connection);
}

void connection_start_closing(Connection *connection, ConnectionState state) {
    connection->state = state;
    connection->is_closed_by_daemon = true;
    connection_abandon_searches(connection);
    connection->waiting_since = uv_now(connection->socket.handle.loop);
}

/* ---- Writing ---- */

/* The rest of the output that the socket could not take at once. */
typedef struct {
    uv_write_t write; /* must be first: callbacks cast it to this struct */
    thk_buffer bytes;
    size_t messages;
} PendingWrite;

static void on_written(uv_write_t *write, int status) {
    PendingWrite *pending = (PendingWrite *)write;
    Connection *connection = (Connection *)write->handle;
    connection->queued_messages -= pending->messages;
    connection->queued_bytes -= pending->bytes.size;
    connection->reply_bytes -= pending->bytes.size;
    thk_buffer_free(&pending->bytes);
    free(pending);
    if (status < 0) connection_close(connection);
    connection_advance(connection);
}

/* Takes `bytes`, and writes them as they are. Until then they count as `messages`, at least 1. */
static void write_bytes(Connection *connection, thk_buffer bytes, size_t messages) {
    uv_buf_t rest = {.base = bytes.data, .len = connection->state < CLOSING ? bytes.size : 0};
    connection->owner->service->totals.bytes_out += rest.len;
    int written = rest.len > 0 ? uv_try_write(stream_of(connection), &rest, 1) : 0;
    if (written > 0) {
        rest.base += written;
        rest.len -= (size_t)written;
    }
    if (rest.len > 0) {
        PendingWrite *pending = thk_wire_allocate(sizeof *pending);
        pending->bytes = bytes;
        pending->messages = messages;
        if (uv_write(&pending->write, stream_of(connection), &rest, 1, on_written) == 0) {
            connection->queued_messages += messages;
            connection->queued_bytes += bytes.size;
            connection->reply_bytes += bytes.size;
            return;
        }
        free(pending);
        connection_close(connection);
    }
    thk_buffer_free(&bytes);
}

static void write_output(Connection *connection) {
    thk_buffer bytes = connection->output;
    size_t messages = connection->output_messages;
    if (messages == 0) return;
    connection->output = (thk_buffer){0};
    connection->output_messages = 0;
    connection->queued_messages -= messages;
    connection->queued_bytes -= bytes.size;
    connection->reply_bytes -= bytes.size;
    if (connection->tls && connection->state < CLOSING) {
        thk_buffer plain = bytes;
        bytes = (thk_buffer){0};
        if (!thk_tls_send(connection->tls, plain.data, plain.size, &bytes))
            connection_close(connection);
        thk_buffer_free(&plain);
    }
    write_bytes(connection, bytes, messages);
}

static void flush_and_advance(Deferred *flush) {
    Connection *connection = (Connection *)((char *)flush - offsetof(Connection, flush));
    Connections *owner = connection->owner;
    write_output(connection);
    connection_advance(connection);
    connections_limit_buffers(owner);
}

/* Takes `message`. It is written before the loop is let go, and the connection then advances. */
static void send_message(Connection *connection, thk_buffer message) {
    if (connection->output.size + message.size > MOST_JOINED_BYTES) write_output(connection);
    connection->queued_messages++;
    connection->queued_bytes += message.size;
    connection->reply_bytes += message.size;
    if (connection->output_messages++ == 0) {
        connection->output = message;
    } else {
        thk_buffer_append(&connection->output, message.data, message.size);
        buffer_pool_give(&connection->owner->pools.messages, &message);
    }
    scheduler_defer(connection->owner->service->scheduler, &connection->flush);
}

/* Tells a TLS client that nothing has been cut off. It does so only once. */
static void end_tls(Connection *connection) {
    thk_buffer alert = {0};
    if (connection->tls) thk_tls_end(connection->tls, &alert);
    write_bytes(connection, alert, 1);
}

void connection_refuse(Connection *connection, const thk_error *error, const char *bytes,
                       size_t size) {
    log_closing(connection, error);
    thk_request_head head = {0};
    if (size > 0) thk_read_request_head(bytes, size, &head, &(thk_error){0});
    if (head.has_id) thk_pack_error(&connection->final_notice, head.id, error, thk_nil());
    thk_pack_closing(&connection->final_notice, error);
    connection_start_closing(connection, REFUSING);
}

/* ---- Admission ---- */

static void admit(Connection *connection) {
    Service *service = connection->owner->service;
    if (service->connection_count >= service->config.limits.connections) {
        thk_error error;
        REFUSE_OVER_LIMIT(&error, &service->config.limits, connections, "another connection");
        connection_refuse(connection, &error, NULL, 0);
        return;
    }
    pending_remove(&connection->owner->pending, &connection->pending_entry);
    connection->admitted = true;
    service->connection_count++;
}

/* Checks the token in a message from a pending connection, without unpacking the message. Some
 * stock clients start with a notification, which is ignored. */
static void check_token(Connection *connection, thk_frame frame) {
    thk_request_head head;
    thk_error error;
    bool is_request = thk_read_request_head(frame.data, frame.size, &head, &error) == THK_OK;
    if (head.is_notification) return;
    thk_value token = is_request && thk_is_text(head.method, "hello")
                          ? thk_peek_param(thk_request_params(frame, &head), "token")
                          : thk_nil();
    if (access_check(&connection->owner->access, token, &error))
        connection_refuse(connection, &error, frame.data, frame.size);
    else admit(connection);
}

/* ---- Calls ---- */

static Connection *connection_of(void *peer) {
    return (Connection *)((char *)peer - offsetof(Connection, peer));
}

static void notify_peer(WriterClient *client, thk_buffer message) {
    Connection *connection = connection_of(client);
    /* A later notice says all that this one says, so a slow reader can do without it. */
    if (connection->state == OPEN && connection->queued_bytes < limits_of(connection)->queued_bytes)
        send_message(connection, message);
    else thk_buffer_free(&message);
}

static void disconnect_peer(WriterClient *client, const thk_error *why) {
    Connection *connection = connection_of(client);
    write_output(connection);
    if (connection->state < CLOSING) connection_close_with_reason(connection, why);
}

static void advance_peer(Peer *peer) { connection_advance(connection_of(peer)); }

static void answer_call(Call *call, bool is_known) {
    Connection *connection = connection_of(call->peer);
    if (!is_known) {
        thk_error why;
        thk_wire_fail(&why, THK_STORAGE, "a sync has failed, so its request may not be durable");
        disconnect_peer(&call->peer->writer_client, &why);
    }
    connection->unfinished--;
    if (connection->blocking_call == call) connection->blocking_call = NULL;
    connection->queued_messages--;
    connection->queued_bytes -= call->request.size;
    send_message(connection, call->reply);
    call->reply = (thk_buffer){0};
    call_destroy(&connection->owner->pools, call);
}

/* A long search changes nothing, so `stats` and `world.list` do not wait for it. */
static bool has_unfinished_changes(const Connection *connection) {
    return connection->unfinished > connection->peer.search_client.searches;
}

static void start_call(Connection *connection, Call *call) {
    if (call_ordering(call) == THK_ORDER_BEFORE_LATER ||
        (call->handler && call->handler->has_large_reply))
        connection->blocking_call = call;
    connection->unfinished++;
    call_start(call);
}

/* Moves the first `size` unread bytes out of the input. Usually they are the whole input, which
 * then needs no copy. */
static thk_buffer take_input(Connection *connection, size_t size) {
    thk_buffer *input = &connection->input;
    if (connection->consumed == 0 && size > input->size / 2) {
        thk_buffer taken = *input;
        *input = (thk_buffer){0};
        thk_buffer_append(input, taken.data + size, taken.size - size);
        taken.size = size;
        return taken;
    }
    thk_buffer taken = buffer_pool_take(&connection->owner->pools.messages);
    thk_buffer_append(&taken, input->data + connection->consumed, size);
    connection->consumed += size;
    thk_buffer_compact(input, &connection->consumed);
    if (input->size == 0) thk_buffer_free(input);
    return taken;
}

static void take_message(Connection *connection, thk_frame frame) {
    if (!connection->admitted) check_token(connection, frame);
    if (connection->state != OPEN) return;
    Connections *owner = connection->owner;
    Call *call = call_create(&owner->pools, owner->service, owner->methods, &connection->peer,
                             take_input(connection, frame.size), frame.values);
    if (!call->head.has_id) {
        if (!call->head.is_notification) connection_refuse(connection, &call->error, NULL, 0);
        call_destroy(&owner->pools, call);
        return;
    }
    connection->queued_messages++;
    connection->queued_bytes += frame.size;
    if (call_ordering(call) == THK_ORDER_AFTER_EARLIER && has_unfinished_changes(connection))
        connection->deferred_call = call;
    else start_call(connection, call);
}

static bool has_room(const Connection *connection) {
    const Limits *limits = limits_of(connection);
    return !connection->deferred_call && !connection->blocking_call &&
           connection->queued_messages < limits->queued_requests &&
           connection->queued_bytes < limits->queued_bytes;
}

static void take_messages(Connection *connection) {
    const Limits *limits = limits_of(connection);
    while (connection->state == OPEN && has_room(connection)) {
        thk_frame_limits frame_limits = {limits->message_bytes, limits->message_values};
        if (!connection->admitted) frame_limits = (thk_frame_limits){HELLO_BYTES, HELLO_BYTES};
        size_t size = connection->input.size - connection->consumed;
        const char *bytes = size > 0 ? connection->input.data + connection->consumed : NULL;
        thk_frame frame;
        thk_error error;
        switch (thk_scan(&connection->scanner, bytes, size, frame_limits, &frame, &error)) {
        case THK_SCAN_COMPLETE: take_message(connection, frame); break;
        case THK_SCAN_REFUSED:
            if (!connection->admitted && error.status == THK_LIMIT)
                thk_wire_fail(&error, THK_UNAUTHORIZED,
                              "a message before hello exceeds the limit hello_bytes (%d)",
                              HELLO_BYTES);
            connection_refuse(connection, &error, bytes, size);
            break;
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
    *buffer = uv_buf_init(owner->read_buffer, sizeof owner->read_buffer);
}

static void decrypt(Connection *connection, const char *bytes, size_t size) {
    const Access *access = &connection->owner->access;
    thk_error error;
    if (!connection->tls && bytes[0] != THK_TLS_FIRST_BYTE) {
        thk_wire_fail(&error, THK_UNAUTHORIZED, "this daemon speaks only TLS");
        connection_refuse(connection, &error, bytes, size);
        return;
    }
    if (!connection->tls) connection->tls = thk_tls_accept(access->tls);
    thk_buffer answer = {0};
    thk_status status =
        thk_tls_receive(connection->tls, bytes, size, &connection->input, &answer, &error);
    write_bytes(connection, answer, 1);
    connection->input_ended = thk_tls_has_ended(connection->tls);
    if (status != THK_OK) connection_close_with_reason(connection, &error);
    else if (connection->state == OPEN && !connection->admitted && !access->needs_token &&
             thk_tls_is_established(connection->tls))
        admit(connection);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    Connection *connection = (Connection *)stream;
    Connections *owner = connection->owner;
    if (size == UV_EOF) {
        connection->input_ended = true;
    } else if (size < 0) {
        connection_close(connection);
    } else if (connection->state == OPEN && size > 0) {
        owner->service->totals.bytes_in += (size_t)size;
        if (owner->access.tls) decrypt(connection, buffer->base, (size_t)size);
        else thk_buffer_append(&connection->input, buffer->base, (size_t)size);
    }
    connection_advance(connection);
    connections_limit_buffers(owner);
}

static void update_reading(Connection *connection) {
    ConnectionState state = connection->state;
    bool wanted = !connection->input_ended &&
                  (state == OPEN ? has_room(connection) : state == REFUSING || state == LINGERING);
    if (state >= CLOSING || wanted == connection->reading) return;
    connection->reading = wanted;
    if (!wanted) uv_read_stop(stream_of(connection));
    else if (uv_read_start(stream_of(connection), on_allocate, on_read) != 0)
        connection_close(connection);
}

/* Once a connection is closing, its requests no longer count. Otherwise they would get other
 * connections refused too. Its unwritten replies count until it is closed. */
static void count_buffers(Connection *connection) {
    if (connection->state != OPEN) thk_buffer_free(&connection->input);
    connection->owner->buffered -= connection->buffered;
    connection->buffered = connection->state == OPEN
                               ? connection->input.size + connection->queued_bytes
                           : connection->state < CLOSING ? connection->reply_bytes
                                                         : 0;
    connection->owner->buffered += connection->buffered;
}

void connection_advance(Connection *connection) {
    if (connection->deferred_call && !has_unfinished_changes(connection)) {
        start_call(connection, connection->deferred_call);
        connection->deferred_call = NULL;
    }
    take_messages(connection);
    if (connection->final_notice.size > 0 && connection->unfinished == 0) {
        thk_buffer notice = connection->final_notice;
        connection->final_notice = (thk_buffer){0};
        send_message(connection, notice);
    }
    if (connection->state != OPEN && connection->queued_messages == 0) end_tls(connection);
    update_reading(connection);
    count_buffers(connection);
    if (connection->state == OPEN || connection->queued_messages > 0 || connection->flush.is_queued)
        return;

    if (connection->state == CLOSED) {
        free_connection(connection);
    } else if (connection->state == ENDING || connection->input_ended) {
        connection_close(connection);
    } else if (connection->state == REFUSING) {
        connection->state = LINGERING;
        if (uv_shutdown(&connection->shutdown, stream_of(connection), NULL) != 0)
            connection_close(connection);
    }
}

static void set_up_tcp(Connection *connection) {
    uv_tcp_t *tcp = &connection->socket.tcp;
    uv_tcp_nodelay(tcp, 1);
    uv_tcp_keepalive(tcp, 1, KEEPALIVE_SECONDS);
    uv_tcp_getpeername(tcp, &connection->address.any, &(int){sizeof connection->address});
}

void connection_accept(Connections *owner, Listener *listener) {
    uv_loop_t *loop = listener->socket.handle.loop;
    Connection *connection = thk_wire_allocate(sizeof *connection);
    connection->owner = owner;
    connection->peer =
        (Peer){{notify_peer, disconnect_peer}, .answer = answer_call, .advance = advance_peer};
    connection->flush.run = flush_and_advance;
    DL_APPEND(owner->all, connection);
    socket_init(&connection->socket, loop, &listener->address);
    if (uv_accept(&listener->socket.stream, stream_of(connection)) != 0) {
        connection_close(connection);
        return;
    }
    if (thk_address_is_unix(&listener->address)) connection->address = listener->address;
    else set_up_tcp(connection);
    connection->waiting_since = uv_now(loop);
    pending_add(&owner->pending, &connection->pending_entry, connection, &connection->address);
    if (!access_needs_handshake(&owner->access)) admit(connection);
    connection_advance(connection);
}
