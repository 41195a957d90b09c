/* The public interface to the lexer and the parser. */
#include "syntax/parser.h"

struct thk_document {
    Arena arena;
    thk_source source;
    Report report;
    const Token *parser_tokens;
    thk_syntax_tokens tokens;
    const thk_syntax_node *tree; /* NULL until the document is parsed */
};

static thk_syntax_token public_token(const Token *token) {
    thk_syntax_token copy = {.range = token->site, .kind = token->kind, .is_quoted = token->quoted};
    if (token->kind == THK_TOKEN_INT) copy.integer = token->integer;
    else if (token->kind == THK_TOKEN_FLOAT) copy.real = token->real;
    else copy.text = token->text;
    return copy;
}

thk_document *thk_document_create(thk_source source) {
    thk_document *document = memory_zeroed(sizeof *document);
    document->source = source;
    document->report = (Report){.arena = &document->arena, .sources = &document->source};
    Comments comments = {0};
    static const Token no_tokens = {.site = {.line = 1}, .kind = THK_TOKEN_END};
    const Token *tokens = report_check_size(&document->report, 0, source.size, THK_MAX_SOURCE_BYTES)
                              ? lex_with_comments(&document->report, 0, &comments)
                              : &no_tokens;
    size_t count = 0;
    while (tokens[count].kind != THK_TOKEN_END) count++;
    thk_syntax_token *items = TAKE_ARRAY(&document->arena, thk_syntax_token, count + 1);
    for (size_t i = 0; i <= count; i++) items[i] = public_token(&tokens[i]);
    document->parser_tokens = tokens;
    document->tokens = (thk_syntax_tokens){items, count, comments.items, comments.count};
    return document;
}

void thk_document_destroy(thk_document *document) {
    if (!document) return;
    scratch_free(&document->arena);
    free(document);
}

thk_syntax_tokens thk_document_tokens(const thk_document *document) { return document->tokens; }

const thk_syntax_node *thk_document_parse(thk_document *document) {
    if (document->tree) return document->tree;
    TreeBuilder builder = {&document->arena, document->parser_tokens, document->tokens.items};
    Parser parser = {.report = &document->report,
                     .arena = &document->arena,
                     .token = document->parser_tokens,
                     .builder = &builder};
    parse_file(&parser, &(Declarations){0});
    const Token *end = document->parser_tokens + document->tokens.count;
    tree_builder_add(&builder, THK_SYNTAX_ERROR, parser.token, end, NULL, true);
    document->tree = tree_builder_finish(&builder, document->tokens.count, document->source.size);
    return document->tree;
}

void thk_document_add_error(thk_document *document, thk_range range, const char *message) {
    assert(range.offset <= document->source.size);
    range.source = 0;
    report_error(&document->report, range, "%s", message);
}

size_t thk_document_error_count(const thk_document *document) { return document->report.errors; }

bool thk_document_is_stopped(const thk_document *document) { return document->report.stopped; }

thk_diagnostics thk_document_diagnostics(thk_document *document) {
    return report_finish(&document->report);
}
