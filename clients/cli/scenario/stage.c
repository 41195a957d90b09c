/* Turns a scenario's steps into ticks, and keeps what the agents say. */
#include "scenario/stage.h"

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

static Order *find_open(Part *part, uint64_t ticket) {
    for (size_t i = 0; i < part->open.count; i++) {
        if (part->open.items[i].ticket == ticket) return &part->open.items[i];
    }
    return NULL;
}

static Order close_order(Part *part, Order *open) {
    Order closed = *open;
    memmove(open, open + 1, (size_t)(part->open.items + --part->open.count - open) * sizeof *open);
    return closed;
}

static Order note(Stage *stage, Verb verb, Order order) {
    order.verb = verb;
    order.time = thk_world_get_stats(stage->world).now;
    PUSH_IN(&stage->arena, stage->parts[order.agent].told, order);
    if (stage->traces) show_order(stage, &order);
    order.verb = RUNS;
    return order;
}

static void note_starts(Stage *stage, const thk_tick_output *output, Verb verb) {
    const thk_starts *starts = verb == STARTS ? &output->start : &output->amend;
    const thk_value *arguments =
        keep(&stage->arena, thk_array(starts->arguments, starts->argument_count)).as.items;
    for (size_t i = 0; i < starts->count; i++) {
        thk_value name = output->actions[starts->action[i]].name;
        Order order = {.agent = starts->agent[i],
                       .ticket = starts->ticket[i],
                       .action =
                           names_find_sized(&stage->suite->words.actions, name.as.text, name.count),
                       .arguments = arguments};
        arguments += order.action->count;
        order = note(stage, verb, order);
        Part *part = &stage->parts[order.agent];
        Order *open = find_open(part, order.ticket);
        if (open) open->arguments = order.arguments;
        else if (order.ticket) PUSH_IN(&stage->arena, part->open, order);
    }
}

static void note_output(Stage *stage, const thk_tick_output *output) {
    for (size_t i = 0; i < output->cancel.count; i++) {
        Part *part = &stage->parts[output->cancel.agent[i]];
        Order *open = find_open(part, output->cancel.ticket[i]);
        if (open) note(stage, CANCELS, close_order(part, open));
    }
    note_starts(stage, output, STARTS);
    note_starts(stage, output, AMENDS);
}

/* ---- Ticks ---- */

static thk_value pair_map(Arena *arena, thk_entry first, const char *key, thk_value value) {
    MapBuilder map = {0};
    PUSH_IN(arena, map, first);
    if (key) map_put(arena, &map, key, value);
    return map_value(map);
}

static thk_tick_input input_of_changes(Stage *stage) {
    Arena *arena = &stage->arena;
    ArrayBuilder lists[STEP_FAIL + 1] = {{0}};
    MapBuilder globals = {0};
    for (size_t i = 0; i < stage->changes.count; i++) {
        const Step *step = stage->changes.items[i].step;
        thk_value item = step->value;
        if (step->kind == STEP_CHANGE && !step->actor) {
            map_put(arena, &globals, step->name, item);
            continue;
        }
        /* The engine removes first, so such a change would bring the entity back. */
        if (step->kind == STEP_CHANGE && stage->parts[step->actor->id].is_removed) continue;
        if (step->kind == STEP_CHANGE)
            item = pair_map(arena, thk_pair("id", thk_uint(step->actor->id)), step->name, item);
        else if (step->kind == STEP_REMOVE) item = thk_uint(step->actor->id);
        else if (step->kind != STEP_SEND)
            item = pair_map(arena, thk_pair("ticket", thk_uint(stage->changes.items[i].ticket)),
                            step->kind == STEP_FAIL ? "reason" : "value", item);
        PUSH_IN(arena, lists[step->kind], item);
    }
    return (thk_tick_input){.dt = stage->tick_length,
                            .succeeded = array_value(lists[STEP_SUCCEED]),
                            .failed = array_value(lists[STEP_FAIL]),
                            .remove = array_value(lists[STEP_REMOVE]),
                            .update = array_value(lists[STEP_CHANGE]),
                            .globals = map_value(globals),
                            .signals = array_value(lists[STEP_SEND])};
}

/* The last change that the rejection may be about, or else `otherwise`. */
static const Step *blame(const Stage *stage, const thk_rejection *rejection,
                         const Step *otherwise) {
    for (size_t i = stage->changes.count; i-- > 0;) {
        const Step *step = stage->changes.items[i].step;
        const char *name = step->kind == STEP_SUCCEED ? "succeeded" : step->name;
        if (name && thk_is_text(rejection->field, name) &&
            (!step->actor || step->actor->id == rejection->id.as.uint))
            return step;
    }
    return otherwise;
}

