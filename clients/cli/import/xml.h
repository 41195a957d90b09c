/* An XML document as a tree of elements, without its text and comments. */
#ifndef THICKET_CLI_IMPORT_XML_H
#define THICKET_CLI_IMPORT_XML_H

#include "import/importer.h"

/* Far above any node's ports. It bounds the search for one. */
enum { MAX_ATTRIBUTES = 256 };

typedef struct {
    const char *name, *value;
    bool is_used;
} Attribute;

typedef struct Element {
    const char *tag, *place;
    Attribute *attributes;
    size_t attribute_count;
    VECTOR(struct Element *) children;
    struct Element *parent;
} Element;

/* The root element, or NULL after an error. */
Element *xml_parse(Importer *importer, const thk_source *file);

static inline bool has_tag(const Element *element, const char *tag) {
    return strcmp(element->tag, tag) == 0;
}

/* Its value, or NULL. Marks it as used. */
const char *attribute(const Element *element, const char *name);

#endif
