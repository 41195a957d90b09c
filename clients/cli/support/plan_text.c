#include "support/plan_text.h"

#include <stdlib.h>

#include "support/system.h"
#include "support/terminal.h"

/* Such as "craft(item: bow)". The caller frees it. */
static char *step_title(thk_value step) {
    char *title = NULL;
    size_t size;
    FILE *out = open_memstream(&title, &size);
    if (!out) abort();
    thk_value action = thk_get(step, "action"), arguments = thk_get(step, "args");
    terminal_print(out, action);
    for (uint32_t i = 0; i < arguments.count; i++) {
        const thk_entry *argument = &arguments.as.entries[i];
        fputs(i ? ", " : "(", out);
        terminal_print(out, argument->key);
        fputs(": ", out);
        if (argument->value.kind == THK_TEXT) terminal_print(out, argument->value);
        else terminal_print_value(out, argument->value);
    }
    if (arguments.count) fputc(')', out);
    if (fclose(out) != 0) abort();
    return title;
}

static bool repeats(thk_value step, const char *title) {
    char *own = step_title(step);
    bool is_same = strcmp(own, title) == 0 && thk_get(step, "steps").count == 0;
    free(own);
    return is_same;
}

static double cost_of(thk_value step) { return thk_get(step, "cost").as.real; }

static void print_steps(FILE *out, thk_value steps, int indent) {
    for (uint32_t first = 0, end; first < steps.count; first = end) {
        thk_value step = thk_item(steps, first), inner = thk_get(step, "steps");
        char *title = step_title(step);
        double cost = cost_of(step);
        end = first + 1;
        while (!inner.count && end < steps.count && repeats(thk_item(steps, end), title))
            cost += cost_of(thk_item(steps, end++));
        fprintf(out, "%8.7g  %*s%s", cost, indent, "", title);
        if (end - first > 1) fprintf(out, " x%u", end - first);
        fputc('\n', out);
        free(title);
        print_steps(out, inner, indent + 2);
    }
}

void plan_print_steps(FILE *out, thk_value steps) { print_steps(out, steps, 0); }

void plan_print(FILE *out, thk_value result) {
    thk_value status = thk_get(result, "status"), steps = thk_get(result, "steps");
    if (!thk_is_text(status, "found")) {
        thk_value reason = thk_get(result, "reason");
        fprintf(out, "%s: %.*s\n", thk_is_text(status, "none") ? "no plan" : "gave up",
                TEXT(reason));
    } else if (steps.count == 0) {
        fputs("the goal holds already\n", out);
    } else {
        print_steps(out, steps, 0);
        fprintf(out, "%8.7g  in all, for %u step%s; %s\n", cost_of(result), steps.count,
                steps.count == 1 ? "" : "s",
                thk_get(result, "optimal").as.boolean ? "no plan is cheaper"
                                                      : "there may be a cheaper plan");
    }
}
