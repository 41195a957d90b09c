/* BehaviorTree.CPP's scripts, as expressions and `set` nodes. */
#include <ctype.h>

#include "import/btcpp.h"
#include <thicket/syntax.h>

typedef struct {
    const BtNode *node;
    Importer *importer;
    const char *code, *at;
    size_t operators; /* of the statement, which bounds its depth */
} Script;

/* How tightly the script's own operators bind. */
enum { CHOICE, OR, AND, COMPARISON, BIT_OR, BIT_AND, SUM, PRODUCT, PREFIX };

/* Longer ones first. */
static const struct {
    const char *symbol;
    int level;
} operators[] = {{"||", OR},         {"&&", AND},        {"==", COMPARISON}, {"!=", COMPARISON},
                 {"<=", COMPARISON}, {">=", COMPARISON}, {"..", SUM},        {"<", COMPARISON},
                 {">", COMPARISON},  {"|", BIT_OR},      {"^", BIT_OR},      {"&", BIT_AND},
                 {"+", SUM},         {"-", SUM},         {"*", PRODUCT},     {"/", PRODUCT}};

static void skip_blanks(Script *script) { script->at += strspn(script->at, " \t\r\n"); }

static bool is_at(Script *script, const char *symbol) {
    skip_blanks(script);
    return strncmp(script->at, symbol, strlen(symbol)) == 0;
}

static bool take(Script *script, const char *symbol) {
    if (!is_at(script, symbol)) return false;
    script->at += strlen(symbol);
    return true;
}

static Operand miss(Script *script, const char *wanted) {
    Importer *importer = script->importer;
    refuse(importer, script->node->place, "in the script '%s': expected %s %s",
           printable(importer, script->code), wanted,
           *script->at ? FORMAT(importer, "at '%s'", printable(importer, script->at))
                       : "at its end");
    return (Operand){0};
}

static bool count_operator(Script *script, Operand operand) {
    if (++script->operators > THK_MAX_NESTING ||
        (operand.text && strlen(operand.text) > 2 * (size_t)THK_MAX_STRING_BYTES))
        refuse(script->importer, script->node->place,
               "a statement is longer than the limit of %d operators, or %d bytes", THK_MAX_NESTING,
               2 * THK_MAX_STRING_BYTES);
    return !script->importer->error;
}

static bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static const char *take_name(Script *script) {
    skip_blanks(script);
    const char *start = script->at;
    if (isdigit((unsigned char)*start) || (!is_name_byte(*start) && *start != '@')) return NULL;
    for (script->at++; is_name_byte(*script->at);) script->at++;
    return scratch_text(&script->importer->pass, start, (size_t)(script->at - start));
}

/* The assignment's first character, or 0 if none follows. */
static char take_assignment(Script *script) {
    if (is_at(script, "==")) return 0;
    if (take(script, "=") || take(script, ":=")) return '=';
    char first = *script->at;
    if (!first || !strchr("+-*/", first) || script->at[1] != '=') return 0;
    script->at += 2;
    return first;
}

static Operand read_entry(Script *script, const char *key) {
    Entry *entry = find_entry(script->node, key);
    Importer *importer = script->importer;
    if (importer->is_final && !evidence_root(&entry->typing)->is_set && !entry->is_explained) {
        entry->is_explained = true;
        add_warning(
            importer, script->node->place,
            "nothing in these files sets '%s': the game must, or if it is an enum's member, "
            "give its var that value",
            printable(importer, key));
    }
    return entry_operand(script->node, entry);
}

static Operand parse_number(Script *script) {
    Importer *importer = script->importer;
    const char *start = script->at;
    char *end = NULL;
    double number = strtod(start, &end);
    if (end[-1] == '.' && *end == '.') end--;
    if (is_name_byte(*end)) return miss(script, "a number");
    script->at = end;
    const char *text = scratch_text(&importer->pass, start, (size_t)(end - start));
    bool is_hex = strpbrk(text, "xX");
    if (!is_hex && strpbrk(text, ".eE")) text = float_text(importer, number);
    else text = FORMAT(importer, "%llu", strtoull(text, NULL, is_hex ? 16 : 10));
    Operand operand = literal_operand(importer, text);
    return operand.kind == KIND_STRING ? (Operand){0} : operand;
}

static Operand as_number(Importer *importer, Operand operand) {
    add_evidence(importer, operand.variable, READ_AS, KIND_FLOAT);
    return converted(importer, operand,
                     operand.kind == KIND_BOOL || operand.kind == KIND_INT ? KIND_INT : KIND_FLOAT);
}

