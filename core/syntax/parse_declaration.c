/* Parses declarations, with the nodes of their trees. */
#include "base/limits.h"
#include "syntax/parser.h"
#include <containers/text.h>

static const char *const keywords[] = {
    [DECLARE_ENUM] = "enum",     [DECLARE_TAG] = "tag",       [DECLARE_FIELD] = "field",
    [DECLARE_GLOBAL] = "global", [DECLARE_VAR] = "var",       [DECLARE_SHARED] = "shared",
    [DECLARE_ACTION] = "action", [DECLARE_EVENT] = "event",   [DECLARE_SIGNAL] = "signal",
    [DECLARE_ROLE] = "role",     [DECLARE_TRAVEL] = "travel", [DECLARE_LET] = "let",
    [DECLARE_TREE] = "tree",     [DECLARE_MODULE] = "module", [DECLARE_USE] = "use",
    [DECLARE_TABLE] = "table",   [DECLARE_RECORD] = "record"};

const char *declaration_keyword(const Declaration *declaration) {
    return keywords[declaration->is_table ? DECLARE_TABLE : declaration->kind];
}

const char *declaration_short_name(const Declaration *declaration) {
    const char *module = declaration->section ? declaration->section->module : NULL;
    return declaration->binding.name + (module ? strlen(module) + 1 : 0);
}

/* The kind of declaration that `token` starts, or -1. */
static int keyword_at(const Token *token) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (token_is(token, keywords[i])) return (int)i;
    }
    return -1;
}

static bool at_declaration(const Token *token) {
    return keyword_at(token) >= 0 && token[1].kind == THK_TOKEN_NAME;
}

/* After an error, goes on at `next`. The parser may have read past that token, or not reached it.
 */
static void resume_at(Parser *parser, const Token *next) {
    const Token *stopped_at = parser->token;
    parser->token = next;
    if (parser->builder) tree_builder_truncate(parser->builder, next);
    parser_record(parser, THK_SYNTAX_ERROR, stopped_at, NULL, false);
}

static bool ends_parsing(const Parser *parser, const Token *token) {
    return token->kind == THK_TOKEN_END || parser->report->stopped;
}

/* ---- Types and bindings ---- */

bool parse_name(Parser *parser, Binding *binding, const char *what) {
    const Token *name = parser_expect_name(parser, what);
    if (!name) return false;
    binding->name = name->text;
    binding->site = name->site;
    return parser_record(parser, THK_SYNTAX_NEW_NAME, name, name, true);
}

Token parse_rest_of_name(Parser *parser, const Token *name) {
    Token whole = *name;
    if (!is_member_at(parser->token)) return whole;
    whole.text = scratch_format(parser->arena, "%s.%s", name->text, parser->token[1].text);
    whole.site = site_spanning(name->site, parser->token[1].site);
    parser->token += 2;
    return whole;
}

/* The name that `name` has outside the current module. */
static const char *with_module(const Parser *parser, const char *name) {
    const char *module = parser->section->module;
    return module ? scratch_format(parser->arena, "%s.%s", module, name) : name;
}

/* A former name is of the current module, unless it has more than `own_dots` dots. */
static void add_module_to_former_name(const Parser *parser, Binding *binding, size_t own_dots) {
    const char *name = binding->former_name;
    size_t dots = 0, root_size = strlen(ROOT_MODULE ".");
    for (const char *at = name; at && *at; at++) dots += *at == '.';
    if (name && dots == own_dots) binding->former_name = with_module(parser, name);
    else if (dots > own_dots && strncmp(name, ROOT_MODULE ".", root_size) == 0)
        binding->former_name += root_size;
}

void parse_former_name(Parser *parser, Binding *binding) {
    const Token *token = parser->token;
    if (binding->former_name || !token_is(token, "was") || token[1].kind != THK_TOKEN_NAME ||
        (parser->depth && token[1].site.line != token[-1].site.line))
        return;
    parser->token += 2;
    Token name = parse_rest_of_name(parser, token + 1);
    if (parser->depth) name = parse_rest_of_name(parser, &name);
    binding->former_name = name.text;
    binding->former_site = name.site;
}

