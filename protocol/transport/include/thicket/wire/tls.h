/* TLS between buffers, for either end. It touches no socket, so it never waits. */
#ifndef THICKET_WIRE_TLS_H
#define THICKET_WIRE_TLS_H

#include <thicket/data.h>
#include <thicket/wire/buffer.h>

/* One end's certificates. Its sessions keep it alive. */
typedef struct ssl_ctx_st thk_tls_context;
typedef struct ssl_st thk_tls;

/* The first byte that a TLS client sends, and that no request starts with. */
enum { THK_TLS_FIRST_BYTE = 0x16 };

/* These read PEM files, and return NULL with `error` on failure. Without `ca_file` a client trusts
 * the system's authorities. */
thk_tls_context *thk_tls_server_context(const char *chain_file, const char *key_file,
                                        thk_error *error);
thk_tls_context *thk_tls_client_context(const char *ca_file, thk_error *error);
void thk_tls_context_free(thk_tls_context *context);

/* Frees what OpenSSL keeps for the calling thread, without waiting for the thread to end. */
void thk_tls_leave_thread(void);

thk_tls *thk_tls_accept(thk_tls_context *context);

/* Appends the opening message to `outgoing`. The peer's certificate must be for `host`, a name or
 * a numeric address. */
thk_tls *thk_tls_connect(thk_tls_context *context, const char *host, thk_buffer *outgoing);

/* Accepts NULL. */
void thk_tls_free(thk_tls *tls);

bool thk_tls_is_established(const thk_tls *tls);

/* Whether the peer has said that it will send no more. */
bool thk_tls_has_ended(const thk_tls *tls);

/* Takes bytes from the peer, and appends what they hold to `plain` and what must be sent back to
 * `outgoing`. A certificate that isn't accepted is THK_UNAUTHORIZED. After any failure the session
 * can only be freed. */
thk_status thk_tls_receive(thk_tls *tls, const char *bytes, size_t size, thk_buffer *plain,
                           thk_buffer *outgoing, thk_error *error);

/* Appends the bytes, encrypted, to `outgoing`. False if the session cannot carry them. */
bool thk_tls_send(thk_tls *tls, const char *bytes, size_t size, thk_buffer *outgoing);

/* Appends close_notify to `outgoing`, which tells the peer that nothing was cut off. It appends
 * nothing before the handshake is over, after a failure, or when it is called again. */
void thk_tls_end(thk_tls *tls, thk_buffer *outgoing);

#endif
