/* Spells out the actions that were reached, and the goal. */
#include "pddl/grounder.h"

#include <thicket/syntax.h>

/* The suffix is empty unless the brain would already have something by the atom's name. */
static const char *suffix_of(PddlReader *reader, const PddlAtom *atom, uint32_t arity) {
    static const char *const built_in[] = {"pos", "tags", "boundary", "self",
                                           "now", "none", "true",     "false"};
    const PddlWord *head = atom->key[0];
    bool is_taken = atom->schema && head->is_relation && head->arity == arity;
    for (size_t i = 0; !arity && i < COUNT_OF(built_in); i++)
        is_taken |= strcmp(head->text, built_in[i]) == 0;
    if (atom->schema) return is_taken ? " (action)" : "";
    if (head->is_relation) return is_taken ? " (fact)" : "";
    const PddlWord *word = pddl_word(reader, head->text, strlen(head->text));
    return is_taken || word->is_relation || word->is_action ? " (number)" : "";
}

const char *pddl_name(PddlReader *reader, const PddlAtom *atom, const char *suffix,
                      const PddlForm *where) {
    uint32_t arity = atom->schema ? atom->schema->parameter_count : atom->key[0]->arity;
    if (!suffix) suffix = suffix_of(reader, atom, arity);
    size_t size = arity + strlen(suffix);
    for (uint32_t i = 0; i <= arity; i++) size += strlen(atom->key[i]->text);
    /* A fluent's name leaves room for its scale. */
    size_t most = THK_MAX_IDENTIFIER_BYTES - (atom->fluent ? strlen(" * 1000000") : 0);
    if (size > most)
        pddl_fail(reader, where, "with its arguments, '%s' has over %zu bytes", atom->key[0]->text,
                  most);
    char *name = pddl_allocate(reader, size + 1, 1), *end = name;
    for (uint32_t i = 0; i <= arity; i++)
        end = stpcpy(stpcpy(end, atom->key[i]->text), i < arity ? " " : suffix);
    return name;
}

StripsLiteral pddl_literal(Grounder *grounder, PddlAtom *atom, bool value, const PddlForm *where) {
    StripsTask *task = grounder->reader->task;
    if (!atom->fact) {
        pddl_count_declaration(grounder, where);
        const char *suffix = atom->fluent ? " (has a value)" : NULL;
        task->facts[task->fact_count++] =
            (StripsFact){pddl_name(grounder->reader, atom, suffix, where), atom->initially};
        atom->fact = task->fact_count;
    }
    return (StripsLiteral){atom->fact - 1, value};
}

static const StripsLiteral *find_literal(const StripsLiterals *list, uint32_t fact) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].fact == fact) return &list->items[i];
    }
    return NULL;
}

static StripsLiterals room_for(PddlReader *reader, size_t count) {
    return (StripsLiterals){pddl_allocate(reader, count, sizeof(StripsLiteral)), 0};
}

/* ---- Conditions ---- */

static bool add_condition(Grounder *grounder, const PddlCondition *condition,
                          StripsConditions *all);

static bool add_disjunction(Grounder *grounder, const PddlCondition *condition,
                            StripsConditions *all) {
    StripsCondition any = {CONDITION_ANY};
    for (size_t i = 0; i < condition->parts.count; i++) {
        StripsCondition one = {CONDITION_ALL};
        if (!add_condition(grounder, condition->parts.items[i], &one.parts)) continue;
        if (!one.parts.count) return true;
        PUSH_IN(grounder->arena, any.parts, one.parts.count == 1 ? one.parts.items[0] : one);
    }
    if (!any.parts.count) return false;
    const StripsCondition *only = any.parts.count == 1 ? any.parts.items : &any;
    if (only->kind != CONDITION_ALL) PUSH_IN(grounder->arena, *all, *only);
    for (size_t i = 0; only->kind == CONDITION_ALL && i < only->parts.count; i++)
        PUSH_IN(grounder->arena, *all, only->parts.items[i]);
    return true;
}

/* Returns false if the condition never holds. Otherwise adds the parts that can change to `all`. */
static bool add_condition(Grounder *grounder, const PddlCondition *condition,
                          StripsConditions *all) {
    if (grounder->schema)
        pddl_count_parts(grounder, condition->parts.count, grounder->schema->name);
    if (condition->kind == CONDITION_ANY) return add_disjunction(grounder, condition, all);
    if (condition->kind == CONDITION_ALL) {
        for (size_t i = 0; i < condition->parts.count; i++) {
            if (!add_condition(grounder, condition->parts.items[i], all)) return false;
        }
        return true;
    }
    if (condition->kind != CONDITION_LITERAL)
        return pddl_ground_comparison(grounder, condition, all);
    const PddlLiteral *literal = condition->literal;
    PddlAtom *atom = pddl_atom(grounder, literal, false);
    if (!atom || !literal->head->is_fluent) return (atom != NULL) != literal->is_negated;
    StripsLiteral ground = pddl_literal(grounder, atom, !literal->is_negated, literal->form);
    PUSH_IN(grounder->arena, *all, (StripsCondition){CONDITION_LITERAL, .literal = ground});
    return true;
}

