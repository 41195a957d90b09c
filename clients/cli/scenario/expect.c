/* Compares what happened with what a scenario expects. */
#include <math.h>
#include <thicket/debug.h>

#include "scenario/runner.h"

/* So that 0.1 + 0.2 is 0.3, and a value that a failure shows can be pasted back. */
static bool is_close(double a, double b) {
    return fabs(a - b) <= 1e-8 * fmax(fabs(a), fabs(b)) + 1e-12;
}

static bool is_same(const thk_type *type, thk_value a, thk_value b);

static const thk_value *find_key(const thk_type *key_type, thk_value map, thk_value key) {
    for (uint32_t i = 0; i < map.count; i++) {
        if (is_same(key_type, map.as.entries[i].key, key)) return &map.as.entries[i].value;
    }
    return NULL;
}

static bool has_entries_of(const thk_type *type, thk_value map, thk_value other) {
    for (uint32_t i = 0; i < other.count; i++) {
        const thk_value *value = find_key(type->key, map, other.as.entries[i].key);
        if (!value || !is_same(type->element, *value, other.as.entries[i].value)) return false;
    }
    return true;
}

/* Tags have no order. */
static bool has_tags_of(thk_value tags, thk_value other) {
    for (uint32_t i = 0; i < other.count; i++) {
        bool is_there = false;
        for (uint32_t k = 0; k < tags.count; k++)
            is_there |= is_same(&tag_name_type, thk_item(tags, k), thk_item(other, i));
        if (!is_there) return false;
    }
    return true;
}

/* A member that either record leaves out is not compared. */
static bool has_same_members(const thk_type *type, thk_value a, thk_value b) {
    for (size_t i = 0; i < type->field_count; i++) {
        thk_value name = thk_string(type->fields[i].name);
        const thk_value *first = find_key(&string_value_type, a, name),
                        *second = find_key(&string_value_type, b, name);
        if (first && second && !is_same(type->fields[i].type, *first, *second)) return false;
    }
    return true;
}

static bool is_same(const thk_type *type, thk_value a, thk_value b) {
    if (type->kind == THK_TYPE_RECORD) return has_same_members(type, a, b);
    if (type->kind == THK_TYPE_MAP) return has_entries_of(type, a, b) && has_entries_of(type, b, a);
    if (type->element == &tag_name_type) return has_tags_of(a, b) && has_tags_of(b, a);
    if (type->element || type->kind == THK_TYPE_VEC) {
        const thk_type *element = type->element ? type->element : &float_value_type;
        bool same = a.count == b.count;
        for (uint32_t i = 0; same && i < a.count; i++)
            same = is_same(element, thk_item(a, i), thk_item(b, i));
        return same;
    }
    if (a.kind != b.kind || a.count != b.count) return false;
    if (a.kind == THK_TEXT) return !a.count || memcmp(a.as.text, b.as.text, a.count) == 0;
    if (a.kind == THK_BOOL) return a.as.boolean == b.as.boolean;
    return a.kind == THK_FLOAT ? is_close(a.as.real, b.as.real) : a.as.uint == b.as.uint;
}

/* ---- Commands ---- */

bool command_matches(const Command *command, const Pattern *pattern) {
    bool matches = command->action == pattern->callable;
    for (size_t i = 0; matches && i < command->action->count; i++)
        matches = !pattern->arguments[i] ||
                  is_same(command->action->types[i], command->arguments[i], *pattern->arguments[i]);
    return matches;
}

static bool expect_never(Runner *runner, const Step *step) {
    const Commands *recent = &runner->states[step->entity->id].recent;
    for (size_t i = 0; i < recent->count; i++) {
        for (size_t k = 0; recent->items[i].verb == step->verb && k < step->patterns.count; k++) {
            if (!command_matches(&recent->items[i], &step->patterns.items[k])) continue;
            show_failure(runner, step);
            show_command(runner, &recent->items[i]);
            return false;
        }
    }
    return true;
}

static bool expect_commands(Runner *runner, const Step *step) {
    const EntityState *state = &runner->states[step->entity->id];
    const Commands *commands = step->verb == RUNS ? &state->open : &state->recent;
    size_t matched = 0, others = 0;
    for (size_t i = 0; i < commands->count; i++) {
        const Command *command = &commands->items[i];
        if (command->verb != step->verb) continue;
        if (matched < step->patterns.count &&
            command_matches(command, &step->patterns.items[matched]))
            matched++;
        else others++;
    }
    if (matched == step->patterns.count && (!others || step->allows_others)) return true;
    show_failure(runner, step);
    show_commands(runner, step->entity->id, step->verb);
    if (step->verb != RUNS && !matched && !others) show_commands(runner, step->entity->id, RUNS);
    return false;
}

