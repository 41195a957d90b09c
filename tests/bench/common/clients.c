#include "common/clients.h"

bool all_clients_wait;

thk_client_def bench_client_def(const char *address) {
    thk_client_def def = client_def_for(address);
    def.attach = !all_clients_wait;
    return def;
}
