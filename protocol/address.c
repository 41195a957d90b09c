#include <thicket/wire/address.h>

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_port(const char *text, in_port_t *port) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    *port = htons((uint16_t)number);
    return isdigit((unsigned char)text[0]) && *end == '\0' && number <= UINT16_MAX;
}

static bool parse(const char *text, thk_address *address) {
    char host[INET6_ADDRSTRLEN + 2];
    const char *colon = strrchr(text, ':');
    size_t size = colon ? (size_t)(colon - text) : 0;
    if (size == 0 || size >= sizeof host) return false;
    memcpy(host, text, size);
    host[size] = '\0';

    if (host[0] == '[' && host[size - 1] == ']') {
        host[size - 1] = '\0';
        address->v6.sin6_family = AF_INET6;
        return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1 &&
               parse_port(colon + 1, &address->v6.sin6_port);
    }
    const char *numeric = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    address->v4.sin_family = AF_INET;
    return inet_pton(AF_INET, numeric, &address->v4.sin_addr) == 1 &&
           parse_port(colon + 1, &address->v4.sin_port);
}

thk_status thk_address_parse(const char *text, thk_address *address, thk_error *error) {
    memset(address, 0, sizeof *address);
    if (parse(text, address)) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST,
                         "%s is no address: write IPV4:PORT, [IPV6]:PORT or localhost:PORT",
                         thk_wire_show(thk_string(text)).text);
}

thk_wire_phrase thk_address_show(const thk_address *address) {
    thk_wire_phrase phrase;
    char host[INET6_ADDRSTRLEN] = "";
    if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        snprintf(phrase.text, sizeof phrase.text, "[%s]:%u", host, ntohs(address->v6.sin6_port));
    } else {
        inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        snprintf(phrase.text, sizeof phrase.text, "%s:%u", host, ntohs(address->v4.sin_port));
    }
    return phrase;
}

socklen_t thk_address_size(const thk_address *address) {
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

bool thk_address_is_loopback(const thk_address *address) {
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}
