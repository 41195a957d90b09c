/* How an HTTP thread gets at what belongs to the loop. */
#ifndef THICKETD_HTTP_ERRAND_H
#define THICKETD_HTTP_ERRAND_H

#include <uv.h>

typedef struct Errand Errand;
struct Errand {
    void (*start)(Errand *errand); /* on the loop; sees that errand_finish follows */
    void *context;
    uv_sem_t finished;
    Errand *next;
};

typedef struct {
    uv_async_t bell;
    uv_mutex_t lock;
    Errand *waiting; /* guarded by the lock */
} Errands;

void errands_open(Errands *errands, uv_loop_t *loop);
/* On the loop, once no thread can send another. */
void errands_close(Errands *errands);

/* Off the loop. Returns once the errand has finished. */
void errand_send(Errands *errands, void (*start)(Errand *errand), void *context);
/* Neither the errand nor its context may be touched afterwards. */
void errand_finish(Errand *errand);

#endif
