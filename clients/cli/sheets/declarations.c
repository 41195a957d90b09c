#include "sheets/declarations.h"

typedef struct {
    Arena *arena;
    Names types; /* of NamedType */
    FileTables tables;
} Finder;

static bool is_word(const thk_syntax_token *token, const char *word) {
    return (token->kind == THK_TOKEN_NAME || token->kind == THK_TOKEN_SYMBOL) &&
           strcmp(token->text, word) == 0;
}

static const char *keep(Finder *finder, const thk_syntax_token *token) {
    return scratch_format(finder->arena, "%s", token->text);
}

static const thk_syntax_node *child_of_kind(const thk_syntax_node *node, thk_syntax_kind kind) {
    const thk_syntax_node *child = node->first_child;
    while (child && child->kind != kind) child = child->next_sibling;
    return child;
}

/* A type may be used before it is declared, so this adds a name that is new. */
static NamedType *named_type(Finder *finder, const thk_syntax_token *name) {
    NamedType *type = names_find(&finder->types, name->text);
    if (type) return type;
    type = NEW(finder->arena, NamedType);
    type->name = keep(finder, name);
    names_add(&finder->types, finder->arena, type->name, type);
    return type;
}

static const CellType *read_type(Finder *finder, const thk_syntax_node *syntax) {
    static const char *const names[] = {
        [CELL_BOOL] = "bool",     [CELL_INT] = "int", [CELL_FLOAT] = "float",
        [CELL_STRING] = "string", [CELL_VEC] = "vec", [CELL_LIST] = "list",
        [CELL_MAP] = "map"};
    const thk_syntax_node *argument = child_of_kind(syntax, THK_SYNTAX_TYPE);
    const thk_syntax_token *name = syntax->tokens + (is_word(syntax->tokens + 1, ".") ? 2 : 0);
    CellType *type = NEW(finder->arena, CellType);
    while (type->kind < CELL_NAMED && !is_word(name, names[type->kind])) type->kind++;
    if (type->kind == CELL_LIST && argument) type->item = read_type(finder, argument);
    else if (type->kind == CELL_MAP && argument && argument->next_sibling &&
             argument->next_sibling->kind == THK_SYNTAX_TYPE)
        *type = (CellType){CELL_MAP, read_type(finder, argument->next_sibling),
                           read_type(finder, argument)};
    else if (type->kind == CELL_LIST || type->kind == CELL_MAP || argument)
        type->kind = CELL_EXPRESSION;
    else if (type->kind == CELL_NAMED) type->named = named_type(finder, name);
    return type;
}

static Column read_column(Finder *finder, const thk_syntax_node *syntax) {
    Column column = {keep(finder, syntax->name),
                     read_type(finder, child_of_kind(syntax, THK_SYNTAX_TYPE))};
    for (size_t i = 0; i < syntax->token_count; i++)
        column.has_default |= is_word(&syntax->tokens[i], "=") || is_word(&syntax->tokens[i], ">=");
    return column;
}

static void add_file_table(Finder *finder, const thk_syntax_node *from, NamedType *type,
                           uint32_t source) {
    const thk_syntax_token *file = from->tokens + 1, *end = file;
    FileTable table = {type, keep(finder, file), file->range};
    table.file_range.source = source;
    for (const thk_syntax_node *node = from->next_sibling; node; node = node->next_sibling) {
        if (node->kind != THK_SYNTAX_PARAMETER) continue;
        PUSH_IN(finder->arena, table.columns, read_column(finder, node));
        end = node->tokens + node->token_count;
    }
    if (is_word(end, ",")) end++;
    table.rows_offset = end->range.offset + end->range.size;
    PUSH_IN(finder->arena, finder->tables, table);
}

static void read_declaration(Finder *finder, const thk_syntax_node *declaration, uint32_t source) {
    const thk_syntax_token *keyword = declaration->tokens;
    const thk_syntax_node *name = child_of_kind(declaration, THK_SYNTAX_NEW_NAME);
    if (!name ||
        !(is_word(keyword, "enum") || is_word(keyword, "table") || is_word(keyword, "record")))
        return;
    NamedType *type = named_type(finder, name->tokens);
    type->is_record |= is_word(keyword, "record");
    for (const thk_syntax_node *node = name->next_sibling; node; node = node->next_sibling) {
        if (node->kind != THK_SYNTAX_NEW_NAME && node->kind != THK_SYNTAX_ROW) continue;
        const char *member = keep(finder, node->tokens);
        spellings_add(&type->members, finder->arena, member, member);
    }
    const thk_syntax_node *from = child_of_kind(declaration, THK_SYNTAX_CLAUSE);
    if (from && !declaration->has_error && !child_of_kind(declaration, THK_SYNTAX_ROW))
        add_file_table(finder, from, type, source);
}

static bool mentions(const thk_source *source, const char *word) {
    return memmem(source->text, source->size, word, strlen(word)) != NULL;
}

FileTables find_file_tables(Arena *arena, const thk_source *sources, size_t count) {
    Finder finder = {arena};
    for (uint32_t i = 0; i < count; i++) {
        const thk_source *source = &sources[i];
        if (!mentions(source, "table") && !mentions(source, "enum") && !mentions(source, "record"))
            continue;
        thk_document *document = thk_document_create(*source);
        for (const thk_syntax_node *node = thk_document_parse(document)->first_child; node;
             node = node->next_sibling) {
            if (node->kind == THK_SYNTAX_DECLARATION) read_declaration(&finder, node, i);
        }
        thk_document_destroy(document);
    }
    return finder.tables;
}