static bool is_clean(const Stage *stage, const Step *step, const thk_tick_output *output) {
    if (output->rejected_count) {
        show_failure(stage, blame(stage, output->rejected, step));
        fputs("    ", stdout);
        terminal_print(stdout, output->rejected->field);
        fputs(" is rejected: ", stdout);
        terminal_print(stdout, output->rejected->message);
    } else if (output->error_count) {
        show_failure(stage, step);
        fputs("    ", stdout);
        show_actor(stage, output->errors->agent);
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

static bool tick(Stage *stage, const Step *step) {
    thk_tick_input input = input_of_changes(stage);
    thk_tick_output output;
    thk_error error;
    if (thk_world_tick(stage->world, stage->workspace, &input, &output, &error) != THK_OK)
        return fail_step(stage, step, error.message);
    note_output(stage, &output);
    if (!is_clean(stage, step, &output)) return false;
    stage->changes.count = 0;
    return true;
}

static bool pass_time(Stage *stage, const Step *step) {
    thk_world_stats stats = thk_world_get_stats(stage->world);
    double ticks = step->amount;
    if (step->kind != STEP_TICK) {
        double seconds = step->kind == STEP_AT ? step->amount - stats.now : step->amount;
        /* Less a hair, so that rounding never adds a tick. */
        ticks = ceil(seconds / thk_step_seconds(stage->tick_length) - 1e-6);
    }
    if (step->kind == STEP_AT && !(ticks >= 1)) return fail_step(stage, step, "that time has come");
    if (!(ticks + (double)stats.ticks <= MOST_TICKS))
        return fail_step(stage, step,
                         "a scenario has at most 1,000,000 ticks: use a longer 'step'");
    for (size_t id = 1; id <= stage->actor_count; id++) stage->parts[id].told.count = 0;
    bool goes_on = tick(stage, step);
    for (size_t done = 1; goes_on && done < (size_t)ticks; done++) goes_on = tick(stage, step);
    return goes_on;
}

/* ---- Steps ---- */

static bool take_ticket(Stage *stage, const Step *step, uint64_t *ticket) {
    assert(step->actor);
    Part *part = &stage->parts[step->actor->id];
    for (size_t i = 0; i < part->open.count; i++) {
        if (!order_matches(&part->open.items[i], step->patterns.items)) continue;
        *ticket = close_order(part, &part->open.items[i]).ticket;
        return true;
    }
    show_failure(stage, step);
    show_orders(stage, step->actor->id, RUNS);
    return false;
}

static bool queue_change(Stage *stage, const Step *step) {
    Change change = {.step = step};
    Part *part = &stage->parts[step->actor ? step->actor->id : 0];
    if (part->is_removed) return fail_step(stage, step, "it has been removed");
    if (step->kind == STEP_REMOVE)
        *part = (Part){.has_had_tree = part->has_had_tree, .is_removed = true};
    part->has_had_tree |= step->type == &tree_name_type && step->value.kind != THK_NIL;
    if (step->patterns.count && !take_ticket(stage, step, &change.ticket)) return false;
    PUSH_IN(&stage->arena, stage->changes, change);
    return true;
}

static bool play_steps(Stage *stage, const Steps *steps) {
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < steps->count; i++) {
        const Step *step = &steps->items[i];
        if (step->kind <= STEP_FAIL) goes_on = queue_change(stage, step);
        else if (step->kind == STEP_LENGTH) stage->tick_length = step->amount;
        else if (step->kind <= STEP_AT) goes_on = pass_time(stage, step);
        else goes_on = stage_expect(stage, step);
    }
    return goes_on;
}

bool stage_play(const Suite *suite, const Scenario *scenario, const thk_source *source,
                thk_workspace *workspace, bool traces) {
    thk_world_def def = thk_world_def_default();
    def.seed = suite->seed;
    Stage stage = {.suite = suite,
                   .scenario = scenario,
                   .source = source,
                   .traces = traces,
                   .world = thk_world_create(suite->words.brain, &def),
                   .workspace = workspace,
                   .tick_length = DEFAULT_TICK_LENGTH,
                   .actor_count = suite->opening.actors.count + scenario->actors.count};
    stage.parts = NEW_ARRAY(&stage.arena, Part, stage.actor_count + 1);
    bool passed = play_steps(&stage, &suite->opening.steps) && play_steps(&stage, &scenario->steps);
    thk_world_destroy(stage.world);
    scratch_free(&stage.arena);
    return passed;
}
