#include <stdlib.h>

#include "commands/commands.h"
#include "monitor/agent_text.h"
#include "support/connect.h"
#include "support/system.h"
#include "support/terminal.h"

static int run(int argc, char **argv) {
    const char *address;
    AgentView view = {.has_color = terminal_takes_escapes() && !environment_text("NO_COLOR")};
    Option options[] = {
        {"running", NULL, "leave out the nodes that aren't running", .flag = &view.only_running},
        DAEMON_OPTIONS(&address),
        {0},
    };
    Operands operands = parse_options(&inspect_command.usage, options, argc, argv);
    thk_entry params[] = {
        thk_pair("world", thk_string(operands.items[0])),
        thk_pair("agent", thk_uint(parse_id(&inspect_command.usage, "AGENT", operands.items[1]))),
        thk_pair("outline", thk_bool(true))};
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return EXIT_BAD_INPUT;
    thk_reply reply;
    thk_client_call(client, "agent.inspect", MAP_OF(params), &reply);
    bool answered = succeeded(&reply, "agent.inspect");
    if (answered) agent_print(reply.result, view);
    thk_client_close(client);
    return answered ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command inspect_command = {
    {"thicket inspect", "WORLD AGENT", "Show one agent of a daemon: its tree, values and plans.",
     .min_operands = 2, .max_operands = 2},
    run,
};
