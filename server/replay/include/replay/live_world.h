/* A world in memory, as a client knows it: the engine's state, and its seq and stored replies. */
#ifndef THICKET_REPLAY_LIVE_WORLD_H
#define THICKET_REPLAY_LIVE_WORLD_H

#include <thicket/core.h>
#include <thicket/wire/methods.h>
#include <thicket/wire/tick_reply.h>

#include <replay/resend.h>

/* All zero is no world. */
typedef struct {
    thk_world *state;
    ResendWindow resend;
} LiveWorld;

/* What one thread needs to tick, save or restore any world. */
typedef struct {
    const thk_registry *registry;
    size_t max_entities;
    ResendLimits resend_limits;
    thk_workspace *workspace;
    thk_tick_packer packer;
} TickResources;

void tick_resources_free(TickResources *resources);

typedef struct {
    thk_tick_output output; /* valid as for thk_world_tick */
    thk_value result;       /* packed, inside `out` */
    uint64_t reply_hash;    /* of `result` */
    thk_value searches;     /* the search log; valid like `output` */
    uint64_t apply_ns, think_ns;
} TickReport;

/* `packed` is what `params` were read from. */
TickIdentity tick_identity(const thk_params *params, thk_frame packed);

/* Runs a tick that resend_check has found new, and appends its result to `out`. After an error
 * nothing has changed, unless thk_world_is_incomplete says so. */
thk_status live_tick(LiveWorld *world, TickResources *resources, const thk_params *params,
                     TickIdentity identity, thk_buffer *out, TickReport *report, thk_error *error);

LiveWorld live_create(const TickResources *resources, thk_brain *brain, uint64_t seed,
                      uint64_t planning_budget);

/* A snapshot is all of the world but its brain. The caller frees it. */
thk_buffer live_save(const LiveWorld *world, TickResources *resources);
thk_status live_restore(LiveWorld *world, TickResources *resources, thk_brain *brain,
                        thk_value snapshot, thk_error *error);

void live_clear(LiveWorld *world);

#endif
