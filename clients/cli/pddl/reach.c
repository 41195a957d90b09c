/* Finds the actions that can occur if nothing is ever deleted. Each atom that is reached is matched
 * with each need for its relation, and the action's other needs are joined with the atoms that came
 * before it. Comparisons are assumed to hold, and so are the facts inside a disjunction if
 * some action changes them. */
#include "pddl/grounder.h"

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

static const PddlWord *value_of(const Grounder *grounder, PddlTerm term) {
    return term.object ? term.object : grounder->key[1 + term.parameter];
}

PddlAtom *pddl_atom(Grounder *grounder, const PddlLiteral *literal, bool adds) {
    PddlWord *head = literal->head;
    const PddlWord *key[1 + PDDL_MAX_ARITY] = {head};
    for (uint32_t i = 0; i < head->arity; i++) key[1 + i] = value_of(grounder, literal->terms[i]);
    PddlAtom *atom = find_key(grounder->reader->atoms, key, head->arity);
    if (atom || !adds) return atom;
    atom = add_key(grounder->reader, &grounder->reader->atoms, key, head->arity);
    atom->number = number_of(0);
    if (head->is_relation) PUSH_IN(grounder->arena, grounder->reached, atom);
    return atom;
}

void pddl_count_declaration(Grounder *grounder, const PddlForm *where) {
    if (++grounder->declarations > PDDL_MAX_DECLARATIONS)
        pddl_fail(grounder->reader, where, "the problem has over %d ground facts and actions",
                  PDDL_MAX_DECLARATIONS);
}

void pddl_count_parts(Grounder *grounder, size_t count, const PddlForm *where) {
    if ((grounder->parts += count) > PDDL_MAX_PARTS)
        pddl_fail(grounder->reader, where,
                  "the ground actions have over %d conditions, effects and operands",
                  PDDL_MAX_PARTS);
}

static void count_step(Grounder *grounder) {
    if (++grounder->steps > PDDL_MAX_JOIN_STEPS)
        pddl_fail(grounder->reader, grounder->schema->name,
                  "'%s' has too many combinations of arguments to try", grounder->key[0]->text);
}

static PddlIndex *index_of(PddlReader *reader, const PddlWord *head, uint32_t position,
                           const PddlWord *object, bool adds) {
    PddlIndex wanted, *index = NULL;
    memset(&wanted, 0, sizeof wanted); /* the key is hashed as bytes */
    wanted.key.head = head;
    wanted.key.object = object;
    wanted.key.position = position;
    HASH_FIND(hh, reader->indexes, &wanted.key, sizeof wanted.key, index);
    if (index || !adds) return index;
    index = memcpy(pddl_allocate(reader, 1, sizeof wanted), &wanted, sizeof wanted);
    HASH_ADD(hh, reader->indexes, key, sizeof index->key, index);
    return index;
}

