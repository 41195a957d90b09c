#include "load/guard_game.h"

#include <inttypes.h>
#include <stdlib.h>

#include "load/workload.h"
#include "support/system.h"

static const struct {
    const char *name;
    uint32_t period, range;
} fields[GUARD_FIELDS] = {
    {"hp", 40, 100},    {"enemy_dist", 10, 80}, {"ammo", 20, 6},
    {"noise", 16, 100}, {"hunger", 64, 100},
};

#define ACTION(literal)                                                                            \
    {                                                                                              \
        .name = {.kind = THK_TEXT, .count = sizeof(literal) - 1, .as.text = (literal) }            \
    }

const thk_action guard_actions[GUARD_ACTIONS] = {
    ACTION("flee"),  ACTION("reload"), ACTION("melee"),       ACTION("aim"),
    ACTION("shoot"), ACTION("turn"),   ACTION("investigate"), ACTION("goto_food"),
    ACTION("eat"),   ACTION("patrol"), ACTION("look_around"), ACTION("rest"),
};

/* In ticks. The last is for an action that the brain doesn't have, which spoils the checksum. */
static const uint8_t durations[GUARD_ACTIONS + 1] = {8, 6, 3, 2, 2, 2, 9, 7, 5, 10, 4, 6, 1};

GuardGame *guard_game_create(uint32_t agents, bool snapshots) {
    GuardGame *game = allocate(1, sizeof *game);
    game->agents = agents;
    game->snapshots = snapshots;
    game->ticket = allocate(agents, sizeof *game->ticket);
    game->due = allocate(agents, sizeof *game->due);
    game->succeeded = allocate(agents, sizeof *game->succeeded);
    for (GuardField field = 0; field < GUARD_FIELDS; field++) {
        game->columns[field].agent = allocate(agents, sizeof(uint32_t));
        game->columns[field].value = allocate(agents, sizeof(int32_t));
    }
    game->trees = allocate(agents, sizeof *game->trees);
    for (uint32_t i = 0; i < agents; i++) game->trees[i] = thk_string("guard");
    return game;
}

void guard_game_destroy(GuardGame *game) {
    for (GuardField field = 0; field < GUARD_FIELDS; field++) {
        free(game->columns[field].agent);
        free(game->columns[field].value);
    }
    free(game->ticket);
    free(game->due);
    free(game->succeeded);
    free(game->trees);
    free(game);
}

/* ---- The game's side of a tick ---- */

static bool sends_everything(const GuardGame *game) { return game->snapshots || game->tick == 0; }

static void change_field(GuardGame *game, GuardField field) {
    const uint32_t tick = game->tick, period = fields[field].period, range = fields[field].range;
    const uint32_t first = tick ? first_to_change(tick, period) : 0, step = tick ? period : 1;
    const bool whole = sends_everything(game);
    GuardColumn *column = &game->columns[field];
    size_t changed = 0;
    for (uint32_t i = first; i < game->agents; i += step, changed++) {
        size_t row = whole ? i : changed;
        column->agent[row] = i;
        column->value[row] = (int32_t)(mix(mix(i * 8 + field) + (tick + i) / period) % range);
    }
    column->count = whole ? game->agents : changed;
}

/* A sixth of the agents finish on any tick, so a scan without branches beats keeping lists. */
static void collect_results(GuardGame *game) {
    const uint32_t tick = game->tick, agents = tick ? game->agents : 0;
    size_t count = 0;
    for (uint32_t i = 0; i < agents; i++) {
        game->succeeded[count] = game->ticket[i];
        count += game->due[i] == tick;
    }
    game->succeeded_count = count;
}

static thk_entry id_entry(const GuardColumn *column) {
    return thk_pair("id", thk_packed(THK_U32, column->agent, column->count));
}

static thk_entry value_entry(const GuardGame *game, GuardField field) {
    const GuardColumn *column = &game->columns[field];
    return thk_pair(fields[field].name, thk_packed(THK_I32, column->value, column->count));
}

static thk_value update_of_everything(GuardGame *game) {
    size_t count = 0;
    game->entries[count++] = id_entry(&game->columns[HP]);
    for (GuardField field = 0; field < GUARD_FIELDS; field++)
        game->entries[count++] = value_entry(game, field);
    if (game->tick == 0)
        game->entries[count++] = thk_pair("tree", thk_array(game->trees, game->agents));
    game->updates[0] = thk_map(game->entries, count);
    return thk_array(game->updates, 1);
}

static thk_value update_of_changes(GuardGame *game) {
    size_t count = 0;
    for (GuardField field = 0; field < GUARD_FIELDS; field++) {
        if (game->columns[field].count == 0) continue;
        thk_entry *entries = &game->entries[2 * count];
        entries[0] = id_entry(&game->columns[field]);
        entries[1] = value_entry(game, field);
        game->updates[count++] = thk_map(entries, 2);
    }
    return thk_array(game->updates, count);
}

thk_tick_input guard_game_input(GuardGame *game) {
    for (GuardField field = 0; field < GUARD_FIELDS; field++) change_field(game, field);
    collect_results(game);
    return (thk_tick_input){
        .dt = 0.05,
        .full = game->snapshots,
        .succeeded = thk_packed(THK_U64, game->succeeded, game->succeeded_count),
        .update = sends_everything(game) ? update_of_everything(game) : update_of_changes(game),
    };
}

/* ---- The commands ---- */

/* A reply lists actions in an order of its own. */
static GuardAction action_number(const thk_action *action) {
    GuardAction number = 0;
    while (number < GUARD_ACTIONS && !thk_is_text(action->name, guard_actions[number].name.as.text))
        number++;
    return number;
}

void guard_game_output(GuardGame *game, const thk_tick_output *output) {
    for (size_t i = 0; i < output->cancel.count; i++) {
        uint64_t agent = output->cancel.agent[i];
        if (agent < game->agents && game->ticket[agent] == output->cancel.ticket[i])
            game->due[agent] = 0;
    }
    GuardAction numbers[GUARD_ACTIONS];
    const size_t known =
        output->action_count < GUARD_ACTIONS ? output->action_count : GUARD_ACTIONS;
    for (size_t i = 0; i < known; i++) numbers[i] = action_number(&output->actions[i]);

    const uint32_t tick = game->tick;
    uint32_t checksum = 0;
    for (size_t i = 0; i < output->start.count; i++) {
        uint64_t agent = output->start.agent[i];
        uint32_t listed = output->start.action[i];
        GuardAction action = listed < known ? numbers[listed] : GUARD_ACTIONS;
        checksum += mix((uint32_t)agent * 31 + tick * 7919 + action);
        if (agent >= game->agents) continue;
        game->ticket[agent] = output->start.ticket[i];
        game->due[agent] = tick + durations[action];
    }
    game->totals.checksum += checksum;
    game->totals.starts += output->start.count;
    game->totals.cancels += output->cancel.count;
    game->tick++;
}

bool guard_game_check(const GuardGame *game, GuardTotals expected) {
    GuardTotals got = game->totals;
    if (got.checksum == expected.checksum && got.starts == expected.starts &&
        got.cancels == expected.cancels)
        return true;
#define TOTALS "checksum %" PRIu32 " (%" PRIu64 " starts, %" PRIu64 " cancels)"
    return complain("%" PRIu32 " guards gave " TOTALS " after %" PRIu32 " ticks; expected " TOTALS,
                    game->agents, got.checksum, got.starts, got.cancels, game->tick,
                    expected.checksum, expected.starts, expected.cancels);
}
