/* Conditions, effects and initial facts. */
#include "pddl/reader.h"

#include <math.h>

static const struct {
    const char *keyword, *feature;
} unsupported[] = {{"or", "disjunctive conditions"},
                   {"imply", "disjunctive conditions"},
                   {"exists", "existential quantifiers"},
                   {"forall", "universal quantifiers"},
                   {"when", "conditional effects"},
                   {"preference", "preferences"},
                   {"oneof", "nondeterministic effects"},
                   {"probabilistic", "probabilistic effects"},
                   {"<", "numeric fluents"},
                   {"<=", "numeric fluents"},
                   {">", "numeric fluents"},
                   {">=", "numeric fluents"},
                   {"+", "arithmetic expressions"},
                   {"-", "arithmetic expressions"},
                   {"*", "arithmetic expressions"},
                   {"/", "arithmetic expressions"},
                   {"assign", "numeric fluents"},
                   {"increase", "numeric fluents"},
                   {"decrease", "numeric fluents"},
                   {"scale-up", "numeric fluents"},
                   {"scale-down", "numeric fluents"},
                   {":derived", "derived predicates"},
                   {":axiom", "derived predicates"},
                   {":durative-action", "durative actions"},
                   {":process", "processes"},
                   {":event", "events"},
                   {":constraints", "constraints"},
                   {":task", "hierarchical tasks"},
                   {":method", "hierarchical tasks"},
                   {":htn", "hierarchical tasks"}};

void pddl_refuse_unsupported(PddlReader *reader, const PddlForm *form) {
    for (size_t i = 0; i < COUNT_OF(unsupported); i++) {
        if (pddl_is(form->first, unsupported[i].keyword))
            pddl_fail(reader, form, "%s ('%s') are not supported", unsupported[i].feature,
                      unsupported[i].keyword);
    }
}

static PddlLiteral *append(PddlReader *reader, PddlLiterals *list, const PddlForm *form) {
    PddlLiteral *literal = pddl_allocate(reader, 1, sizeof *literal);
    literal->form = form;
    *(list->last ? &list->last->next : &list->first) = literal;
    list->last = literal;
    list->count++;
    return literal;
}

static PddlTerm read_term(PddlReader *reader, const PddlForm *form, const PddlSchema *schema) {
    if (!form->word)
        pddl_fail(reader, form, "numeric fluents and functions as arguments are not supported");
    if (form->word->type) return (PddlTerm){.object = form->word};
    for (uint32_t i = 0; schema && i < schema->parameter_count; i++) {
        if (schema->parameters[i].name == form->word) return (PddlTerm){.parameter = i};
    }
    const char *text = form->word->text;
    pddl_fail(reader, form, "unknown %s '%s'", text[0] == '?' ? "parameter" : "object", text);
}

static PddlLiteral *read_atom(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                              PddlLiterals *into, bool is_function) {
    const char *kind = is_function ? "function" : "predicate";
    PddlWord *head = pddl_expect_word(reader, form->first, form, "(NAME ARGUMENT ...)");
    if (!(is_function ? head->is_function : head->is_relation)) {
        pddl_refuse_unsupported(reader, form);
        pddl_fail(reader, form, "unknown %s '%s'", kind, head->text);
    }
    PddlLiteral *literal = append(reader, into, form);
    literal->head = head;
    literal->terms = pddl_allocate(reader, head->arity, sizeof *literal->terms);
    uint32_t count = 0;
    for (const PddlForm *argument = form->first->next; argument; argument = argument->next) {
        PddlTerm term = read_term(reader, argument, schema);
        if (count < head->arity) literal->terms[count] = term;
        count++;
    }
    if (count != head->arity)
        pddl_fail(reader, form, "the %s '%s' takes %u argument%s, not %u", kind, head->text,
                  head->arity, head->arity == 1 ? "" : "s", count);
    return literal;
}

static PddlLiteral *read_literal(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                                 PddlLiterals *into) {
    if (!pddl_is(form->first, "not")) return read_atom(reader, form, schema, into, false);
    const PddlForm *inner = form->first->next;
    if (!inner || inner->next) pddl_fail(reader, form, "'not' takes one condition");
    if (pddl_is(inner->first, "and"))
        pddl_fail(reader, form, "disjunctive conditions ('not' around 'and') are not supported");
    PddlLiteral *literal = read_literal(reader, inner, schema, into);
    literal->is_negated = !literal->is_negated;
    return literal;
}

static bool is_conjunction(const PddlForm *form) {
    return !form->word && (!form->first || pddl_is(form->first, "and"));
}

static const PddlForm *first_part(const PddlForm *conjunction) {
    return conjunction->first ? conjunction->first->next : NULL;
}

void pddl_read_condition(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                         PddlLiterals *into) {
    if (!is_conjunction(form)) {
        read_literal(reader, form, schema, into);
        return;
    }
    for (const PddlForm *part = first_part(form); part; part = part->next)
        pddl_read_condition(reader, part, schema, into);
}

static double read_number(PddlReader *reader, const PddlForm *form, const PddlForm *parent) {
    const char *text = pddl_expect_word(reader, form, parent, "a number")->text;
    char *end = NULL;
    double number = strtod(text, &end);
    if (*end || !isfinite(number)) pddl_fail(reader, form, "expected a number, not '%s'", text);
    return number;
}

static bool is_cost_effect(const PddlForm *form) {
    return pddl_is(form->first, "increase") && form->first->next &&
           pddl_is(form->first->next->first, "total-cost");
}

void pddl_read_effect(PddlReader *reader, const PddlForm *form, PddlSchema *schema) {
    if (is_conjunction(form)) {
        for (const PddlForm *part = first_part(form); part; part = part->next)
            pddl_read_effect(reader, part, schema);
    } else if (is_cost_effect(form)) {
        const PddlForm *amount = form->first->next->next;
        if (!amount || amount->next) pddl_fail(reader, form, "'increase' takes one amount");
        if (pddl_is(amount->first, "total-cost"))
            pddl_fail(reader, form, "numeric fluents ('total-cost' as a cost) are not supported");
        if (!amount->word) read_atom(reader, amount, schema, &schema->costs, true);
        else append(reader, &schema->costs, form)->number = read_number(reader, amount, form);
    } else {
        PddlWord *head = read_literal(reader, form, schema, &schema->effects)->head;
        if (strcmp(head->text, "=") == 0) pddl_fail(reader, form, "'=' cannot be an effect");
        head->is_fluent = true;
    }
}

void pddl_read_initial(PddlReader *reader, const PddlForm *form) {
    const PddlForm *second = form->first ? form->first->next : NULL;
    if (second && pddl_is(form->first, "=")) {
        if (pddl_is(second->first, "total-cost")) return;
        double number = read_number(reader, second->next, form);
        read_atom(reader, second, NULL, &reader->initial, true)->number = number;
    } else if (second && pddl_is(form->first, "at") && second->next && !second->next->word) {
        pddl_fail(reader, form, "timed initial literals are not supported");
    } else {
        read_literal(reader, form, NULL, &reader->initial);
    }
}
