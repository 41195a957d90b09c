/* Spells out the actions that can occur if nothing is ever deleted, by joining each schema's needs
 * with the atoms reached so far until no new one appears. */
#include "pddl/reader.h"

#include <thicket/syntax.h>

enum { MAX_JOIN_STEPS = 200000000 };

/* A relation, a function or an action, applied to objects. */
struct PddlAtom {
    PddlAtom *next;           /* in its relation's `reached` */
    const PddlSchema *schema; /* of an action */
    double number;            /* a function's value, or an action's cost */
    uint32_t fact;            /* from 1, once it has one */
    bool initially;
    UT_hash_handle hh;
    const PddlWord *key[]; /* the head, then the arguments */
};

typedef struct {
    PddlReader *reader;
    const PddlSchema *schema;
    const PddlWord *key[1 + PDDL_MAX_ARITY]; /* the action, then its arguments or NULL */
    uint64_t steps;
    uint32_t declarations;
    bool has_grown;
} Grounder;

static PddlAtom *find_key(PddlAtom *table, const PddlWord **key, uint32_t arity) {
    PddlAtom *atom = NULL;
    HASH_FIND(hh, table, key, (1 + arity) * sizeof *key, atom);
    return atom;
}

static PddlAtom *add_key(PddlReader *reader, PddlAtom **table, const PddlWord **key,
                         uint32_t arity) {
    size_t size = (1 + arity) * sizeof *key;
    PddlAtom *atom = pddl_allocate(reader, 1, sizeof *atom + size);
    memcpy(atom->key, key, size);
    HASH_ADD_KEYPTR(hh, *table, atom->key, size, atom);
    return atom;
}

void pddl_forget_atoms(PddlReader *reader) {
    HASH_CLEAR(hh, reader->atoms);
    HASH_CLEAR(hh, reader->instances);
}

static const PddlWord *value_of(const Grounder *grounder, PddlTerm term) {
    return term.object ? term.object : grounder->key[1 + term.parameter];
}

/* The atom of a literal whose parameters are bound. If it is new, `reach` adds it. */
static PddlAtom *atom_of(Grounder *grounder, const PddlLiteral *literal, bool reach) {
    PddlWord *head = literal->head;
    const PddlWord *key[1 + PDDL_MAX_ARITY] = {head};
    for (uint32_t i = 0; i < head->arity; i++) key[1 + i] = value_of(grounder, literal->terms[i]);
    PddlAtom *atom = find_key(grounder->reader->atoms, key, head->arity);
    if (atom || !reach) return atom;
    atom = add_key(grounder->reader, &grounder->reader->atoms, key, head->arity);
    atom->next = head->reached;
    head->reached = atom;
    grounder->has_grown = true;
    return atom;
}

static bool is_a(const PddlWord *object, const PddlForm *type) {
    if (!type || pddl_is(type, "object")) return true;
    for (const PddlForm *one = type->first ? type->first->next : NULL; one; one = one->next) {
        if (is_a(object, one)) return true;
    }
    const PddlWord *kind = object->type;
    while (kind && kind != type->word) kind = kind->supertype;
    return kind != NULL;
}

static void count_declaration(Grounder *grounder, const PddlForm *where) {
    if (++grounder->declarations > THK_MAX_DECLARATIONS)
        pddl_fail(grounder->reader, where, "the problem has over %d ground facts and actions",
                  THK_MAX_DECLARATIONS);
}

/* False if a function has no value here, which in PDDL makes the action impossible. */
static bool find_cost(Grounder *grounder, double *cost) {
    *cost = !grounder->reader->has_metric;
    if (!grounder->reader->has_metric) return true;
    for (const PddlLiteral *part = grounder->schema->costs.first; part; part = part->next) {
        const PddlAtom *atom = part->head ? atom_of(grounder, part, false) : NULL;
        if (part->head && !atom) return false;
        double amount = atom ? atom->number : part->number;
        if (amount < 0)
            pddl_fail(grounder->reader, part->form, "'%s' has the negative cost %g",
                      grounder->key[0]->text, amount);
        *cost += amount;
    }
    return true;
}

