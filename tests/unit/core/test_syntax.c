/* What tools get from a source: tokens, comments, the syntax tree and the symbols. */
#include "random_tree.h"

#include <string.h>
#include <thicket/symbols.h>

enum { RANDOM_BRAINS = 20, EDITS_PER_BRAIN = 40 };

static thk_source source_of(const char *text) { return (thk_source){NULL, text, strlen(text)}; }
static uint32_t end_of(thk_range range) { return range.offset + range.size; }

static void expect_text(const char *source, thk_range range, const char *expected) {
    assert_int_equal(range.size, strlen(expected));
    assert_memory_equal(source + range.offset, expected, range.size);
}

/* Writes a leaf as kind<text>, and another node as kind(children). A '!' marks an error. */
static void write_node(Text *out, const char *source, const thk_syntax_node *node) {
    static const char *const kinds[] = {"file",     "error",   "declare", "new",        "parameter",
                                        "type",     "clause",  "row",     "block",      "node",
                                        "argument", "literal", "name",    "call",       "operation",
                                        "member",   "map",     "list",    "parentheses"};
    text_add(out, "%s%s", kinds[node->kind], node->has_error ? "!" : "");
    if (!node->first_child)
        text_add(out, "<%.*s>", (int)node->range.size, source + node->range.offset);
    for (const thk_syntax_node *child = node->first_child; child; child = child->next_sibling) {
        text_add(out, child == node->first_child ? "(" : " ");
        write_node(out, source, child);
    }
    if (node->first_child) text_add(out, ")");
}

static void expect_tree(const char *source, const char *expected) {
    thk_document *document = thk_document_create(source_of(source));
    Text text = {0};
    write_node(&text, source, thk_document_parse(document));
    assert_string_equal(text_of(&text), expected);
    text_free(&text);
    thk_document_destroy(document);
}

static void test_valid_sources(void **state) {
    (void)state;
    expect_tree("", "file<>");
    expect_tree("let größe = (敵.hp + -1) * 2",
                "file(declare(new<größe> operation(parentheses(operation(member(name<敵>) "
                "literal<-1>)) literal<2>)))");
    expect_tree("action go(to: list<vec>) { cost 1 }",
                "file(declare(new<go> parameter(new<to> type(type<vec>)) clause(literal<1>)))");
    expect_tree("tree t { var n: int say(text: \"é\") }",
                "file(declare(new<t> block(declare(new<n> type<int>) "
                "node(argument(literal<\"é\">)))))");
}

static void test_half_typed_sources(void **state) {
    (void)state;
    expect_tree("tree t { go(foe.) rest }",
                "file!(declare!(new<t> block!(node!(argument!(member!(name<foe>)) error!<)>) "
                "node<rest>)))");
    expect_tree("tree t { seq { rest\ntag 敵",
                "file!(declare!(new<t> block!(node!(block!(node<rest>)))) declare(new<敵>))");
    expect_tree("feild hp: int\ntag a", "file!(error!<feild hp: int> declare(new<a>))");
    expect_tree("let a = min(1,\ntag b",
                "file!(declare!(new<a> call!(argument(literal<1>))) declare(new<b>))");
}

static void test_comments_and_names(void **state) {
    (void)state;
    const char *source = "# première\r\ntag `a#b` # 敵";
    thk_document *document = thk_document_create(source_of(source));
    thk_syntax_tokens tokens = thk_document_tokens(document);
    assert_int_equal(tokens.comment_count, 2);
    expect_text(source, tokens.comments[0], "# première");
    expect_text(source, tokens.comments[1], "# 敵");
    assert_int_equal(tokens.comments[1].line, 2);
    const thk_syntax_node *declaration = thk_document_parse(document)->first_child;
    assert_string_equal(declaration->name->text, "tag");
    assert_string_equal(declaration->first_child->name->text, "a#b");
    thk_document_destroy(document);
}

static void expect_symbol_names(const thk_registry *registry, const char *source,
                                const char *expected) {
    thk_diagnostics found;
    thk_symbols *symbols =
        thk_source_symbols(registry, (thk_source[]){source_of(source)}, 1, &found);
    assert_int_equal(found.count, 1);
    Text text = {0};
    for (size_t i = 0; i < symbols->count; i++)
        text_add(&text, "%s%s ", symbols->items[i].name,
                 symbols->items[i].is_incomplete ? "!" : "");
    assert_string_equal(text_of(&text), expected);
    text_free(&text);
    thk_symbols_destroy(symbols);
    thk_diagnostics_free(&found);
}

static void test_an_error_does_not_hide_the_next_declaration(void **state) {
    expect_symbol_names(*state, "field a:\nfield b: int", "pos boundary a! b ");
    expect_symbol_names(*state, "let a =\ntree t { idle }", "pos boundary a! t ");
    expect_symbol_names(*state, "tag a,\nfield b: int", "pos boundary a b ");
    expect_symbol_names(*state, "tag\ntree t { idle }", "pos boundary t ");
    expect_symbol_names(*state, "tree t(var b: int, c: ) { idle }\nfield b: float",
                        "pos boundary t! b ");
}

static void test_a_failed_compile_gives_its_symbols(void **state) {
    const char *first = "field größe: list<Mood> = []\nlet half = (\nenum Mood { calm, 怒り }";
    const char *second = "action go(to: vec) -> int\nvar n: itn\ntree main { go(";
    thk_diagnostics found;
    thk_symbols *symbols =
        thk_source_symbols(*state, (thk_source[]){source_of(first), source_of(second)}, 2, &found);
    assert_true(found.count >= 3);
    Text text = {0};
    for (size_t i = 0; i < symbols->count; i++) {
        const thk_symbol *symbol = &symbols->items[i];
        text_add(&text, "%s:%s%s ", symbol->name, symbol->type ? symbol->type->name : "",
                 symbol->is_incomplete ? "!" : "");
    }
    assert_string_equal(
        text_of(&text),
        "pos:vec boundary:polygon größe:list<Mood> half:! Mood:Mood go:int n:! main:! ");
    text_free(&text);
    thk_symbols_destroy(symbols);
    thk_diagnostics_free(&found);
}

