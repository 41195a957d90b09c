#include "support/connect.h"

#include <stdlib.h>

#include "support/system.h"

Option address_option(const char **address) {
    const char *chosen = getenv("THICKET_ADDRESS");
    *address = chosen && *chosen ? chosen : THK_DEFAULT_ADDRESS;
    return (Option){"address", "HOST:PORT", "where thicketd listens", .text = address};
}

thk_client_def client_def_for(const char *address) {
    thk_client_def def = thk_client_def_default();
    def.address = address;
    return def;
}

thk_client *connect_or_complain(thk_client_def def) {
    thk_error error;
    thk_client *client = thk_client_connect(&def, &error);
    if (client) return client;
    bool unreachable = error.status == THK_CONNECTION || error.status == THK_TIMEOUT;
    complain("%s%s", error.message, unreachable ? " (is thicketd running there?)" : "");
    return NULL;
}

bool succeeded(const thk_reply *reply, const char *doing) {
    return reply->error.status == THK_OK || complain("%s: %s", doing, reply->error.message);
}
