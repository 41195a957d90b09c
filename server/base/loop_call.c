#include "base/loop_call.h"

#include <thicket/wire/buffer.h>
#include <utlist.h>

static void on_wakeup(uv_async_t *wakeup) {
    LoopCalls *loop_calls = wakeup->data;
    uv_mutex_lock(&loop_calls->lock);
    LoopCall *taken = loop_calls->waiting, *call, *following;
    loop_calls->waiting = NULL;
    uv_mutex_unlock(&loop_calls->lock);
    LL_FOREACH_SAFE(taken, call, following) call->start(call);
}

void loop_calls_open(LoopCalls *loop_calls, uv_loop_t *loop) {
    if (uv_mutex_init(&loop_calls->lock) || uv_async_init(loop, &loop_calls->wakeup, on_wakeup))
        thk_wire_out_of_memory();
    loop_calls->wakeup.data = loop_calls;
}

void loop_calls_close(LoopCalls *loop_calls) {
    uv_close((uv_handle_t *)&loop_calls->wakeup, NULL);
    uv_mutex_destroy(&loop_calls->lock);
}

void loop_call_run(LoopCalls *loop_calls, void (*start)(LoopCall *call), void *context) {
    LoopCall call = {.start = start, .context = context};
    if (uv_sem_init(&call.finished, 0)) thk_wire_out_of_memory();
    uv_mutex_lock(&loop_calls->lock);
    LL_APPEND(loop_calls->waiting, &call);
    uv_mutex_unlock(&loop_calls->lock);
    uv_async_send(&loop_calls->wakeup);
    uv_sem_wait(&call.finished);
    uv_sem_destroy(&call.finished);
}

void loop_call_finish(LoopCall *call) { uv_sem_post(&call->finished); }
