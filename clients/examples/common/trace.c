#include "trace.h"

#include <inttypes.h>
#include <stdio.h>

static void print_text(thk_value text) { printf("%.*s", (int)text.count, text.as.text); }

static double number_of(thk_value value) {
    double number = 0;
    thk_to_float(value, &number);
    return number;
}

static void print_entries(thk_value map);

/* The games' only arrays are vecs, and their maps are flat. */
static void print_named(thk_value name, thk_value value) {
    if (value.kind == THK_MAP) {
        print_entries(value);
        return;
    }
    putchar(' ');
    print_text(name);
    if (value.kind == THK_NIL) fputs("=none", stdout);
    else if (value.kind == THK_BOOL) fputs(value.as.boolean ? "=true" : "=false", stdout);
    else if (value.kind == THK_TEXT) printf("=\"%.*s\"", (int)value.count, value.as.text);
    else if (value.kind == THK_ARRAY && value.count >= 2)
        printf("=[%g, %g]", number_of(thk_item(value, 0)), number_of(thk_item(value, 1)));
    else printf("=%.15g", number_of(value));
}

static void print_entries(thk_value map) {
    for (uint32_t i = 0; i < map.count; i++)
        print_named(map.as.entries[i].key, map.as.entries[i].value);
}

static void print_maps(const char *time, const char *label, thk_value list) {
    for (uint32_t i = 0; i < list.count; i++) {
        if (thk_item(list, i).kind != THK_MAP) continue;
        printf("%s %s", time, label);
        print_entries(thk_item(list, i));
        putchar('\n');
    }
}

void trace_request(const char *time, const thk_tick_input *input) {
    print_maps(time, "game answers", input->succeeded);
    print_maps(time, "game refuses", input->failed);
    print_maps(time, "game sends", input->signals);
    print_maps(time, "game claims", input->claims);
}

void trace_command(const char *time, uint64_t agent, const char *verb, uint64_t ticket,
                   const thk_action *action, const thk_value *arguments) {
    printf("%s agent %" PRIu64 " %s ", time, agent, verb);
    if (ticket) printf("#%" PRIu64 " ", ticket);
    print_text(action->name);
    for (uint32_t i = 0; i < action->parameter_count; i++)
        print_named(action->parameters[i], arguments[i]);
    putchar('\n');
}

void trace_claims(const char *time, const thk_tick_output *output) {
    print_maps(time, "claim", output->claims);
}
