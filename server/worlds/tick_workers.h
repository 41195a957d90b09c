/* Decides how many threads think in a world's tick. */
#ifndef THICKETD_TICK_WORKERS_H
#define THICKETD_TICK_WORKERS_H

#include "worlds/service.h"

/* The service's pool, with a thread less than one tick may have. */
TaskPool *tick_workers_create_pool(const Config *config, Scheduler *scheduler);

/* Call these from the world's mailbox, before and after its tick. `think_ns` is 0 if the tick has
 * failed. The first returns whether the workspace has been lent threads. */
bool tick_workers_begin(Service *service, const World *world, size_t agents,
                        thk_workspace *workspace);
void tick_workers_end(World *world, thk_workspace *workspace, bool had_threads, uint64_t think_ns);

#endif