static void add_instance(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    const PddlSchema *schema = grounder->schema;
    double cost = 0;
    if (find_key(reader->instances, grounder->key, schema->parameter_count) ||
        !find_cost(grounder, &cost))
        return;
    count_declaration(grounder, schema->name);
    PddlAtom *action = add_key(reader, &reader->instances, grounder->key, schema->parameter_count);
    action->schema = schema;
    action->number = cost;
    for (const PddlLiteral *effect = schema->effects.first; effect; effect = effect->next) {
        if (!effect->is_negated) atom_of(grounder, effect, true);
    }
}

static void count_step(Grounder *grounder) {
    if (++grounder->steps > MAX_JOIN_STEPS)
        pddl_fail(grounder->reader, grounder->schema->name,
                  "'%s' has too many combinations of arguments to try", grounder->key[0]->text);
}

/* Checks the needs that are fully bound, and picks the one to match next: one that shares a
 * parameter with those matched, if possible, and leaves fewest open. */
static bool check_needs(Grounder *grounder, const PddlLiteral **next) {
    uint32_t best = UINT32_MAX;
    for (const PddlLiteral *need = grounder->schema->needs.first; need; need = need->next) {
        uint32_t open = 0, arity = need->head->arity;
        count_step(grounder);
        for (uint32_t i = 0; i < arity; i++) open += !value_of(grounder, need->terms[i]);
        if (!open) {
            if (need->is_negated && need->head->is_fluent) continue;
            if ((atom_of(grounder, need, false) != NULL) == need->is_negated) return false;
            continue;
        }
        uint32_t score = open + (open == arity ? PDDL_MAX_ARITY : 0);
        if (need->is_negated || score >= best) continue;
        best = score;
        *next = need;
    }
    return true;
}

static bool bind_to(Grounder *grounder, const PddlLiteral *need, const PddlAtom *atom) {
    for (uint32_t i = 0; i < need->head->arity; i++) {
        PddlTerm term = need->terms[i];
        const PddlWord *bound = value_of(grounder, term), *object = atom->key[1 + i];
        if (bound ? bound != object
                  : !is_a(object, grounder->schema->parameters[term.parameter].type))
            return false;
        if (!bound) grounder->key[1 + term.parameter] = object;
    }
    return true;
}

static void join(Grounder *grounder) {
    const PddlSchema *schema = grounder->schema;
    const PddlLiteral *need = NULL;
    if (!check_needs(grounder, &need)) return;
    if (need) {
        const PddlWord *before[1 + PDDL_MAX_ARITY];
        size_t size = (1 + schema->parameter_count) * sizeof *before;
        memcpy(before, grounder->key, size);
        for (const PddlAtom *atom = need->head->reached; atom; atom = atom->next) {
            count_step(grounder);
            if (bind_to(grounder, need, atom)) join(grounder);
            memcpy(grounder->key, before, size);
        }
        return;
    }
    uint32_t open = 0;
    while (open < schema->parameter_count && grounder->key[1 + open]) open++;
    if (open == schema->parameter_count) {
        add_instance(grounder);
        return;
    }
    for (const PddlWord *object = grounder->reader->objects; object; object = object->next_object) {
        count_step(grounder);
        grounder->key[1 + open] = object;
        if (is_a(object, schema->parameters[open].type)) join(grounder);
    }
    grounder->key[1 + open] = NULL;
}

static void reach_all(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    PddlTerm same[2] = {{0}};
    PddlLiteral equality = {.head = pddl_word(reader, "=", 1), .terms = same};
    for (PddlWord *object = reader->objects; object; object = object->next_object) {
        same[0].object = same[1].object = object;
        atom_of(grounder, &equality, true)->initially = true;
    }
    for (const PddlLiteral *given = reader->initial.first; given; given = given->next) {
        if (given->is_negated) continue;
        PddlAtom *atom = atom_of(grounder, given, true);
        atom->initially = true;
        atom->number = given->number;
    }
    do {
        grounder->has_grown = false;
        for (const PddlSchema *schema = reader->schemas; schema; schema = schema->next) {
            grounder->schema = schema;
            grounder->key[0] = schema->name->word;
            join(grounder);
        }
    } while (grounder->has_grown);
}

/* Whether a brain would already have something by this name. */
static bool is_taken(const PddlAtom *atom, uint32_t arity) {
    static const char *const built_in[] = {"pos", "tags", "boundary", "self",
                                           "now", "none", "true",     "false"};
    for (size_t i = 0; !arity && i < COUNT_OF(built_in); i++) {
        if (strcmp(atom->key[0]->text, built_in[i]) == 0) return true;
    }
    return atom->schema && atom->key[0]->is_relation && atom->key[0]->arity == arity;
}

