/* Keeps a connection to the daemon: finds it, shows the token, and tries again after a loss.
 * Only thk_link_wait ever waits. */
#ifndef THICKET_CLIENT_LINK_H
#define THICKET_CLIENT_LINK_H

#include <thicket/client.h>
#include <thicket/wire/rpc.h>

#include "route.h"
#include "stream.h"

typedef enum {
    THK_LINK_RESTING,
    THK_LINK_SEARCHING,
    THK_LINK_CONNECTING,
    THK_LINK_GREETING,
    THK_LINK_UP,
    THK_LINK_ENDED
} thk_link_state;

typedef struct {
    thk_link_state state;
    thk_error trouble; /* why it is not up; THK_OK until the first attempt has failed */
    bool reconnects;
    thk_stream stream;

    char *address, *ca_file;
    thk_endpoint endpoint;
    bool uses_tls;
    thk_buffer greeting; /* the hello request; empty without a token */

    thk_route_search *search;
    thk_route route;
    size_t next_address;
    int64_t deadline; /* of the rest, of the attempt, or of the alarm */
    int rest_ms;

    int timer;        /* expires when there is something to do besides the socket's events */
    int epoll;        /* watches the timer and the socket; -1 until the game asks for it */
    uint32_t watched; /* the socket's events there */
    thk_buffer arena;
} thk_link;

/* Starts to connect. On failure there is nothing to close. */
thk_status thk_link_open(thk_link *link, const thk_client_def *def, thk_error *error);
void thk_link_close(thk_link *link);

/* Ends it for good, unless it has already ended for another reason. */
void thk_link_end(thk_link *link, thk_status status, const char *reason);

/* Writes the stream's output, which may be added to only while the link is up. */
void thk_link_flush(thk_link *link);

typedef enum {
    THK_LINK_IDLE,
    THK_LINK_REPLY,
    THK_LINK_DURABLE, /* the notification, which fills `message` */
    THK_LINK_ALARM,
    THK_LINK_CAME_UP,
    THK_LINK_WENT_DOWN
} thk_link_event;

/* Asks for THK_LINK_ALARM within `delay_ms`. It does nothing unless the link is up, and a lost
 * connection cancels it. */
void thk_link_set_alarm(thk_link *link, int delay_ms);

/* Does what has become possible, up to the next event. A reply fills `frame` and `message`, which
 * last until the next call. Without `may_read`, only bytes that have already been read count. */
thk_link_event thk_link_next(thk_link *link, bool may_read, thk_frame *frame,
                             thk_daemon_message *message);

/* A time on the monotonic clock, in nanoseconds; a negative timeout gives one that never comes. */
int64_t thk_link_deadline(int timeout_ms);

/* Sleeps until thk_link_next has something to do. False if it hasn't by the deadline. */
bool thk_link_wait(thk_link *link, int64_t deadline);

/* Readable when thk_link_next has something to do. -1, with errno, if it cannot be created. */
int thk_link_fd(thk_link *link);

#endif
