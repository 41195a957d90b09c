#include "strangers.h"

#include <stdlib.h>
#include <utlist.h>

#include "access.h"

struct Stranger {
    int socket; /* borrowed: libmicrohttpd closes it only after saying that it has ended */
    uint64_t arrived_ms;
    bool is_waiting;
    Stranger *prev, *next;
};

static uint64_t now_ms(void) { return uv_hrtime() / 1000000; }

void strangers_open(Strangers *strangers) {
    if (uv_mutex_init(&strangers->lock)) thk_wire_out_of_memory();
}

void strangers_close(Strangers *strangers) { uv_mutex_destroy(&strangers->lock); }

static Stranger *arrive(Strangers *strangers, struct MHD_Connection *connection) {
    Stranger *stranger = thk_wire_allocate(sizeof *stranger);
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *stranger = (Stranger){socket, now_ms(), .is_waiting = true};
    uv_mutex_lock(&strangers->lock);
    DL_APPEND(strangers->all, stranger);
    uv_mutex_unlock(&strangers->lock);
    return stranger;
}

static void stop_waiting(Strangers *strangers, Stranger *stranger) {
    if (!stranger) return;
    uv_mutex_lock(&strangers->lock);
    if (stranger->is_waiting) DL_DELETE(strangers->all, stranger);
    stranger->is_waiting = false;
    uv_mutex_unlock(&strangers->lock);
}

void strangers_notify(void *context, struct MHD_Connection *connection, void **slot,
                      enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = arrive(context, connection);
        return;
    }
    stop_waiting(context, *slot);
    free(*slot);
}

void strangers_admit(Strangers *strangers, struct MHD_Connection *connection) {
    stop_waiting(
        strangers,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
}

void strangers_expire(Strangers *strangers, const Limits *limits) {
    uv_mutex_lock(&strangers->lock);
    uint64_t now = now_ms();
    for (const Stranger *stranger = strangers->all; stranger; stranger = stranger->next) {
        /* Its thread then finds the connection ended. */
        if (access_is_overdue(limits, now - stranger->arrived_ms))
            shutdown(stranger->socket, SHUT_RDWR);
    }
    uv_mutex_unlock(&strangers->lock);
}
