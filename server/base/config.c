#include "base/config.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <uv.h>

#include "base/machine.h"

#define DEFAULT_LISTEN "127.0.0.1:7411"
#define DEFAULT_HTTP "127.0.0.1:7412"

enum { MAX_THREADS = 256, MAX_LIMIT = 1 << 30, SPARE_DESCRIPTORS = 64 };

/* An image must stay below 4 GiB, which is the most that msgpack can carry in one value. */
enum { MAX_WORLD_MEBIBYTES = 3072 };

/* A limit's option is FIRST_LIMIT plus its offset in Limits. */
enum {
    LISTEN = 256,
    SOCKET_MODE,
    THREADS,
    IN_MEMORY,
    DATA,
    HTTP,
    HTTP_HOST,
    RECORDING,
    PLUGIN,
    TOKEN_FILE,
    TLS_CERT,
    TLS_KEY,
    TRUSTED_NETWORK,
    LOG_LEVEL,
    LOG_FORMAT,
    HELP,
    VERSION,
    FIRST_LIMIT
};

#define LIMIT_OPTION(name, flag, standard, help)                                                   \
    {flag, required_argument, NULL, FIRST_LIMIT + offsetof(Limits, name)},

static const struct option options[] = {
    {"listen", required_argument, NULL, LISTEN},
    {"socket-mode", required_argument, NULL, SOCKET_MODE},
    {"threads", required_argument, NULL, THREADS},
    {"in-memory", no_argument, NULL, IN_MEMORY},
    {"http", required_argument, NULL, HTTP},
    {"http-host", required_argument, NULL, HTTP_HOST},
    {"recording", required_argument, NULL, RECORDING},
    {"data", required_argument, NULL, DATA},
    {"plugin", required_argument, NULL, PLUGIN},
    {"token-file", required_argument, NULL, TOKEN_FILE},
    {"tls-cert", required_argument, NULL, TLS_CERT},
    {"tls-key", required_argument, NULL, TLS_KEY},
    {"trusted-network", no_argument, NULL, TRUSTED_NETWORK},
    {"log-level", required_argument, NULL, LOG_LEVEL},
    {"log-format", required_argument, NULL, LOG_FORMAT},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    LIMITS(LIMIT_OPTION) /* then the end */ {0},
};

static uint32_t at_most(uint32_t limit, uint64_t most) {
    return most < 1 ? 1 : most < limit ? (uint32_t)most : limit;
}

/* Worlds get half of the memory. Messages, searches and the debugger get an eighth each. The rest
 * is for what no limit counts, such as an image while it is written. */
static Limits default_limits(void) {
#define LIMIT_DEFAULT(name, flag, standard, help) .name = (standard),
    Limits limits = {LIMITS(LIMIT_DEFAULT)};
#undef LIMIT_DEFAULT
    uint64_t bytes = machine_memory_bytes();
    limits.memory_mebibytes = at_most(limits.memory_mebibytes, bytes / 2 / MIB);
    limits.world_mebibytes = at_most(limits.world_mebibytes, bytes / 8 / MIB);
    limits.buffered_mebibytes = at_most(limits.buffered_mebibytes, bytes / 8 / MIB);
    limits.debugger_mebibytes = at_most(limits.debugger_mebibytes, bytes / 8 / MIB);
    limits.search_bytes = at_most(limits.search_bytes, bytes / 8 / limits.searches);
    return limits;
}

static void print_help(void) {
    const Limits limits = default_limits();
    puts("Usage: thicketd [OPTION]...\n"
         "Runs the behaviour trees of a game's agents, and answers msgpack-RPC.\n\n"
         "  --listen ADDRESS    a numeric HOST:PORT, where port 0 picks one, or unix:PATH for a\n"
         "                      Unix socket (" DEFAULT_LISTEN ")\n"
         "  --socket-mode MODE  who may connect to a Unix socket, in octal as for chmod (600)\n"
         "  --threads N         requests that run at once (the CPUs, at least 2)\n"
         "  --plugin FILE       add a plugin's nodes and functions; may be repeated\n"
         "  --data DIR          where brains and worlds are stored ($XDG_DATA_HOME/thicket)\n"
         "  --in-memory         store nothing\n"
         "  --http HOST:PORT    of the debugger, /metrics and /healthz, or off (" DEFAULT_HTTP ")\n"
         "  --http-host NAME    a name by which that port is reached\n"
         "  --recording FILE    show this recording in the debugger\n"
         "  --log-level LEVEL   error, warning, info or debug (info)\n"
         "  --log-format FORM   text, or json for an object on each line (text)\n"
         "  --help, --version\n\n"
         "A TCP address other than loopback needs the first three of these, or the last:\n"
         "  --token-file FILE   serve only clients that show the token in this file\n"
         "  --tls-cert FILE     speak TLS, with this PEM certificate and its chain\n"
         "  --tls-key FILE      the certificate's PEM key\n"
         "  --trusted-network   nobody untrusted can reach or watch the port\n\n"
         "Limits, with their defaults on this machine:");
#define PRINT_LIMIT(name, flag, standard, help)                                                    \
    printf("  --%-26s %s (%u)\n", flag " N", help, limits.name);
    LIMITS(PRINT_LIMIT)
#undef PRINT_LIMIT
}