static void test_symbols_have_ranges_and_parameters(void **state) {
    const char *source =
        "enum Mood { calm, 怒り } # moods\naction go(to: Mood) -> int\nlet a = 1 +";
    thk_diagnostics found;
    thk_symbols *symbols = thk_source_symbols(*state, (thk_source[]){source_of(source)}, 1, &found);
    assert_int_equal(symbols->count, 5);
    const thk_symbol *mood = &symbols->items[2], *go = &symbols->items[3];
    assert_int_equal(mood->kind, THK_SYMBOL_ENUM);
    expect_text(source, mood->range, "enum Mood { calm, 怒り }");
    expect_text(source, mood->parameters[1].name_range, "怒り");
    assert_int_equal(go->kind, THK_SYMBOL_ACTION);
    expect_text(source, go->name_range, "go");
    assert_int_equal(go->parameter_count, 1);
    assert_string_equal(go->parameters[0].type->members[1], "怒り");
    expect_text(source, symbols->items[4].range, "let a = 1 +");
    thk_symbols_destroy(symbols);
    thk_diagnostics_free(&found);
}

/* ---- Properties of any source ---- */

static void expect_nesting(const thk_syntax_node *node) {
    uint32_t covered = node->range.offset;
    if (node->name)
        assert_true(node->name >= node->tokens && node->name < node->tokens + node->token_count);
    for (const thk_syntax_node *child = node->first_child; child; child = child->next_sibling) {
        assert_ptr_equal(child->parent, node);
        assert_true(child->range.size > 0 && child->range.offset >= covered);
        assert_true(node->has_error || !child->has_error);
        covered = end_of(child->range);
        assert_int_equal(covered, end_of(child->tokens[child->token_count - 1].range));
        expect_nesting(child);
    }
    assert_true(covered <= end_of(node->range));
}

static void expect_coverage(thk_source source, thk_syntax_tokens tokens) {
    size_t token = 0, comment = 0;
    for (uint32_t at = 0; at < source.size;) {
        if (token < tokens.count && tokens.items[token].range.offset == at)
            at = end_of(tokens.items[token++].range);
        else if (comment < tokens.comment_count && tokens.comments[comment].offset == at)
            at = end_of(tokens.comments[comment++]);
        else assert_non_null(memchr(" \t\r\n", source.text[at++], 4));
    }
    assert_int_equal(token, tokens.count);
    assert_int_equal(comment, tokens.comment_count);
}

static void expect_properties(const thk_registry *registry, thk_source source) {
    thk_document *document = thk_document_create(source);
    const thk_syntax_node *file = thk_document_parse(document);
    expect_coverage(source, thk_document_tokens(document));
    expect_nesting(file);
    assert_int_equal(file->has_error, thk_document_error_count(document) > 0);
    size_t tokens = 0;
    for (const thk_syntax_node *child = file->first_child; child; child = child->next_sibling)
        tokens += child->token_count;
    assert_int_equal(tokens, file->token_count);
    thk_document_destroy(document);

    thk_diagnostics found;
    thk_symbols *symbols = thk_source_symbols(registry, &source, 1, &found);
    for (size_t i = 0; i < symbols->count; i++) {
        thk_range whole = symbols->items[i].range, name = symbols->items[i].name_range;
        assert_true(whole.offset <= name.offset && end_of(name) <= end_of(whole));
        assert_true(end_of(whole) <= source.size);
    }
    thk_symbols_destroy(symbols);
    thk_diagnostics_free(&found);
}

static void test_ranges_nest_and_cover_edited_brains(void **state) {
    static const char *const typed[] = {"",   "{",   "}",       "(",       ")",  "[",
                                        ".",  ",",   "\"",      "# é",     "敵", "\xff",
                                        "//", " + ", "\ntree ", "\nfield "};
    for (uint64_t seed = 1; seed <= RANDOM_BRAINS; seed++) {
        Text brain = random_brain(seed, true);
        expect_properties(*state, source_of(text_of(&brain)));
        uint64_t random = seed;
        for (int i = 0; i < EDITS_PER_BRAIN; i++) {
            size_t from = random_below(&random, (unsigned)brain.size);
            size_t to = from + random_below(&random, i % 4 ? 8 : (unsigned)brain.size);
            Text edited = {0};
            text_add(&edited, "%.*s%s%s", (int)from, brain.bytes,
                     typed[random_below(&random, LENGTH(typed))],
                     to < brain.size ? brain.bytes + to : "");
            expect_properties(*state, source_of(text_of(&edited)));
            text_free(&edited);
        }
        text_free(&brain);
    }
}

static int create_registry(void **state) {
    *state = thk_registry_create();
    return 0;
}

static int destroy_registry(void **state) {
    thk_registry_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_valid_sources),
        cmocka_unit_test(test_half_typed_sources),
        cmocka_unit_test(test_comments_and_names),
        cmocka_unit_test(test_a_failed_compile_gives_its_symbols),
        cmocka_unit_test(test_an_error_does_not_hide_the_next_declaration),
        cmocka_unit_test(test_symbols_have_ranges_and_parameters),
        cmocka_unit_test(test_ranges_nest_and_cover_edited_brains)};
    return cmocka_run_group_tests(tests, create_registry, destroy_registry);
}
