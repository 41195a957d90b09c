/* HOST:PORT or unix:PATH, as the daemon and its clients write it. */
#ifndef THICKET_WIRE_ADDRESS_H
#define THICKET_WIRE_ADDRESS_H

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <thicket/wire/text.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local; /* a Unix socket, whose path is terminated */
} thk_address;

enum { THK_MAX_SOCKET_PATH_BYTES = sizeof((struct sockaddr_un){0}.sun_path) - 1 };

/* An address as it is written, whose host may be a name. */
typedef struct {
    char host[256]; /* without brackets; "localhost" for a Unix socket */
    uint16_t port;
    char path[THK_MAX_SOCKET_PATH_BYTES + 1]; /* of a Unix socket; otherwise empty */
} thk_endpoint;

/* Whether `text` has the form "unix:PATH". "unix:7411" does not: it is a port of the host "unix".
 */
bool thk_is_unix_address(const char *text);

/* Reads "NAME:PORT", "IPV4:PORT", "[IPV6]:PORT" or "unix:PATH". */
thk_status thk_endpoint_parse(const char *text, thk_endpoint *endpoint, thk_error *error);

/* False if the host is a name other than "localhost", which must be looked up. */
bool thk_endpoint_address(const thk_endpoint *endpoint, thk_address *address);

/* Reads "IPV4:PORT", "[IPV6]:PORT" or "localhost:PORT". It looks up no name, so it never waits. */
thk_status thk_address_parse(const char *text, thk_address *address, thk_error *error);

typedef struct {
    char text[sizeof "unix:" + THK_MAX_SOCKET_PATH_BYTES];
} thk_address_text;

thk_address_text thk_address_show(const thk_address *address);
socklen_t thk_address_size(const thk_address *address);

static inline bool thk_address_is_unix(const thk_address *address) {
    return address->any.sa_family == AF_UNIX;
}

/* Whether only this machine can reach it: a loopback address, or a Unix socket. */
bool thk_address_is_local(const thk_address *address);

#endif
