#include "errand.h"

#include <thicket/wire/buffer.h>
#include <utlist.h>

static void on_bell(uv_async_t *bell) {
    Errands *errands = bell->data;
    uv_mutex_lock(&errands->lock);
    Errand *taken = errands->waiting, *errand, *following;
    errands->waiting = NULL;
    uv_mutex_unlock(&errands->lock);
    LL_FOREACH_SAFE(taken, errand, following) errand->start(errand);
}

void errands_open(Errands *errands, uv_loop_t *loop) {
    if (uv_mutex_init(&errands->lock) || uv_async_init(loop, &errands->bell, on_bell))
        thk_wire_out_of_memory();
    errands->bell.data = errands;
}

void errands_close(Errands *errands) {
    uv_close((uv_handle_t *)&errands->bell, NULL);
    uv_mutex_destroy(&errands->lock);
}

void errand_send(Errands *errands, void (*start)(Errand *errand), void *context) {
    Errand errand = {.start = start, .context = context};
    if (uv_sem_init(&errand.finished, 0)) thk_wire_out_of_memory();
    uv_mutex_lock(&errands->lock);
    LL_APPEND(errands->waiting, &errand);
    uv_mutex_unlock(&errands->lock);
    uv_async_send(&errands->bell);
    uv_sem_wait(&errand.finished);
    uv_sem_destroy(&errand.finished);
}

void errand_finish(Errand *errand) { uv_sem_post(&errand->finished); }
