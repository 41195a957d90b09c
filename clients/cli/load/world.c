/* One world's turn in a load run: a tick, or a plan query. */
#include "load/fleet.h"
#include "support/system.h"

enum { FLAT_OUT_RATE = 20 };

static void prepare_tick(Fleet *fleet, World *world) {
    world->input = fleet->workload->next_input(world->game);
    world->input.dt = 1 / (fleet->plan->rate ? fleet->plan->rate : FLAT_OUT_RATE);
}

static void prepare_query(Fleet *fleet, World *world) {
    thk_value states = fleet->plan->states;
    size_t turn = world->ticks++ * fleet->world_count + (size_t)(world - fleet->worlds);
    world->state = states.count ? thk_item(states, turn % states.count)
                                : fleet->workload->next_state(world->game);
}

void world_prepare(Fleet *fleet, World *world) {
    (fleet->plan->query ? prepare_query : prepare_tick)(fleet, world);
}

thk_status world_send(const Fleet *fleet, World *world, thk_error *error) {
    const PlanOptions *query = fleet->plan->query;
    if (!query)
        return thk_client_send_tick(world->client, world->name, &world->input, world, error);
    thk_entry params[] = {
        thk_pair("brain", thk_string(fleet->brain)),
        thk_pair("goal", thk_string(query->goal)),
        thk_pair("state", world->state),
        thk_pair("entities", query->entities),
        thk_pair("search", query->fast ? thk_string("fast") : thk_nil()),
        thk_pair("budget", query->budget ? thk_uint(query->budget) : thk_nil()),
    };
    return thk_client_send(world->client, "plan", MAP_OF(params), world, error);
}

void world_advance(Fleet *fleet, World *world, const thk_reply *reply) {
    if (fleet->plan->query) {
        thk_value status = thk_get(reply->result, "status");
        fleet->result->found += thk_is_text(status, "found");
        fleet->result->no_plan += thk_is_text(status, "none");
        fleet->result->out_of_budget += thk_is_text(status, "budget");
        prepare_query(fleet, world);
        return;
    }
    const thk_tick_output *output = &reply->tick;
    fleet->result->agent_errors += output->error_count + output->errors_omitted;
    fleet->result->rejected += output->rejected_count + output->rejected_omitted;
    fleet->workload->take_output(world->game, output);
    world->ticks++;
    prepare_tick(fleet, world);
}
