#include "load/scripted_game.h"

#include <inttypes.h>
#include <stdlib.h>

#include "load/workload.h"
#include "support/system.h"

ScriptedGame *scripted_game_create(const Script *script, uint32_t first_id, uint32_t agents,
                                   bool snapshots) {
    const size_t slots = (size_t)agents * script->channel_count;
    ScriptedGame *game = thk_wire_allocate(sizeof *game);
    game->script = script;
    game->first_id = first_id;
    game->agents = agents;
    game->snapshots = snapshots;
    game->ticket = thk_wire_allocate_array(slots, sizeof *game->ticket);
    game->due = thk_wire_allocate_array(slots, sizeof *game->due);
    game->fails = thk_wire_allocate_array(slots, sizeof *game->fails);
    game->succeeded.items = thk_wire_allocate_array(slots, sizeof(uint64_t));
    game->failed.items = thk_wire_allocate_array(slots, sizeof(uint64_t));
    for (uint32_t k = 0; k < script->field_count; k++) {
        game->changes[k].agent = thk_wire_allocate_array(agents, sizeof(uint32_t));
        game->changes[k].value = thk_wire_allocate_array(agents, sizeof(int32_t));
    }
    game->trees = thk_wire_allocate_array(agents, sizeof *game->trees);
    for (uint32_t i = 0; i < agents; i++) game->trees[i] = thk_string(script->name);
    return game;
}

void scripted_game_destroy(ScriptedGame *game) {
    for (uint32_t k = 0; k < game->script->field_count; k++) {
        free(game->changes[k].agent);
        free(game->changes[k].value);
    }
    free(game->ticket);
    free(game->due);
    free(game->fails);
    free(game->succeeded.items);
    free(game->failed.items);
    free(game->trees);
    free(game);
}

/* ---- The game's side of a tick ---- */

static bool sends_everything(const ScriptedGame *game) {
    return game->snapshots || game->tick == 0;
}

static void change_field(ScriptedGame *game, uint32_t k) {
    const ScriptField field = game->script->fields[k];
    const uint32_t tick = game->tick, step = tick ? field.period : 1;
    const bool whole = sends_everything(game);
    FieldChanges *changes = &game->changes[k];
    size_t changed = 0;
    for (uint32_t i = first_to_change(tick + game->first_id, step); i < game->agents; i += step) {
        size_t row = whole ? i : changed++;
        uint32_t id = game->first_id + i;
        uint32_t draw = mix(mix(id * MAX_SCRIPT_FIELDS + k) + (tick + id) / field.period);
        changes->agent[row] = id;
        changes->value[row] = (int32_t)(draw % field.range);
    }
    changes->count = whole ? game->agents : changed;
}

/* About a sixth of the actions end on any tick, so a scan without branches beats keeping lists. */
static void collect_results(ScriptedGame *game) {
    const uint32_t tick = game->tick, slots = tick ? game->agents * game->script->channel_count : 0;
    size_t successes = 0, failures = 0;
    for (uint32_t i = 0; i < slots; i++) {
        const bool ends = game->due[i] == tick, fails = game->fails[i];
        game->succeeded.items[successes] = game->failed.items[failures] = game->ticket[i];
        successes += ends & !fails;
        failures += ends & fails;
    }
    game->succeeded.count = successes;
    game->failed.count = failures;
}

static thk_entry id_entry(const FieldChanges *changes) {
    return thk_pair("id", thk_packed(THK_U32, changes->agent, changes->count));
}

static thk_entry value_entry(const ScriptedGame *game, uint32_t k) {
    const FieldChanges *changes = &game->changes[k];
    return thk_pair(game->script->fields[k].name,
                    thk_packed(THK_I32, changes->value, changes->count));
}

static thk_value update_of_everything(ScriptedGame *game) {
    size_t count = 0;
    game->entries[count++] = id_entry(&game->changes[0]);
    for (uint32_t k = 0; k < game->script->field_count; k++)
        game->entries[count++] = value_entry(game, k);
    if (game->tick == 0)
        game->entries[count++] = thk_pair("tree", thk_array(game->trees, game->agents));
    game->updates[0] = thk_map(game->entries, count);
    return thk_array(game->updates, 1);
}

