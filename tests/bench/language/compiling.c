/* How long a studio's brain takes to compile: 300 modules, and over 20,000 lines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks.h"
#include "common/report.h"
#include "common/simulation.h"
#include "support/system.h"

enum { MODULES = 300, BEHAVIOURS_PER_MODULE = 4, TARGET_MS = 100 };

static void write_common(FILE *out, unsigned modules) {
    fputs("module combat\n"
          "tag player\n"
          "field hp: int = 100\n"
          "field kind: Creature\n"
          "record Sighting { who: entity, at: vec, time: float = 0 }\n"
          "var seen: list<Sighting>\n"
          "action move_to(to: vec)\n"
          "action attack(who: entity, power: int)\n"
          "action rest\n"
          "event shout(text: string)\n"
          "let hurt = hp < kind.flee_at\n"
          "tree retreat(from: entity) {\n"
          "  add(seen, Sighting(from, from.pos, now))\n"
          "  timeout(3s) { move_to(pos + normalize(pos - from.pos) * kind.speed) }\n"
          "}\n"
          "table Creature { speed: float, flee_at: int, power: int = 1, cry: string } {\n",
          out);
    for (unsigned i = 1; i < modules; i++)
        fprintf(out, "  beast%u(speed: %u.5, flee_at: %u, cry: \"cry %u\")\n", i, i % 7, i % 40, i);
    fputs("}\n", out);
}

static void write_creature(FILE *out, unsigned number) {
    fprintf(out,
            "module beast%u_ai\n"
            "use combat\n"
            "enum Mood { calm, wary, wild }\n"
            "var mood: Mood\n"
            "var prey: entity\n"
            "signal called(by: entity)\n"
            "action special(level: int)\n",
            number);
    for (unsigned i = 0; i < BEHAVIOURS_PER_MODULE; i++)
        fprintf(out,
                "tree behaviour%u(reach: float) {\n"
                "  when(mood != wild and count(near(player, reach + %u)) > 0) {\n"
                "    set(prey, nearest(player))\n"
                "    selector {\n"
                "      when(hurt) { shout(kind.cry)  retreat(prey) }\n"
                "      cooldown(%us) { special(%u + kind.power) }\n"
                "      sequence {\n"
                "        move_to(prey.pos)\n"
                "        repeat(%u) { attack(prey, kind.power * %u) }\n"
                "      }\n"
                "    }\n"
                "  }\n"
                "}\n",
                i, i, 2 + number % 9, i, 1 + i, 1 + number % 5);
    fputs(
        "tree main {\n  reactive_selector {\n    on(called) { set(mood, wary)  move_to(by.pos) }\n",
        out);
    for (unsigned i = 0; i < BEHAVIOURS_PER_MODULE; i++)
        fprintf(out, "    behaviour%u(%u)\n", i, 5 + 3 * i);
    fputs("    rest\n  }\n}\n", out);
}

/* Returns the time in ms, or a negative number after an error. */
static double compile_once(const thk_registry *registry, const thk_source *sources, size_t count) {
    thk_diagnostics diagnostics;
    int64_t began = thread_time_ns();
    thk_brain *brain = thk_brain_compile(registry, sources, count, &diagnostics);
    double ms = (double)(thread_time_ns() - began) / 1e6;
    bool is_right = brain && thk_get(thk_brain_describe(brain), "trees").count == count - 1;
    for (size_t i = 0; !is_right && i < diagnostics.count; i++)
        fprintf(stderr, "%s\n", diagnostics.items[i].message);
    thk_diagnostics_free(&diagnostics);
    thk_brain_release(brain);
    return is_right ? ms : -1;
}

/* Returns the median time in ms, or a negative number after an error. */
static double measure(const Settings *settings, unsigned modules) {
    thk_source *sources = thk_wire_allocate_array(modules, sizeof *sources);
    size_t lines = 0;
    for (unsigned i = 0; i < modules; i++) {
        char *text;
        size_t size;
        FILE *file = open_memstream(&text, &size);
        if (i) write_creature(file, i);
        else write_common(file, modules);
        fclose(file);
        sources[i] = (thk_source){"module.brain", text, size};
        for (const char *at = text; (at = strchr(at, '\n')); at++) lines++;
    }
    report_heading("%u modules, %zu lines", modules, lines);
    thk_registry *registry = thk_registry_create();
    Samples times = {0};
    double ms = 0;
    for (uint64_t run = 0; ms >= 0 && run < settings->runs; run++)
        samples_add(&times, ms = compile_once(registry, sources, modules));
    thk_registry_destroy(registry);
    for (unsigned i = 0; i < modules; i++) free((void *)sources[i].text);
    free(sources);
    return ms < 0 ? ms : samples_median(&times);
}

bool bench_modules(const Settings *settings) {
    double small = measure(settings, MODULES / 10);
    if (small < 0) return false;
    report((Figure){"compiling", small, .unit = "ms"});
    double large = measure(settings, MODULES);
    if (large < 0) return false;
    report((Figure){"compiling", large, "ms", .target = TARGET_MS});
    return true;
}