static void add_to_indexes(Grounder *grounder, PddlAtom *atom) {
    PddlWord *head = (PddlWord *)atom->key[0];
    atom->is_joined = true;
    PUSH_IN(grounder->arena, head->reached, atom);
    for (uint32_t i = 0; i < head->arity; i++) {
        PddlIndex *index = index_of(grounder->reader, head, i, atom->key[1 + i], true);
        PUSH_IN(grounder->arena, index->atoms, atom);
    }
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

static bool may_hold(Grounder *grounder, const PddlCondition *condition) {
    const PddlLiteral *literal = condition->literal;
    if (literal)
        return literal->head->is_fluent ||
               (pddl_atom(grounder, literal, false) != NULL) != literal->is_negated;
    bool is_any = condition->kind == CONDITION_ANY;
    for (size_t i = 0; i < condition->parts.count; i++) {
        count_step(grounder);
        if (may_hold(grounder, condition->parts.items[i]) == is_any) return is_any;
    }
    return !is_any;
}

static void add_instance(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    const PddlSchema *schema = grounder->schema;
    if (!may_hold(grounder, &schema->needs.others) ||
        find_key(reader->instances, grounder->key, schema->parameter_count))
        return;
    pddl_count_declaration(grounder, schema->name);
    pddl_count_parts(grounder,
                     schema->needs.literals.count + schema->effects.count + schema->changes.count,
                     schema->name);
    add_key(reader, &reader->instances, grounder->key, schema->parameter_count)->schema = schema;
    for (const PddlLiteral *effect = schema->effects.first; effect; effect = effect->next) {
        if (!effect->is_negated) pddl_atom(grounder, effect, true);
    }
}

/* A need with open parameters, and the atoms that may match it. */
typedef struct {
    const PddlLiteral *need;
    PddlAtom *const *atoms;
    size_t count;
} Candidates;

static Candidates candidates_of(Grounder *grounder, const PddlLiteral *need) {
    Candidates fewest = {need, need->head->reached.items, need->head->reached.count};
    for (uint32_t i = 0; i < need->head->arity; i++) {
        const PddlWord *object = value_of(grounder, need->terms[i]);
        if (!object) continue;
        const PddlIndex *index = index_of(grounder->reader, need->head, i, object, false);
        if (!index) return (Candidates){need};
        if (index->atoms.count < fewest.count)
            fewest = (Candidates){need, index->atoms.items, index->atoms.count};
    }
    return fewest;
}

/* Checks the needs that the last step has fully bound, and picks the open need that has the fewest
 * candidates. `newly_bound` has a bit for each parameter that the last step bound. */
static bool check_needs(Grounder *grounder, uint64_t newly_bound, Candidates *next) {
    for (const PddlLiteral *need = grounder->schema->needs.literals.first; need;
         need = need->next) {
        if (need->is_negated && need->head->is_fluent) continue;
        bool is_open = false, is_new = newly_bound == UINT64_MAX;
        count_step(grounder);
        for (uint32_t i = 0; i < need->head->arity; i++) {
            PddlTerm term = need->terms[i];
            is_open |= !value_of(grounder, term);
            is_new |= !term.object && (newly_bound >> term.parameter & 1);
        }
        if (is_open && !need->is_negated) {
            Candidates candidates = candidates_of(grounder, need);
            if (!candidates.count) return false;
            if (!next->need || candidates.count < next->count) *next = candidates;
        } else if (!is_open && is_new) {
            const PddlAtom *atom = pddl_atom(grounder, need, false);
            if ((atom && atom->is_joined) == need->is_negated) return false;
        }
    }
    return true;
}

/* Adds a bit to `bound` for each parameter that it binds, even if it then fails. */
static bool bind_to(Grounder *grounder, const PddlLiteral *need, const PddlAtom *atom,
                    uint64_t *bound) {
    for (uint32_t i = 0; i < need->head->arity; i++) {
        PddlTerm term = need->terms[i];
        const PddlWord *known = value_of(grounder, term), *object = atom->key[1 + i];
        if (known ? known != object
                  : !is_a(object, grounder->schema->parameters[term.parameter].type))
            return false;
        if (known) continue;
        grounder->key[1 + term.parameter] = object;
        *bound |= UINT64_C(1) << term.parameter;
    }
    return true;
}

static void join(Grounder *grounder, uint64_t newly_bound) {
    const PddlSchema *schema = grounder->schema;
    Candidates next = {0};
    if (!check_needs(grounder, newly_bound, &next)) return;
    for (size_t i = 0; i < next.count; i++) {
        uint64_t bound = 0;
        count_step(grounder);
        if (bind_to(grounder, next.need, next.atoms[i], &bound)) join(grounder, bound);
        for (; bound; bound &= bound - 1) grounder->key[1 + __builtin_ctzll(bound)] = NULL;
    }
    if (next.need) return;
    uint32_t open = 0;
    while (open < schema->parameter_count && grounder->key[1 + open]) open++;
    if (open == schema->parameter_count) {
        add_instance(grounder);
        return;
    }
    for (const PddlWord *object = grounder->reader->objects; object; object = object->next_object) {
        count_step(grounder);
        grounder->key[1 + open] = object;
        if (is_a(object, schema->parameters[open].type)) join(grounder, UINT64_C(1) << open);
    }
    grounder->key[1 + open] = NULL;
}

/* Finds the instances in which `need` is `atom`. With a NULL atom it finds all instances. */
static void find_instances(Grounder *grounder, PddlNeed need, const PddlAtom *atom) {
    grounder->schema = need.schema;
    memset(grounder->key, 0, sizeof grounder->key);
    grounder->key[0] = need.schema->name->word;
    count_step(grounder);
    if (!atom || bind_to(grounder, need.literal, atom, &(uint64_t){0})) join(grounder, UINT64_MAX);
}

static void add_initial_atoms(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    PddlTerm same[2] = {{0}};
    PddlLiteral equality = {.head = pddl_word(reader, "=", 1), .terms = same};
    for (PddlWord *object = reader->objects; object; object = object->next_object) {
        same[0].object = same[1].object = object;
        pddl_atom(grounder, &equality, true)->initially = true;
    }
    PddlLiteral total_cost = {.head =
                                  pddl_word(reader, "total-cost", strlen("total-cost"))->function};
    if (total_cost.head && !total_cost.head->arity)
        pddl_atom(grounder, &total_cost, true)->initially = true;
    for (const PddlLiteral *given = reader->initial.first; given; given = given->next) {
        if (given->is_negated) continue;
        PddlAtom *atom = pddl_atom(grounder, given, true);
        atom->initially = true;
        atom->number = given->number;
    }
}

void pddl_reach(Grounder *grounder) {
    add_initial_atoms(grounder);
    size_t done = 0;
    for (; done < grounder->reached.count; done++)
        add_to_indexes(grounder, grounder->reached.items[done]);
    for (const PddlSchema *schema = grounder->reader->schemas; schema; schema = schema->next) {
        for (const PddlLiteral *need = schema->needs.literals.first; need; need = need->next) {
            if (!need->is_negated)
                PUSH_IN(grounder->arena, need->head->needs, (PddlNeed){schema, need});
        }
        find_instances(grounder, (PddlNeed){schema}, NULL);
    }
    for (; done < grounder->reached.count; done++) {
        PddlAtom *atom = grounder->reached.items[done];
        add_to_indexes(grounder, atom);
        for (size_t i = 0; i < atom->key[0]->needs.count; i++)
            find_instances(grounder, atom->key[0]->needs.items[i], atom);
    }
}
