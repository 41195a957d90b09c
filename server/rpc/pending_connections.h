/* The connections that are not being served, because they have not shown the token yet or have been
 * refused. They are counted by host. So when one host opens too many, only connections of that host
 * are closed. */
#ifndef THICKETD_PENDING_CONNECTIONS_H
#define THICKETD_PENDING_CONNECTIONS_H

#include <thicket/wire/address.h>

typedef struct PendingHost PendingHost;

/* Part of a connection. All zero is not pending. */
typedef struct PendingConnection {
    void *connection;
    PendingHost *host;
    struct PendingConnection *prev, *next;
} PendingConnection;

/* All zero is empty. */
typedef struct {
    PendingHost *hosts;
    size_t count;
} PendingConnections;

void pending_add(PendingConnections *pending, PendingConnection *entry, void *connection,
                 const thk_address *peer);

/* Does nothing for an entry that is not pending. */
void pending_remove(PendingConnections *pending, PendingConnection *entry);

/* The oldest connection of the host that has the most. There must be one. */
void *pending_first_to_close(const PendingConnections *pending);

#endif
