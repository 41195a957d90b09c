/* Conditions, expressions, effects, initial facts and the metric. */
#include "pddl/reader.h"

static const struct {
    const char *keyword, *feature;
} unsupported[] = {{"exists", "existential quantifiers"},
                   {"forall", "universal quantifiers"},
                   {"when", "conditional effects"},
                   {"preference", "preferences"},
                   {"oneof", "nondeterministic effects"},
                   {"probabilistic", "probabilistic effects"},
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

static void append(PddlLiterals *list, PddlLiteral *literal) {
    *(list->last ? &list->last->next : &list->first) = literal;
    list->last = literal;
    list->count++;
}

static PddlTerm read_term(PddlReader *reader, const PddlForm *form, const PddlSchema *schema) {
    if (!form->word) pddl_fail(reader, form, "functions as arguments are not supported");
    if (form->word->type) return (PddlTerm){.object = form->word};
    for (uint32_t i = 0; schema && i < schema->parameter_count; i++) {
        if (schema->parameters[i].name == form->word) return (PddlTerm){.parameter = i};
    }
    const char *text = form->word->text;
    pddl_fail(reader, form, "unknown %s '%s'", text[0] == '?' ? "parameter" : "object", text);
}

/* `arguments` is the first of them, or NULL. */
static PddlLiteral *read_arguments(PddlReader *reader, const PddlForm *form, PddlWord *head,
                                   const PddlForm *arguments, const PddlSchema *schema) {
    PddlLiteral *literal = pddl_allocate(reader, 1, sizeof *literal);
    *literal =
        (PddlLiteral){NULL, form, head, pddl_allocate(reader, head->arity, sizeof(PddlTerm))};
    uint32_t count = 0;
    for (; arguments; arguments = arguments->next, count++) {
        PddlTerm term = read_term(reader, arguments, schema);
        if (count < head->arity) literal->terms[count] = term;
    }
    if (count != head->arity)
        pddl_fail(reader, form, "the %s '%s' takes %u argument%s, not %u",
                  head->is_relation ? "predicate" : "function", head->text, head->arity,
                  head->arity == 1 ? "" : "s", count);
    return literal;
}

static const PddlForm *first_part(const PddlForm *list) {
    return list->first ? list->first->next : NULL;
}

static const PddlForm *only_operand(PddlReader *reader, const PddlForm *form) {
    const PddlForm *inner = form->first->next;
    if (!inner || inner->next) pddl_fail(reader, form, "'not' takes one condition");
    return inner;
}

/* Returns the first operand. */
static const PddlForm *two_operands(PddlReader *reader, const PddlForm *form) {
    const PddlForm *left = form->first->next;
    if (!left || !left->next || left->next->next)
        pddl_fail(reader, form, "'%s' takes two operands", form->first->word->text);
    return left;
}

static PddlLiteral *read_literal(PddlReader *reader, const PddlForm *form,
                                 const PddlSchema *schema) {
    if (pddl_is(form->first, "not")) {
        PddlLiteral *literal = read_literal(reader, only_operand(reader, form), schema);
        literal->is_negated = !literal->is_negated;
        return literal;
    }
    PddlWord *head = pddl_expect_word(reader, form->first, form, "(NAME ARGUMENT ...)");
    if (!head->is_relation) {
        pddl_refuse_unsupported(reader, form);
        pddl_fail(reader, form, "unknown predicate '%s'", head->text);
    }
    return read_arguments(reader, form, head, form->first->next, schema);
}

/* ---- Expressions ---- */

PddlWord *pddl_declare_function(PddlReader *reader, PddlWord *name, uint32_t arity) {
    name->function = pddl_allocate(reader, 1, sizeof *name->function);
    name->function->text = name->text;
    name->function->arity = arity;
    return name->function;
}

/* A function without arguments needs no parentheses. `total-cost` needs no declaration. */
static PddlLiteral *read_function(PddlReader *reader, const PddlForm *form,
                                  const PddlSchema *schema) {
    const PddlForm *name = form->word ? form : form->first;
    PddlWord *word = pddl_expect_word(reader, name, form, "(NAME ARGUMENT ...)");
    if (!word->function && pddl_is(name, "total-cost")) pddl_declare_function(reader, word, 0);
    if (!word->function)
        pddl_fail(reader, form,
                  form->word ? "expected a number, not '%s'" : "unknown function '%s'", word->text);
    return read_arguments(reader, form, word->function, first_part(form), schema);
}

static PddlExpression *new_expression(PddlReader *reader, PddlExpression expression) {
    return memcpy(pddl_allocate(reader, 1, sizeof expression), &expression, sizeof expression);
}

static PddlExpression *operation(PddlReader *reader, PddlOperator kind, const PddlForm *form,
                                 PddlExpression *left, PddlExpression *right) {
    left->next = right;
    return new_expression(reader, (PddlExpression){kind, form, .first = left});
}

static PddlExpression *negation(PddlReader *reader, PddlExpression *operand) {
    PddlExpression zero = {PDDL_NUMBER, operand->form, number_of(0)};
    return operation(reader, PDDL_SUBTRACT, operand->form, new_expression(reader, zero), operand);
}

static PddlExpression *read_expression(PddlReader *reader, const PddlForm *form,
                                       const PddlSchema *schema) {
    static const char *const signs[] = {
        [PDDL_ADD] = "+", [PDDL_SUBTRACT] = "-", [PDDL_MULTIPLY] = "*", [PDDL_DIVIDE] = "/"};
    PddlExpression expression = {PDDL_NUMBER, form};
    if (form->word && number_parse(form->word->text, &expression.number))
        return new_expression(reader, expression);
    expression.kind = PDDL_DIVIDE;
    while (expression.kind != PDDL_FUNCTION && !pddl_is(form->first, signs[expression.kind]))
        expression.kind--;
    if (expression.kind == PDDL_FUNCTION) {
        expression.function = read_function(reader, form, schema);
        expression.function->head->is_read = true;
        return new_expression(reader, expression);
    }
    const PddlForm *operand = form->first->next;
    if (expression.kind == PDDL_SUBTRACT && operand && !operand->next)
        return negation(reader, read_expression(reader, operand, schema));
    /* A sum and a product may have more operands. */
    if (expression.kind == PDDL_SUBTRACT || expression.kind == PDDL_DIVIDE || !operand)
        operand = two_operands(reader, form);
    for (PddlExpression **last = &expression.first; operand; operand = operand->next) {
        *last = read_expression(reader, operand, schema);
        last = &(*last)->next;
    }
    return new_expression(reader, expression);
}

/* ---- Conditions ---- */

static bool is_conjunction(const PddlForm *form) {
    return !form->word && (!form->first || pddl_is(form->first, "and"));
}

static bool is_numeric(const PddlForm *form) {
    return form &&
           (!form->word || (!form->word->type && (form->word->function ||
                                                  number_parse(form->word->text, &(Number){0}))));
}

/* Returns false if the form is no comparison of numbers. */
static bool read_comparison(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                            bool is_negated, PddlCondition *into) {
    static const struct {
        const char *sign;
        ConditionKind kind, opposite; /* the opposite of a >= b is b > a */
        bool swaps;
    } comparisons[] = {{"=", CONDITION_ZERO, CONDITION_NOT_ZERO},
                       {">", CONDITION_POSITIVE, CONDITION_NOT_NEGATIVE},
                       {">=", CONDITION_NOT_NEGATIVE, CONDITION_POSITIVE},
                       {"<", CONDITION_POSITIVE, CONDITION_NOT_NEGATIVE, true},
                       {"<=", CONDITION_NOT_NEGATIVE, CONDITION_POSITIVE, true}};
    if (pddl_is(form->first, "=") && !is_numeric(form->first->next)) return false;
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!pddl_is(form->first, comparisons[i].sign)) continue;
        const PddlForm *operands = two_operands(reader, form);
        PddlExpression *sides[2];
        bool swaps = comparisons[i].swaps != is_negated;
        sides[swaps] = read_expression(reader, operands, schema);
        sides[!swaps] = read_expression(reader, operands->next, schema);
        into->kind = is_negated ? comparisons[i].opposite : comparisons[i].kind;
        into->difference = operation(reader, PDDL_SUBTRACT, form, sides[0], sides[1]);
        return true;
    }
    return false;
}

