/* One client connection. connection.c serves it, and connections.c applies the limits and deadlines
 * of all connections. */
#ifndef THICKETD_CONNECTION_H
#define THICKETD_CONNECTION_H

#include "rpc/connections.h"

typedef enum {
    OPEN,
    ENDING,    /* takes no more requests, and closes once its replies are out */
    REFUSING,  /* like ENDING, but its input is read and thrown away */
    LINGERING, /* the refusal is sent; closing before the client does could discard it */
    CLOSING,
    CLOSED /* the socket is closed; the struct is freed after its last call */
} ConnectionState;

struct Connection {
    Socket socket; /* first, so that the handle is its Connection */
    uv_shutdown_t shutdown;
    Connections *owner;
    thk_address address; /* the client's; for a Unix socket, the daemon's own */
    Peer peer;
    thk_tls *tls;                    /* NULL until a TLS client's first byte */
    PendingConnection pending_entry; /* in the owner's list until it is admitted */
    ConnectionState state;
    bool reading, input_ended;
    bool admitted;            /* it is served, and counts towards the limit on connections */
    bool is_closed_by_daemon; /* the daemon, not the client, wants it to end */
    uint64_t waiting_since;   /* for the client to say hello or to read, in loop time */

    thk_buffer input;
    size_t consumed; /* the spent bytes at the front of `input` */
    thk_scanner scanner;

    /* The messages that were sent in this turn of the loop. `flush` writes them all at once. */
    thk_buffer output;
    size_t output_messages;
    Deferred flush;

    /* A request counts from when it is read until its reply is written. So does a notification. */
    size_t queued_messages, queued_bytes;
    size_t reply_bytes;      /* the part of queued_bytes that waits to be written */
    size_t buffered;         /* its part of Connections.buffered */
    size_t unfinished;       /* calls that have started and are not answered yet */
    Call *deferred_call;     /* waits for the earlier calls; nothing more is read meanwhile */
    Call *blocking_call;     /* a running call that later requests must wait for */
    thk_buffer final_notice; /* a refusal, which follows the replies to earlier requests */
    size_t unwritten_seen;   /* to tell whether a slow reader is still reading */
    bool seen_hung_up;       /* the client had closed its side at the last check */
    Connection *prev, *next;
};

static inline uv_stream_t *stream_of(Connection *connection) { return &connection->socket.stream; }

static inline const Limits *limits_of(const Connection *connection) {
    return &connection->owner->service->config.limits;
}

void connection_accept(Connections *owner, Listener *listener);

/* Starts the calls, reads and writes that have become possible. Call this after every event. It may
 * free the connection. */
void connection_advance(Connection *connection);

void connection_abandon_searches(Connection *connection);

/* Takes no more requests, and closes the connection after its replies. `state` is ENDING or
 * REFUSING. */
void connection_start_closing(Connection *connection, ConnectionState state);

/* Sends `error` to the client and starts closing. If the request in `bytes` has an id, the error is
 * also its reply. */
void connection_refuse(Connection *connection, const thk_error *error, const char *bytes,
                       size_t size);

/* These close the connection and send the client nothing. The second also logs the reason. */
void connection_close(Connection *connection);
void connection_close_with_reason(Connection *connection, const thk_error *why);

/* If all connections together buffer too many bytes, refuses the connection that buffers the most.
 */
void connections_limit_buffers(Connections *connections);

#endif
