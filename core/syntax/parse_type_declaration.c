/* Parses the declarations of enums, records and tables. */
#include "base/limits.h"
#include "syntax/parser.h"

/* Without commas, `{ is was will }` is three members. So only a list with commas can rename one. */
bool parse_enum(Parser *parser, Declaration *enumeration) {
    Bindings *members = &enumeration->parameters;
    if (!parser_expect(parser, "{")) return false;
    const Token *end = parser->token;
    while (end->kind == THK_TOKEN_NAME) end++;
    bool has_commas = token_is(end, ",");
    do {
        Binding member = {0};
        if (!parse_name(parser, &member, "a member's name")) return false;
        if (has_commas) parse_former_name(parser, &member);
        else if (members->count && token_is(parser->token - 1, "was") && parser->token < end)
            report_warning(parser->report, member.site,
                           "'was' is a member here; to rename a member, put a comma after each");
        PUSH_IN(parser->arena, *members, member);
        parser_accept(parser, ",");
    } while (!parser_accept(parser, "}"));
    return true;
}

/* `{ name: type = default, ... }`, in which the commas may be left out. */
static bool parse_fields(Parser *parser, Bindings *fields, const char *noun) {
    if (!parser_expect(parser, "{")) return false;
    do {
        if (fields->count == MAX_TYPE_FIELDS)
            return parser_report_expected(
                parser, scratch_format(parser->arena, "at most %d %ss", MAX_TYPE_FIELDS, noun));
        const Token *first = parser->token;
        Binding field = {0};
        if (!parse_name(parser, &field, scratch_format(parser->arena, "a %s's name", noun)))
            return false;
        parse_former_name(parser, &field);
        bool parsed = parse_variable(parser, &field);
        if (!parser_record(parser, THK_SYNTAX_PARAMETER, first, first, parsed)) return false;
        PUSH_IN(parser->arena, *fields, field);
        parser_accept(parser, ",");
    } while (!parser_accept(parser, "}"));
    return true;
}

bool parse_record(Parser *parser, Declaration *record) {
    return parse_fields(parser, &record->fields, "member");
}

static bool parse_row(Parser *parser, Declaration *table) {
    const Token *first = parser->token;
    Binding row = {0};
    SyntaxArguments cells = {0};
    if (!parse_name(parser, &row, "a row's name")) return false;
    parse_former_name(parser, &row);
    bool parsed = !parser_accept(parser, "(") || parse_arguments(parser, &cells);
    if (parsed) parse_former_name(parser, &row);
    PUSH_IN(parser->arena, table->parameters, row);
    PUSH_IN(parser->arena, table->rows, cells);
    return parser_record(parser, THK_SYNTAX_ROW, first, first, parsed);
}

bool parse_table(Parser *parser, Declaration *table) {
    const Token *file = NULL;
    if (parser_accept(parser, "from")) {
        if (parser->token->kind != THK_TOKEN_STRING)
            return parser_report_expected(parser, "a file's name in double quotes");
        file = parser->token++;
        parser_record(parser, THK_SYNTAX_CLAUSE, file - 1, file - 1, true);
    }
    if (!parse_fields(parser, &table->fields, "column")) return false;
    if (!parser_accept(parser, "{")) {
        if (!file) return parser_report_expected(parser, "the table's rows, in braces");
        /* The syntax is whole, and a tool that inserts the rows needs it so. */
        if (!parser->builder)
            report_error(parser->report, file->site,
                         "the compiler reads no files; load this brain with the 'thicket' command, "
                         "or load what 'thicket bundle' makes of it");
        return true;
    }
    do {
        if (!parse_row(parser, table)) return false;
        parser_accept(parser, ",");
    } while (!parser_accept(parser, "}"));
    return true;
}