static bool expect_nothing(Runner *runner, const Step *step) {
    bool is_quiet = true;
    for (size_t id = 1; id <= runner->entity_count; id++) {
        const Commands *recent = &runner->states[id].recent;
        bool used[VERB_COUNT] = {0};
        for (size_t i = 0; i < recent->count; i++) used[recent->items[i].verb] = true;
        if (recent->count && is_quiet) show_failure(runner, step);
        is_quiet &= !recent->count;
        for (Verb verb = STARTS; verb < VERB_COUNT; verb++) {
            if (used[verb]) show_commands(runner, id, verb);
        }
    }
    return is_quiet;
}

/* ---- Values ---- */

/* What the language reads under a key that a map lacks. */
static thk_value default_of(const thk_type *type) {
    static const thk_value origin[VEC_AXES] = {
        {.kind = THK_FLOAT}, {.kind = THK_FLOAT}, {.kind = THK_FLOAT}};
    switch (type->kind) {
    case THK_TYPE_BOOL: return thk_bool(false);
    case THK_TYPE_INT: return thk_int(0);
    case THK_TYPE_FLOAT: return thk_float(0);
    case THK_TYPE_STRING: return thk_string("");
    case THK_TYPE_ENUM: return thk_string(type->members[0]);
    case THK_TYPE_VEC: return thk_array(origin, VEC_AXES);
    case THK_TYPE_ENTITY: return thk_nil();
    default: return thk_array(NULL, 0);
    }
}

/* `report` is that on the step's entity, or else the world's values. */
static thk_value value_in(Runner *runner, thk_value report, const Step *step) {
    static const char *const homes[] = {"fields", "vars", "shared"};
    thk_value value = step->entity ? thk_nil() : thk_get(report, step->name);
    for (size_t i = 0; step->entity && value.kind == THK_NIL && i < COUNT_OF(homes); i++)
        value = thk_get(thk_get(report, homes[i]), step->name);
    if (step->type == &tree_name_type || step->type->element == &tag_name_type ||
        (step->entity && strcmp(step->name, "think") == 0))
        return thk_get(report, step->name);
    if (step->type->kind != THK_TYPE_QUEUE) return value;
    thk_value *items = NEW_ARRAY(&runner->arena, thk_value, value.count);
    for (uint32_t i = 0; i < value.count; i++) items[i] = thk_get(thk_item(value, i), "item");
    return thk_array(items, value.count);
}

/* Returns false if the value has no such part. */
static bool find_part(const Step *step, thk_value *value) {
    for (const PartKey *part = step->keys.items; part && part < step->keys.items + step->keys.count;
         part++) {
        const thk_type *whole = part->whole;
        if (whole->kind == THK_TYPE_LIST) {
            if (part->key.as.uint >= value->count) return false;
            *value = thk_item(*value, (uint32_t)part->key.as.uint);
            continue;
        }
        const thk_value *found =
            find_key(whole->key ? whole->key : &string_value_type, *value, part->key);
        if (!found && (!whole->element || whole->element->kind == THK_TYPE_RECORD)) return false;
        *value = found ? *found : default_of(whole->element);
    }
    return true;
}

static bool holds(const Step *step, thk_value actual) {
    if (is_same(step->type, actual, step->value))
        return step->relation == EQUAL || step->relation == AT_MOST || step->relation == AT_LEAST;
    if (step->relation <= UNEQUAL) return step->relation == UNEQUAL;
    bool is_less = actual.kind == THK_FLOAT ? actual.as.real < step->value.as.real
                                            : actual.as.integer < step->value.as.integer;
    return is_less == (step->relation == LESS || step->relation == AT_MOST);
}

static bool expect_value(Runner *runner, const Step *step) {
    thk_value report;
    thk_error error;
    if (!step->entity) report = thk_world_globals(runner->world, runner->workspace);
    else if (thk_world_inspect(runner->world, runner->workspace, step->entity->id, &report, &error))
        return fail_step(runner, step, "it has been removed");
    thk_value actual = value_in(runner, report, step);
    if (!find_part(step, &actual)) return fail_step(runner, step, "it has no such item or key");
    if (holds(step, actual)) return true;
    show_failure(runner, step);
    fputs("    it is ", stdout);
    show_value(runner, step->type, actual);
    putchar('\n');
    return false;
}

bool check_expectation(Runner *runner, const Step *step) {
    if (step->kind == STEP_EXPECT_VALUE) return expect_value(runner, step);
    if (step->kind == STEP_EXPECT_NOTHING) return expect_nothing(runner, step);
    if (!runner->states[step->entity->id].has_had_tree)
        return fail_step(runner, step, "it has never had a tree, so this would check nothing");
    return step->is_never ? expect_never(runner, step) : expect_commands(runner, step);
}
