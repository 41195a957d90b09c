/* A registry with the plugins that a command line names. */
#ifndef THICKET_PLUGIN_SET_H
#define THICKET_PLUGIN_SET_H

#include <thicket/core.h>

enum { MAX_PLUGINS = 64 };

typedef struct {
    thk_registry *registry;
    thk_value names[MAX_PLUGINS];          /* text, in the order of loading */
    const void *descriptions[MAX_PLUGINS]; /* an address inside each plugin's library */
    size_t count;
} PluginSet;

typedef struct {
    char message[1024]; /* names the file and the cause */
} PluginProblem;

/* Takes at most MAX_PLUGINS paths, and never searches for a library. Returns NULL, with `problem`,
 * if any of them cannot be used. */
PluginSet *plugin_set_load(const char *const *paths, size_t count, PluginProblem *problem);

/* Every brain that was compiled with its registry must be gone. Accepts NULL. */
void plugin_set_destroy(PluginSet *set);

#endif
