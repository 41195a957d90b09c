/* Keeps a connection to the daemon: resolves the address, sends the token, and reconnects after a
 * loss. Only thk_connection_wait blocks. */
#ifndef THICKET_CLIENT_CONNECTION_H
#define THICKET_CLIENT_CONNECTION_H

#include <thicket/client.h>
#include <thicket/wire/rpc.h>

#include "resolver.h"
#include "stream.h"

typedef enum {
    THK_CONNECTION_BACKING_OFF,
    THK_CONNECTION_RESOLVING,
    THK_CONNECTION_CONNECTING,
    THK_CONNECTION_AUTHENTICATING,
    THK_CONNECTION_UP,
    THK_CONNECTION_ENDED
} thk_connection_state;

typedef struct {
    thk_connection_state state;
    thk_error failure; /* why the connection is not up; THK_OK until an attempt has failed */
    bool reconnects;
    thk_stream stream;

    char *address, *ca_file;
    thk_endpoint endpoint;
    bool uses_tls;
    thk_buffer hello; /* the hello request; empty without a token */

    thk_resolver *resolver;
    thk_resolution resolution;
    size_t next_address;
    int64_t deadline; /* of the backoff, of the attempt, or of the alarm */
    int backoff_ms;

    int timer;        /* expires when there is something to do besides the socket's events */
    int epoll;        /* watches the timer and the socket; -1 until the game asks for it */
    uint32_t watched; /* the socket's events that `epoll` watches */
    thk_buffer arena;
} thk_connection;

/* Starts to connect. On failure there is nothing to close. */
thk_status thk_connection_open(thk_connection *connection, const thk_client_def *def,
                               thk_error *error);
void thk_connection_close(thk_connection *connection);

/* Ends the connection permanently, unless it has already ended for another reason. */
void thk_connection_end(thk_connection *connection, thk_status status, const char *reason);

/* Writes the stream's output, which may be added to only while the connection is up. */
void thk_connection_flush(thk_connection *connection);

typedef enum {
    THK_CONNECTION_IDLE,
    THK_CONNECTION_REPLY,
    THK_CONNECTION_DURABLE, /* the notification, which fills `message` */
    THK_CONNECTION_ALARM,
    THK_CONNECTION_CAME_UP,
    THK_CONNECTION_WENT_DOWN
} thk_connection_event;

/* Asks for THK_CONNECTION_ALARM within `delay_ms`. It does nothing unless the connection is up, and
 * a lost connection cancels it. */
void thk_connection_set_alarm(thk_connection *connection, int delay_ms);

/* Does the work that is possible without blocking, up to the next event. A reply fills `frame` and
 * `message`, which last until the next call. Without `may_read`, only bytes that have already been
 * read are used. */
thk_connection_event thk_connection_next(thk_connection *connection, bool may_read,
                                         thk_frame *frame, thk_daemon_message *message);

/* A time on the monotonic clock, in nanoseconds; a negative timeout gives one that never comes. */
int64_t thk_connection_deadline(int timeout_ms);

/* Sleeps until thk_connection_next has something to do. False if it hasn't by the deadline. */
bool thk_connection_wait(thk_connection *connection, int64_t deadline);

/* Readable when thk_connection_next has something to do. -1, with errno, if it cannot be created.
 */
int thk_connection_fd(thk_connection *connection);

#endif
