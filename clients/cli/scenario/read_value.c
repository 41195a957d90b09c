/* Values, written as in a brain and read by their declared type, into their form on the wire. */
#include "scenario/reader.h"

static bool read_number(Reader *reader, const thk_type *type, thk_value *value) {
    bool is_negative = reader_takes(reader, "-"), is_float = type->kind == THK_TYPE_FLOAT;
    if (is_float && !reader_is_done(reader) && reader->next->kind == THK_TOKEN_FLOAT) {
        *value = thk_float((is_negative ? -1 : 1) * reader->next++->real);
        return true;
    }
    const thk_syntax_token *number =
        reader_needs_kind(reader, THK_TOKEN_INT, is_float ? "a number" : "an int");
    if (!number) return false;
    if (!is_negative && number->integer > INT64_MAX)
        return reader_error(reader, number->range, "this number is too big for an int");
    int64_t whole = (int64_t)(is_negative ? 0 - number->integer : number->integer);
    *value = is_float ? thk_float((double)whole) : thk_int(whole);
    return true;
}

static bool read_vec(Reader *reader, thk_value *value) {
    thk_value *axes = NEW_ARRAY(reader->arena, thk_value, VEC_AXES);
    axes[2] = thk_float(0);
    *value = thk_array(axes, VEC_AXES);
    if (!reader_takes(reader, "vec")) return reader_expected(reader, "a vec, such as vec(1, 2)");
    return reader_needs(reader, "(") && read_number(reader, &float_value_type, &axes[0]) &&
           reader_needs(reader, ",") && read_number(reader, &float_value_type, &axes[1]) &&
           (!reader_takes(reader, ",") || read_number(reader, &float_value_type, &axes[2])) &&
           reader_needs(reader, ")");
}

/* After an item: takes its comma, or leaves `closer` next. */
static bool ends_item(Reader *reader, const char *closer) {
    return reader_takes(reader, ",") || reader_sees(reader, 0, closer) ||
           reader_expected(reader, scratch_format(reader->arena, "',' or '%s'", closer));
}

static bool read_list(Reader *reader, const thk_type *element, thk_value *value) {
    ArrayBuilder items = {0};
    if (!reader_needs(reader, "[")) return false;
    while (!reader_takes(reader, "]")) {
        thk_value item;
        if (!read_typed(reader, element, &item) || !ends_item(reader, "]")) return false;
        PUSH_IN(reader->arena, items, item);
    }
    *value = array_value(items);
    return true;
}

static bool read_key(Reader *reader, const thk_type *type, Names *seen, thk_value *key) {
    if (!read_typed(reader, type, key)) return false;
    const char *text = key->kind == THK_TEXT ? key->as.text
                                             : scratch_format(reader->arena, "%llu",
                                                              (unsigned long long)key->as.uint);
    if (names_find(seen, text))
        return reader_error(reader, reader->next[-1].range, "this key is given twice");
    names_add(seen, reader->arena, text, (void *)text);
    return true;
}

/* `none` takes the key out. No map holds it, so a comparison with it would have one outcome. */
static bool read_entry_value(Reader *reader, const thk_type *type, thk_value *value) {
    if (!reader_takes(reader, "none")) return read_typed(reader, type, value);
    return !reader->compares || reader_error(reader, reader->next[-1].range,
                                             "a map never holds none: leave the key out");
}

static bool read_map(Reader *reader, const thk_type *type, thk_value *value) {
    MapBuilder entries = {0};
    Names seen = {0};
    bool is_sound = reader_needs(reader, "{");
    while (is_sound && !reader_takes(reader, "}")) {
        thk_entry entry = {0};
        is_sound = read_key(reader, type->key, &seen, &entry.key) && reader_needs(reader, ":") &&
                   read_entry_value(reader, type->element, &entry.value) && ends_item(reader, "}");
        PUSH_IN(reader->arena, entries, entry);
    }
    *value = map_value(entries);
    return is_sound;
}

