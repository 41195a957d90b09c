#include <thicket/wire/address.h>

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define UNIX_PREFIX "unix:"

static bool parse_port(const char *text, uint16_t *port) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    *port = (uint16_t)number;
    return isdigit((unsigned char)text[0]) && *end == '\0' && number <= UINT16_MAX;
}

static bool is_host_name(const char *host) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    /* To a certificate check, a leading dot would stand for any subdomain. */
    return host[0] != '.' && host[strspn(host, allowed)] == '\0';
}

static bool split(const char *text, thk_endpoint *endpoint) {
    const char *colon = strrchr(text, ':');
    size_t size = colon ? (size_t)(colon - text) : 0;
    if (size == 0 || size >= sizeof endpoint->host) return false;
    bool is_v6 = size > 2 && text[0] == '[' && text[size - 1] == ']';
    *endpoint = (thk_endpoint){0};
    memcpy(endpoint->host, text + is_v6, is_v6 ? size - 2 : size);
    bool has_host = is_v6 ? inet_pton(AF_INET6, endpoint->host, &(struct in6_addr){0}) == 1
                          : is_host_name(endpoint->host);
    return has_host && parse_port(colon + 1, &endpoint->port);
}

bool thk_is_unix_address(const char *text) {
    if (strncmp(text, UNIX_PREFIX, strlen(UNIX_PREFIX)) != 0) return false;
    const char *rest = text + strlen(UNIX_PREFIX);
    return rest[strspn(rest, "0123456789")] != '\0';
}

static thk_status parse_path(const char *path, thk_endpoint *endpoint, thk_error *error) {
    size_t size = strlen(path);
    if (size > THK_MAX_SOCKET_PATH_BYTES)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "the path of a Unix socket has at most %d bytes, and this one has %zu",
                             THK_MAX_SOCKET_PATH_BYTES, size);
    *endpoint = (thk_endpoint){.host = "localhost"};
    memcpy(endpoint->path, path, size + 1);
    return THK_OK;
}

thk_status thk_endpoint_parse(const char *text, thk_endpoint *endpoint, thk_error *error) {
    if (thk_is_unix_address(text)) return parse_path(text + strlen(UNIX_PREFIX), endpoint, error);
    if (split(text, endpoint)) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST,
                         "%s is no address: write NAME:PORT, IPV4:PORT, [IPV6]:PORT or unix:PATH",
                         thk_wire_show(thk_string(text)).text);
}

bool thk_endpoint_address(const thk_endpoint *endpoint, thk_address *address) {
    const char *host = strcmp(endpoint->host, "localhost") == 0 ? "127.0.0.1" : endpoint->host;
    memset(address, 0, sizeof *address);
    if (endpoint->path[0]) {
        address->local.sun_family = AF_UNIX;
        memcpy(address->local.sun_path, endpoint->path, sizeof endpoint->path);
        return true;
    }
    if (strchr(host, ':')) {
        address->v6.sin6_family = AF_INET6;
        address->v6.sin6_port = htons(endpoint->port);
        return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1;
    }
    address->v4.sin_family = AF_INET;
    address->v4.sin_port = htons(endpoint->port);
    return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
}

thk_status thk_address_parse(const char *text, thk_address *address, thk_error *error) {
    thk_endpoint endpoint;
    if (split(text, &endpoint) && thk_endpoint_address(&endpoint, address)) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST,
                         "%s is no address: write IPV4:PORT, [IPV6]:PORT or localhost:PORT",
                         thk_wire_show(thk_string(text)).text);
}

thk_address_text thk_address_show(const thk_address *address) {
    thk_address_text phrase;
    char host[INET6_ADDRSTRLEN] = "";
    if (thk_address_is_unix(address)) {
        snprintf(phrase.text, sizeof phrase.text, UNIX_PREFIX "%.*s", THK_MAX_SOCKET_PATH_BYTES,
                 address->local.sun_path);
    } else if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        snprintf(phrase.text, sizeof phrase.text, "[%s]:%u", host, ntohs(address->v6.sin6_port));
    } else {
        inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        snprintf(phrase.text, sizeof phrase.text, "%s:%u", host, ntohs(address->v4.sin_port));
    }
    return phrase;
}

socklen_t thk_address_size(const thk_address *address) {
    if (thk_address_is_unix(address)) return sizeof address->local;
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

bool thk_address_is_local(const thk_address *address) {
    if (thk_address_is_unix(address)) return true;
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}