static bool parse_type(Parser *parser, const TypeSyntax **result) {
    const Token *name = parser_expect_name(parser, "a type");
    if (!name || !parser_descend(parser)) return false;
    TypeSyntax *type = NEW(parser->arena, TypeSyntax);
    Token whole = parse_rest_of_name(parser, name);
    *type = (TypeSyntax){.name = whole.text, .site = whole.site, .section = parser->section};
    *result = type;
    bool parsed = true;
    if (parser_accept(parser, "<")) {
        parsed = parse_type(parser, &type->arguments[0]) &&
                 (!parser_accept(parser, ",") || parse_type(parser, &type->arguments[1]));
        if (parsed && token_is(parser->token, ">=")) {
            /* In `list<int>= []` the lexer joined two symbols. */
            ((Token *)parser->token)->text = "=";
        } else {
            parsed = parsed && parser_expect(parser, ">");
        }
    } else if (parser->in_registry && parser_accept(parser, "|")) {
        parsed = parse_type(parser, &type->alternative);
    }
    parser->depth--;
    return parser_record(parser, THK_SYNTAX_TYPE, name, name, parsed);
}

static bool parse_range(Parser *parser, Binding *binding) {
    if (!parser_accept(parser, "in")) return true;
    if (!token_is(parser->token, "..")) {
        binding->min = parse_literal(parser);
        if (!binding->min) return false;
    }
    if (!parser_expect(parser, "..")) return false;
    thk_token_kind next = parser->token->kind;
    if (binding->min && next != THK_TOKEN_INT && next != THK_TOKEN_FLOAT &&
        !token_is(parser->token, "-"))
        return true;
    binding->max = parse_literal(parser);
    return binding->max != NULL;
}

static bool parse_initial(Parser *parser, Binding *binding) {
    if (!parser_accept(parser, "=")) return true;
    binding->initial = parse_expression(parser);
    return binding->initial != NULL;
}

bool parse_variable(Parser *parser, Binding *binding) {
    if (!(parser_accept(parser, ":") || parser_report_expected(parser, "':' and a type")) ||
        !parse_type(parser, &binding->type))
        return false;
    parse_former_name(parser, binding);
    bool parsed = parse_range(parser, binding) && parse_initial(parser, binding) &&
                  (binding->min || binding->max || parse_range(parser, binding));
    if (parsed) parse_former_name(parser, binding);
    return parsed;
}

static Passing parse_passing(Parser *parser) {
    if (parser->token->kind != THK_TOKEN_NAME || parser->token[1].kind != THK_TOKEN_NAME)
        return PASS_VALUE;
    if (parser_accept(parser, "const")) return PASS_CONST;
    if (parser_accept(parser, "var")) return PASS_VAR;
    return parser_accept(parser, "live") ? PASS_LIVE : PASS_VALUE;
}

/* From the parameter's name. */
static bool parse_parameter(Parser *parser, Binding *parameter, bool may_be_renamed) {
    if (!parse_name(parser, parameter, "a parameter's name")) return false;
    parameter->optional = parser->in_registry && parser_accept(parser, "?");
    if (parser_accept(parser, ":") && !parse_type(parser, &parameter->type)) return false;
    if (may_be_renamed) parse_former_name(parser, parameter);
    if (!parse_range(parser, parameter) || !parse_initial(parser, parameter)) return false;
    if (may_be_renamed) parse_former_name(parser, parameter);
    if (!parser_accept(parser, "tolerance")) return true;
    parameter->tolerance = parse_expression(parser);
    return parameter->tolerance != NULL;
}