static _Noreturn void exit_with_hint(void) {
    fputs("Try 'thicketd --help'.\n", stderr);
    exit(EXIT_BAD_USAGE);
}

__attribute__((format(printf, 1, 2))) static _Noreturn void bad_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("thicketd: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit_with_hint();
}

static uint32_t parse_count(const char *flag, const char *text, uint32_t most) {
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || number == 0 || number > most)
        bad_usage("--%s takes a number from 1 to %u, not %s", flag, most,
                  thk_wire_show(thk_string(text)).text);
    return (uint32_t)number;
}

static thk_address parse_address(const char *flag, const char *text) {
    thk_address address;
    thk_error error;
    if (thk_address_parse(text, &address, &error)) bad_usage("--%s: %s", flag, error.message);
    return address;
}

static thk_address parse_listen(const char *text) {
    thk_endpoint endpoint;
    thk_address address;
    thk_error error;
    if (thk_is_unix_address(text)) {
        if (thk_endpoint_parse(text, &endpoint, &error)) bad_usage("--listen: %s", error.message);
        thk_endpoint_address(&endpoint, &address);
    } else if (thk_address_parse(text, &address, &error)) {
        bad_usage("--listen: %s, or else unix:PATH", error.message);
    }
    return address;
}

static uint32_t parse_mode(const char *text) {
    char *end;
    unsigned long mode = strtoul(text, &end, 8);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || mode > 0777)
        bad_usage("--socket-mode takes octal permissions such as 660, not %s",
                  thk_wire_show(thk_string(text)).text);
    return (uint32_t)mode;
}

static LogLevel parse_log_level(const char *text) {
    for (LogLevel level = 0; level < LOG_LEVEL_COUNT; level++) {
        if (strcmp(text, log_level_names[level]) == 0) return level;
    }
    bad_usage("--log-level takes error, warning, info or debug, not %s",
              thk_wire_show(thk_string(text)).text);
}

static Config default_config(void) {
    uint32_t cpus = uv_available_parallelism();
    return (Config){.listen = parse_listen(DEFAULT_LISTEN),
                    .socket_mode = 0600,
                    .http = parse_address("http", DEFAULT_HTTP),
                    .threads = cpus < 2 ? 2 : cpus,
                    .log_level = LOG_INFO,
                    .limits = default_limits()};
}

static void apply_option(Config *config, int option, const char *flag, const char *text) {
    switch (option) {
    case LISTEN:
        config->listen = parse_listen(text);
        config->listen_is_given = true;
        break;
    case SOCKET_MODE:
        config->socket_mode = parse_mode(text);
        config->socket_mode_is_given = true;
        break;
    case THREADS: config->threads = parse_count(flag, text, MAX_THREADS); break;
    case IN_MEMORY: config->in_memory = true; break;
    case DATA:
        if (!*text) bad_usage("--data takes a folder, not an empty name");
        config->data_dir = text;
        break;
    case HTTP:
        config->http_is_given = true;
        config->http_is_off = strcmp(text, "off") == 0;
        config->http = parse_address(flag, config->http_is_off ? DEFAULT_HTTP : text);
        break;
    case HTTP_HOST:
        if (!*text || strpbrk(text, ":/"))
            bad_usage("--http-host takes a name alone, not %s",
                      thk_wire_show(thk_string(text)).text);
        config->http_host = text;
        break;
    case RECORDING: config->recording = text; break;
    case PLUGIN:
        if (config->plugin_count == MAX_PLUGINS)
            bad_usage("--plugin can be given at most %d times", MAX_PLUGINS);
        config->plugin_paths[config->plugin_count++] = text;
        break;
    case TOKEN_FILE: config->token_file = text; break;
    case TLS_CERT: config->tls_cert = text; break;
    case TLS_KEY: config->tls_key = text; break;
    case TRUSTED_NETWORK: config->trusted_network = true; break;
    case LOG_LEVEL: config->log_level = parse_log_level(text); break;
    case LOG_FORMAT:
        config->logs_json = strcmp(text, "json") == 0;
        if (!config->logs_json && strcmp(text, "text") != 0)
            bad_usage("--log-format takes text or json, not %s",
                      thk_wire_show(thk_string(text)).text);
        break;
    case HELP: print_help(); exit(EXIT_SUCCESS);
    case VERSION: puts("thicketd " THICKET_VERSION); exit(EXIT_SUCCESS);
    default:
        if (option < FIRST_LIMIT) exit_with_hint(); /* getopt_long has said why */
        *(uint32_t *)((char *)&config->limits + (option - FIRST_LIMIT)) =
            parse_count(flag, text, MAX_LIMIT);
    }
}

