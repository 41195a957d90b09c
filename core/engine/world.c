/* Creates and destroys worlds. */
#include "engine/limited_call.h"
#include "library/achieve/plan_queue.h"
#include "state/sleep.h"
#include "state/written.h"

#include <thicket/replay.h>

thk_world_def thk_world_def_default(void) {
    return (thk_world_def){.seed = 0, .max_entities = 4000000};
}

thk_world *thk_world_create(thk_brain *brain, const thk_world_def *def) {
    thk_world *world = memory_zeroed(sizeof *world);
    world->heap.bytes = sizeof *world;
    world->brain = thk_brain_retain(brain);
    world->def = *def;
    /* During a full snapshot the old and the new entities exist together, and a lane address has
     * only 32 bits. */
    if (world->def.max_entities > INT32_MAX / 2) world->def.max_entities = INT32_MAX / 2;
    if (def->planning_budget && def->planning_budget < THK_LEAST_PLANNING_BUDGET)
        world->def.planning_budget = THK_LEAST_PLANNING_BUDGET;
    if (def->planning_budget > THK_MOST_PLANNING_BUDGET)
        world->def.planning_budget = THK_MOST_PLANNING_BUDGET;
    world->tickets.first = world->tickets.next = 1;
    world->view = (WorldView){brain, &world->entities, .def = &world->def};
    groups_create(world);
    globals_create(world, brain);
    entities_init(world);
    blocks_index(world);
    return world;
}

void thk_world_destroy(thk_world *world) {
    if (!world) return;
    planning_free_world(world);
    heap_free_all(&world->heap);
    thk_brain_release(world->brain);
    free(world);
}

thk_status thk_world_tick(thk_world *world, thk_workspace *workspace, const thk_tick_input *input,
                          thk_tick_output *output, thk_error *error) {
    thk_status status = thk_world_apply(world, workspace, input, error);
    if (status != THK_OK) return status;
    return thk_world_think(world, workspace, output) == THK_OK ? THK_OK : limited_call_fail(error);
}

thk_brain *thk_world_brain(const thk_world *world) { return world->brain; }

void thk_world_use_first_rules(thk_world *world, bool uses) { world->view.has_first_rules = uses; }

void thk_world_leave_first_release(thk_world *world) {
    written_guess(world);
    planning_drop_searches(world);
}

bool thk_world_is_incomplete(const thk_world *world) { return world->is_incomplete; }

void thk_world_skip_tickets(thk_world *world, uint64_t last) {
    tickets_skip(&world->tickets, &world->heap, last);
}

thk_world_stats thk_world_get_stats(const thk_world *world) {
    return (thk_world_stats){.ticks = world->ticks,
                             .now = time_to_seconds(world->now),
                             .entities = world->entities.slots.count,
                             .agents = world->view.agent_count,
                             .open_tickets = world->tickets.open,
                             .bytes = world->heap.bytes,
                             .planning_work = world->planning_work,
                             .last_ticket = world->tickets.next - 1};
}

size_t thk_world_sleeping_agents(const thk_world *world) {
    return world->sleep ? world->sleep->sleeper_count : 0;
}