static Kind wider(Operand left, Operand right) {
    return left.kind > right.kind ? left.kind : right.kind;
}

Operand compared(Importer *importer, Operand left, const char *symbol, Operand right) {
    bool is_equality = strchr("=!", *symbol);
    Kind kind = wider(left, right);
    /* A quoted number equals the number. */
    if (kind == KIND_STRING && left.kind && right.kind &&
        (left.kind == KIND_STRING ? left.literal : right.literal))
        kind = left.kind == KIND_STRING ? right.kind : left.kind;
    if (!is_equality && kind == KIND_STRING) return (Operand){.kind = KIND_BOOL};
    if (!is_equality)
        return infix(importer, as_number(importer, left), symbol, as_number(importer, right),
                     BINDS_COMPARISON, KIND_BOOL);
    add_evidence(importer, left.variable, READ_AS, right.kind);
    add_evidence(importer, right.variable, READ_AS, left.kind);
    left = converted(importer, left, kind);
    right = converted(importer, right, kind);
    if (kind != KIND_FLOAT)
        return infix(importer, left, symbol, right, BINDS_COMPARISON, KIND_BOOL);
    /* The library takes floats as equal within a 32-bit float's epsilon. */
    Operand gap = infix(importer, left, "-", right, BINDS_SUM, kind);
    if (gap.text) gap = (Operand){FORMAT(importer, "abs(%s)", gap.text), kind, BINDS_ATOM};
    return infix(importer, gap, *symbol == '=' ? "<=" : ">",
                 (Operand){"1.1920929e-7", kind, BINDS_ATOM}, BINDS_COMPARISON, KIND_BOOL);
}

static Operand logical(Importer *importer, Operand left, char symbol, Operand right) {
    left = read_as(importer, left, KIND_BOOL);
    right = read_as(importer, right, KIND_BOOL);
    if (symbol == '^') return infix(importer, left, "!=", right, BINDS_COMPARISON, KIND_BOOL);
    return symbol == '&' ? infix(importer, left, "and", right, BINDS_AND, KIND_BOOL)
                         : infix(importer, left, "or", right, BINDS_OR, KIND_BOOL);
}

static Operand arithmetic(Importer *importer, Operand left, const char *symbol, Operand right) {
    if (*symbol == '.' || (*symbol == '+' && wider(left, right) == KIND_STRING)) {
        add_evidence(importer, left.variable, PASSED_AS, KIND_STRING);
        add_evidence(importer, right.variable, PASSED_AS, KIND_STRING);
        return infix(importer, converted(importer, left, KIND_STRING), "+",
                     converted(importer, right, KIND_STRING), BINDS_SUM, KIND_STRING);
    }
    left = as_number(importer, left);
    right = as_number(importer, right);
    /* Until both types are known, neither is the result's. */
    Kind kind = *symbol == '/'            ? KIND_FLOAT
                : left.kind && right.kind ? wider(left, right)
                                          : KIND_UNKNOWN;
    return infix(importer, left, symbol, right, strchr("+-", *symbol) ? BINDS_SUM : BINDS_PRODUCT,
                 kind);
}

static Operand parse(Script *script, int lowest);

static Operand parse_operand(Script *script) {
    Importer *importer = script->importer;
    if (take(script, "(")) {
        Operand inner = parse(script, CHOICE);
        return take(script, ")") ? inner : miss(script, "')'");
    }
    if (take(script, "!"))
        return negation(importer, read_as(importer, parse(script, PREFIX), KIND_BOOL));
    if (take(script, "~")) return (Operand){.kind = parse(script, PREFIX).kind};
    if (take(script, "-")) {
        Operand inner = as_number(importer, parse(script, PREFIX));
        if (!inner.text) return inner;
        const char *text = FORMAT(importer, "-%s", bound(importer, inner, BINDS_ATOM));
        return (Operand){text, inner.kind, BINDS_ATOM,
                         inner.literal && *inner.text != '-' ? text : NULL};
    }
    if (*script->at == '\'' || *script->at == '"') {
        const char *start = script->at + 1, *end = strchr(start, *script->at);
        if (!end) return miss(script, "a closing quote for the string");
        script->at = end + 1;
        return string_operand(importer,
                              scratch_text(&importer->pass, start, (size_t)(end - start)));
    }
    if (isdigit((unsigned char)*script->at)) return parse_number(script);
    const char *name = take_name(script);
    if (!name) return miss(script, "a value");
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return literal_operand(importer, name);
    /* An expression has no effects here. */
    if (take_assignment(script)) return (Operand){.kind = parse(script, CHOICE).kind};
    return read_entry(script, name);
}