static PddlCondition *read_formula(PddlReader *reader, const PddlForm *form,
                                   const PddlSchema *schema, bool is_negated) {
    if (pddl_is(form->first, "not"))
        return read_formula(reader, only_operand(reader, form), schema, !is_negated);
    PddlCondition *condition = pddl_allocate(reader, 1, sizeof *condition);
    bool implies = pddl_is(form->first, "imply");
    if (is_conjunction(form) || implies || pddl_is(form->first, "or")) {
        condition->kind = is_conjunction(form) != is_negated ? CONDITION_ALL : CONDITION_ANY;
        const PddlForm *first = implies ? two_operands(reader, form) : first_part(form);
        for (const PddlForm *part = first; part; part = part->next) {
            PddlCondition *inner =
                read_formula(reader, part, schema, is_negated != (implies && part == first));
            PUSH_IN(&reader->task->arena, condition->parts, inner);
        }
    } else if (!read_comparison(reader, form, schema, is_negated, condition)) {
        condition->kind = CONDITION_LITERAL;
        condition->literal = read_literal(reader, form, schema);
        condition->literal->is_negated = is_negated;
    }
    return condition;
}

static void add_parts(PddlReader *reader, PddlCondition *condition, PddlConjunction *into) {
    if (condition->kind == CONDITION_LITERAL) append(&into->literals, condition->literal);
    else if (condition->kind != CONDITION_ALL)
        PUSH_IN(&reader->task->arena, into->others.parts, condition);
    for (size_t i = 0; condition->kind == CONDITION_ALL && i < condition->parts.count; i++)
        add_parts(reader, condition->parts.items[i], into);
}

