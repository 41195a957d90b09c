#include "load/floor.h"

#include <stdlib.h>

#include "support/system.h"

Floor *floor_create(const Script *script, uint32_t agents) {
    const size_t slots = (size_t)agents * script->channel_count, starts = 2 * slots;
    Floor *floor = thk_wire_allocate(sizeof *floor);
    floor->game = scripted_game_create(script, 0, agents, false);
    for (uint32_t k = 0; k < script->field_count; k++)
        floor->field[k] = thk_wire_allocate_array(agents, sizeof(int32_t));
    floor->memory = thk_wire_allocate_array(agents, script->memory_size);
    floor->finished = thk_wire_allocate_array(slots, sizeof *floor->finished);
    floor->failed = thk_wire_allocate_array(slots, sizeof *floor->failed);
    floor->cancelled_agent = thk_wire_allocate_array(slots, sizeof(uint64_t));
    floor->started_agent = thk_wire_allocate_array(starts, sizeof(uint64_t));
    /* With one channel a slot is its agent, and one list serves as both. */
    const bool one_channel = script->channel_count == 1;
    floor->cancelled_slot =
        one_channel ? floor->cancelled_agent : thk_wire_allocate_array(slots, sizeof(uint64_t));
    floor->started_slot =
        one_channel ? floor->started_agent : thk_wire_allocate_array(starts, sizeof(uint64_t));
    floor->started_action = thk_wire_allocate_array(starts, sizeof *floor->started_action);
    floor->arguments =
        thk_wire_allocate_array(starts * script->parameter_count, sizeof *floor->arguments);
    for (uint32_t i = 0; i < script->action_count; i++) {
        floor->actions[i].name = thk_string(script->actions[i].name);
        floor->actions[i].parameter_count = script->parameter_count;
    }
    return floor;
}

void floor_destroy(Floor *floor) {
    if (floor->game->script->channel_count > 1) {
        free(floor->cancelled_slot);
        free(floor->started_slot);
    }
    scripted_game_destroy(floor->game);
    for (size_t k = 0; k < COUNT_OF(floor->field); k++) free(floor->field[k]);
    free(floor->memory);
    free(floor->finished);
    free(floor->failed);
    free(floor->cancelled_agent);
    free(floor->started_agent);
    free(floor->started_action);
    free(floor->arguments);
    free(floor);
}

static void apply_results(Floor *floor, Tickets results, bool failed) {
    for (size_t i = 0; i < results.count; i++) {
        floor->finished[results.items[i]] = true;
        floor->failed[results.items[i]] = failed;
    }
}

static void apply_input(Floor *floor) {
    const ScriptedGame *game = floor->game;
    for (uint32_t k = 0; k < game->script->field_count; k++) {
        const FieldChanges *changes = &game->changes[k];
        for (size_t i = 0; i < changes->count; i++)
            floor->field[k][changes->agent[i]] = changes->value[i];
    }
    apply_results(floor, game->succeeded, false);
    apply_results(floor, game->failed, true);
}

Totals floor_play(Floor *floor, uint32_t ticks) {
    const Script *script = floor->game->script;
    while (floor->game->tick < ticks) {
        scripted_game_input(floor->game);
        apply_input(floor);
        int64_t began = now_ns();
        script->decide(floor);
        floor->deciding_ns += now_ns() - began;
        thk_tick_output output = {
            .actions = floor->actions,
            .action_count = script->action_count,
            .cancel = {floor->cancel_count, floor->cancelled_agent, floor->cancelled_slot},
            .start = {floor->start_count, floor->started_agent, floor->started_slot,
                      floor->started_action, floor->arguments,
                      floor->start_count * script->parameter_count},
        };
        scripted_game_output(floor->game, &output);
    }
    return floor->game->totals;
}