/* Only a signal's parameters hold values through a reload, so only they take `was`. */
static bool parse_parameters(Parser *parser, Declaration *declaration) {
    Bindings *parameters = &declaration->parameters;
    if (!parser_accept(parser, "(")) return true;
    while (!parser_accept(parser, ")")) {
        if (parameters->count == MAX_WRITTEN_PARAMETERS)
            return parser_report_expected(
                parser,
                scratch_format(parser->arena, "at most %d parameters", MAX_WRITTEN_PARAMETERS));
        const Token *first = parser->token;
        Binding parameter = {.passing = parse_passing(parser)};
        const Token *name = parser->token;
        bool parsed = parse_parameter(parser, &parameter, declaration->kind == DECLARE_SIGNAL);
        if (!parser_record(parser, THK_SYNTAX_PARAMETER, first, name, parsed)) return false;
        PUSH_IN(parser->arena, *parameters, parameter);
        if (!token_is(parser->token, ")") && !parser_accept(parser, ","))
            return parser_report_expected(parser, "',' or ')'");
    }
    return true;
}

/* ---- Nodes ---- */

static bool parse_children(Parser *parser, Declaration *tree, const NodeSyntax **first);

/* After an error in a node's arguments: goes to their end, or to the next brace. */
static void skip_arguments(Parser *parser, const Token *opening) {
    const Token *token = opening + 1;
    for (int open = 1; open && !ends_parsing(parser, token); token++) {
        const Token *closing = find_end_of_braced_argument(token);
        if (closing) token = closing;
        else if (token_is(token, "{") || token_is(token, "}")) break;
        open += token_is(token, "(") - token_is(token, ")");
    }
    resume_at(parser, token);
}

static NodeSyntax *parse_node(Parser *parser, Declaration *tree);

/* From after `else`. */
static bool parse_else(Parser *parser, Declaration *tree, NodeSyntax *node) {
    if (!token_is(parser->token, "if")) return parse_children(parser, tree, &node->otherwise);
    if (!parser_descend(parser)) return false;
    node->otherwise = parse_node(parser, tree);
    parser->depth--;
    return node->otherwise != NULL;
}

/* The text from `first` up to the next token, with one space for each gap. */
static const char *text_since(const Parser *parser, const Token *first) {
    const char *source = parser->report->sources[first->site.source].text;
    const Site *last = &parser->token[-1].site;
    char *text = scratch_take(parser->arena, last->offset + last->size - first->site.offset + 1);
    size_t size = 0;
    for (const Token *token = first; token < parser->token; token++) {
        if (token > first && token->site.offset > token[-1].site.offset + token[-1].site.size)
            text[size++] = ' ';
        memcpy(text + size, source + token->site.offset, token->site.size);
        size += token->site.size;
    }
    text[size] = 0;
    return text;
}

static NodeSyntax *parse_node(Parser *parser, Declaration *tree) {
    const Token *name = parser->token++;
    NodeSyntax *node = NEW(parser->arena, NodeSyntax);
    Token whole = parse_rest_of_name(parser, name);
    const Token *opening = parser->token;
    *node = (NodeSyntax){.name = whole.text, .site = whole.site, .section = parser->section};
    tree->uses_children |= strcmp(node->name, "children") == 0;
    if (parser_accept(parser, "(") && !parse_arguments(parser, &node->arguments)) {
        node->broken = true;
        skip_arguments(parser, opening);
    } else if (node->arguments.count) {
        node->head = text_since(parser, name);
    }
    bool parsed = !token_is(parser->token, "{") || parse_children(parser, tree, &node->first);
    if (parsed && token_is(name, "if") && parser_accept(parser, "else"))
        parsed = parse_else(parser, tree, node);
    parser_record(parser, THK_SYNTAX_NODE, name, name, parsed && !node->broken);
    return parsed ? node : NULL;
}

/* Without the `=` or the `:`, these are two nodes, of which the first is called `let`. */
static bool at_let(const Token *token) {
    return token_is(token, "let") && token[1].kind == THK_TOKEN_NAME &&
           (token_is(token + 2, "=") || token_is(token + 2, ":"));
}

