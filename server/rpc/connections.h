/* The clients' sockets: cuts their bytes into calls, bounds what each may queue, writes replies. */
#ifndef THICKETD_CONNECTIONS_H
#define THICKETD_CONNECTIONS_H

#include "base/access.h"
#include "base/log.h"
#include "call.h"
#include "pending_connections.h"

typedef struct Connection Connection;
typedef struct Connections Connections;

struct Connections {
    Service *service;
    MethodTable methods;
    Access access;
    Connection *all;
    PendingConnections pending;
    size_t buffered; /* bytes of messages in all that are open */
    LogThrottle closings;
    void (*on_empty)(Connections *connections); /* the last one has gone; may be NULL */
    /* Every read lands here first, so that a connection holds only the bytes it has sent. */
    char read_buffer[256 * KIB];
};

/* Reads the token and the certificate, and lowers the limits in `config` to what the system allows.
 * Logs why if it fails. */
bool connections_open(Connections *connections, Config *config);
void connections_close(Connections *connections);

void connections_accept(Connections *connections, uv_stream_t *listener);

/* Closes those that have kept the daemon waiting too long. Call it every so often. */
void connections_expire(Connections *connections);

/* Takes no more requests, and closes each connection once its replies are out. */
void connections_drain(Connections *connections);

#endif
