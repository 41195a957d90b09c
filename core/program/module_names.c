#include "program/module_names.h"

#include "base/limits.h"

/* `module` is NULL for the root. */
static void *find_in_module(const Names *table, const char *module, const char *name) {
    if (!module) return names_find(table, name);
    char whole[MAX_NAME_BYTES];
    size_t module_size = strlen(module), size = module_size + 1 + strlen(name);
    if (size > sizeof whole) return NULL;
    memcpy(whole, module, module_size + 1);
    whole[module_size] = '.';
    memcpy(whole + module_size + 1, name, size - module_size - 1);
    return names_find_sized(table, whole, size);
}

void *module_names_find(const Names *table, WrittenName name, Report *report) {
    const Section *section = name.section;
    const char *module = section ? section->module : NULL, *owner = ROOT_MODULE;
    void *found = find_in_module(table, module, name.text);
    if (found) return found;
    if (module) found = names_find(table, name.text);
    for (size_t i = 0; section && i < section->used_modules.count; i++) {
        const char *used = section->used_modules.items[i];
        void *other = find_in_module(table, used, name.text);
        if (!other || other == found) continue;
        if (found && report)
            report_error(report, name.site, "'%s' is in more than one module; write %s.%s or %s.%s",
                         name.text, owner, name.text, used, name.text);
        found = other;
        owner = used;
    }
    size_t root_size = strlen(ROOT_MODULE ".");
    if (found || strncmp(name.text, ROOT_MODULE ".", root_size) != 0) return found;
    return names_find(table, name.text + root_size);
}

typedef struct {
    const Names *table;
    WrittenName name;
    Guess *guess;
    const char *namesake; /* the same name in a module that the section does not use */
} Advice;

static void consider(void *context, const char *whole) {
    Advice *advice = context;
    const char *dot = strchr(whole, '.');
    WrittenName without_module = {dot ? dot + 1 : whole, advice->name.section};
    if (dot && !advice->namesake && strcmp(without_module.text, advice->name.text) == 0)
        advice->namesake = whole;
    guess_offer(advice->guess, whole);
    /* The search takes longer than the comparison, so it is made only for a better guess. */
    Guess shorter = *advice->guess;
    if (dot) guess_offer(&shorter, without_module.text);
    if (shorter.best != advice->guess->best &&
        module_names_find(advice->table, without_module, NULL))
        *advice->guess = shorter;
}

const char *module_names_suggest(const Names *table, WrittenName name, Guess *guess, Arena *arena) {
    Advice advice = {table, name, guess};
    names_visit(table, consider, &advice);
    if (!advice.namesake) return NULL;
    return scratch_format(arena, "; write %s, or add 'use %.*s'", advice.namesake,
                          (int)strcspn(advice.namesake, "."), advice.namesake);
}

const char *module_names_advise(const Names *table, WrittenName name, Guess *guess, Arena *arena) {
    const char *advice = module_names_suggest(table, name, guess, arena);
    return advice ? advice : guess_suffix(guess, arena);
}