static thk_value update_of_changes(ScriptedGame *game) {
    size_t count = 0;
    for (uint32_t k = 0; k < game->script->field_count; k++) {
        if (game->changes[k].count == 0) continue;
        thk_entry *entries = &game->entries[2 * count];
        entries[0] = id_entry(&game->changes[k]);
        entries[1] = value_entry(game, k);
        game->updates[count++] = thk_map(entries, 2);
    }
    return thk_array(game->updates, count);
}

static thk_value ticket_list(Tickets tickets) {
    return tickets.count ? thk_packed(THK_U64, tickets.items, tickets.count) : thk_nil();
}

thk_tick_input scripted_game_input(ScriptedGame *game) {
    for (uint32_t k = 0; k < game->script->field_count; k++) change_field(game, k);
    collect_results(game);
    return (thk_tick_input){
        .dt = 1.0 / SCRIPT_TICKS_PER_SECOND,
        .full = game->snapshots,
        .succeeded = ticket_list(game->succeeded),
        .failed = ticket_list(game->failed),
        .update = sends_everything(game) ? update_of_everything(game) : update_of_changes(game),
    };
}

/* ---- The commands ---- */

static void take_cancels(ScriptedGame *game, const thk_cancels *cancels) {
    const uint32_t channels = game->script->channel_count;
    for (size_t i = 0; i < cancels->count; i++) {
        uint64_t agent = cancels->agent[i] - game->first_id;
        if (agent >= game->agents) continue;
        for (size_t slot = agent * channels; slot < (agent + 1) * channels; slot++) {
            if (game->ticket[slot] == cancels->ticket[i]) game->due[slot] = 0;
        }
    }
    game->totals.cancels += cancels->count;
}

/* A reply lists actions in an order of its own. One that the script lacks gets `action_count`,
 * which spoils the checksum. */
static uint32_t action_number(const Script *script, thk_value name) {
    uint32_t number = 0;
    while (number < script->action_count && !thk_is_text(name, script->actions[number].name))
        number++;
    return number;
}

/* Returns the start's share of the checksum. */
static uint32_t take_start(ScriptedGame *game, uint64_t id, uint64_t ticket, uint32_t number) {
    const Script *script = game->script;
    const uint32_t hash = mix((uint32_t)id * 31 + game->tick * 7919 + number);
    const uint64_t agent = id - game->first_id;
    if (agent >= game->agents || number == script->action_count) return hash;
    const ScriptAction *action = &script->actions[number];
    if (action->ticks == 0) return hash;
    const size_t slot = agent * script->channel_count + action->channel;
    game->ticket[slot] = ticket;
    game->due[slot] = game->tick + action->ticks;
    game->fails[slot] = action->fails_one_in && hash % action->fails_one_in == 0;
    return hash;
}

static void take_starts(ScriptedGame *game, const thk_tick_output *output) {
    const Script *script = game->script;
    uint32_t numbers[MAX_SCRIPT_ACTIONS];
    size_t known = 0;
    for (; known < output->action_count && known < COUNT_OF(numbers); known++)
        numbers[known] = action_number(script, output->actions[known].name);

    const thk_starts *starts = &output->start;
    size_t argument = 0;
    for (size_t i = 0; i < starts->count; i++) {
        uint32_t listed = starts->action[i];
        uint32_t number = listed < known ? numbers[listed] : script->action_count;
        uint32_t hash = take_start(game, starts->agent[i], starts->ticket[i], number);
        for (uint32_t k = 0; k < script->parameter_count && argument < starts->argument_count; k++)
            hash = mix(hash + (uint32_t)starts->arguments[argument++].as.uint);
        game->totals.checksum += hash;
    }
    game->totals.starts += starts->count;
}

void scripted_game_output(ScriptedGame *game, const thk_tick_output *output) {
    take_cancels(game, &output->cancel);
    take_starts(game, output);
    game->tick++;
}

bool totals_match(Totals got, Totals expected) {
    if (got.checksum == expected.checksum && got.starts == expected.starts &&
        got.cancels == expected.cancels)
        return true;
#define TOTALS "checksum %" PRIu32 " (%" PRIu64 " starts, %" PRIu64 " cancels)"
    return complain("the commands have " TOTALS "; the floor's have " TOTALS, got.checksum,
                    got.starts, got.cancels, expected.checksum, expected.starts, expected.cancels);
}
