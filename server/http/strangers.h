/* The HTTP connections that have yet to get a request through the gate. libmicrohttpd's own timeout
 * counts only silence, so their deadline is kept here. Any thread may call these. */
#ifndef THICKETD_HTTP_STRANGERS_H
#define THICKETD_HTTP_STRANGERS_H

#include <microhttpd.h>
#include <uv.h>

#include "config.h"

typedef struct Stranger Stranger;

typedef struct {
    uv_mutex_t lock;
    Stranger *all; /* guarded by the lock */
} Strangers;

void strangers_open(Strangers *strangers);
/* No connection may be left. */
void strangers_close(Strangers *strangers);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the Strangers as its context. */
void strangers_notify(void *context, struct MHD_Connection *connection, void **slot,
                      enum MHD_ConnectionNotificationCode event);

/* Lifts the connection's deadline, if it has one. */
void strangers_admit(Strangers *strangers, struct MHD_Connection *connection);

/* Ends those whose time is up. */
void strangers_expire(Strangers *strangers, const Limits *limits);

#endif
