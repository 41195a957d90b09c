#include "http/request_check.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <strings.h>

enum { MOST_HOST_BYTES = 255 };

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Another site can point its own host name at this machine, and then read from this port (DNS
 * rebinding). So the name is checked. The port is not, because tunnels change it. */
static bool is_own_host(const Config *config, const Access *access, const char *host) {
    size_t size = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (size == 0 || size > MOST_HOST_BYTES || size > strlen(host)) return false;
    const char *port = host + size;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")])) return false;

    char with_port[MOST_HOST_BYTES + sizeof ":0"];
    snprintf(with_port, sizeof with_port, "%.*s:0", (int)size, host);
    thk_address address;
    if (thk_address_parse(with_port, &address, &(thk_error){0}) == THK_OK &&
        (thk_address_is_local(&address) || !thk_address_is_local(&config->http)))
        return true;
    const char *name = config->http_host;
    if (name && strlen(name) == size && strncasecmp(name, host, size) == 0) return true;
    return access->tls && host[0] != '.' &&
           X509_check_host(SSL_CTX_get0_certificate(access->tls), host, size, 0, NULL) == 1;
}

static bool is_from_another_site(struct MHD_Connection *connection, const char *host) {
    const char *origin = header(connection, "Origin");
    const char *origin_host = origin ? strstr(origin, "://") : NULL;
    if (origin && (!origin_host || strcasecmp(origin_host + 3, host) != 0)) return true;
    /* Browsers fetch images and scripts without an Origin header. A plain link to the page is
     * allowed. */
    const char *site = header(connection, "Sec-Fetch-Site");
    const char *use = header(connection, "Sec-Fetch-Dest");
    return site && strcmp(site, "same-origin") != 0 && !(use && strcmp(use, "document") == 0);
}

/* Programs send the token as a bearer token, and browsers send it as a password. */
static bool has_token(const Access *access, struct MHD_Connection *connection) {
    static const char bearer[] = "Bearer ";
    const char *token = header(connection, "Authorization");
    char *user = NULL, *password = NULL;
    if (token && strncasecmp(token, bearer, sizeof bearer - 1) == 0) {
        token += sizeof bearer - 1;
    } else {
        user = MHD_basic_auth_get_username_password(connection, &password);
        token = password;
    }
    thk_status status =
        access_check(access, token ? thk_string(token) : thk_nil(), &(thk_error){0});
    MHD_free(user);
    MHD_free(password);
    return status == THK_OK;
}

Refusal http_check_request(const Config *config, const Access *access,
                           struct MHD_Connection *connection, const char *method) {
    const char *host = header(connection, "Host");
    if (!host || !is_own_host(config, access, host))
        return (Refusal){MHD_HTTP_FORBIDDEN,
                         "the Host is not this daemon's; --http-host gives it a name\n"};
    if (is_from_another_site(connection, host))
        return (Refusal){MHD_HTTP_FORBIDDEN, "requests from other sites are refused\n"};
    if (!has_token(access, connection))
        return (Refusal){MHD_HTTP_UNAUTHORIZED,
                         "this daemon needs its token, as a password or a bearer token\n"};
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return (Refusal){MHD_HTTP_METHOD_NOT_ALLOWED, "this port is read-only\n"};
    return (Refusal){0};
}
