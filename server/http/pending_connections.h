/* The HTTP connections that have not had a request accepted yet. libmicrohttpd's own timeout
 * counts only silence, so their deadline is kept here. Any thread may call these. */
#ifndef THICKETD_HTTP_PENDING_CONNECTIONS_H
#define THICKETD_HTTP_PENDING_CONNECTIONS_H

#include <microhttpd.h>
#include <uv.h>

#include "base/config.h"

typedef struct HttpPendingConnection HttpPendingConnection;

typedef struct {
    uv_mutex_t lock;
    HttpPendingConnection *all; /* guarded by the lock */
} HttpPendingConnections;

void http_pending_open(HttpPendingConnections *pending);
/* No connection may be left. */
void http_pending_close(HttpPendingConnections *pending);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the HttpPendingConnections as its context. */
void http_pending_notify(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_ConnectionNotificationCode event);

/* Lifts the connection's deadline, if it has one. */
void http_pending_admit(HttpPendingConnections *pending, struct MHD_Connection *connection);

/* Ends the connections that have passed their deadline. */
void http_pending_expire(HttpPendingConnections *pending, const Limits *limits);

#endif
