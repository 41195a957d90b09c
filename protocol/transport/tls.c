#include <thicket/wire/tls.h>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <thicket/wire/text.h>

/* OpenSSL's buffers never shrink, so they get one record's worth at a time. */
enum { RECORD_BYTES = 16 * 1024 };

static size_t next_piece(size_t left) { return left < RECORD_BYTES ? left : RECORD_BYTES; }

/* The earliest error is the cause. The queue is left empty, since a game may use OpenSSL too. */
static const char *take_reason(void) {
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code)) return strerror(ERR_GET_REASON(code));
    const char *reason = ERR_reason_error_string(code);
    return reason ? reason : "no reason is known";
}

/* ---- Contexts ---- */

static SSL_CTX *create_context(const SSL_METHOD *method) {
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(method);
    if (!context) thk_wire_out_of_memory();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    return context;
}

static SSL_CTX *refuse_file(SSL_CTX *context, const char *what, const char *path,
                            thk_error *error) {
    thk_wire_fail(error, THK_BAD_REQUEST, "cannot use %s as %s: %s", path, what, take_reason());
    SSL_CTX_free(context);
    return NULL;
}

thk_tls_context *thk_tls_server_context(const char *chain_file, const char *key_file,
                                        thk_error *error) {
    SSL_CTX *context = create_context(TLS_server_method());
    /* With an empty passphrase, a locked key is an error and not a prompt. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    if (SSL_CTX_use_certificate_chain_file(context, chain_file) != 1)
        return refuse_file(context, "a PEM certificate", chain_file, error);
    if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return refuse_file(context, "the certificate's unlocked PEM key", key_file, error);
    return context;
}

thk_tls_context *thk_tls_client_context(const char *ca_file, thk_error *error) {
    SSL_CTX *context = create_context(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (!ca_file) SSL_CTX_set_default_verify_paths(context);
    else if (SSL_CTX_load_verify_file(context, ca_file) != 1)
        return refuse_file(context, "PEM certificates to trust", ca_file, error);
    return context;
}

void thk_tls_context_free(thk_tls_context *context) { SSL_CTX_free(context); }

void thk_tls_leave_thread(void) { OPENSSL_thread_stop(); }

/* ---- Sessions ---- */

static SSL *create_session(SSL_CTX *context) {
    SSL *tls = SSL_new(context);
    BIO *in = BIO_new(BIO_s_mem()), *out = BIO_new(BIO_s_mem());
    if (!tls || !in || !out) thk_wire_out_of_memory();
    SSL_set_bio(tls, in, out);
    return tls;
}

static void take_output(SSL *tls, thk_buffer *outgoing) {
    size_t size = BIO_ctrl_pending(SSL_get_wbio(tls));
    if (size > 0) BIO_read(SSL_get_wbio(tls), thk_buffer_extend(outgoing, size), (int)size);
}

thk_tls *thk_tls_accept(thk_tls_context *context) {
    SSL *tls = create_session(context);
    SSL_set_accept_state(tls);
    return tls;
}

thk_tls *thk_tls_connect(thk_tls_context *context, const char *host, thk_buffer *outgoing) {
    SSL *tls = create_session(context);
    X509_VERIFY_PARAM *wanted = SSL_get0_param(tls);
    X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_ip_asc(wanted, host) != 1) {
        if (X509_VERIFY_PARAM_set1_host(wanted, host, 0) != 1) thk_wire_out_of_memory();
        SSL_set_tlsext_host_name(tls, host);
    }
    SSL_connect(tls);
    ERR_clear_error();
    take_output(tls, outgoing);
    return tls;
}

void thk_tls_free(thk_tls *tls) { SSL_free(tls); }

bool thk_tls_is_established(const thk_tls *tls) { return SSL_is_init_finished(tls); }

bool thk_tls_has_ended(const thk_tls *tls) { return SSL_get_shutdown(tls) & SSL_RECEIVED_SHUTDOWN; }

static bool decrypt(SSL *tls, thk_buffer *plain) {
    char record[RECORD_BYTES];
    int size;
    while ((size = SSL_read(tls, record, sizeof record)) > 0)
        thk_buffer_append(plain, record, (size_t)size);
    int why = SSL_get_error(tls, size);
    return why == SSL_ERROR_WANT_READ || why == SSL_ERROR_ZERO_RETURN;
}

static thk_status explain_failure(const SSL *tls, thk_error *error) {
    const char *reason = take_reason();
    long verdict = SSL_get_verify_result(tls);
    if (verdict == X509_V_OK) return thk_wire_fail(error, THK_CONNECTION, "TLS failed: %s", reason);
    return thk_wire_fail(error, THK_UNAUTHORIZED, "its certificate is not accepted: %s",
                         X509_verify_cert_error_string(verdict));
}

thk_status thk_tls_receive(thk_tls *tls, const char *bytes, size_t size, thk_buffer *plain,
                           thk_buffer *outgoing, thk_error *error) {
    ERR_clear_error();
    bool is_sound = true;
    for (size_t at = 0; is_sound && at < size && !thk_tls_has_ended(tls); at += RECORD_BYTES) {
        if (BIO_write(SSL_get_rbio(tls), bytes + at, (int)next_piece(size - at)) <= 0)
            thk_wire_out_of_memory();
        is_sound = decrypt(tls, plain);
    }
    take_output(tls, outgoing);
    return is_sound ? THK_OK : explain_failure(tls, error);
}

bool thk_tls_send(thk_tls *tls, const char *bytes, size_t size, thk_buffer *outgoing) {
    for (size_t at = 0; at < size; at += RECORD_BYTES) {
        if (SSL_write(tls, bytes + at, (int)next_piece(size - at)) <= 0) {
            ERR_clear_error();
            return false;
        }
        take_output(tls, outgoing);
    }
    return true;
}

void thk_tls_end(thk_tls *tls, thk_buffer *outgoing) {
    if (!thk_tls_is_established(tls) || (SSL_get_shutdown(tls) & SSL_SENT_SHUTDOWN)) return;
    SSL_shutdown(tls);
    ERR_clear_error();
    take_output(tls, outgoing);
}
