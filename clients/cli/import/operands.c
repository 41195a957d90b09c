/* Expressions, and the types that are inferred for them. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "import/importer.h"

TypeEvidence *evidence_root(TypeEvidence *typing) {
    for (; typing->same_as; typing = typing->same_as) {
        if (typing->same_as->same_as) typing->same_as = typing->same_as->same_as;
    }
    return typing;
}

Kind kind_of(const Importer *importer, TypeEvidence *typing) {
    typing = evidence_root(typing);
    for (Evidence evidence = 0; evidence < EVIDENCE_COUNT; evidence++) {
        if (typing->kinds[evidence]) return typing->kinds[evidence];
    }
    /* What the trees only pass along, such as a path, is a handle of the game's choosing. */
    return importer->is_final ? KIND_STRING : KIND_UNKNOWN;
}

void add_evidence(Importer *importer, TypeEvidence *typing, Evidence evidence, Kind kind) {
    if (!typing || importer->is_final) return;
    typing = evidence_root(typing);
    if (kind <= typing->kinds[evidence]) return;
    typing->kinds[evidence] = kind;
    importer->has_learned = true;
}

void unify(Importer *importer, TypeEvidence *one, TypeEvidence *other) {
    one = evidence_root(one);
    other = evidence_root(other);
    if (one == other) return;
    for (Evidence evidence = 0; evidence < EVIDENCE_COUNT; evidence++)
        add_evidence(importer, other, evidence, one->kinds[evidence]);
    other->is_set |= one->is_set;
    one->same_as = other;
    importer->has_learned = true;
}

const char *kind_name(Kind kind) {
    return (const char *[]){"string", "bool", "int", "float", "string"}[kind];
}

const char *kind_zero(Kind kind) {
    return (const char *[]){"\"\"", "false", "0", "0", "\"\""}[kind];
}

Operand string_operand(Importer *importer, const char *text) {
    return (Operand){quoted(importer, text), KIND_STRING, BINDS_ATOM, text};
}

/* Leading zeros suggest a code rather than a number. */
static bool looks_like_number(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (digits[strspn(digits, "0123456789.eE+-")]) return false;
    if (digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9') return false;
    char *end = NULL;
    return isfinite(strtod(text, &end)) && end != text && !*end;
}

const char *float_text(Importer *importer, double number) {
    const char *text = FORMAT(importer, "%.15g", number);
    if (strtod(text, NULL) != number) text = FORMAT(importer, "%.17g", number);
    return strpbrk(text, ".e") ? text : FORMAT(importer, "%s.0", text);
}

Operand literal_operand(Importer *importer, const char *text) {
    if (strcasecmp(text, "true") == 0) return (Operand){"true", KIND_BOOL, BINDS_ATOM, text};
    if (strcasecmp(text, "false") == 0) return (Operand){"false", KIND_BOOL, BINDS_ATOM, text};
    if (!looks_like_number(text)) return string_operand(importer, text);
    if (strpbrk(text, ".eE"))
        return (Operand){float_text(importer, strtod(text, NULL)), KIND_FLOAT, BINDS_ATOM, text};
    errno = 0;
    long long whole = strtoll(text, NULL, 10);
    if (errno) return string_operand(importer, text);
    return (Operand){FORMAT(importer, "%lld", whole), KIND_INT, BINDS_ATOM, text};
}

Operand numeric_operand(Importer *importer, const char *text) {
    const char *start = text + strspn(text, " ");
    size_t size = strlen(start), sign = *start == '-' || *start == '+', first = sign;
    while (size && start[size - 1] == ' ') size--;
    while (start[first] == '0' && isdigit((unsigned char)start[first + 1])) first++;
    Operand number = literal_operand(importer, FORMAT(importer, "%.*s%.*s", (int)sign, start,
                                                      (int)(size - first), start + first));
    return number.kind == KIND_STRING ? string_operand(importer, text) : number;
}

const char *bound(Importer *importer, Operand operand, Precedence least) {
    return operand.precedence >= least ? operand.text : FORMAT(importer, "(%s)", operand.text);
}

Operand infix(Importer *importer, Operand left, const char *symbol, Operand right,
              Precedence precedence, Kind kind) {
    if (!left.text || !right.text) return (Operand){.kind = kind};
    const char *first = bound(importer, left, precedence + (precedence == BINDS_COMPARISON));
    const char *second = bound(importer, right, precedence + 1);
    Operand result = {FORMAT(importer, "%s %s %s", first, symbol, second), kind, precedence};
    static const char *const opposites[] = {"==", "!=", "<", ">=", ">", "<="};
    for (size_t i = 0; i < COUNT_OF(opposites); i++) {
        if (strcmp(symbol, opposites[i]) == 0)
            result.negated = FORMAT(importer, "%s %s %s", first, opposites[i ^ 1], second);
    }
    return result;
}

Operand negation(Importer *importer, Operand condition) {
    if (!condition.text) return condition;
    const char *text = condition.negated
                           ? condition.negated
                           : FORMAT(importer, "not %s", bound(importer, condition, BINDS_SUM));
    /* An opposite is always a comparison, or binds more tightly. */
    return (Operand){text, KIND_BOOL, condition.negated ? BINDS_COMPARISON : BINDS_NOT,
                     .negated = condition.precedence >= BINDS_COMPARISON ? condition.text : NULL};
}

Operand converted(Importer *importer, Operand operand, Kind kind) {
    if (!operand.text || !operand.kind || !kind || operand.kind == kind) return operand;
    if (operand.literal && kind == KIND_STRING) return string_operand(importer, operand.literal);
    if (operand.literal && operand.kind == KIND_STRING) {
        Operand parsed = literal_operand(importer, operand.literal);
        if (parsed.kind != KIND_STRING) return converted(importer, parsed, kind);
    }
    if (kind == KIND_BOOL) {
        Operand zero = {kind_zero(operand.kind), operand.kind, BINDS_ATOM};
        return infix(importer, operand, "!=", zero, BINDS_COMPARISON, kind);
    }
    if (operand.kind == KIND_STRING || (operand.kind == KIND_FLOAT && kind == KIND_STRING))
        return (Operand){.kind = kind};
    if (kind == KIND_STRING)
        return (Operand){FORMAT(importer, "text(%s)", operand.text), kind, BINDS_ATOM};
    if (operand.kind == KIND_BOOL && operand.literal)
        return (Operand){*operand.text == 't' ? "1" : "0", kind, BINDS_ATOM};
    if (operand.kind == KIND_BOOL)
        return (Operand){FORMAT(importer, "%s ? 1 : 0", bound(importer, operand, BINDS_OR)), kind,
                         BINDS_CHOICE};
    if (kind == KIND_INT)
        return (Operand){FORMAT(importer, "round(%s)", operand.text), kind, BINDS_ATOM};
    operand.kind = kind;
    return operand;
}

Operand read_as(Importer *importer, Operand operand, Kind kind) {
    add_evidence(importer, operand.variable, READ_AS, kind);
    return converted(importer, operand, kind);
}
