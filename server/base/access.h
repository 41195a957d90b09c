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

/* Reads the token and the certificate. After a failure it has logged the cause, and there is
 * nothing to close. */
bool access_open(Access *access, const Config *config);
void access_close(Access *access);

/* Whether a new connection is pending: it has a handshake to finish, or a token to show. */
static inline bool access_needs_handshake(const Access *access) {
    return access->tls || access->needs_token;
}

/* Whether a connection that has been pending for this long must be closed, whatever it has sent. */
static inline bool access_is_overdue(const Limits *limits, uint64_t pending_ms) {
    return pending_ms >= (uint64_t)limits->hello_seconds * 1000;
}

/* `token` is whatever the client sent, or nil. The time taken reveals nothing about the right
 * token, and the error quotes neither token. */
thk_status access_check(const Access *access, thk_value token, thk_error *error);

#endif
