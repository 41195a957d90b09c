#include "route.h"

#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>

struct thk_route_search {
    thk_endpoint endpoint;
    bool load_tls;
    int timer;
    thk_route route; /* the thread's, until `is_done` */
    atomic_bool is_done;
    atomic_int holders;
    /* Held while the thread uses OpenSSL or the timer, so that it uses neither once abandoned. */
    pthread_mutex_t lock;
    bool is_abandoned;
    char ca_file[]; /* empty for the system's */
};

static void release(thk_route_search *search) {
    if (atomic_fetch_sub(&search->holders, 1) > 1) return;
    pthread_mutex_destroy(&search->lock);
    free(search);
}

static void look_up(const thk_endpoint *endpoint, thk_route *route) {
    if (thk_endpoint_address(endpoint, &route->addresses[0])) {
        route->count = 1;
        return;
    }
    char port[8];
    snprintf(port, sizeof port, "%u", endpoint->port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(endpoint->host, port, &hints, &found);
    if (status != 0) {
        thk_wire_fail(&route->error, THK_CONNECTION, "%s", gai_strerror(status));
        return;
    }
    for (struct addrinfo *at = found; at && route->count < THK_MAX_ROUTE_ADDRESSES;
         at = at->ai_next)
        memcpy(&route->addresses[route->count++], at->ai_addr, at->ai_addrlen);
    freeaddrinfo(found);
}

static void announce(thk_route_search *search) {
    atomic_store(&search->is_done, true);
    timerfd_settime(search->timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
}

static void *run(void *argument) {
    thk_route_search *search = argument;
    thk_route *route = &search->route;
    look_up(&search->endpoint, route);
    pthread_mutex_lock(&search->lock);
    if (!search->is_abandoned) {
        if (search->load_tls) {
            const char *ca_file = search->ca_file[0] ? search->ca_file : NULL;
            route->tls = thk_tls_client_context(ca_file, &route->error);
            thk_tls_leave_thread();
        }
        announce(search);
    }
    pthread_mutex_unlock(&search->lock);
    release(search);
    return NULL;
}

/* The game's signals are for the game's own threads. */
static int start_thread(thk_route_search *search) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int status = pthread_create(&thread, NULL, run, search);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 ? pthread_detach(thread) : status;
}

thk_route_search *thk_route_search_start(const thk_endpoint *endpoint, bool load_tls,
                                         const char *ca_file, int timer) {
    size_t size = ca_file ? strlen(ca_file) : 0;
    thk_route_search *search = thk_wire_allocate(sizeof *search + size + 1);
    if (ca_file) memcpy(search->ca_file, ca_file, size + 1);
    search->endpoint = *endpoint;
    search->load_tls = load_tls;
    search->timer = timer;
    atomic_init(&search->holders, 2);
    pthread_mutex_init(&search->lock, NULL);
    int status = start_thread(search);
    if (status != 0) {
        thk_wire_fail(&search->route.error, THK_CONNECTION, "cannot start a thread: %s",
                      strerror(status));
        atomic_store(&search->holders, 1);
        announce(search);
    }
    return search;
}

/* Afterwards the thread touches nothing but its own reference. */
static void part_from_thread(thk_route_search *search) {
    pthread_mutex_lock(&search->lock);
    search->is_abandoned = true;
    pthread_mutex_unlock(&search->lock);
}

bool thk_route_search_finish(thk_route_search *search, thk_route *route) {
    if (!atomic_load(&search->is_done)) return false;
    part_from_thread(search);
    *route = search->route;
    release(search);
    return true;
}

void thk_route_search_abandon(thk_route_search *search) {
    part_from_thread(search);
    thk_tls_context_free(search->route.tls);
    release(search);
}
