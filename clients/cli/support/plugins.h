/* The plugins of a command that compiles a brain itself. */
#ifndef THICKET_CLI_PLUGINS_H
#define THICKET_CLI_PLUGINS_H

#include <replay/plugin_set.h>

#include "support/options.h"

/* The --plugin option. Empties `paths`. */
Option plugin_option(TextList *paths);

/* Complains and returns NULL on failure. */
PluginSet *load_plugins_or_complain(const TextList *paths);

#endif