static const char *name_of(PddlReader *reader, const PddlAtom *atom, uint32_t arity,
                           const PddlForm *where) {
    const char *suffix = !is_taken(atom, arity) ? "" : atom->schema ? " (action)" : " (fact)";
    size_t size = arity + strlen(suffix);
    for (uint32_t i = 0; i <= arity; i++) size += strlen(atom->key[i]->text);
    if (size > THK_MAX_IDENTIFIER_BYTES)
        pddl_fail(reader, where, "with its arguments, '%s' has over %d bytes", atom->key[0]->text,
                  THK_MAX_IDENTIFIER_BYTES);
    char *name = pddl_allocate(reader, size + 1, 1), *end = name;
    for (uint32_t i = 0; i <= arity; i++)
        end = stpcpy(stpcpy(end, atom->key[i]->text), i < arity ? " " : suffix);
    return name;
}

static const StripsLiteral *find_literal(const StripsLiterals *list, uint32_t fact) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].fact == fact) return &list->items[i];
    }
    return NULL;
}

static StripsLiteral literal_of(Grounder *grounder, PddlAtom *atom, const PddlLiteral *literal) {
    StripsTask *task = grounder->reader->task;
    if (!atom->fact) {
        count_declaration(grounder, literal->form);
        task->facts[task->fact_count++] = (StripsFact){
            name_of(grounder->reader, atom, literal->head->arity, literal->form), atom->initially};
        atom->fact = task->fact_count;
    }
    return (StripsLiteral){atom->fact - 1, !literal->is_negated};
}

static StripsLiterals room_for(PddlReader *reader, const PddlLiterals *literals) {
    return (StripsLiterals){pddl_allocate(reader, literals->count, sizeof(StripsLiteral)), 0};
}

static void add_effects(Grounder *grounder, StripsAction *action, const PddlLiterals *effects,
                        bool value) {
    for (const PddlLiteral *effect = effects->first; effect; effect = effect->next) {
        PddlAtom *atom = effect->is_negated == value ? NULL : atom_of(grounder, effect, false);
        if (!atom) continue;
        StripsLiteral literal = literal_of(grounder, atom, effect);
        if (!find_literal(&action->effects, literal.fact))
            action->effects.items[action->effects.count++] = literal;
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

static void add_action(Grounder *grounder, const PddlAtom *instance) {
    PddlReader *reader = grounder->reader;
    const PddlSchema *schema = instance->schema;
    memcpy(grounder->key, instance->key, (1 + schema->parameter_count) * sizeof *instance->key);
    StripsAction action = {name_of(reader, instance, schema->parameter_count, schema->name),
                           room_for(reader, &schema->needs), room_for(reader, &schema->effects),
                           instance->number};
    for (const PddlLiteral *need = schema->needs.first; need; need = need->next) {
        PddlAtom *atom = need->head->is_fluent ? atom_of(grounder, need, false) : NULL;
        if (atom) action.needs.items[action.needs.count++] = literal_of(grounder, atom, need);
    }
    /* An atom that is both added and deleted ends up true. */
    add_effects(grounder, &action, &schema->effects, true);
    add_effects(grounder, &action, &schema->effects, false);
    drop_idle_effects(&action);
    if (action.effects.count) reader->task->actions[reader->task->action_count++] = action;
}

void pddl_ground(PddlReader *reader) {
    StripsTask *task = reader->task;
    Grounder grounder = {.reader = reader};
    reach_all(&grounder);
    task->facts =
        pddl_allocate(reader, HASH_COUNT(reader->atoms) + reader->goal.count, sizeof *task->facts);
    task->actions = pddl_allocate(reader, HASH_COUNT(reader->instances), sizeof *task->actions);
    for (const PddlAtom *instance = reader->instances; instance; instance = instance->hh.next)
        add_action(&grounder, instance);
    /* A goal's atom gets a fact even if nothing changes it, so that the planner can name it. */
    task->goal = room_for(reader, &reader->goal);
    for (const PddlLiteral *goal = reader->goal.first; goal; goal = goal->next)
        task->goal.items[task->goal.count++] =
            literal_of(&grounder, atom_of(&grounder, goal, true), goal);
}