/* The XDG specification says to ignore a relative path. */
static const char *default_data_dir(void) {
    static char path[PATH_MAX];
    const char *data_home = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    int size = -1;
    if (data_home && data_home[0] == '/')
        size = snprintf(path, sizeof path, "%s/thicket", data_home);
    else if (home && home[0]) size = snprintf(path, sizeof path, "%s/.local/share/thicket", home);
    if (size < 0 || size >= PATH_MAX)
        bad_usage("neither XDG_DATA_HOME nor HOME names a folder: give --data or --in-memory");
    return path;
}

static void check_access(const Config *config, const char *flag, const thk_address *address) {
    if (thk_address_is_local(address) || config_has_token_and_tls(config) ||
        config->trusted_network)
        return;
    bad_usage("--%s: %s is not a loopback address, so it needs --token-file, --tls-cert and "
              "--tls-key, or else --trusted-network",
              flag, thk_address_show(address).text);
}

/* A daemon that shows a recording must not take the port or the folder of a daemon that serves a
 * game. */
static void adjust_for_recording(Config *config) {
    if (config->http_is_off) bad_usage("--recording is shown over HTTP, which is off");
    if (!config->listen_is_given) config->listen.v4.sin_port = 0;
    if (!config->data_dir) config->in_memory = true;
}

Config config_parse(int argc, char **argv) {
    Config config = default_config();
    for (int option, index = 0; (option = getopt_long(argc, argv, "", options, &index)) != -1;)
        apply_option(&config, option, options[index].name, optarg);
    if (optind < argc)
        bad_usage("unexpected argument %s", thk_wire_show(thk_string(argv[optind])).text);
    if (!config.tls_cert != !config.tls_key) bad_usage("--tls-cert and --tls-key go together");
    if (config.socket_mode_is_given && !thk_address_is_unix(&config.listen))
        bad_usage("--socket-mode needs --listen unix:PATH");
    check_access(&config, "listen", &config.listen);
    check_access(&config, "http", &config.http);
    if (config.recording) adjust_for_recording(&config);
    if (config.in_memory && config.data_dir) bad_usage("give --data or --in-memory, not both");
    if (!config.in_memory && !config.data_dir) config.data_dir = default_data_dir();
    return config;
}

/* When the process has no descriptors left, libuv drops new clients silently. So the limits on
 * connections must be reached before that. */
static void fit_descriptors(Config *config) {
    Limits *limits = &config->limits;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    struct rlimit raised = {files.rlim_max, files.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
    rlim_t spare = SPARE_DESCRIPTORS + (config->http_is_off ? 0 : limits->http_connections);
    rlim_t room = files.rlim_cur > spare + 2 ? files.rlim_cur - spare : 2;
    if (room >= (rlim_t)limits->connections + limits->pending_connections) return;
    if (limits->pending_connections > room / 8) limits->pending_connections = room / 8 + 1;
    if (limits->connections > room - limits->pending_connections)
        limits->connections = room - limits->pending_connections;
    log_warning("the limit on open files leaves room for %u connections, and %u pending ones",
                limits->connections, limits->pending_connections);
}

void config_fit_limits(Config *config) {
    fit_descriptors(config);
    if (config->limits.world_mebibytes <= MAX_WORLD_MEBIBYTES) return;
    config->limits.world_mebibytes = MAX_WORLD_MEBIBYTES;
    log_warning("world_mebibytes is lowered to %d, so that every world can be saved",
                MAX_WORLD_MEBIBYTES);
}
