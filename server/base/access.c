#include "base/access.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <thicket/wire/token.h>

#include "base/log.h"

_Static_assert(DIGEST_BYTES == SHA256_DIGEST_LENGTH, "a digest is SHA-256");

enum { SHORT_TOKEN_BYTES = 16 };

static void digest(thk_value text, unsigned char *out) {
    if (!SHA256((const unsigned char *)text.as.text, text.count, out)) thk_wire_out_of_memory();
}

static void warn_if_public(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && (file.st_mode & S_IROTH))
        log_warning("every user of this machine can read %s", path);
}

static thk_status load_token(Access *access, const char *path, thk_error *error) {
    thk_token token;
    if (thk_token_read(path, &token, error)) return error->status;
    warn_if_public(path);
    if (strlen(token.text) < SHORT_TOKEN_BYTES)
        log_warning("a token of under %d bytes can be guessed", SHORT_TOKEN_BYTES);
    access->needs_token = true;
    digest(thk_string(token.text), access->token_digest);
    explicit_bzero(&token, sizeof token);
    return THK_OK;
}

static thk_status load(Access *access, const Config *config, thk_error *error) {
    if (config->token_file && load_token(access, config->token_file, error)) return error->status;
    if (!config->tls_cert) return THK_OK;
    access->tls = thk_tls_server_context(config->tls_cert, config->tls_key, error);
    if (!access->tls) return error->status;
    warn_if_public(config->tls_key);
    return THK_OK;
}

bool access_open(Access *access, const Config *config) {
    thk_error error;
    *access = (Access){0};
    if (load(access, config, &error)) {
        log_error("%s", error.message);
        return false;
    }
    if (!config_has_token_and_tls(config) &&
        !(thk_address_is_local(&config->listen) && thk_address_is_local(&config->http)))
        log_warning("the network is trusted; %s", access->needs_token
                                                      ? "whoever can watch it can read the token"
                                                      : "whoever can reach the port is served");
    return true;
}

void access_close(Access *access) {
    thk_tls_context_free(access->tls);
    access->tls = NULL;
}

thk_status access_check(const Access *access, thk_value token, thk_error *error) {
    if (!access->needs_token) return THK_OK;
    if (token.kind != THK_TEXT)
        return thk_wire_fail(error, THK_UNAUTHORIZED,
                             "this daemon needs a token, which the first request, hello, carries");
    /* All digests have the same length, so the time taken does not reveal the length of the token.
     */
    unsigned char given[DIGEST_BYTES];
    digest(token, given);
    if (CRYPTO_memcmp(given, access->token_digest, sizeof given) == 0) return THK_OK;
    return thk_wire_fail(error, THK_UNAUTHORIZED, "the token is wrong");
}
