/* Building the nodes of the output. */
#include "import/importer.h"

static Draft *new_draft(Importer *importer, const char *head, bool has_body) {
    Draft *draft = NEW(&importer->pass, Draft);
    draft->head = head;
    draft->has_body = has_body;
    return draft;
}

Draft *leaf(Importer *importer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Draft *draft = new_draft(importer, scratch_vformat(&importer->pass, format, arguments), false);
    va_end(arguments);
    return draft;
}

Draft *check(Importer *importer, const char *condition) {
    Draft *draft = leaf(importer, "check(%s)", condition);
    draft->tested = condition;
    return draft;
}

Draft *wrap(Importer *importer, Draft *body, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Draft *draft = new_draft(importer, scratch_vformat(&importer->pass, format, arguments), true);
    va_end(arguments);
    return add_child(importer, draft, body);
}

static Draft *inherit(Draft *parent, const Draft *child) {
    parent->acts |= child->acts;
    parent->writes |= child->writes;
    return parent;
}

Draft *add_child(Importer *importer, Draft *parent, Draft *child) {
    APPEND(importer, parent->children, child);
    return inherit(parent, child);
}

Draft *group(Importer *importer, const char *head, Draft *const *children) {
    Draft *draft = new_draft(importer, head, strcmp(head, "sequence") == 0);
    for (; *children; children++) add_child(importer, draft, *children);
    return draft;
}

Draft *with_else(Draft *branch, Draft *otherwise) {
    branch->otherwise = otherwise;
    return inherit(branch, otherwise);
}

const char *applied(Importer *importer, const char *name, Lines arguments) {
    name = spelled(importer, name);
    if (!arguments.count) return name;
    return FORMAT(importer, "%s(%s)", name, join(importer, arguments, ", "));
}

Draft *call_tree(Importer *importer, const DraftTree *tree, Lines arguments) {
    return inherit(leaf(importer, "%s", applied(importer, tree->name, arguments)), tree->body);
}

const char *make_comment(Importer *importer, const char *label, const char *about) {
    Lines parts = {0};
    if (label && *label) APPEND(importer, parts, printable(importer, label));
    if (about && *about) APPEND(importer, parts, printable(importer, about));
    return parts.count ? join(importer, parts, ": ") : NULL;
}

void warn_of_restarts(Importer *importer, const char *place, const Draft *reactive) {
    for (size_t i = 0; i + 1 < reactive->children.count; i++) {
        if (!reactive->children.items[i]->acts) continue;
        add_warning(
            importer, place,
            "child %zu has an action, which here takes a tick at least, so each restart of it "
            "interrupts the children after it; if it answered at once, name it with "
            "--condition or --event",
            i + 1);
        return;
    }
}
