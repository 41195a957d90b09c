/* Prints a ground task as brain source. */
#include "pddl/strips.h"

#include <stdio.h>

#include "support/system.h"

enum { LONGEST_CHAIN = 32 };

/* A long chain is halved in parentheses, because an expression may nest only so deep. */
static void print_condition(FILE *out, const StripsTask *task, StripsLiterals all) {
    if (all.count > LONGEST_CHAIN) {
        uint32_t half = all.count / 2;
        fputs("(", out);
        print_condition(out, task, (StripsLiterals){all.items, half});
        fputs(") and (", out);
        print_condition(out, task, (StripsLiterals){all.items + half, all.count - half});
        fputs(")", out);
        return;
    }
    if (!all.count) fputs("true", out);
    for (uint32_t i = 0; i < all.count; i++)
        fprintf(out, "%s%s`%s`", i ? " and " : "", all.items[i].value ? "" : "not ",
                task->facts[all.items[i].fact].name);
}

static void print_action(FILE *out, const StripsTask *task, const StripsAction *action) {
    fprintf(out, "action `%s` {", action->name);
    if (action->needs.count) {
        fputs("\n  needs ", out);
        print_condition(out, task, action->needs);
    }
    for (uint32_t i = 0; i < action->effects.count; i++) {
        StripsLiteral effect = action->effects.items[i];
        fprintf(out, "%s`%s` = %s", i ? ", " : "\n  effect ", task->facts[effect.fact].name,
                effect.value ? "true" : "false");
    }
    if (action->cost != 1) fprintf(out, "\n  cost %.15g", action->cost);
    fputs("\n}\n", out);
}

static void print_source(FILE *out, const StripsTask *task) {
    for (uint32_t i = 0; i < task->fact_count; i++)
        fprintf(out, "var `%s`: bool%s\n", task->facts[i].name,
                task->facts[i].initially ? " = true" : "");
    for (uint32_t i = 0; i < task->action_count; i++) print_action(out, task, &task->actions[i]);
}

static void print_goal(FILE *out, const StripsTask *task) {
    print_condition(out, task, task->goal);
}

static char *text_of(const StripsTask *task, void (*print)(FILE *, const StripsTask *)) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) print(out, task);
    if (out && !ferror(out) && fclose(out) == 0) return text;
    complain("out of memory");
    abort();
}

char *strips_source(const StripsTask *task) { return text_of(task, print_source); }

char *strips_goal(const StripsTask *task) { return text_of(task, print_goal); }
