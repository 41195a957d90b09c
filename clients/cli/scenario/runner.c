/* Turns a scenario's steps into ticks, and keeps what the agents say. */
#include "scenario/runner.h"

#include <inttypes.h>
#include <math.h>

#include "support/terminal.h"

enum { MOST_TICKS = 1000000 };
#define DEFAULT_TICK_LENGTH 0.05

/* ---- What the agents say ---- */

static thk_value keep(Arena *arena, thk_value value) {
    if (value.kind == THK_TEXT)
        return thk_text(scratch_text(arena, value.as.text, value.count), value.count);
    if (value.kind == THK_MAP) {
        thk_entry *entries = NEW_ARRAY(arena, thk_entry, value.count);
        for (uint32_t i = 0; i < value.count; i++)
            entries[i] = (thk_entry){keep(arena, value.as.entries[i].key),
                                     keep(arena, value.as.entries[i].value)};
        return thk_map(entries, value.count);
    }
    if (value.kind != THK_ARRAY && value.kind != THK_PACKED) return value;
    thk_value *items = NEW_ARRAY(arena, thk_value, value.count);
    for (uint32_t i = 0; i < value.count; i++) items[i] = keep(arena, thk_item(value, i));
    return thk_array(items, value.count);
}

static Command *find_open(EntityState *state, uint64_t ticket) {
    for (size_t i = 0; i < state->open.count; i++) {
        if (state->open.items[i].ticket == ticket) return &state->open.items[i];
    }
    return NULL;
}

static Command close_order(EntityState *state, Command *open) {
    Command closed = *open;
    memmove(open, open + 1,
            (size_t)(state->open.items + --state->open.count - open) * sizeof *open);
    return closed;
}

static Command note(Runner *runner, Verb verb, Command command) {
    command.verb = verb;
    command.time = thk_world_get_stats(runner->world).now;
    PUSH_IN(&runner->arena, runner->states[command.agent].recent, command);
    if (runner->traces) show_command(runner, &command);
    command.verb = RUNS;
    return command;
}

static void note_starts(Runner *runner, const thk_tick_output *output, Verb verb) {
    const thk_starts *starts = verb == STARTS ? &output->start : &output->amend;
    const thk_value *arguments =
        keep(&runner->arena, thk_array(starts->arguments, starts->argument_count)).as.items;
    for (size_t i = 0; i < starts->count; i++) {
        thk_value name = output->actions[starts->action[i]].name;
        Command command = {
            .agent = starts->agent[i],
            .ticket = starts->ticket[i],
            .action = names_find_sized(&runner->suite->words.actions, name.as.text, name.count),
            .arguments = arguments};
        arguments += command.action->count;
        command = note(runner, verb, command);
        EntityState *state = &runner->states[command.agent];
        Command *open = find_open(state, command.ticket);
        if (open) open->arguments = command.arguments;
        else if (command.ticket) PUSH_IN(&runner->arena, state->open, command);
    }
}

static void note_output(Runner *runner, const thk_tick_output *output) {
    for (size_t i = 0; i < output->cancel.count; i++) {
        EntityState *state = &runner->states[output->cancel.agent[i]];
        Command *open = find_open(state, output->cancel.ticket[i]);
        if (open) note(runner, CANCELS, close_order(state, open));
    }
    note_starts(runner, output, STARTS);
    note_starts(runner, output, AMENDS);
}

/* ---- Ticks ---- */

static thk_value pair_map(Arena *arena, thk_entry first, const char *key, thk_value value) {
    MapBuilder map = {0};
    PUSH_IN(arena, map, first);
    if (key) map_put(arena, &map, key, value);
    return map_value(map);
}

static thk_tick_input input_of_changes(Runner *runner) {
    Arena *arena = &runner->arena;
    ArrayBuilder lists[STEP_FAIL + 1] = {{0}};
    MapBuilder globals = {0};
    for (size_t i = 0; i < runner->changes.count; i++) {
        const Step *step = runner->changes.items[i].step;
        thk_value item = step->value;
        if (step->kind == STEP_CHANGE && !step->entity) {
            map_put(arena, &globals, step->name, item);
            continue;
        }
        /* The engine removes first, so such a change would bring the entity back. */
        if (step->kind == STEP_CHANGE && runner->states[step->entity->id].is_removed) continue;
        if (step->kind == STEP_CHANGE)
            item = pair_map(arena, thk_pair("id", thk_uint(step->entity->id)), step->name, item);
        else if (step->kind == STEP_REMOVE) item = thk_uint(step->entity->id);
        else if (step->kind != STEP_SEND)
            item = pair_map(arena, thk_pair("ticket", thk_uint(runner->changes.items[i].ticket)),
                            step->kind == STEP_FAIL ? "reason" : "value", item);
        PUSH_IN(arena, lists[step->kind], item);
    }
    return (thk_tick_input){.dt = runner->tick_length,
                            .succeeded = array_value(lists[STEP_SUCCEED]),
                            .failed = array_value(lists[STEP_FAIL]),
                            .remove = array_value(lists[STEP_REMOVE]),
                            .update = array_value(lists[STEP_CHANGE]),
                            .globals = map_value(globals),
                            .signals = array_value(lists[STEP_SEND])};
}

