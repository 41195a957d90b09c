/* The limits that all connections share, their deadlines, and closing them all. */
#include "rpc/connections.h"

#include <poll.h>
#include <utlist.h>

#include "rpc/connection.h"

/* How long a client may take to read its last replies, once the daemon wants to close. */
enum { FINAL_READ_MS = 2000 };

bool connections_open(Connections *connections, Config *config) {
    config_fit_limits(config);
    return access_open(&connections->access, config);
}

void connections_close(Connections *connections) {
    buffer_pool_free(&connections->pools.calls);
    buffer_pool_free(&connections->pools.messages);
    access_close(&connections->access);
}

/* ---- Shared limits ---- */

void connections_accept(Connections *connections, Listener *listener) {
    const Limits *limits = &connections->service->config.limits;
    connection_accept(connections, listener);
    if (connections->pending.count <= limits->pending_connections) return;
    thk_error error;
    REFUSE_OVER_LIMIT(&error, limits, pending_connections, "the number that wait");
    connection_close_with_reason(pending_first_to_close(&connections->pending), &error);
}

void connections_limit_buffers(Connections *connections) {
    const Limits *limits = &connections->service->config.limits;
    size_t most = (size_t)limits->buffered_mebibytes * MIB;
    if (connections->buffered <= most) return;
    Connection *largest = connections->all;
    for (Connection *other = largest->next; other; other = other->next) {
        if (other->buffered > largest->buffered) largest = other;
    }
    /* One reply may be larger than the limit, as when a large world is saved. */
    bool has_one_reply = largest->queued_messages == 1 && largest->reply_bytes > 0;
    if (has_one_reply && connections->buffered - largest->reply_bytes <= most) return;
    thk_error error;
    REFUSE_OVER_LIMIT(&error, limits, buffered_mebibytes, "the total of queued messages");
    /* A refusal would only queue behind the replies that the client is not reading. */
    if (2 * largest->reply_bytes >= largest->buffered)
        connection_close_with_reason(largest, &error);
    else connection_refuse(largest, &error, NULL, 0);
    connection_advance(largest);
}

/* ---- Deadlines ---- */

static void check_for_hello(Connection *connection, uint64_t now) {
    const Limits *limits = limits_of(connection);
    if (!access_is_overdue(limits, now - connection->waiting_since)) return;
    thk_error error;
    REFUSE_OVER_LIMIT(&error, limits, hello_seconds, "the wait for hello");
    bool can_hear = !connection->owner->access.tls ||
                    (connection->tls && thk_tls_is_established(connection->tls));
    if (can_hear) connection_refuse(connection, &error, NULL, 0);
    else connection_close_with_reason(connection, &error);
    connection_advance(connection);
}

/* A connection stalls while it has replies to write and the client reads none of their bytes. */
static void check_for_stall(Connection *connection, uint64_t now) {
    const Limits *limits = limits_of(connection);
    size_t unwritten = uv_stream_get_write_queue_size(stream_of(connection));
    if (unwritten == 0 || unwritten != connection->unwritten_seen) connection->waiting_since = now;
    connection->unwritten_seen = unwritten;
    if (now - connection->waiting_since < (uint64_t)limits->stall_seconds * 1000) return;
    thk_error error;
    REFUSE_OVER_LIMIT(&error, limits, stall_seconds, "the wait for it to read its replies");
    connection_close_with_reason(connection, &error);
}

static void check_final_read(Connection *connection, uint64_t now) {
    /* A tick that is still running is not the client's delay. */
    if (connection->unfinished > 0) connection->waiting_since = now;
    if (now - connection->waiting_since >= FINAL_READ_MS) connection_close(connection);
}

/* Polls the socket, because reading may be paused. A client that has closed only its sending side
 * looks like a client that has gone. So its searches may run until the next check. */
static void check_for_hang_up(Connection *connection) {
    if (connection->seen_hung_up) connection_abandon_searches(connection);
    struct pollfd probe = {.events = POLLRDHUP};
    connection->seen_hung_up =
        uv_fileno(&connection->socket.handle, &probe.fd) == 0 && poll(&probe, 1, 0) > 0;
}

void connections_expire(Connections *connections) {
    log_catch_up(&connections->closings);
    Connection *connection, *following;
    DL_FOREACH_SAFE(connections->all, connection, following) {
        if (connection->state >= CLOSING) continue;
        if (connection->peer.search_client.searches > 0) check_for_hang_up(connection);
        uint64_t now = uv_now(connection->socket.handle.loop);
        if (connection->is_closed_by_daemon) check_final_read(connection, now);
        else if (!connection->admitted) check_for_hello(connection, now);
        else check_for_stall(connection, now);
    }
    connections_limit_buffers(connections);
}

void connections_drain(Connections *connections) {
    Connection *connection, *following;
    DL_FOREACH_SAFE(connections->all, connection, following) {
        if (connection->state >= CLOSING) continue;
        /* A busy client may have sent requests that are not read yet. Closing then would reset the
         * connection, and discard its replies. */
        connection_start_closing(connection, connection->queued_messages > 0 ? REFUSING : ENDING);
        connection_advance(connection);
    }
}
