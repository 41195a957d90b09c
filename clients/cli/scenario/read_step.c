/* The statements of a scenario file. */
#include "scenario/reader.h"

const char *const verb_words[VERB_COUNT] = {"starts", "cancels", "amends", "runs"};

static bool add(Reader *reader, Step step) {
    PUSH_IN(reader->arena, reader->scenario->steps, step);
    reader->has_changes |= step.kind <= STEP_FAIL;
    return true;
}

static bool is_in_setup(const Reader *reader) { return reader->scenario == &reader->suite->setup; }

/* ---- Changes ---- */

/* The name of a value of the step's entity, or of the world. */
static bool read_value_name(Reader *reader, Step *step) {
    const Vocabulary *words = &reader->suite->words;
    const thk_syntax_token *name = reader->next;
    if (!step->entity && !reader_is_done(reader) && name->kind == THK_TOKEN_NAME &&
        !names_find(&words->globals, name->text) && names_find(&words->own, name->text))
        return reader_error(reader, name->range, "say whose '%s' is meant, as in NAME.%s",
                            name->text, name->text);
    step->type = step->entity ? reader_look_up(reader, &words->own, "field or var")
                              : reader_look_up(reader, &words->globals, "global");
    if (step->type) step->name = reader->name;
    return step->type != NULL;
}

/* `gwen.hp`, or `gold`. A global's name may have a dot too, or a member after it. */
static bool read_place(Reader *reader, Step *step) {
    const Names *globals = &reader->suite->words.globals;
    const char *whole = reader_name_with_module(reader);
    bool is_global = whole && !reader_find_entity(reader, reader->next->text) &&
                     (names_find(globals, whole) || names_find(globals, reader->next->text));
    if (reader_sees(reader, 1, ".") && !is_global) {
        step->entity = read_entity_name(reader);
        if (!step->entity) return false;
        reader->next++;
    }
    return read_value_name(reader, step);
}

static bool read_change(Reader *reader, Step step) {
    step.range = reader->next[-1].range;
    return reader_needs(reader, "=") && read_typed(reader, step.type, &step.value) &&
           add(reader, step);
}

static bool read_set(Reader *reader, Step step) {
    do {
        step.entity = NULL;
        if (!read_place(reader, &step) || !read_change(reader, step)) return false;
    } while (reader_takes(reader, ","));
    return true;
}

static bool declare_entity(Reader *reader, Step *step) {
    const thk_syntax_token *name = reader_needs_kind(reader, THK_TOKEN_NAME, "a name for it");
    if (!name) return false;
    if (reader_find_entity(reader, name->text) || strcmp(name->text, "none") == 0)
        return reader_error(reader, name->range, "this name is taken");
    NamedEntities *entities = &reader->scenario->entities;
    NamedEntity *entity = NEW(reader->arena, NamedEntity);
    *entity = (NamedEntity){name->text, entities->count + 1};
    if (!is_in_setup(reader)) entity->id += reader->suite->setup.entities.count;
    PUSH_IN(reader->arena, *entities, entity);
    names_add(is_in_setup(reader) ? &reader->setup_entities : &reader->entities, reader->arena,
              entity->name, entity);
    step->entity = entity;
    return add(reader, *step);
}

static bool read_first_values(Reader *reader, Step step) {
    if (reader_is_done(reader)) return true;
    if (!reader_needs(reader, "with")) return false;
    do {
        if (!read_value_name(reader, &step) || !read_change(reader, step)) return false;
    } while (reader_takes(reader, ","));
    return true;
}

static bool read_entity(Reader *reader, Step step) {
    return declare_entity(reader, &step) && read_first_values(reader, step);
}

static bool read_agent(Reader *reader, Step step) {
    if (!declare_entity(reader, &step) || !reader_needs(reader, ":")) return false;
    step.name = "tree";
    step.type = &tree_name_type;
    return read_typed(reader, step.type, &step.value) && add(reader, step) &&
           read_first_values(reader, step);
}

static bool read_remove(Reader *reader, Step step) {
    step.entity = read_entity_name(reader);
    return step.entity && add(reader, step);
}

static bool read_send(Reader *reader, Step step) {
    Arena *arena = reader->arena;
    Pattern signal;
    if (!read_pattern(reader, &reader->suite->words.signals, "signal", &signal)) return false;
    MapBuilder message = {0};
    step.name = signal.callable->name;
    map_put(arena, &message, "signal", thk_string(step.name));
    map_put(arena, &message, "args", pattern_as_map(arena, &signal));

    int reach = reader_choose(reader, (const char *[]){"to", "at"}, 2, "'to' or 'at'");
    if (reach < 0) return false;
    thk_value place, radius;
    bool is_point = reach == 1 && reader_sees(reader, 1, "(");
    if (!read_typed(reader, is_point ? &vec_value_type : &entity_value_type, &place)) return false;
    map_put(arena, &message, reach ? "at" : "to", place);
    if (reach == 1) {
        if (!reader_needs(reader, "within") || !read_typed(reader, &float_value_type, &radius))
            return false;
        map_put(arena, &message, "radius", radius);
    }
    step.value = map_value(message);
    return add(reader, step);
}

