/* Reaching a daemon from the command line. */
#ifndef THICKET_CLI_CONNECT_H
#define THICKET_CLI_CONNECT_H

#include <thicket/client.h>

#include "support/options.h"

/* The options of a command that reaches a daemon. Each takes its default from the environment. */
#define DAEMON_OPTIONS(address)                                                                    \
    address_option(address), token_option(), ca_option(), trusted_network_option()
Option address_option(const char **address);
Option token_option(void);
Option ca_option(void);
Option trusted_network_option(void);

/* Settings for a command, which reports a lost connection and doesn't try again. They have what
 * DAEMON_OPTIONS were given. */
thk_client_def client_def_for(const char *address);
/* The same, with time enough to save or restore a world of several gigabytes. */
thk_client_def client_def_for_images(const char *address);

/* Complains and returns NULL on failure. */
thk_client *connect_or_complain(thk_client_def def);

/* True if `reply` is a success. Otherwise complains, saying what the program was `doing`. */
bool succeeded(const thk_reply *reply, const char *doing);

#endif
