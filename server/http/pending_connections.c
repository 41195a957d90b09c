#include "http/pending_connections.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/access.h"

struct HttpPendingConnection {
    int socket; /* borrowed: libmicrohttpd closes it only after saying that it has ended */
    uint64_t arrived_ms;
    bool is_waiting;
    HttpPendingConnection *prev, *next;
};

static uint64_t now_ms(void) { return uv_hrtime() / 1000000; }

void http_pending_open(HttpPendingConnections *pending) {
    if (uv_mutex_init(&pending->lock)) thk_wire_out_of_memory();
}

void http_pending_close(HttpPendingConnections *pending) { uv_mutex_destroy(&pending->lock); }

static HttpPendingConnection *arrive(HttpPendingConnections *pending,
                                     struct MHD_Connection *connection) {
    HttpPendingConnection *entry = thk_wire_allocate(sizeof *entry);
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *entry = (HttpPendingConnection){socket, now_ms(), .is_waiting = true};
    uv_mutex_lock(&pending->lock);
    DL_APPEND(pending->all, entry);
    uv_mutex_unlock(&pending->lock);
    return entry;
}

static void stop_waiting(HttpPendingConnections *pending, HttpPendingConnection *entry) {
    if (!entry) return;
    uv_mutex_lock(&pending->lock);
    if (entry->is_waiting) DL_DELETE(pending->all, entry);
    entry->is_waiting = false;
    uv_mutex_unlock(&pending->lock);
}

void http_pending_notify(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = arrive(context, connection);
        return;
    }
    stop_waiting(context, *slot);
    free(*slot);
}

void http_pending_admit(HttpPendingConnections *pending, struct MHD_Connection *connection) {
    stop_waiting(
        pending,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
}

void http_pending_expire(HttpPendingConnections *pending, const Limits *limits) {
    uv_mutex_lock(&pending->lock);
    uint64_t now = now_ms();
    for (const HttpPendingConnection *entry = pending->all; entry; entry = entry->next) {
        /* Its thread then finds the connection ended. */
        if (access_is_overdue(limits, now - entry->arrived_ms)) shutdown(entry->socket, SHUT_RDWR);
    }
    uv_mutex_unlock(&pending->lock);
}
