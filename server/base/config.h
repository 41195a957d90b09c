/* The daemon's command line, and its one table of limits. */
#ifndef THICKETD_CONFIG_H
#define THICKETD_CONFIG_H

#include <replay/plugin_set.h>
#include <thicket/wire/address.h>

#include "base/log.h"

enum { KIB = 1024, MIB = 1024 * KIB };

/* Name, flag, default and help. The name is what `hello` and refusals call it. */
#define LIMITS(X)                                                                                  \
    X(connections, "max-connections", 10000, "open connections")                                   \
    X(pending_connections, "max-pending-connections", 1024, "connections yet to show a token")     \
    X(http_connections, "max-http-connections", 64, "open connections to the HTTP port")           \
    X(hello_seconds, "max-hello-seconds", 5, "seconds for the TLS handshake and the token")        \
    X(message_bytes, "max-message-bytes", 64 * MIB, "bytes in one message")                        \
    X(message_values, "max-message-values", 4 * MIB, "values in one message")                      \
    X(queued_requests, "max-queued-requests", 64, "requests in progress per connection")           \
    X(queued_bytes, "max-queued-bytes", 16 * MIB, "bytes of those requests and their replies")     \
    X(buffered_mebibytes, "max-buffered-mebibytes", 2048, "MiB of messages in all connections")    \
    X(stall_seconds, "max-stall-seconds", 60, "seconds that a client may leave replies unread")    \
    X(brains, "max-brains", 1024, "loaded brains")                                                 \
    X(source_bytes, "max-source-bytes", 4 * MIB, "bytes of source in one brain")                   \
    X(worlds, "max-worlds", 100000, "worlds")                                                      \
    X(entities, "max-entities", 4 * MIB, "entities in one world")                                  \
    X(dt_seconds, "max-dt-seconds", 366 * 24 * 3600, "seconds of game time in one tick")           \
    X(tick_seconds, "max-tick-seconds", 10, "seconds that a tick runs before /healthz fails")      \
    X(hold_seconds, "max-hold-seconds", 90, "seconds that a recovered world waits for its holder") \
    X(world_mebibytes, "max-world-mebibytes", 2048, "MiB of memory in one world")                  \
    X(memory_mebibytes, "max-memory-mebibytes", 8192, "MiB of memory in all worlds and brains")    \
    X(debugger_mebibytes, "max-debugger-mebibytes", 2048,                                          \
      "MiB in the debugger's copies of worlds")                                                    \
    X(idle_seconds, "max-idle-seconds", 300, "seconds that an unused world stays in memory")       \
    X(history_bytes, "max-history-bytes", 64 * MIB, "bytes of history that a world keeps")         \
    X(disk_mebibytes, "max-disk-mebibytes", 16384, "MiB in the database")                          \
    X(searches, "max-searches", 16, "long plan searches under way")                                \
    X(connection_searches, "max-connection-searches", 4, "those of one connection")                \
    X(search_bytes, "max-search-bytes", 128 * MIB, "bytes of states in one search")                \
    X(search_megawork, "max-search-megawork", 10000, "millions of units in a search's budget")     \
    X(resend_ticks, "max-resend-ticks", 16, "replies that a world keeps for resends")              \
    X(resend_bytes, "max-resend-bytes", 4 * MIB, "bytes of those replies, besides the newest")

typedef struct {
#define LIMIT_MEMBER(name, flag, standard, help) uint32_t name;
    LIMITS(LIMIT_MEMBER)
#undef LIMIT_MEMBER
} Limits;

typedef struct {
    thk_address listen, http;
    uint32_t socket_mode; /* the permissions of a Unix socket's file */
    bool listen_is_given, socket_mode_is_given, http_is_given, http_is_off;
    const char *http_host, *recording;           /* each may be NULL */
    const char *token_file, *tls_cert, *tls_key; /* each may be NULL */
    bool trusted_network;
    bool in_memory;
    const char *data_dir; /* NULL with --in-memory */
    uint32_t threads;
    LogLevel log_level;
    bool logs_json;
    Limits limits;
    const char *plugin_paths[MAX_PLUGINS];
    size_t plugin_count;
} Config;

enum { EXIT_BAD_USAGE = 2 };

/* Exits after --help or --version, and on bad usage. */
Config config_parse(int argc, char **argv);

static inline bool config_has_token_and_tls(const Config *config) {
    return config->token_file && config->tls_cert;
}

/* Raises the limit on open files, and lowers the limits that the process could not keep. */
void config_fit_limits(Config *config);

/* Refuses `what` for exceeding the limit `name`, a member of Limits. */
#define REFUSE_OVER_LIMIT(error, limits, name, what)                                               \
    thk_wire_fail(error, THK_LIMIT, "%s exceeds the limit " #name " (%u)", what, (limits)->name)

#endif
