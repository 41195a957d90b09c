/* What a client must show to be served, on any of the daemon's ports. */
#ifndef THICKETD_ACCESS_H
#define THICKETD_ACCESS_H

#include <thicket/wire/tls.h>

#include "base/config.h"

enum { DIGEST_BYTES = 32 };

/* Constant once it is open, so any thread may read it. */
typedef struct {
    thk_tls_context *tls; /* NULL without --tls-cert */
    bool needs_token;
    unsigned char token_digest[DIGEST_BYTES]; /* the token itself is not kept */
} Access;

/* Reads the token and the certificate. Logs why if it fails, and then there is nothing to close. */
bool access_open(Access *access, const Config *config);
void access_close(Access *access);

/* Whether a new connection is pending: it has a handshake to finish, or a token to show. */
static inline bool access_screens(const Access *access) {
    return access->tls || access->needs_token;
}

/* For one that has been pending this long since it opened, whatever it has sent meanwhile. */
static inline bool access_is_overdue(const Limits *limits, uint64_t pending_ms) {
    return pending_ms >= (uint64_t)limits->hello_seconds * 1000;
}

/* `token` is whatever the client sent, or nil. The time taken tells nothing of the right one, and
 * the error quotes neither. */
thk_status access_check(const Access *access, thk_value token, thk_error *error);

#endif
