#include "worlds/tick_workers.h"

enum {
    /* Settling is serial, and each worker has its own scratch memory. So more gain little. */
    MOST_WORKERS = 8,
    /* A shorter think loses as much to waking a thread and to moving its data as it gains. */
    WORTH_SHARING_NS = 500 * 1000,
    /* This many agents are worth sharing, even if the world's last think was short. */
    MANY_AGENTS = 50000
};

TaskPool *tick_workers_create_pool(const Config *config, Scheduler *scheduler) {
    uint32_t workers = uv_available_parallelism();
    if (workers > config->threads) workers = config->threads;
    if (workers > MOST_WORKERS) workers = MOST_WORKERS;
    return task_pool_create(workers - 1, scheduler);
}

/* A daemon whose threads are all busy with other requests shares nothing. */
bool tick_workers_begin(Service *service, const World *world, size_t agents,
                        thk_workspace *workspace) {
    if (!world->thinks_long && agents < MANY_AGENTS) return false;
    thk_workers workers =
        task_pool_workers(service->task_pool, 1 + scheduler_count_free_threads(service->scheduler));
    workers.least_agents = world->thinks_long ? 0 : MANY_AGENTS;
    thk_workspace_use_workers(workspace, &workers);
    return workers.count > 1;
}

/* A think that was shared would have taken about twice as long alone, or longer. */
void tick_workers_end(World *world, thk_workspace *workspace, bool had_threads, uint64_t think_ns) {
    world->thinks_long = (had_threads ? 2 : 1) * think_ns >= WORTH_SHARING_NS;
    if (had_threads) thk_workspace_use_workers(workspace, &(thk_workers){0});
}
