/* The clients' sockets: cuts their bytes into calls, bounds what each may queue, writes replies. */
#ifndef THICKETD_CONNECTION_H
#define THICKETD_CONNECTION_H

#include "call.h"

typedef struct Connections Connections;

struct Connections {
    Service *service;
    Connection *all;
    void (*on_empty)(Connections *connections); /* the last one has gone; may be NULL */
    /* Every read lands here first, so that a connection holds only the bytes it has sent. */
    char landing[256 * KIB];
};

/* Lowers the limits in `config` to what the system allows. Logs why if it fails. */
bool connections_open(Connections *connections, Config *config);
void connections_close(Connections *connections);

void connections_accept(Connections *connections, uv_stream_t *listener);

/* Closes those that have kept the daemon waiting too long. Call it every so often. */
void connections_expire(Connections *connections);

/* Takes no more requests, and closes each connection once its replies are out. */
void connections_drain(Connections *connections);

#endif
