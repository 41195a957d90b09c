/* One connection, as connection.c serves it and connections.c watches over it. */
#ifndef THICKETD_CONNECTION_H
#define THICKETD_CONNECTION_H

#include "connections.h"

typedef enum {
    OPEN,
    ENDING,    /* takes no more requests, and closes once its replies are out */
    REFUSING,  /* likewise, but its input is read and thrown away */
    LINGERING, /* refused and answered; closing before the client does would reset the answer */
    CLOSING,
    CLOSED /* and freed once its last call has finished */
} ConnectionState;

struct Connection {
    uv_tcp_t socket; /* first, so that the handle is its Connection */
    uv_shutdown_t shutdown;
    Connections *owner;
    thk_address address;
    Peer peer;
    thk_tls *tls;                    /* NULL until a TLS client's first byte */
    PendingConnection pending_entry; /* in the owner's list until it is admitted */
    ConnectionState state;
    bool reading, input_ended;
    bool admitted;          /* it is served, and counts towards the limit on connections */
    bool dismissed;         /* it is the daemon that wants it to end */
    uint64_t waiting_since; /* for the client to say hello or to read, in loop time */

    thk_buffer input;
    size_t consumed; /* the spent bytes at the front of `input` */
    thk_scanner scanner;

    /* A request counts from when it is read until its reply is written. So does a notification. */
    size_t queued_messages, queued_bytes;
    size_t buffered;         /* its share of the owner's */
    size_t unfinished;       /* those calls that have started and not finished */
    Call *awaits_earlier;    /* one that has not started, and why nothing more is read */
    Call *holds_up_later;    /* likewise for one that is running */
    thk_buffer final_notice; /* a refusal, which follows the replies to earlier requests */
    size_t unwritten_seen;   /* to tell whether a slow reader is still reading */
    bool seen_hung_up;       /* at the last look, while it had long searches */
    Connection *prev, *next;
};

static inline uv_stream_t *stream_of(Connection *connection) {
    return (uv_stream_t *)&connection->socket;
}

static inline const Limits *limits_of(const Connection *connection) {
    return &connection->owner->service->config.limits;
}

void connection_accept(Connections *owner, uv_stream_t *listener);

/* Does whatever has become possible. Every event ends here, and this may free the connection. */
void connection_advance(Connection *connection);

void connection_abandon_searches(Connection *connection);

/* Ends it in the daemon's own time. `state` is ENDING or REFUSING. */
void connection_dismiss(Connection *connection, ConnectionState state);

/* Says why it can't go on: as the reply to the request in `bytes` if that has an id. */
void connection_refuse(Connection *connection, const thk_error *error, const char *bytes,
                       size_t size);

/* These close it without a word to the client. The second logs why. */
void connection_close(Connection *connection);
void connection_cut_off(Connection *connection, const thk_error *why);

/* Refuses the connection that holds the most, if all together hold too much. */
void connections_limit_buffers(Connections *connections);

#endif