static NodeSyntax *parse_let(Parser *parser) {
    const Token *keyword = parser->token++;
    Binding *binding = NEW(parser->arena, Binding);
    parse_name(parser, binding, "a name");
    if ((!parser_accept(parser, ":") || parse_type(parser, &binding->type)) &&
        parser_expect(parser, "="))
        binding->initial = parse_expression(parser);
    if (!parser_record(parser, THK_SYNTAX_DECLARATION, keyword, keyword, binding->initial != NULL))
        return NULL;
    NodeSyntax *node = NEW(parser->arena, NodeSyntax);
    *node = (NodeSyntax){.name = keyword->text,
                         .site = keyword->site,
                         .head = text_since(parser, keyword),
                         .bound = binding,
                         .section = parser->section};
    return node;
}

static bool at_private_var(const Token *token) {
    if (!token_is(token, "var") || token[1].kind != THK_TOKEN_NAME) return false;
    token += 2;
    if (token_is(token, "was") && token[1].kind == THK_TOKEN_NAME) {
        do token += 2;
        while (is_member_at(token));
    }
    return token_is(token, ":");
}

static bool parse_private_var(Parser *parser, Declaration *tree) {
    Binding binding = {0};
    const Token *keyword = parser->token++;
    parse_name(parser, &binding, "a name");
    parse_former_name(parser, &binding);
    bool parsed = parse_variable(parser, &binding);
    if (!parser_record(parser, THK_SYNTAX_DECLARATION, keyword, keyword, parsed)) return false;
    add_module_to_former_name(parser, &binding, 1);
    PUSH_IN(parser->arena, tree->private_vars, binding);
    return true;
}

/* Whether an `=` comes before the line or the braces end, as in `m[k] = 1`. */
static bool continues_as_assignment(const Token *token) {
    for (; token->kind != THK_TOKEN_END && !token->starts_line; token++) {
        if (token_is(token, "{") || token_is(token, "}")) break;
        if (token_is(token, "=")) return true;
    }
    return false;
}

static const char *expected_node(const Token *token) {
    if (token_is(token, ",")) return "a node or '}' (no commas go between nodes)";
    if (continues_as_assignment(token))
        return "a node or '}' (to change a var, write 'set(name, value)')";
    return "a node or '}'";
}

static bool parse_nodes(Parser *parser, Declaration *tree, const NodeSyntax **link, Site opening) {
    while (!parser_accept(parser, "}")) {
        const Token *token = parser->token;
        if (ends_parsing(parser, token) ||
            (parser->lacks_brace && token->starts_line && at_declaration(token))) {
            report_error(parser->report, opening, "this '{' is never closed");
            return false;
        }
        if (at_private_var(token)) {
            if (!parse_private_var(parser, tree)) return false;
        } else if (token->kind == THK_TOKEN_NAME) {
            NodeSyntax *node = at_let(token) ? parse_let(parser) : parse_node(parser, tree);
            if (!node) return false;
            *link = node;
            link = &node->next;
        } else {
            parser_report_expected(parser, expected_node(token));
            if (token->kind != THK_TOKEN_INVALID && !token_is(token, ",")) return false;
            resume_at(parser, token + 1);
        }
    }
    return true;
}

static bool parse_children(Parser *parser, Declaration *tree, const NodeSyntax **first) {
    const Token *opening = parser->token;
    if (!parser_expect(parser, "{") || !parser_descend(parser)) return false;
    bool parsed = parse_nodes(parser, tree, first, opening->site);
    parser->depth--;
    return parser_record(parser, THK_SYNTAX_BLOCK, opening, NULL, parsed);
}

bool parse_expansion(Parser *parser, Declaration *action) {
    const Token *start = parser->token;
    if (start->kind == THK_TOKEN_NAME) action->body = parse_node(parser, action);
    else if (!parse_children(parser, action, &action->body)) return false;
    if (start->kind == THK_TOKEN_NAME && !action->body) return false;
    if (action->body && !action->uses_children && !action->private_vars.count) return true;
    report_error(parser->report, start->site,
                 "'expands' needs nodes, without 'children' or a private var");
    return false;
}

