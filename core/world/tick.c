#include "world/tick.h"

thk_workspace *thk_workspace_create(void) { return memory_zeroed(sizeof(thk_workspace)); }

void thk_workspace_destroy(thk_workspace *workspace) {
    if (!workspace) return;
    scratch_free(&workspace->temporaries);
    scratch_free(&workspace->results);
    free(workspace->outbox.cancels.items);
    free(workspace->outbox.starts.items);
    free(workspace->outbox.faults.items);
    free(workspace->outbox.writes.items);
    free(workspace->locals.items);
    free(workspace->rejections.items);
    free(workspace);
}

void workspace_begin(thk_workspace *workspace, thk_world *world) {
    scratch_reset(&workspace->temporaries);
    scratch_reset(&workspace->results);
    Outbox *outbox = &workspace->outbox;
    outbox->cancels.count = outbox->starts.count = outbox->faults.count = outbox->writes.count = 0;
    workspace->rejections.count = workspace->rejections_omitted = 0;
    RESERVE(workspace->locals, world->brain->local_count);

    Tick *tick = &workspace->tick;
    tick->world = world;
    tick->entities = &world->entities;
    tick->now = world->now;
    tick->outbox = outbox;
    tick->temporaries = &workspace->temporaries;
    tick->results = &workspace->results;
    tick->locals = workspace->locals.items;
}

void tick_fail(Tick *tick, Lanes lanes, const Site *site, const char *message) {
    FOR_EACH_LANE (lane, lanes & ~tick->error) tick->faults[lane] = (Fault){site, message};
    tick->error |= lanes;
}

void tick_run_dry(Tick *tick, unsigned lane, const Site *site) {
    tick->fuel[lane] = 0;
    tick_fail(tick, lane_bit(lane), site,
              scratch_format(tick->temporaries, "out of fuel: one think may do %d units of work",
                             FUEL_PER_THINK));
}
