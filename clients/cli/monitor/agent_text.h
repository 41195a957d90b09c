/* The result of `agent.inspect`, with its outline, for people to read. */
#ifndef THICKET_CLI_MONITOR_AGENT_TEXT_H
#define THICKET_CLI_MONITOR_AGENT_TEXT_H

#include <thicket/data.h>

typedef struct {
    bool has_color, only_running;
} AgentView;

/* To standard output. */
void agent_print(thk_value report, AgentView view);

#endif