void pddl_read_condition(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                         PddlConjunction *into) {
    add_parts(reader, read_formula(reader, form, schema, false), into);
}

/* ---- Effects, the start and the metric ---- */

/* Returns false if the form is no effect on a function. */
static bool read_change(PddlReader *reader, const PddlForm *form, PddlSchema *schema) {
    bool decreases = pddl_is(form->first, "decrease"), grows = pddl_is(form->first, "scale-up");
    bool adds = decreases || pddl_is(form->first, "increase");
    bool scales = grows || pddl_is(form->first, "scale-down");
    if (!(adds || scales || pddl_is(form->first, "assign")) || form->first->word->is_relation)
        return false;
    const PddlForm *target = two_operands(reader, form);
    const PddlLiteral *function = read_function(reader, target, schema);
    PddlExpression *value = read_expression(reader, target->next, schema);
    if (decreases) value = negation(reader, value);
    if (scales)
        value = operation(reader, grows ? PDDL_MULTIPLY : PDDL_DIVIDE, form,
                          read_expression(reader, target, schema), value);
    PUSH_IN(&reader->task->arena, schema->changes, (PddlChange){function, adds, value});
    return true;
}

void pddl_read_effect(PddlReader *reader, const PddlForm *form, PddlSchema *schema) {
    if (is_conjunction(form)) {
        for (const PddlForm *part = first_part(form); part; part = part->next)
            pddl_read_effect(reader, part, schema);
    } else if (!read_change(reader, form, schema)) {
        PddlLiteral *effect = read_literal(reader, form, schema);
        if (strcmp(effect->head->text, "=") == 0)
            pddl_fail(reader, form, "'=' cannot be an effect");
        effect->head->is_fluent = true;
        append(&schema->effects, effect);
    }
    if (schema->effects.count + schema->changes.count > PDDL_MAX_EFFECTS)
        pddl_fail(reader, form, "an action has over %d effects", PDDL_MAX_EFFECTS);
}

void pddl_read_initial(PddlReader *reader, const PddlForm *form) {
    const PddlForm *second = first_part(form);
    if (second && pddl_is(form->first, "=")) {
        const char *text = pddl_expect_word(reader, second->next, form, "a number")->text;
        /* Published problems give values to counters that their domain no longer has. */
        const PddlForm *name = second->first;
        if (name && name->word && !name->word->function && !name->next) return;
        PddlLiteral *given = read_function(reader, second, NULL);
        if (!number_parse(text, &given->number))
            pddl_fail(reader, second->next, "expected a number, not '%s'", text);
        append(&reader->initial, given);
    } else if (second && pddl_is(form->first, "at") && second->next && !second->next->word) {
        pddl_fail(reader, form, "timed initial literals are not supported");
    } else {
        append(&reader->initial, read_literal(reader, form, NULL));
    }
}

void pddl_read_metric(PddlReader *reader, const PddlForm *section) {
    const PddlForm *direction = two_operands(reader, section);
    if (!pddl_is(direction, "minimize") && !pddl_is(direction, "maximize"))
        pddl_fail(reader, direction, "expected 'minimize' or 'maximize'");
    PddlWord *time = pddl_word(reader, "total-time", strlen("total-time"));
    if (!time->function) reader->total_time = pddl_declare_function(reader, time, 0);
    PddlExpression *metric = read_expression(reader, direction->next, NULL);
    reader->metric = pddl_is(direction, "minimize") ? metric : negation(reader, metric);
}
