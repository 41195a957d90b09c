#include "resolver.h"

#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>

struct thk_resolver {
    thk_endpoint endpoint;
    bool load_tls;
    int timer;
    thk_resolution resolution; /* the thread's, until `is_done` */
    atomic_bool is_done;
    atomic_int references;
    /* Held while the thread uses OpenSSL or the timer, so that it uses neither once abandoned. */
    pthread_mutex_t lock;
    bool is_abandoned;
    char ca_file[]; /* empty for the system's */
};

static void release(thk_resolver *resolver) {
    if (atomic_fetch_sub(&resolver->references, 1) > 1) return;
    pthread_mutex_destroy(&resolver->lock);
    free(resolver);
}

static void look_up(const thk_endpoint *endpoint, thk_resolution *resolution) {
    if (thk_endpoint_address(endpoint, &resolution->addresses[0])) {
        resolution->count = 1;
        return;
    }
    char port[8];
    snprintf(port, sizeof port, "%u", endpoint->port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(endpoint->host, port, &hints, &found);
    if (status != 0) {
        thk_wire_fail(&resolution->error, THK_CONNECTION, "%s", gai_strerror(status));
        return;
    }
    for (struct addrinfo *at = found; at && resolution->count < THK_MAX_RESOLVED_ADDRESSES;
         at = at->ai_next)
        memcpy(&resolution->addresses[resolution->count++], at->ai_addr, at->ai_addrlen);
    freeaddrinfo(found);
}

static void signal_done(thk_resolver *resolver) {
    atomic_store(&resolver->is_done, true);
    timerfd_settime(resolver->timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
}

static void *run(void *argument) {
    thk_resolver *resolver = argument;
    thk_resolution *resolution = &resolver->resolution;
    look_up(&resolver->endpoint, resolution);
    pthread_mutex_lock(&resolver->lock);
    if (!resolver->is_abandoned) {
        if (resolver->load_tls) {
            const char *ca_file = resolver->ca_file[0] ? resolver->ca_file : NULL;
            resolution->tls = thk_tls_client_context(ca_file, &resolution->error);
            thk_tls_leave_thread();
        }
        signal_done(resolver);
    }
    pthread_mutex_unlock(&resolver->lock);
    release(resolver);
    return NULL;
}

/* The thread blocks all signals, so that they reach the game's own threads. */
static int start_thread(thk_resolver *resolver) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int status = pthread_create(&thread, NULL, run, resolver);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 ? pthread_detach(thread) : status;
}

thk_resolver *thk_resolver_start(const thk_endpoint *endpoint, bool load_tls, const char *ca_file,
                                 int timer) {
    size_t size = ca_file ? strlen(ca_file) : 0;
    thk_resolver *resolver = thk_wire_allocate(sizeof *resolver + size + 1);
    if (ca_file) memcpy(resolver->ca_file, ca_file, size + 1);
    resolver->endpoint = *endpoint;
    resolver->load_tls = load_tls;
    resolver->timer = timer;
    atomic_init(&resolver->references, 2);
    pthread_mutex_init(&resolver->lock, NULL);
    int status = start_thread(resolver);
    if (status != 0) {
        thk_wire_fail(&resolver->resolution.error, THK_CONNECTION, "cannot start a thread: %s",
                      strerror(status));
        atomic_store(&resolver->references, 1);
        signal_done(resolver);
    }
    return resolver;
}

/* Afterwards the thread touches nothing but its own reference. */
static void detach_from_thread(thk_resolver *resolver) {
    pthread_mutex_lock(&resolver->lock);
    resolver->is_abandoned = true;
    pthread_mutex_unlock(&resolver->lock);
}

bool thk_resolver_finish(thk_resolver *resolver, thk_resolution *resolution) {
    if (!atomic_load(&resolver->is_done)) return false;
    detach_from_thread(resolver);
    *resolution = resolver->resolution;
    release(resolver);
    return true;
}

void thk_resolver_abandon(thk_resolver *resolver) {
    detach_from_thread(resolver);
    thk_tls_context_free(resolver->resolution.tls);
    release(resolver);
}
