#include <stdlib.h>

#include "commands/commands.h"
#include "support/connect.h"
#include "support/diagnostics.h"
#include "support/json.h"
#include "support/system.h"

static bool print_reply(const thk_reply *reply) {
    Arena arena = {0};
    thk_diagnostics found =
        diagnostics_from_wire(&arena, thk_get(reply->details, "diagnostics"), "query");
    for (size_t i = 0; i < found.count; i++) diagnostic_print(&found.items[i]);
    scratch_free(&arena);
    if (found.count || !succeeded(reply, "world.query")) return false;
    json_print(stdout, thk_get(reply->result, "value"));
    putchar('\n');
    return true;
}

static int run(int argc, char **argv) {
    const char *address, *agent = NULL;
    Option options[] = {
        {"agent", "ID", "evaluate the expression as this agent", .text = &agent},
        DAEMON_OPTIONS(&address),
        {0},
    };
    const Usage *usage = &query_command.usage;
    Operands operands = parse_options(usage, options, argc, argv);
    uint64_t id = agent ? parse_id(usage, "--agent", agent) : 0;
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return EXIT_BAD_INPUT;
    thk_reply reply;
    thk_client_query(client, operands.items[0], operands.items[1], agent ? &id : NULL, &reply);
    bool answered = print_reply(&reply);
    thk_client_close(client);
    return answered ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command query_command = {
    {"thicket query", "WORLD EXPRESSION",
     "Evaluate an expression on a world of a daemon, and print its value as JSON.",
     .min_operands = 2, .max_operands = 2},
    run,
};
