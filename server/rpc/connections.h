/* The clients' sockets. This splits their bytes into calls, limits what each may queue, and writes
 * the replies. */
#ifndef THICKETD_CONNECTIONS_H
#define THICKETD_CONNECTIONS_H

#include "base/access.h"
#include "base/log.h"
#include "rpc/call.h"
#include "rpc/listener.h"
#include "rpc/pending_connections.h"

typedef struct Connection Connection;
typedef struct Connections Connections;

struct Connections {
    Service *service;
    MethodHandlers methods;
    Access access;
    CallPools pools;
    Connection *all;
    PendingConnections pending;
    size_t buffered; /* bytes of messages, over all open connections */
    LogThrottle closings;
    void (*on_empty)(
        Connections *connections); /* called when the last one has closed; may be NULL */
    /* Every read goes here first, so that a connection needs memory only for the bytes that it has
     * sent. */
    char read_buffer[256 * KIB];
};

/* Reads the token and the certificate, and lowers the limits in `config` to what the system allows.
 * Logs why if it fails. */
bool connections_open(Connections *connections, Config *config);
void connections_close(Connections *connections);

void connections_accept(Connections *connections, Listener *listener);

/* Closes the connections that have passed a deadline. Call this regularly. */
void connections_expire(Connections *connections);

/* Takes no more requests, and closes each connection once its replies are out. */
void connections_drain(Connections *connections);

#endif
