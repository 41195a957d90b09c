/* Lets an HTTP thread run a function on the loop, and wait for it. */
#ifndef THICKETD_LOOP_CALL_H
#define THICKETD_LOOP_CALL_H

#include <uv.h>

typedef struct LoopCall LoopCall;
struct LoopCall {
    void (*start)(LoopCall *call); /* on the loop; sees that loop_call_finish follows */
    void *context;
    uv_sem_t finished;
    LoopCall *next;
};

typedef struct {
    uv_async_t wakeup;
    uv_mutex_t lock;
    LoopCall *waiting; /* guarded by the lock */
} LoopCalls;

void loop_calls_open(LoopCalls *loop_calls, uv_loop_t *loop);
/* On the loop, once no thread can send another. */
void loop_calls_close(LoopCalls *loop_calls);

/* Off the loop. Returns once the call has finished. */
void loop_call_run(LoopCalls *loop_calls, void (*start)(LoopCall *call), void *context);
/* Neither the call nor its context may be touched afterwards. */
void loop_call_finish(LoopCall *call);

#endif
