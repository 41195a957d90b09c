#include <replay/plugin_set.h>

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/plugin.h>
#include <uv.h>

typedef struct {
    PluginSet set; /* must be first: callbacks cast it to this struct */
    uv_lib_t libraries[MAX_PLUGINS];
} Loaded;

/* Returns NULL, or the cause, which may point into `library` or `error`. */
static const char *add_plugin(PluginSet *set, uv_lib_t *library, const char *path,
                              thk_error *error) {
    /* The dynamic linker would search for a name that has no slash. */
    char absolute[PATH_MAX];
    if (!realpath(path, absolute)) return strerror(errno);
    if (uv_dlopen(absolute, library) != 0) return uv_dlerror(library);
    void *symbol = NULL;
    if (uv_dlsym(library, "thicket_plugin", &symbol) != 0 || !symbol)
        return "it is no plugin, since it doesn't define 'thicket_plugin'";
    const thk_plugin *plugin = symbol;
    if (thk_registry_add_plugin(set->registry, plugin, error) != THK_OK) return error->message;
    set->descriptions[set->count] = plugin;
    set->names[set->count++] = thk_string(plugin->name);
    return NULL;
}

PluginSet *plugin_set_load(const char *const *paths, size_t count, PluginProblem *problem) {
    assert(count <= MAX_PLUGINS);
    Loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded) abort();
    loaded->set.registry = thk_registry_create();
    for (size_t i = 0; i < count; i++) {
        thk_error error;
        const char *cause = add_plugin(&loaded->set, &loaded->libraries[i], paths[i], &error);
        if (!cause) continue;
        snprintf(problem->message, sizeof problem->message, "cannot load the plugin %s: %s",
                 paths[i], cause);
        plugin_set_destroy(&loaded->set);
        return NULL;
    }
    return &loaded->set;
}

void plugin_set_destroy(PluginSet *set) {
    if (!set) return;
    thk_registry_destroy(set->registry);
    for (size_t i = 0; i < MAX_PLUGINS; i++) uv_dlclose(&((Loaded *)set)->libraries[i]);
    free(set);
}