/* The last change that the rejection may be about, or else `otherwise`. */
static const Step *blame(const Runner *runner, const thk_rejection *rejection,
                         const Step *otherwise) {
    for (size_t i = runner->changes.count; i-- > 0;) {
        const Step *step = runner->changes.items[i].step;
        const char *name = step->kind == STEP_SUCCEED ? "succeeded" : step->name;
        if (name && thk_is_text(rejection->field, name) &&
            (!step->entity || step->entity->id == rejection->id.as.uint))
            return step;
    }
    return otherwise;
}

static bool is_clean(const Runner *runner, const Step *step, const thk_tick_output *output) {
    if (output->rejected_count) {
        show_failure(runner, blame(runner, output->rejected, step));
        fputs("    ", stdout);
        terminal_print(stdout, output->rejected->field);
        fputs(" is rejected: ", stdout);
        terminal_print(stdout, output->rejected->message);
    } else if (output->error_count) {
        show_failure(runner, step);
        fputs("    ", stdout);
        show_entity(runner, output->errors->agent);
        fputs(" has an error at ", stdout);
        terminal_print(stdout, output->errors->file);
        printf(":%" PRIu32 ": ", output->errors->line);
        terminal_print(stdout, output->errors->message);
    } else {
        return true;
    }
    putchar('\n');
    return false;
}

static bool tick(Runner *runner, const Step *step) {
    thk_tick_input input = input_of_changes(runner);
    thk_tick_output output;
    thk_error error;
    if (thk_world_tick(runner->world, runner->workspace, &input, &output, &error) != THK_OK)
        return fail_step(runner, step, error.message);
    note_output(runner, &output);
    if (!is_clean(runner, step, &output)) return false;
    runner->changes.count = 0;
    return true;
}

static bool pass_time(Runner *runner, const Step *step) {
    thk_world_stats stats = thk_world_get_stats(runner->world);
    double ticks = step->amount;
    if (step->kind != STEP_TICK) {
        double seconds = step->kind == STEP_AT ? step->amount - stats.now : step->amount;
        /* Less a hair, so that rounding never adds a tick. */
        ticks = ceil(seconds / thk_step_seconds(runner->tick_length) - 1e-6);
    }
    if (step->kind == STEP_AT && !(ticks >= 1))
        return fail_step(runner, step, "that time has come");
    if (!(ticks + (double)stats.ticks <= MOST_TICKS))
        return fail_step(runner, step,
                         "a scenario has at most 1,000,000 ticks: use a longer 'step'");
    for (size_t id = 1; id <= runner->entity_count; id++) runner->states[id].recent.count = 0;
    bool goes_on = tick(runner, step);
    for (size_t done = 1; goes_on && done < (size_t)ticks; done++) goes_on = tick(runner, step);
    return goes_on;
}

/* ---- Steps ---- */

static bool take_ticket(Runner *runner, const Step *step, uint64_t *ticket) {
    assert(step->entity);
    EntityState *state = &runner->states[step->entity->id];
    for (size_t i = 0; i < state->open.count; i++) {
        if (!command_matches(&state->open.items[i], step->patterns.items)) continue;
        *ticket = close_order(state, &state->open.items[i]).ticket;
        return true;
    }
    show_failure(runner, step);
    show_commands(runner, step->entity->id, RUNS);
    return false;
}

static bool queue_change(Runner *runner, const Step *step) {
    Change change = {.step = step};
    EntityState *state = &runner->states[step->entity ? step->entity->id : 0];
    if (state->is_removed) return fail_step(runner, step, "it has been removed");
    if (step->kind == STEP_REMOVE)
        *state = (EntityState){.has_had_tree = state->has_had_tree, .is_removed = true};
    state->has_had_tree |= step->type == &tree_name_type && step->value.kind != THK_NIL;
    if (step->patterns.count && !take_ticket(runner, step, &change.ticket)) return false;
    PUSH_IN(&runner->arena, runner->changes, change);
    return true;
}

static bool play_steps(Runner *runner, const Steps *steps) {
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < steps->count; i++) {
        const Step *step = &steps->items[i];
        if (step->kind <= STEP_FAIL) goes_on = queue_change(runner, step);
        else if (step->kind == STEP_LENGTH) runner->tick_length = step->amount;
        else if (step->kind <= STEP_AT) goes_on = pass_time(runner, step);
        else goes_on = check_expectation(runner, step);
    }
    return goes_on;
}

bool run_scenario(const Suite *suite, const Scenario *scenario, const thk_source *source,
                  thk_workspace *workspace, bool traces) {
    thk_world_def def = thk_world_def_default();
    def.seed = suite->seed;
    def.planning_budget = suite->planning_budget;
    Runner runner = {.suite = suite,
                     .scenario = scenario,
                     .source = source,
                     .traces = traces,
                     .world = thk_world_create(suite->words.brain, &def),
                     .workspace = workspace,
                     .tick_length = DEFAULT_TICK_LENGTH,
                     .entity_count = suite->setup.entities.count + scenario->entities.count};
    runner.states = NEW_ARRAY(&runner.arena, EntityState, runner.entity_count + 1);
    bool passed = play_steps(&runner, &suite->setup.steps) && play_steps(&runner, &scenario->steps);
    thk_world_destroy(runner.world);
    scratch_free(&runner.arena);
    return passed;
}