/* `is_ticketed` refuses an event, which is over as soon as it starts. */
static bool read_action(Reader *reader, Step *step, bool is_ticketed) {
    thk_range range = reader->next->range;
    Pattern pattern;
    if (!read_pattern(reader, &reader->suite->words.actions, "action", &pattern)) return false;
    PUSH_IN(reader->arena, step->patterns, pattern);
    return !(is_ticketed && pattern.callable->is_event) ||
           reader_error(reader, range, "'%s' is an event, so it only ever starts",
                        pattern.callable->name);
}

static bool read_result(Reader *reader, Step step) {
    step.entity = read_entity_name(reader);
    if (!step.entity || !read_action(reader, &step, true)) return false;
    if (reader_is_done(reader)) return add(reader, step);
    const Callable *action = step.patterns.items[0].callable;
    const thk_type *answer = step.kind == STEP_FAIL ? &string_value_type : action->result;
    if (!reader_needs(reader, "with")) return false;
    if (!answer)
        return reader_error(reader, reader->next[-1].range, "'%s' gives no value", action->name);
    return read_typed(reader, answer, &step.value) && add(reader, step);
}

/* ---- Time ---- */

static bool read_time(Reader *reader, Step step) {
    thk_value amount = thk_uint(1);
    bool counts = step.kind == STEP_TICK;
    thk_range range = reader->next->range;
    if (step.kind != STEP_LENGTH) {
        reader->has_ticked = true;
        reader->has_changes = false;
    }
    if (!(counts && reader_is_done(reader)) &&
        !read_typed(reader, counts ? &int_value_type : &float_value_type, &amount))
        return false;
    thk_to_float(amount, &step.amount);
    return step.amount > 0 ? add(reader, step)
                           : reader_error(reader, range, "this must be above 0");
}

/* ---- Expectations ---- */

static bool takes_ellipsis(Reader *reader) {
    bool is_next = reader_sees(reader, 0, "..") && reader_sees(reader, 1, ".");
    reader->next += is_next ? 2 : 0;
    return is_next;
}

static bool read_expected_commands(Reader *reader, Step step) {
    step.kind = STEP_EXPECT_COMMANDS;
    step.entity = read_entity_name(reader);
    if (!step.entity) return false;
    step.is_never = reader_takes(reader, "never");
    int verb = reader_choose(reader, verb_words, VERB_COUNT, "starts, cancels, amends or runs");
    if (verb < 0) return false;
    step.verb = (Verb)verb;
    if (step.is_never && step.verb == RUNS)
        return reader_error(reader, reader->next[-1].range,
                            "'runs' is about one moment, so write 'never starts'");
    if (!step.is_never && reader_takes(reader, "nothing")) return add(reader, step);
    do {
        step.allows_others = !step.is_never && step.patterns.count && takes_ellipsis(reader);
        if (!step.allows_others && !read_action(reader, &step, step.verb != STARTS)) return false;
    } while (!step.allows_others && reader_takes(reader, ","));
    return add(reader, step);
}

static const thk_type *read_member(Reader *reader, const thk_type *record, thk_value *name) {
    Names members = {0};
    for (size_t i = 0; i < record->field_count; i++)
        names_add(&members, reader->arena, record->fields[i].name, (void *)record->fields[i].type);
    const thk_type *type = reader_look_up(reader, &members, "member");
    if (type) *name = thk_string(reader->name);
    return type;
}

/* Reads any number of `[key]`, `[index]` and `.member`. */
static bool read_part(Reader *reader, Step *step) {
    for (;;) {
        PartKey part = {step->type};
        thk_type_kind kind = step->type->kind;
        if (kind == THK_TYPE_RECORD && reader_takes(reader, ".")) {
            step->type = read_member(reader, part.whole, &part.key);
            if (!step->type) return false;
        } else if ((kind == THK_TYPE_MAP ||
                    (kind == THK_TYPE_LIST && part.whole->element != &tag_name_type)) &&
                   reader_takes(reader, "[")) {
            step->type = part.whole->element;
            if (!read_typed(reader, kind == THK_TYPE_MAP ? part.whole->key : &int_value_type,
                            &part.key) ||
                !reader_needs(reader, "]"))
                return false;
        } else {
            return true;
        }
        PUSH_IN(reader->arena, step->keys, part);
    }
}

static bool read_expected_value(Reader *reader, Step step) {
    static const char *const relations[RELATION_COUNT] = {"==", "!=", "<", "<=", ">", ">="};
    step.kind = STEP_EXPECT_VALUE;
    if (!read_place(reader, &step)) return false;
    if (!read_part(reader, &step)) return false;
    int relation = reader_choose(reader, relations, RELATION_COUNT, "==, !=, <, <=, > or >=");
    if (relation < 0) return false;
    step.relation = (Relation)relation;
    if (step.relation > UNEQUAL && step.type->kind != THK_TYPE_INT &&
        step.type->kind != THK_TYPE_FLOAT)
        return reader_error(reader, reader->next[-1].range, "only numbers have an order");
    return read_typed(reader, step.type, &step.value) && add(reader, step);
}