/* The value of one key of a heatmap or a patch. */
static bool read_heatmap_part(Reader *reader, const char *key, thk_value *value) {
    if (strcmp(key, "origin") == 0) return read_vec(reader, value);
    if (strcmp(key, "at") == 0 || strcmp(key, "size") == 0)
        return read_list(reader, &int_value_type, value);
    return strcmp(key, "values") == 0 && reader_sees(reader, 0, "[")
               ? read_list(reader, &float_value_type, value)
               : read_number(reader, &float_value_type, value);
}

/* `heatmap(cell: 2, size: [2, 1], values: [0, 5])`, or with `at` for a patch. The engine checks
 * that the parts fit together. */
static bool read_heatmap(Reader *reader, thk_value *value) {
    static const char *const keys[] = {"origin", "cell", "at", "size", "values", "scale"};
    if (reader->compares)
        return reader_error(reader, reader->next[-1].range, "a heatmap cannot be compared");
    if (reader_takes(reader, "none")) return true;
    MapBuilder parts = {0};
    if (!reader_needs(reader, "heatmap") || !reader_needs(reader, "(")) return false;
    while (!reader_takes(reader, ")")) {
        int key =
            reader_choose(reader, keys, COUNT_OF(keys), "origin, cell, at, size, values or scale");
        thk_value part;
        if (key < 0 || !reader_needs(reader, ":") || !read_heatmap_part(reader, keys[key], &part) ||
            !ends_item(reader, ")"))
            return false;
        map_put(reader->arena, &parts, keys[key], part);
    }
    *value = map_value(parts);
    return true;
}

static bool read_name(Reader *reader, const Names *names, const char *what, thk_value *value) {
    if (!reader_look_up(reader, names, what)) return false;
    *value = thk_string(reader->name);
    return true;
}

static bool read_text(Reader *reader, const thk_type *type, thk_value *value) {
    const Vocabulary *words = &reader->suite->words;
    if (type == &tree_name_type) return read_name(reader, &words->trees, "tree", value);
    if (type == &tag_name_type) return read_name(reader, &words->tags, "tag", value);
    const thk_syntax_token *text =
        reader_needs_kind(reader, THK_TOKEN_STRING, "a string in double quotes");
    if (text) *value = thk_string(text->text);
    return text != NULL;
}

/* Takes the type's name, if that comes next. The name of its module may be left out. */
static bool takes_type_name(Reader *reader, const thk_type *type, const char *follower) {
    const char *dot = strchr(type->name, '.');
    size_t ahead = dot && reader_sees(reader, 1, ".") && reader_sees(reader, 2, dot + 1) ? 2 : 0;
    bool is_next = reader_sees(reader, ahead, dot ? dot + 1 : type->name) &&
                   reader_sees(reader, ahead + 1, follower);
    if (is_next) reader->next += ahead + 2;
    return is_next;
}

static bool read_arguments(Reader *reader, Pattern *pattern);

/* A member that is left out gets its default, or is not compared. */
static bool read_record(Reader *reader, const thk_type *type, thk_value *value) {
    if (!takes_type_name(reader, type, "("))
        return reader_expected(reader, scratch_format(reader->arena, "%s(...)", type->name));
    size_t count = type->field_count;
    Callable members = {.name = type->name,
                        .count = count,
                        .parameters = NEW_ARRAY(reader->arena, const char *, count),
                        .types = NEW_ARRAY(reader->arena, const thk_type *, count)};
    for (size_t i = 0; i < count; i++) {
        members.parameters[i] = type->fields[i].name;
        members.types[i] = type->fields[i].type;
    }
    Pattern pattern = {&members, NEW_ARRAY(reader->arena, const thk_value *, count)};
    if (!read_arguments(reader, &pattern)) return false;
    *value = pattern_as_map(reader->arena, &pattern);
    return true;
}

