#include "support/connect.h"

#include "support/system.h"

/* These stay unset for a command that starts its own daemon. */
static const char *token_file, *ca_file;
static bool trusted_network;

Option address_option(const char **address) {
    *address = environment_text("THICKET_ADDRESS");
    if (!*address) *address = THK_DEFAULT_ADDRESS;
    return (Option){"address", "ADDRESS", "where thicketd listens: HOST:PORT or unix:PATH",
                    .text = address};
}

Option token_option(void) {
    token_file = environment_text("THICKET_TOKEN_FILE");
    return (Option){"token-file", "FILE", "show it the token in this file", .text = &token_file};
}

Option ca_option(void) {
    ca_file = environment_text("THICKET_CA_FILE");
    return (Option){"ca-file", "FILE", "use TLS, and trust these certificates", .text = &ca_file};
}

Option trusted_network_option(void) {
    const char *trusted = environment_text("THICKET_TRUSTED_NETWORK");
    trusted_network = trusted && strcmp(trusted, "1") == 0;
    return (Option){"trusted-network", NULL, "use no TLS, even beyond loopback",
                    .flag = &trusted_network};
}

thk_client_def client_def_for(const char *address) {
    thk_client_def def = thk_client_def_default();
    def.address = address;
    def.reconnect = false;
    def.token_file = token_file;
    def.ca_file = ca_file;
    def.trusted_network = trusted_network;
    return def;
}

thk_client_def client_def_for_images(const char *address) {
    enum { TIMEOUT_MS = 30 * 60 * 1000 };
    thk_client_def def = client_def_for(address);
    def.timeout_ms = TIMEOUT_MS;
    return def;
}

static const char *hint_for(const thk_error *error) {
    switch (error->status) {
    case THK_CONNECTION:
    case THK_TIMEOUT: return " (is thicketd running there?)";
    case THK_UNAUTHORIZED: return " (see --token-file and --ca-file)";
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
