/* Which HTTP requests are served at all. */
#ifndef THICKETD_HTTP_REQUEST_CHECK_H
#define THICKETD_HTTP_REQUEST_CHECK_H

#include <microhttpd.h>

#include "base/access.h"

typedef struct {
    unsigned status; /* 0 if the request may pass */
    const char *reason;
} Refusal;

Refusal http_check_request(const Config *config, const Access *access,
                           struct MHD_Connection *connection, const char *method);

#endif