bool read_typed(Reader *reader, const thk_type *type, thk_value *value) {
    assert(type);
    *value = thk_nil();
    bool may_be_none = type->kind == THK_TYPE_ENTITY || type->key || type == &tree_name_type;
    if (may_be_none && reader_takes(reader, "none")) return true;
    switch (type->kind) {
    case THK_TYPE_BOOL: {
        int truth = reader_choose(reader, (const char *[]){"false", "true"}, 2, "true or false");
        *value = thk_bool(truth == 1);
        return truth >= 0;
    }
    case THK_TYPE_INT:
    case THK_TYPE_FLOAT: return read_number(reader, type, value);
    case THK_TYPE_STRING: return read_text(reader, type, value);
    case THK_TYPE_ENUM:
        takes_type_name(reader, type, ".");
        return read_name(reader, names_find(&reader->suite->words.enum_members, type->name),
                         type->name, value);
    case THK_TYPE_VEC: return read_vec(reader, value);
    case THK_TYPE_ENTITY: {
        const NamedEntity *entity = read_entity_name(reader);
        if (entity) *value = thk_uint(entity->id);
        return entity != NULL;
    }
    case THK_TYPE_POLYGON:
        return reader_needs(reader, "polygon") && reader_needs(reader, "(") &&
               read_list(reader, &vec_value_type, value) && reader_needs(reader, ")");
    case THK_TYPE_HEATMAP: return read_heatmap(reader, value);
    case THK_TYPE_RECORD: return read_record(reader, type, value);
    case THK_TYPE_MAP: return read_map(reader, type, value);
    default: return read_list(reader, type->element, value);
    }
}

/* The parameter that the next argument is for, or -1. */
static int read_parameter(Reader *reader, const Callable *callable, size_t position) {
    if (!reader_sees(reader, 1, ":") || reader->next->kind != THK_TOKEN_NAME) {
        if (position < callable->count) return (int)position;
        reader_expected(reader, scratch_format(reader->arena, "')': '%s' has %zu parameter%s",
                                               callable->name, callable->count,
                                               callable->count == 1 ? "" : "s"));
        return -1;
    }
    const thk_syntax_token *name = reader->next;
    reader->next += 2;
    Guess guess = {.wanted = name->text};
    for (size_t i = 0; i < callable->count; i++) {
        if (strcmp(callable->parameters[i], name->text) == 0) return (int)i;
        guess_offer(&guess, callable->parameters[i]);
    }
    reader_error(reader, name->range, "'%s' has no such parameter%s", callable->name,
                 guess_suffix(&guess, reader->arena));
    return -1;
}

/* From after the opening parenthesis. */
static bool read_arguments(Reader *reader, Pattern *pattern) {
    const Callable *callable = pattern->callable;
    for (size_t position = 0; !reader_takes(reader, ")"); position++) {
        thk_range range = reader->next->range;
        int index = read_parameter(reader, callable, position);
        if (index < 0) return false;
        if (pattern->arguments[index])
            return reader_error(reader, range, "'%s' is given twice", callable->parameters[index]);
        thk_value *value = NEW(reader->arena, thk_value);
        pattern->arguments[index] = value;
        if (!read_typed(reader, callable->types[index], value) || !ends_item(reader, ")"))
            return false;
    }
    return true;
}

bool read_pattern(Reader *reader, const Names *callables, const char *what, Pattern *pattern) {
    const Callable *callable = reader_look_up(reader, callables, what);
    if (!callable) return false;
    *pattern = (Pattern){callable, NEW_ARRAY(reader->arena, const thk_value *, callable->count)};
    return !reader_takes(reader, "(") || read_arguments(reader, pattern);
}

thk_value pattern_as_map(Arena *arena, const Pattern *pattern) {
    MapBuilder given = {0};
    for (size_t i = 0; i < pattern->callable->count; i++) {
        if (pattern->arguments[i])
            map_put(arena, &given, pattern->callable->parameters[i], *pattern->arguments[i]);
    }
    return map_value(given);
}
