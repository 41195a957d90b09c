#include "reference/reference.h"

#include <stdio.h>

#include "support/system.h"

enum { LINE_WIDTH = 100, NAME_WIDTH = 20, INDENT = 2 };

/* A node, or a function with its overloads: pages in a row that have one name. */
typedef struct {
    const thk_value *pages;
    size_t count;
    bool begins_family;
} Entry;

static bool agree_on(const char *key, thk_value page, thk_value other) {
    thk_value a = thk_get(page, key), b = thk_get(other, key);
    return a.count == b.count && memcmp(a.as.text, b.as.text, a.count) == 0;
}

static void print_entries(thk_value reference, const char *part, void (*print)(Entry)) {
    thk_value list = thk_get(reference, part);
    const thk_value *pages = list.as.items;
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        while (end < list.count && agree_on("name", pages[first], pages[end])) end++;
        print((Entry){&pages[first], end - first,
                      first == 0 || !agree_on("family", pages[first - 1], pages[first])});
    }
}

/* Breaks lines between words. The first line already has `indent` columns. */
static void print_wrapped(thk_value text, size_t indent) {
    size_t column = indent;
    for (size_t start = 0, size; start < text.count; start += size + 1) {
        const char *word = text.as.text + start, *space = memchr(word, ' ', text.count - start);
        size = space ? (size_t)(space - word) : text.count - start;
        if (start > 0 && column + 1 + size > LINE_WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        } else if (start > 0) {
            putchar(' ');
            column++;
        }
        column += fwrite(word, 1, size, stdout);
    }
    putchar('\n');
}

/* Prints each run of overloads, and then the help that the first of them has for all. */
static void print_overloads(Entry entry, const char *before, const char *after, size_t indent) {
    for (size_t first = 0, end = 0; first < entry.count; first = end) {
        fputs(before, stdout);
        do {
            printf("%.*s\n", TEXT(thk_get(entry.pages[end], "signature")));
        } while (++end < entry.count && thk_get(entry.pages[end], "help").kind == THK_NIL);
        fputs(after, stdout);
        thk_value help = thk_get(entry.pages[first], "help");
        if (!help.count) continue;
        printf("%*s", (int)indent, "");
        print_wrapped(help, indent);
    }
}

/* ---- For a terminal ---- */

static thk_value first_sentence(thk_value text) {
    const char *stop = text.count ? memmem(text.as.text, text.count, ". ", 2) : NULL;
    return stop ? thk_text(text.as.text, (size_t)(stop - text.as.text) + 1) : text;
}

static void print_summary(Entry entry) {
    thk_value page = entry.pages[0];
    if (entry.begins_family) printf("\n%.*s\n", TEXT(thk_get(page, "family")));
    printf("%*s%-*.*s ", INDENT, "", NAME_WIDTH - 1, TEXT(thk_get(page, "name")));
    print_wrapped(first_sentence(thk_get(page, "help")), INDENT + NAME_WIDTH);
}

void reference_print_list(thk_value reference) {
    puts("NODES");
    print_entries(reference, "nodes", print_summary);
    puts("\nFUNCTIONS");
    print_entries(reference, "functions", print_summary);
    puts("\n'thicket nodes NAME' describes one in full.");
}

static void print_page(Entry entry) {
    static const char *const details[] = {"children", "parts"};
    print_overloads(entry, "", "", INDENT);
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        thk_value detail = thk_get(entry.pages[0], details[i]);
        if (detail.count) printf("%*s%s: %.*s\n", INDENT, "", details[i], TEXT(detail));
    }
    thk_value example = thk_get(entry.pages[0], "example");
    if (!example.count) return;
    printf("%*sexample:\n%*s", INDENT, "", 2 * INDENT, "");
    for (size_t i = 0; i < example.count; i++) {
        putchar(example.as.text[i]);
        if (example.as.text[i] == '\n') printf("%*s", 2 * INDENT, "");
    }
    putchar('\n');
}

void reference_print_pages(thk_value reference) {
    print_entries(reference, "nodes", print_page);
    print_entries(reference, "functions", print_page);
}

/* ---- For the manual ---- */

static const char introduction[] =
    "# Nodes and functions\n\n"
    "<!-- Written by `thicket nodes --markdown`. Edit the registry, then run `./dev format`. "
    "-->\n\n"
    "Everything that a brain can use. [The language](language.md) explains statuses, interruption "
    "and\nmemory, which is kept, reset on resume (RoR), or lasts while a node runs.\n\n"
    "| in a signature | means |\n"
    "|---|---|\n"
    "| `n: int = 1` | The default. |\n"
    "| `n?: int` | It may be left out. |\n"
    "| `const` | The argument must be a constant. |\n"
    "| `var` | The argument names what the node writes to. |\n"
    "| `a \\| b` | One of these words. |\n"
    "| `T`, `U` | A type that the arguments decide; the same wherever the letter recurs. |\n"
    "| `number` | An int or a float. |\n"
    "| `symbol` | A bool, an enum or an entity. |\n"
    "| `code` | The node reads it in its own way, as its example shows. |\n\n"
    "A *body* is one child, or several that run as a `sequence`. Each example is the body of a "
    "tree, in a\nbrain with these declarations:\n";

static void print_section(Entry entry) {
    thk_value page = entry.pages[0], children = thk_get(page, "children");
    thk_value parts = thk_get(page, "parts"), example = thk_get(page, "example");
    if (entry.begins_family) printf("\n### %.*s\n", TEXT(thk_get(page, "family")));
    printf("\n#### `%.*s`\n", TEXT(thk_get(page, "name")));
    print_overloads(entry, "\n```\n", "```\n\n", 0);
    if (children.count) printf("\n- Children: %.*s\n", TEXT(children));
    if (parts.count) printf("- Parts: `%.*s`\n", TEXT(parts));
    if (example.count) printf("\nExample:\n\n```\n%.*s\n```\n", TEXT(example));
}

void reference_print_markdown(thk_value reference) {
    printf("%s\n```brain\n%.*s```\n", introduction, TEXT(thk_get(reference, "declarations")));
    puts("\n## Nodes");
    print_entries(reference, "nodes", print_section);
    puts("\n## Functions");
    print_entries(reference, "functions", print_section);
}
