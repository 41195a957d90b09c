#include "support/plugins.h"

#include "support/system.h"

_Static_assert((int)MAX_REPEATS <= (int)MAX_PLUGINS, "every --plugin must fit in a set");

Option plugin_option(TextList *paths) {
    paths->count = 0;
    return (Option){"plugin", "FILE", "add a plugin's nodes and functions; may be repeated",
                    .list = paths};
}

PluginSet *load_plugins_or_complain(const TextList *paths) {
    PluginProblem problem;
    PluginSet *plugins = plugin_set_load(paths->items, paths->count, &problem);
    if (!plugins) complain("%s", problem.message);
    return plugins;
}
