/* Stands between one C client and a daemon on loopback, in a thread of its own. It reads whole
 * messages, so it can drop, change or refuse particular ones. */
#ifndef THICKET_TEST_MESSAGE_RELAY_H
#define THICKET_TEST_MESSAGE_RELAY_H

#include <pthread.h>
#include <stdatomic.h>
#include <thicket/wire/address.h>

/* A test may set the atomic members at any time. */
typedef struct {
    thk_address_text address;
    atomic_int daemon_port;
    atomic_bool withholds_durable;
    /* If not 0, the connection is cut in place of that many messages from now, in either direction.
     * Notifications do not count. */
    atomic_int cut_in;
    /* If not 0, each new connection sets `cut_in` to a random number from 1 to this. */
    atomic_int longest_connection;
    /* The next `refusals` requests for the tick `refused_seq` get error `storage` from the relay.
     * With `refused_seq` 0, attaches get it. */
    atomic_int refused_seq, refusals;
    /* If not 0, that tick's first column `hp` reaches the daemon as `hq`. */
    atomic_int garbled_seq;
    atomic_int cuts, ticks, attaches; /* counts of what it has done and passed on */

    int listener;
    unsigned seed;
    pthread_t thread;
} MessageRelay;

/* `relay` must be all zero. */
void relay_start(MessageRelay *relay);

/* The client must have closed. */
void relay_stop(MessageRelay *relay);

#endif
