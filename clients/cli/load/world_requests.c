/* Prepares and sends one world's requests in a load run, and takes their replies. A request is a
 * tick or a plan query. */
#include "load/run.h"
#include "support/system.h"

static void prepare_tick(LoadRun *run, LoadWorld *world) {
    world->input = run->workload->next_input(world->game);
    bool follows_rate = run->settings->rate && !run->workload->is_one_game;
    world->input.dt = 1 / (follows_rate ? run->settings->rate : USUAL_TICK_RATE);
}

static void prepare_query(LoadRun *run, LoadWorld *world) {
    thk_value states = run->settings->states;
    size_t turn = world->ticks++ * run->world_count + (size_t)(world - run->worlds);
    world->state = states.count ? thk_item(states, turn % states.count)
                                : run->workload->next_state(world->game);
}

void world_prepare(LoadRun *run, LoadWorld *world) {
    (run->settings->query ? prepare_query : prepare_tick)(run, world);
}

thk_status world_send(const LoadRun *run, LoadWorld *world, thk_error *error) {
    const PlanOptions *query = run->settings->query;
    if (!query)
        return thk_client_send_tick(world->client, world->name, &world->input, world, error);
    thk_entry params[] = {
        thk_pair("brain", thk_string(run->brain)),
        thk_pair("goal", thk_string(query->goal)),
        thk_pair("state", world->state),
        thk_pair("entities", query->entities),
        thk_pair("search", query->fast ? thk_string("fast") : thk_nil()),
        thk_pair("budget", query->budget ? thk_uint(query->budget) : thk_nil()),
    };
    return thk_client_send(world->client, "plan", MAP_OF(params), world, error);
}

void world_take_reply(LoadRun *run, LoadWorld *world, const thk_reply *reply) {
    if (run->settings->query) {
        thk_value status = thk_get(reply->result, "status");
        run->result->found += thk_is_text(status, "found");
        run->result->no_plan += thk_is_text(status, "none");
        run->result->out_of_budget += thk_is_text(status, "budget");
        prepare_query(run, world);
        return;
    }
    const thk_tick_output *output = &reply->tick;
    run->result->agent_errors += output->error_count + output->errors_omitted;
    run->result->rejected += output->rejected_count + output->rejected_omitted;
    run->workload->take_output(world->game, output);
    world->ticks++;
    prepare_tick(run, world);
}
