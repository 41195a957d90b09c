#include "support/connect.h"

#include <stdlib.h>

#include "support/system.h"

/* Only a command that has --address reaches a daemon that it didn't start itself. */
static bool reaches_out;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

Option address_option(const char **address) {
    reaches_out = true;
    *address = setting("THICKET_ADDRESS");
    if (!*address) *address = THK_DEFAULT_ADDRESS;
    return (Option){"address", "HOST:PORT", "where thicketd listens", .text = address};
}

thk_client_def client_def_for(const char *address) {
    thk_client_def def = thk_client_def_default();
    def.address = address;
    def.reconnect = false;
    if (!reaches_out) return def;
    const char *trusted = setting("THICKET_TRUSTED_NETWORK");
    def.trusted_network = trusted && strcmp(trusted, "1") == 0;
    def.token_file = setting("THICKET_TOKEN_FILE");
    def.ca_file = setting("THICKET_CA_FILE");
    return def;
}

static const char *hint_for(const thk_error *error) {
    switch (error->status) {
    case THK_CONNECTION:
    case THK_TIMEOUT: return " (is thicketd running there?)";
    case THK_UNAUTHORIZED: return " (see THICKET_TOKEN_FILE and THICKET_CA_FILE)";
    default: return "";
    }
}

thk_client *connect_or_complain(thk_client_def def) {
    thk_error error;
    thk_client *client = thk_client_connect(&def, &error);
    if (client) return client;
    complain("%s%s", error.message, hint_for(&error));
    return NULL;
}

bool succeeded(const thk_reply *reply, const char *doing) {
    const thk_error *error = &reply->error;
    return error->status == THK_OK ||
           complain("%s: %s%s", doing, error->message,
                    error->status == THK_UNAUTHORIZED ? hint_for(error) : "");
}
