/* HOST:PORT, as the daemon and its clients write it. */
#ifndef THICKET_WIRE_ADDRESS_H
#define THICKET_WIRE_ADDRESS_H

#include <netinet/in.h>
#include <sys/socket.h>
#include <thicket/wire/text.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} thk_address;

/* An address as it is written, whose host may be a name. */
typedef struct {
    char host[256]; /* without brackets */
    uint16_t port;
} thk_endpoint;

/* Reads "NAME:PORT", "IPV4:PORT" or "[IPV6]:PORT". */
thk_status thk_endpoint_parse(const char *text, thk_endpoint *endpoint, thk_error *error);

/* False if the host is a name other than "localhost", which must be looked up. */
bool thk_endpoint_address(const thk_endpoint *endpoint, thk_address *address);

/* Reads "IPV4:PORT", "[IPV6]:PORT" or "localhost:PORT". It looks up no name, so it never waits. */
thk_status thk_address_parse(const char *text, thk_address *address, thk_error *error);

thk_wire_phrase thk_address_show(const thk_address *address);
socklen_t thk_address_size(const thk_address *address);
bool thk_address_is_loopback(const thk_address *address);

#endif
