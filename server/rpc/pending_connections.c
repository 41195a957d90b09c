#include "rpc/pending_connections.h"

#include <thicket/wire/hash_map.h>
#include <utlist.h>

/* One IPv6 machine commonly has a whole /64. */
enum { IPV6_PREFIX_BYTES = 8 };

typedef struct {
    unsigned char bytes[sizeof(struct in6_addr)];
} HostKey;

struct PendingHost {
    HostKey key;
    PendingConnection *entries; /* oldest first */
    size_t count;
    UT_hash_handle hh;
};

static HostKey key_of(const thk_address *peer) {
    HostKey key = {0};
    if (thk_address_is_unix(peer)) return key; /* all its clients are on this host */
    const struct in6_addr *v6 = &peer->v6.sin6_addr;
    if (peer->any.sa_family != AF_INET6)
        memcpy(key.bytes, &peer->v4.sin_addr, sizeof peer->v4.sin_addr);
    else memcpy(key.bytes, v6, IN6_IS_ADDR_V4MAPPED(v6) ? sizeof *v6 : IPV6_PREFIX_BYTES);
    return key;
}

void pending_add(PendingConnections *pending, PendingConnection *entry, void *connection,
                 const thk_address *peer) {
    HostKey key = key_of(peer);
    PendingHost *host;
    HASH_FIND(hh, pending->hosts, &key, sizeof key, host);
    if (!host) {
        host = thk_wire_allocate(sizeof *host);
        host->key = key;
        HASH_ADD(hh, pending->hosts, key, sizeof key, host);
    }
    *entry = (PendingConnection){.connection = connection, .host = host};
    DL_APPEND(host->entries, entry);
    host->count++;
    pending->count++;
}

void pending_remove(PendingConnections *pending, PendingConnection *entry) {
    PendingHost *host = entry->host;
    if (!host) return;
    DL_DELETE(host->entries, entry);
    entry->host = NULL;
    pending->count--;
    if (--host->count > 0) return;
    HASH_DEL(pending->hosts, host);
    free(host);
}

void *pending_first_to_close(const PendingConnections *pending) {
    const PendingHost *fullest = pending->hosts;
    for (const PendingHost *host = fullest->hh.next; host; host = host->hh.next) {
        if (host->count > fullest->count) fullest = host;
    }
    return fullest->entries->connection;
}
