#include "import/xml.h"

#include <expat.h>

typedef struct {
    Importer *importer;
    XML_Parser parser;
    const char *file;
    Element *root, *open;
    size_t depth, count;
} Reader;

static const char *here(const Reader *reader) {
    return scratch_format(&reader->importer->permanent, "%s:%lu:%lu", reader->file,
                          XML_GetCurrentLineNumber(reader->parser),
                          XML_GetCurrentColumnNumber(reader->parser) + 1);
}

static const char *kept(Reader *reader, const char *text) {
    return scratch_text(&reader->importer->permanent, text, strlen(text));
}

static void on_start(void *data, const char *tag, const char **pairs) {
    Reader *reader = data;
    Importer *importer = reader->importer;
    Element *element = NEW(&importer->permanent, Element);
    *element = (Element){kept(reader, tag), here(reader), .parent = reader->open};
    size_t count = 0;
    while (pairs[2 * count]) count++;
    /* <root> and <BehaviorTree> are above the nodes. */
    if (++reader->depth > MAX_IMPORT_DEPTH + 2) refuse_depth(importer, element->place);
    if (++reader->count > MAX_IMPORT_NODES)
        refuse(importer, element->place, "there are more elements than the limit of %d",
               MAX_IMPORT_NODES);
    if (count > MAX_ATTRIBUTES)
        refuse(importer, element->place, "this has more attributes than the limit of %d",
               MAX_ATTRIBUTES);
    if (importer->error) {
        XML_StopParser(reader->parser, XML_FALSE);
        return;
    }
    element->attributes = NEW_ARRAY(&importer->permanent, Attribute, count);
    element->attribute_count = count;
    for (size_t i = 0; i < count; i++)
        element->attributes[i] =
            (Attribute){kept(reader, pairs[2 * i]), kept(reader, pairs[2 * i + 1])};
    if (reader->open) PUSH_IN(&importer->permanent, reader->open->children, element);
    else reader->root = element;
    reader->open = element;
}

static void on_end(void *data, const char *tag) {
    (void)tag;
    Reader *reader = data;
    if (reader->importer->error) return;
    reader->open = reader->open->parent;
    reader->depth--;
}

/* Without a DTD there are no entities, to read other files or to grow without bound. */
static void on_doctype(void *data, const char *name, const char *system_id, const char *public_id,
                       int has_subset) {
    (void)name;
    Reader *reader = data;
    if (!system_id && !public_id && !has_subset) return;
    refuse(reader->importer, here(reader),
           "a DTD and its entities are not read; take the DOCTYPE out");
    XML_StopParser(reader->parser, XML_FALSE);
}

static void refuse_malformed(Reader *reader) {
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    const char *advice = "";
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
        code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION) {
        refuse(reader->importer, here(reader), "the file is cut off");
        return;
    }
    if (code == XML_ERROR_INVALID_TOKEN)
        advice = "; in a value write &lt; for < and &amp; for &, put no -- in a comment, and save "
                 "the file as UTF-8";
    if (code == XML_ERROR_UNDEFINED_ENTITY)
        advice = "; write &amp; for &, and any other character as itself";
    if (code == XML_ERROR_MISPLACED_XML_PI)
        advice = "; take out all that comes before <?xml, blank lines too";
    if (code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING)
        advice = "; save the file as UTF-8, and declare that";
    refuse(reader->importer, here(reader), "this is not valid XML: %s%s", XML_ErrorString(code),
           advice);
}

Element *xml_parse(Importer *importer, const thk_source *file) {
    Reader reader = {importer, XML_ParserCreate(NULL), file->name};
    if (!reader.parser) abort();
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    if (XML_Parse(reader.parser, file->text, (int)file->size, XML_TRUE) != XML_STATUS_OK)
        refuse_malformed(&reader);
    XML_ParserFree(reader.parser);
    return importer->error ? NULL : reader.root;
}

const char *attribute(const Element *element, const char *name) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        if (strcmp(element->attributes[i].name, name) != 0) continue;
        element->attributes[i].is_used = true;
        return element->attributes[i].value;
    }
    return NULL;
}