static bool read_expect(Reader *reader, Step step) {
    bool is_early = !reader->has_ticked || reader->has_changes;
    reader->has_ticked = true; /* one report is enough */
    reader->has_changes = false;
    if (is_early)
        return reader_error(reader, step.range,
                            "the agents haven't seen what is above yet: put a 'tick' before this");
    size_t tokens = (size_t)(reader->end - reader->next);
    if (tokens <= 1) return reader_needs(reader, "nothing") && add(reader, step);
    return reader->next[1].kind == THK_TOKEN_NAME ? read_expected_commands(reader, step)
                                                  : read_expected_value(reader, step);
}

/* ---- The file ---- */

static bool read_seed(Reader *reader, Step step) {
    if (!is_in_setup(reader))
        return reader_error(reader, step.range, "'seed' goes before the first scenario");
    const thk_syntax_token *seed = reader_needs_kind(reader, THK_TOKEN_INT, "a whole number");
    if (seed) reader->suite->seed = seed->integer;
    return seed != NULL;
}

static bool read_planning_budget(Reader *reader, Step step) {
    if (!is_in_setup(reader))
        return reader_error(reader, step.range, "'planning_budget' goes before the first scenario");
    const thk_syntax_token *budget = reader_needs_kind(reader, THK_TOKEN_INT, "a whole number");
    if (!budget) return false;
    reader->suite->planning_budget = budget->integer;
    return (budget->integer >= THK_LEAST_PLANNING_BUDGET &&
            budget->integer <= THK_MOST_PLANNING_BUDGET) ||
           reader_error(reader, budget->range, "a planning budget is from %d to %d",
                        THK_LEAST_PLANNING_BUDGET, THK_MOST_PLANNING_BUDGET);
}

static void end_scenario(Reader *reader) {
    const Steps *steps = &reader->scenario->steps;
    if (is_in_setup(reader)) {
        reader->setup_has_ticked = reader->has_ticked;
        reader->setup_has_changes = reader->has_changes;
    } else if (!thk_document_error_count(reader->document) &&
               (!steps->count || steps->items[steps->count - 1].kind < STEP_EXPECT_NOTHING)) {
        reader_error(reader, reader->scenario->range, "a scenario must end with an 'expect'");
    }
    reader->has_ticked = reader->setup_has_ticked;
    reader->has_changes = reader->setup_has_changes;
    reader->entities = (Names){0};
}

static bool read_title(Reader *reader, Step step) {
    end_scenario(reader);
    Suite *suite = reader->suite;
    PUSH_IN(reader->arena, suite->scenarios, (Scenario){.range = step.range});
    reader->scenario = &suite->scenarios.items[suite->scenarios.count - 1];
    const thk_syntax_token *title =
        reader_needs_kind(reader, THK_TOKEN_STRING, "a title in double quotes");
    if (title) reader->scenario->title = title->text;
    return title != NULL;
}

#define STATEMENTS(X)                                                                              \
    X("scenario", read_title, 0)                                                                   \
    X("seed", read_seed, 0)                                                                        \
    X("planning_budget", read_planning_budget, 0)                                                  \
    X("agent", read_agent, STEP_CHANGE)                                                            \
    X("entity", read_entity, STEP_CHANGE)                                                          \
    X("set", read_set, STEP_CHANGE)                                                                \
    X("remove", read_remove, STEP_REMOVE)                                                          \
    X("send", read_send, STEP_SEND)                                                                \
    X("succeed", read_result, STEP_SUCCEED)                                                        \
    X("fail", read_result, STEP_FAIL)                                                              \
    X("step", read_time, STEP_LENGTH)                                                              \
    X("tick", read_time, STEP_TICK)                                                                \
    X("wait", read_time, STEP_WAIT)                                                                \
    X("at", read_time, STEP_AT)                                                                    \
    X("expect", read_expect, STEP_EXPECT_NOTHING)

static void read_statement(Reader *reader) {
#define KEYWORD(keyword, read, kind) keyword,
#define MEANING(keyword, read, kind) {read, kind},
    static const char *const keywords[] = {STATEMENTS(KEYWORD)};
    static const struct {
        bool (*read)(Reader *reader, Step step);
        StepKind kind;
    } meanings[] = {STATEMENTS(MEANING)};

    thk_range range = reader->next->range, last = reader->end[-1].range;
    range.size = last.offset + last.size - range.offset;
    reader->compares = reader_sees(reader, 0, "expect");
    int index = reader_choose(reader, keywords, COUNT_OF(keywords),
                              "a statement, such as 'set', 'tick' or 'expect'");
    if (index >= 0 &&
        meanings[index].read(reader, (Step){.kind = meanings[index].kind, .range = range}) &&
        !reader_is_done(reader))
        reader_expected(reader, "the end of the line");
}

void read_scenarios(Reader *reader) {
    reader->scenario = &reader->suite->setup;
    while (reader_advance(reader)) read_statement(reader);
    end_scenario(reader);
    if (!reader->suite->scenarios.count && !thk_document_error_count(reader->document))
        reader_error(reader, reader->end->range, "the file has no 'scenario'");
}