/* ---- Declarations ---- */

static bool parse_signal(Parser *parser, Declaration *declaration) {
    if (!parse_parameters(parser, declaration)) return false;
    parse_former_name(parser, &declaration->binding);
    if (!parser_accept(parser, "keep")) return true;
    declaration->value = parse_expression(parser);
    return declaration->value != NULL;
}

/* From after the declaration's name. */
static bool parse_details(Parser *parser, Declaration *declaration) {
    switch (declaration->kind) {
    case DECLARE_TAG: return true;
    case DECLARE_ENUM:
        return (declaration->is_table ? parse_table : parse_enum)(parser, declaration);
    case DECLARE_RECORD: return parse_record(parser, declaration);
    case DECLARE_ACTION:
        if (!parse_parameters(parser, declaration) ||
            (parser_accept(parser, "->") && !parse_type(parser, &declaration->binding.type)))
            return false;
        parse_former_name(parser, &declaration->binding);
        return parse_action_body(parser, declaration);
    case DECLARE_ROLE: return parse_role(parser, declaration);
    case DECLARE_SIGNAL: return parse_signal(parser, declaration);
    case DECLARE_EVENT: return parse_parameters(parser, declaration);
    case DECLARE_LET:
        if (!parse_parameters(parser, declaration) || !parser_expect(parser, "=")) return false;
        declaration->value = parse_expression(parser);
        return declaration->value != NULL;
    case DECLARE_TREE:
        if (!parse_parameters(parser, declaration)) return false;
        parse_former_name(parser, &declaration->binding);
        return parse_children(parser, declaration, &declaration->body);
    default: return parse_variable(parser, &declaration->binding);
    }
}

static bool report_expected_declaration(Parser *parser) {
    const Token *token = parser->token;
    Guess guess = {.wanted = token->kind == THK_TOKEN_NAME ? token->text : ""};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) guess_offer(&guess, keywords[i]);
    if (!guess.best)
        return parser_report_expected(parser, "a declaration, such as 'field', 'action' or 'tree'");
    report_error(parser->report, token->site, "'%s' starts no declaration%s", token->text,
                 guess_suffix(&guess, parser->arena));
    return false;
}

/* A half-typed declaration, such as `field hp:`, takes the keyword on the next line as its last
 * name. No declaration can follow it then. Reports that, and returns false. */
static bool check_finished(Parser *parser, Declarations *declarations) {
    const Token *last = parser->token - 1;
    if (!last->starts_line || !at_declaration(last) || at_declaration(parser->token)) return true;
    report_error(parser->report, last->site, "the declaration before this '%s' is not finished",
                 last->text);
    Declaration *unfinished = &declarations->items[declarations->count - 1];
    unfinished->broken = true;
    if (unfinished->binding.site.offset == last->site.offset) declarations->count--;
    return false;
}

static void begin_section(Parser *parser, const Binding *module) {
    parser->section = NEW(parser->arena, Section);
    parser->section->module = strcmp(module->name, ROOT_MODULE) == 0 ? NULL : module->name;
    parser->section->former_module = module->former_name;
}

/* From after the name of a declaration that declares a symbol. */
static bool parse_symbol(Parser *parser, Declaration *declaration) {
    Binding *binding = &declaration->binding;
    const char *short_name = binding->name, *former_module = parser->section->former_module;
    binding->name = with_module(parser, binding->name);
    if (strlen(binding->name) > MAX_NAME_BYTES)
        report_error(parser->report, binding->site,
                     "a name has at most %d bytes, with the name of its module", MAX_NAME_BYTES);
    parse_former_name(parser, binding);
    if (!parse_details(parser, declaration)) return false;
    parse_former_name(parser, binding);
    if (former_module && !binding->former_name) {
        binding->former_name = scratch_format(parser->arena, "%s.%s", former_module, short_name);
        binding->former_site = binding->site;
    }
    add_module_to_former_name(parser, binding, 0);
    return true;
}

