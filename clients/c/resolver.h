/* Looks up the daemon's name, and loads the certificates to trust. Both can be slow, so they run in
 * a thread of their own and never delay the game. */
#ifndef THICKET_CLIENT_RESOLVER_H
#define THICKET_CLIENT_RESOLVER_H

#include <thicket/wire/address.h>
#include <thicket/wire/tls.h>

enum { THK_MAX_RESOLVED_ADDRESSES = 8 };

typedef struct {
    thk_address addresses[THK_MAX_RESOLVED_ADDRESSES];
    size_t count;
    thk_tls_context *tls; /* if it was asked for; the receiver frees it */
    thk_error error;      /* THK_CONNECTION if another try may do better */
} thk_resolution;

typedef struct thk_resolver thk_resolver;

/* Starts the thread, which makes the timerfd `timer` expire when it is done. `ca_file` is copied,
 * and may be NULL. */
thk_resolver *thk_resolver_start(const thk_endpoint *endpoint, bool load_tls, const char *ca_file,
                                 int timer);

/* Returns false while the thread is running. Otherwise fills `resolution` and frees the resolver.
 */
bool thk_resolver_finish(thk_resolver *resolver, thk_resolution *resolution);

/* Frees the resolver without waiting for a name server. Afterwards `timer` may be closed. */
void thk_resolver_abandon(thk_resolver *resolver);

#endif
