/* The socket on which the daemon accepts its clients: a TCP port or a Unix socket. */
#ifndef THICKETD_LISTENER_H
#define THICKETD_LISTENER_H

#include <uv.h>

#include "base/config.h"
#include "rpc/socket_file.h"

/* A libuv stream of either kind. */
typedef union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} Socket;

typedef struct {
    Socket socket;
    thk_address address; /* with the port that the system has picked */
    SocketFile file;
} Listener;

/* Initialises a socket of the kind that `address` needs. */
void socket_init(Socket *socket, uv_loop_t *loop, const thk_address *address);

/* listener_close must follow, whether or not the listener is started. */
void listener_init(Listener *listener, uv_loop_t *loop, const Config *config);
/* Logs why if it fails. */
bool listener_start(Listener *listener, const Config *config, uv_connection_cb on_connection);
void listener_close(Listener *listener);

#endif
