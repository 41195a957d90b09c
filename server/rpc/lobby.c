#include "lobby.h"

#include <thicket/wire/hash_map.h>
#include <utlist.h>

/* One IPv6 machine commonly has a whole /64. */
enum { IPV6_PREFIX_BYTES = 8 };

typedef struct {
    unsigned char bytes[sizeof(struct in6_addr)];
} HostKey;

struct LobbyHost {
    HostKey key;
    Guest *guests; /* oldest first */
    size_t count;
    UT_hash_handle hh;
};

static HostKey key_of(const thk_address *peer) {
    HostKey key = {0};
    const struct in6_addr *v6 = &peer->v6.sin6_addr;
    if (peer->any.sa_family != AF_INET6)
        memcpy(key.bytes, &peer->v4.sin_addr, sizeof peer->v4.sin_addr);
    else memcpy(key.bytes, v6, IN6_IS_ADDR_V4MAPPED(v6) ? sizeof *v6 : IPV6_PREFIX_BYTES);
    return key;
}

void lobby_enter(Lobby *lobby, Guest *guest, void *connection, const thk_address *peer) {
    HostKey key = key_of(peer);
    LobbyHost *host;
    HASH_FIND(hh, lobby->hosts, &key, sizeof key, host);
    if (!host) {
        host = thk_wire_allocate(sizeof *host);
        host->key = key;
        HASH_ADD(hh, lobby->hosts, key, sizeof key, host);
    }
    *guest = (Guest){.connection = connection, .host = host};
    DL_APPEND(host->guests, guest);
    host->count++;
    lobby->count++;
}

void lobby_leave(Lobby *lobby, Guest *guest) {
    LobbyHost *host = guest->host;
    if (!host) return;
    DL_DELETE(host->guests, guest);
    guest->host = NULL;
    lobby->count--;
    if (--host->count > 0) return;
    HASH_DEL(lobby->hosts, host);
    free(host);
}

void *lobby_first_to_go(const Lobby *lobby) {
    const LobbyHost *fullest = lobby->hosts;
    for (const LobbyHost *host = fullest->hh.next; host; host = host->hh.next) {
        if (host->count > fullest->count) fullest = host;
    }
    return fullest->guests->connection;
}
