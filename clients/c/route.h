/* The slow part of reaching a daemon: looking its name up, and loading the certificates to trust.
 * It runs in a thread of its own, so that it holds up no frame. */
#ifndef THICKET_CLIENT_ROUTE_H
#define THICKET_CLIENT_ROUTE_H

#include <thicket/wire/address.h>
#include <thicket/wire/tls.h>

enum { THK_MAX_ROUTE_ADDRESSES = 8 };

typedef struct {
    thk_address addresses[THK_MAX_ROUTE_ADDRESSES];
    size_t count;
    thk_tls_context *tls; /* if it was asked for; the receiver frees it */
    thk_error error;      /* THK_CONNECTION if another try may do better */
} thk_route;

typedef struct thk_route_search thk_route_search;

/* Makes the timerfd `timer` expire when it is done. `ca_file` is copied, and may be NULL. */
thk_route_search *thk_route_search_start(const thk_endpoint *endpoint, bool load_tls,
                                         const char *ca_file, int timer);

/* False while it is still running. Otherwise fills `route`, and the search is gone. */
bool thk_route_search_finish(thk_route_search *search, thk_route *route);

/* Does not wait for a name server. Afterwards `timer` may be closed. */
void thk_route_search_abandon(thk_route_search *search);

#endif
