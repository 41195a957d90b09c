/* Reaching a daemon from the command line. */
#ifndef THICKET_CLI_CONNECT_H
#define THICKET_CLI_CONNECT_H

#include <thicket/client.h>

#include "support/options.h"

/* The --address option. Sets `*address` to its default: $THICKET_ADDRESS, or the daemon's. */
Option address_option(const char **address);

/* Settings for a command, which reports a lost connection and doesn't try again. After
 * address_option they have $THICKET_TOKEN_FILE, $THICKET_CA_FILE and $THICKET_TRUSTED_NETWORK. */
thk_client_def client_def_for(const char *address);

/* Complains and returns NULL on failure. */
thk_client *connect_or_complain(thk_client_def def);

/* True if `reply` is a success. Otherwise complains, saying what the program was `doing`. */
bool succeeded(const thk_reply *reply, const char *doing);

#endif
