#include "support/plan_options.h"

#include <stdlib.h>

#include "support/files.h"
#include "support/json.h"
#include "support/system.h"

static thk_value copy_of(const char *text, size_t size) {
    return thk_text(thk_wire_copy_bytes(text, size), size);
}

/* JSON, or a bare word such as an enum's member. */
static bool parse_value(const char *text, thk_value *value) {
    if ((*text && strchr("-0123456789[{\"", *text)) || strcmp(text, "true") == 0 ||
        strcmp(text, "false") == 0 || strcmp(text, "null") == 0)
        return json_parse(text, value);
    *value = copy_of(text, strlen(text));
    return true;
}

static bool read_state(PlanOptions *options, const Usage *usage) {
    const TextList *given = &options->assignments;
    for (size_t i = 0; i < given->count; i++) {
        if (!strchr(given->items[i], '='))
            usage_error(usage, "--state takes NAME=VALUE, not '%s'", given->items[i]);
    }
    thk_entry *entries = thk_wire_allocate_array(given->count, sizeof *entries);
    options->state = thk_map(entries, given->count);
    for (size_t i = 0; i < given->count; i++) {
        const char *text = given->items[i];
        size_t name_size = strcspn(text, "=");
        entries[i].key = copy_of(text, name_size);
        if (!parse_value(text + name_size + 1, &entries[i].value))
            return complain("cannot read --state %s", text);
    }
    return true;
}

bool read_json_array(const char *path, thk_value *array) {
    size_t size;
    char *text = read_file(path, &size);
    if (!text) return false;
    bool is_array = json_parse(text, array) && array->kind == THK_ARRAY;
    free(text);
    return is_array || complain("%s must hold a JSON array", file_title(path));
}

bool plan_options_read(PlanOptions *options, const Usage *usage) {
    options->fast = options->search && strcmp(options->search, "fast") == 0;
    if (options->search && !options->fast && strcmp(options->search, "optimal") != 0)
        usage_error(usage, "--search takes optimal or fast, not '%s'", options->search);
    return read_state(options, usage) &&
           (!options->entities_path || read_json_array(options->entities_path, &options->entities));
}

void plan_options_free(PlanOptions *options) {
    json_free(options->state);
    json_free(options->entities);
}
