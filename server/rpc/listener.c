#include "rpc/listener.h"

#include <unistd.h>

#include "base/log.h"

void socket_init(Socket *socket, uv_loop_t *loop, const thk_address *address) {
    if (thk_address_is_unix(address)) uv_pipe_init(loop, &socket->pipe, false);
    else uv_tcp_init(loop, &socket->tcp);
}

void listener_init(Listener *listener, uv_loop_t *loop, const Config *config) {
    *listener = (Listener){.address = config->listen};
    socket_init(&listener->socket, loop, &listener->address);
}

static thk_status check_uv(int status, thk_error *error) {
    return status == 0 ? THK_OK : thk_wire_fail(error, THK_CONNECTION, "%s", uv_strerror(status));
}

/* uv_pipe_bind would remove the path when it closes, whatever file is there by then. */
static thk_status bind_to_file(Listener *listener, mode_t mode, thk_error *error) {
    int fd = socket_file_open(&listener->file, &listener->address, mode, error);
    if (fd < 0) return error->status;
    int status = uv_pipe_open(&listener->socket.pipe, fd);
    if (status != 0) close(fd);
    return check_uv(status, error);
}

bool listener_start(Listener *listener, const Config *config, uv_connection_cb on_connection) {
    thk_address *address = &listener->address;
    Socket *socket = &listener->socket;
    bool is_unix = thk_address_is_unix(address);
    thk_error error;
    thk_status status = is_unix ? bind_to_file(listener, config->socket_mode, &error)
                                : check_uv(uv_tcp_bind(&socket->tcp, &address->any, 0), &error);
    if (status || check_uv(uv_listen(&socket->stream, SOMAXCONN, on_connection), &error)) {
        log_error("cannot listen on %s: %s", thk_address_show(address).text, error.message);
        return false;
    }
    if (!is_unix) uv_tcp_getsockname(&socket->tcp, &address->any, &(int){sizeof *address});
    return true;
}

/* The file goes first. While the socket is open, no other file can get the same inode number. */
void listener_close(Listener *listener) {
    socket_file_close(&listener->file);
    uv_close(&listener->socket.handle, NULL);
}
