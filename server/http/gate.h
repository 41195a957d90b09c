/* Which HTTP requests are served at all. */
#ifndef THICKETD_HTTP_GATE_H
#define THICKETD_HTTP_GATE_H

#include <microhttpd.h>

#include "access.h"

typedef struct {
    unsigned status; /* 0 if the request may pass */
    const char *reason;
} Refusal;

Refusal gate_check(const Config *config, const Access *access, struct MHD_Connection *connection,
                   const char *method);

#endif