/* `literals` must have room for all of `conditions`. */
static void move_literals(StripsConditions *conditions, StripsLiterals *literals) {
    size_t kept = 0;
    for (size_t i = 0; i < conditions->count; i++) {
        const StripsCondition *condition = &conditions->items[i];
        if (condition->kind == CONDITION_LITERAL)
            literals->items[literals->count++] = condition->literal;
        else conditions->items[kept++] = *condition;
    }
    conditions->count = kept;
}

/* ---- Actions and the goal ---- */

static void add_effect(StripsAction *action, StripsLiteral effect) {
    if (!find_literal(&action->effects, effect.fact))
        action->effects.items[action->effects.count++] = effect;
}

static void add_effects(Grounder *grounder, StripsAction *action, bool value) {
    for (const PddlLiteral *effect = grounder->schema->effects.first; effect;
         effect = effect->next) {
        PddlAtom *atom = effect->is_negated == value ? NULL : pddl_atom(grounder, effect, false);
        if (atom) add_effect(action, pddl_literal(grounder, atom, value, effect->form));
    }
}

/* An assignment gives a value to a function that may have had none. */
static void add_first_values(Grounder *grounder, StripsAction *action) {
    for (size_t i = 0; i < grounder->schema->changes.count; i++) {
        const PddlChange *change = &grounder->schema->changes.items[i];
        PddlAtom *atom = change->adds ? NULL : pddl_atom(grounder, change->function, false);
        if (atom && !atom->initially)
            add_effect(action, pddl_literal(grounder, atom, true, change->function->form));
    }
}

static void drop_idle_effects(StripsAction *action) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < action->effects.count; i++) {
        StripsLiteral effect = action->effects.items[i];
        const StripsLiteral *need = find_literal(&action->needs, effect.fact);
        if (!need || need->value != effect.value) action->effects.items[kept++] = effect;
    }
    action->effects.count = kept;
}

static void bind_instance(Grounder *grounder, const PddlAtom *instance) {
    grounder->schema = instance->schema;
    memcpy(grounder->key, instance->key,
           (1 + instance->schema->parameter_count) * sizeof *instance->key);
}

static void add_action(Grounder *grounder, const PddlAtom *instance) {
    PddlReader *reader = grounder->reader;
    const PddlSchema *schema = instance->schema;
    bind_instance(grounder, instance);
    StripsAction action = {0};
    if (!add_condition(grounder, &schema->needs.others, &action.conditions) ||
        !pddl_ground_changes(grounder, &action))
        return;
    action.name = pddl_name(reader, instance, NULL, schema->name);
    action.needs = room_for(reader, schema->needs.literals.count + action.conditions.count);
    for (const PddlLiteral *need = schema->needs.literals.first; need; need = need->next) {
        PddlAtom *atom = need->head->is_fluent ? pddl_atom(grounder, need, false) : NULL;
        if (atom)
            action.needs.items[action.needs.count++] =
                pddl_literal(grounder, atom, !need->is_negated, need->form);
    }
    move_literals(&action.conditions, &action.needs);
    action.effects = room_for(reader, schema->effects.count + schema->changes.count);
    /* An atom that is both added and deleted ends up true. */
    add_effects(grounder, &action, true);
    add_effects(grounder, &action, false);
    add_first_values(grounder, &action);
    drop_idle_effects(&action);
    reader->task->actions[reader->task->action_count++] = action;
}

static void add_goal(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    StripsTask *task = reader->task;
    grounder->schema = NULL;
    if (!add_condition(grounder, &reader->goal.others, &task->goal_conditions))
        PUSH_IN(grounder->arena, task->goal_conditions, (StripsCondition){CONDITION_ANY});
    task->goal = room_for(reader, reader->goal.literals.count + task->goal_conditions.count);
    /* A goal's atom gets a fact even if nothing changes it, so that the planner can name it. */
    for (const PddlLiteral *goal = reader->goal.literals.first; goal; goal = goal->next)
        task->goal.items[task->goal.count++] =
            pddl_literal(grounder, pddl_atom(grounder, goal, true), !goal->is_negated, goal->form);
    move_literals(&task->goal_conditions, &task->goal);
}

void pddl_ground(PddlReader *reader) {
    StripsTask *task = reader->task;
    Grounder grounder = {reader, &task->arena};
    pddl_reach(&grounder);
    for (const PddlAtom *instance = reader->instances; instance; instance = instance->hh.next) {
        bind_instance(&grounder, instance);
        pddl_add_fluents(&grounder);
    }
    task->facts = pddl_allocate(reader, HASH_COUNT(reader->atoms) + reader->goal.literals.count,
                                sizeof *task->facts);
    task->actions = pddl_allocate(reader, HASH_COUNT(reader->instances), sizeof *task->actions);
    pddl_ground_metric(&grounder);
    for (const PddlAtom *instance = reader->instances; instance; instance = instance->hh.next)
        add_action(&grounder, instance);
    add_goal(&grounder);
}