static bool parse_declaration(Parser *parser, Declarations *declarations) {
    int kind = keyword_at(parser->token);
    if (kind < 0) return report_expected_declaration(parser);
    parser->token++;
    do {
        Declaration declaration = {.kind = kind == DECLARE_TRAVEL  ? DECLARE_ACTION
                                           : kind == DECLARE_TABLE ? DECLARE_ENUM
                                                                   : (DeclarationKind)kind,
                                   .is_travel = kind == DECLARE_TRAVEL,
                                   .is_table = kind == DECLARE_TABLE,
                                   .section = parser->section};
        if (!parse_name(parser, &declaration.binding, "a name")) return false;
        if (kind == DECLARE_MODULE) parse_former_name(parser, &declaration.binding);
        if (kind == DECLARE_MODULE) begin_section(parser, &declaration.binding);
        else if (kind == DECLARE_USE)
            PUSH_IN(parser->arena, parser->section->used_modules, declaration.binding.name);
        else declaration.broken = !parse_symbol(parser, &declaration);
        PUSH_IN(parser->arena, *declarations, declaration);
        if (declaration.broken) return false;
        if (kind == DECLARE_USE && parser->section->used_modules.count > MAX_USED_MODULES) {
            report_error(parser->report, declaration.binding.site, "a file uses at most %d modules",
                         MAX_USED_MODULES);
            parser->report->stopped = true;
        }
    } while ((kind == DECLARE_TAG || kind == DECLARE_USE) && parser_accept(parser, ","));
    return check_finished(parser, declarations);
}

/* After an error in the declaration at `start`: goes to the next one. */
static void skip_declaration(Parser *parser, const Token *start) {
    const Token *token = start + 1;
    for (int open = 0; !ends_parsing(parser, token); token++) {
        if (at_declaration(token) && (open <= 0 || token->starts_line)) break;
        open += token_is(token, "{") + token_is(token, "(");
        open -= token_is(token, "}") + token_is(token, ")");
    }
    resume_at(parser, token);
}

void parse_file(Parser *parser, Declarations *declarations) {
    long open = 0;
    for (const Token *token = parser->token; token->kind != THK_TOKEN_END; token++)
        open += token_is(token, "{") - token_is(token, "}");
    parser->lacks_brace = open > 0;
    begin_section(parser, &(Binding){ROOT_MODULE});
    while (!ends_parsing(parser, parser->token)) {
        const Token *start = parser->token;
        size_t earlier = declarations->count;
        bool parsed = parse_declaration(parser, declarations);
        if (!parsed) skip_declaration(parser, start);
        if (keyword_at(start) >= 0)
            parser_record(parser, THK_SYNTAX_DECLARATION, start, start, parsed);
        for (size_t i = earlier; i < declarations->count; i++) {
            Declaration *declaration = &declarations->items[i];
            /* After an error the parser may resume at the name, as in `field field hp: int`. */
            Site last = parser->token[-1].site, name = declaration->binding.site;
            declaration->range =
                site_spanning(start->site, last.offset < name.offset ? name : last);
        }
    }
}

void parse_source(Report *report, uint32_t source, Declarations *declarations) {
    Parser parser = {.report = report, .arena = report->arena, .token = lex(report, source)};
    parse_file(&parser, declarations);
}

Declaration parse_signature(Report *report) {
    Parser parser = {
        .report = report, .arena = report->arena, .token = lex(report, 0), .in_registry = true};
    Declaration signature = {0};
    signature.broken =
        !(parse_name(&parser, &signature.binding, "a name") &&
          parse_parameters(&parser, &signature) &&
          (!parser_accept(&parser, "->") || parse_type(&parser, &signature.binding.type)) &&
          (parser.token->kind == THK_TOKEN_END ||
           parser_report_expected(&parser, "the end of the signature")));
    return signature;
}