static Operand parse_choice(Script *script, Operand condition) {
    Importer *importer = script->importer;
    Operand yes = parse(script, CHOICE);
    Operand no = take(script, ":") ? parse(script, CHOICE) : miss(script, "':'");
    Kind kind = wider(yes, no);
    condition = read_as(importer, condition, KIND_BOOL);
    yes = read_as(importer, yes, kind);
    no = read_as(importer, no, kind);
    if (!condition.text || !yes.text || !no.text) return (Operand){.kind = kind};
    return (Operand){FORMAT(importer, "%s ? %s : %s", bound(importer, condition, BINDS_OR),
                            bound(importer, yes, BINDS_OR), no.text),
                     kind, BINDS_CHOICE};
}

static Operand parse(Script *script, int lowest) {
    Importer *importer = script->importer;
    if (!count_operator(script, (Operand){0})) return (Operand){0};
    Operand left = parse_operand(script), last_compared = {0};
    for (bool is_chain = false;;) {
        size_t i = 0;
        while (i < COUNT_OF(operators) && !is_at(script, operators[i].symbol)) i++;
        if (i == COUNT_OF(operators) || operators[i].level < lowest) break;
        const char *symbol = operators[i].symbol;
        int level = operators[i].level;
        take(script, symbol);
        Operand right = parse(script, level + 1);
        if (level == COMPARISON && is_chain)
            left = logical(importer, left, '&', compared(importer, last_compared, symbol, right));
        else if (level == COMPARISON) left = compared(importer, left, symbol, right);
        else if (level >= SUM) left = arithmetic(importer, left, symbol, right);
        else if (level <= AND || wider(left, right) <= KIND_BOOL)
            left = logical(importer, left, *symbol, right);
        else left = (Operand){.kind = KIND_INT}; /* there are no operators on bits */
        is_chain = level == COMPARISON;
        last_compared = right;
        script->operators--; /* its right side has been counted */
        if (!count_operator(script, left)) return (Operand){0};
    }
    return lowest == CHOICE && take(script, "?") ? parse_choice(script, left) : left;
}

/* NULL if it has no translation. */
static Draft *parse_statement(Script *script) {
    const char *start = script->at, *name = take_name(script);
    char symbol[] = {name ? take_assignment(script) : 0, 0};
    script->operators = 0;
    if (!*symbol) {
        script->at = start;
        return parse(script, CHOICE).text ? leaf(script->importer, "succeed") : NULL;
    }
    Operand value = parse(script, CHOICE);
    if (*symbol != '=')
        value = arithmetic(script->importer, read_entry(script, name), symbol, value);
    return assign(script->node, find_entry(script->node, name), value);
}

/* Whether another statement follows. */
static bool take_separators(Script *script) {
    while (take(script, ";")) continue;
    return *script->at && !script->importer->error;
}

static void caution_of_script(const BtNode *node, const char *code) {
    add_warning(
        node->importer, node->place,
        "this script has no translation, and gives an error; it mixes types, works on bits, or "
        "assigns within an expression: %s",
        printable(node->importer, code));
}

Draft *untranslated(const BtNode *node) {
    return leaf(node->importer, "error(\"this script was not imported\")");
}

Draft *script_statements(const BtNode *node, const char *code) {
    Importer *importer = node->importer;
    Script script = {node, importer, code, code};
    Draft *statements = SEQUENCE(importer, NULL);
    bool is_whole = true;
    do {
        Draft *statement = parse_statement(&script);
        if (statement) add_child(importer, statements, statement);
        else is_whole = false;
    } while (take_separators(&script));
    if (is_whole)
        return statements->children.count == 1 ? statements->children.items[0] : statements;
    caution_of_script(node, code);
    return untranslated(node);
}

Operand script_condition(const BtNode *node, const char *code) {
    Script script = {node, node->importer, code, code};
    Operand condition = read_as(node->importer, parse(&script, CHOICE), KIND_BOOL);
    if (*script.at && !is_at(&script, ";")) miss(&script, "an operator");
    if (take_separators(&script)) condition.text = NULL;
    if (!condition.text) caution_of_script(node, code);
    return condition;
}
