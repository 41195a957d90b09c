#include <stdlib.h>

#include "commands/commands.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/json.h"
#include "support/system.h"

static bool call(const char *address, const char *method, thk_value params) {
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_call(client, method, params, &reply);
    bool answered = succeeded(&reply, method);
    /* A script can read the daemon's error, with its code, where the result would be. */
    if (answered || reply.details.kind != THK_NIL) {
        json_print(stdout, answered ? reply.result : reply.details);
        putchar('\n');
    }
    thk_client_close(client);
    return answered;
}

static bool parse_params(const char *operand, thk_value *params) {
    if (!is_standard_input(operand)) return json_parse(operand, params);
    size_t size;
    char *text = read_file(operand, &size);
    if (!text) return false;
    bool parsed = strlen(text) == size
                      ? json_parse(text, params)
                      : complain("bad JSON at byte %zu: a zero byte", strlen(text) + 1);
    free(text);
    return parsed;
}

static int run(int argc, char **argv) {
    const char *address;
    Option options[] = {DAEMON_OPTIONS(&address), {0}};
    Operands operands = parse_options(&call_command.usage, options, argc, argv);
    thk_value params = thk_map(NULL, 0);
    if (operands.count == 2 && !parse_params(operands.items[1], &params)) return EXIT_BAD_INPUT;
    bool answered =
        params.kind == THK_MAP
            ? call(address, operands.items[0], params)
            : complain("the parameters must be a JSON object, such as {\"world\": \"w\"}");
    json_free(params);
    return answered ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command call_command = {
    {"thicket call", "METHOD [JSON | -]",
     "Call one method of a daemon, and print its result as JSON.", .min_operands = 1,
     .max_operands = 2},
    run,
};
