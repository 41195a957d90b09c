/* The connections that are not being served: yet to say hello, or refused. They are counted apart
 * from the others, and by host, so that a flood pushes out only its own. */
#ifndef THICKETD_LOBBY_H
#define THICKETD_LOBBY_H

#include <thicket/wire/address.h>

typedef struct LobbyHost LobbyHost;

/* Part of a connection. All zero is outside the lobby. */
typedef struct Guest {
    void *connection;
    LobbyHost *host;
    struct Guest *prev, *next;
} Guest;

/* All zero is empty. */
typedef struct {
    LobbyHost *hosts;
    size_t count;
} Lobby;

void lobby_enter(Lobby *lobby, Guest *guest, void *connection, const thk_address *peer);

/* Does nothing for a guest that is outside. */
void lobby_leave(Lobby *lobby, Guest *guest);

/* The oldest connection of the host that has the most. The lobby must not be empty. */
void *lobby_first_to_go(const Lobby *lobby);

#endif
