/* The HTTP port: the debugger, /metrics and /healthz. Each of its connections has a thread of its
 * own, so neither the games nor a health check wait for a replay. */
#ifndef THICKETD_HTTP_H
#define THICKETD_HTTP_H

#include "base/access.h"
#include "worlds/service.h"

typedef struct Http Http;

/* Serves nothing until http_listen. */
Http *http_create(Service *service, const Access *access, uv_loop_t *loop);

/* Logs its address, or why it cannot. With `--http off` it does nothing. */
bool http_listen(Http *http);

/* Ends the connections that have been pending too long. Call it every so often. */
void http_expire(Http *http);

/* On the loop, where `on_closed` is called once no request is left. */
void http_close(Http *http, void (*on_closed)(uv_loop_t *loop));

/* After the loop has ended. */
void http_destroy(Http *http);

#endif
