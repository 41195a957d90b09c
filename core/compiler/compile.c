/* Runs the compiler's passes, and owns the brain that comes out. */
#include "base/memory_limit.h"
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "eval/trace.h"
#include "planner/domain/domain.h"
#include "program/registry.h"

#include <thicket/symbols.h>

bool compiler_error(Compiler *compiler, Site site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_error(compiler->report, site, "%s",
                 scratch_vformat(compiler->scratch, format, arguments));
    va_end(arguments);
    return false;
}

bool compiler_over_limit(Compiler *compiler, Site site, int limit, const char *what) {
    compiler_error(compiler, site,
                   "with its trees and lets expanded, the brain passes the limit of %d %s", limit,
                   what);
    compiler->report->stopped = true;
    return false;
}

const char *compiler_keep(Compiler *compiler, const char *text) {
    return text ? scratch_text(compiler->arena, text, strlen(text)) : NULL;
}

const char *compiler_type_phrase(Compiler *compiler, const Type *type) {
    return scratch_format(compiler->scratch, "%s %s",
                          strchr("aeiouAEIOU", type->name[0]) ? "an" : "a", type->name);
}

static void parse_all(const thk_brain *brain, Report *report, Declarations *declarations) {
    size_t bytes = 0, most_bytes = registry_size_limit(brain->registry, MAX_SOURCE_BYTES);
    size_t most_declarations = registry_size_limit(brain->registry, MAX_DECLARATIONS);
    for (uint32_t i = 0; i < brain->source_count && !report->stopped; i++) {
        bytes += report->sources[i].size;
        if (report_check_size(report, i, bytes, most_bytes)) parse_source(report, i, declarations);
        if (declarations->count <= most_declarations) continue;
        report_error(report, declarations->items[most_declarations].binding.site,
                     "the brain passes the limit of %zu declarations", most_declarations);
        report->stopped = true;
    }
}

Compiler compiler_for_goal(thk_brain *brain, Arena *arena, Report *report, Tick *evaluator) {
    Compiler compiler = {brain->registry,
                         brain,
                         arena,
                         report->arena,
                         report,
                         {report, arena, &brain->declared.types},
                         .local_count = brain->local_count,
                         .has_travel = brain->travel != NULL,
                         .is_for_goal = true,
                         .evaluator = evaluator};
    evaluator->fuel.has_spent = 0;
    return compiler;
}

/* One call of the compiler. A memory limit can stop the passes at any allocation, so all that must
 * be freed afterwards is reachable from here. */
typedef struct {
    thk_brain *brain;
    Tick *evaluator;
    Report report;
    thk_diagnostics diagnostics;
} Compilation;

static uint64_t hash_source(uint64_t hash, const thk_source *source) {
    for (size_t i = 0; i < source->size; i++) hash = hash_add(hash, (uint8_t)source->text[i]);
    return hash_add(hash, source->size);
}

static void run_passes(void *context) {
    Compilation *compilation = context;
    thk_brain *brain = compilation->brain;
    Report *report = &compilation->report;
    Compiler compiler = {.registry = brain->registry,
                         .brain = brain,
                         .arena = &brain->arena,
                         .scratch = &brain->syntax,
                         .report = report,
                         .types = {report, &brain->arena, &brain->declared.types},
                         .evaluator = compilation->evaluator};
    brain->file_names = NEW_ARRAY(&brain->arena, const char *, brain->source_count);
    for (size_t i = 0; i < brain->source_count; i++) {
        brain->file_names[i] = compiler_keep(&compiler, report->sources[i].name);
        brain->source_hash = hash_source(brain->source_hash, &report->sources[i]);
    }

    Declarations declarations = {0};
    parse_all(brain, report, &declarations);
    if (!report->stopped) declare_all(&compiler, &declarations);
    if (!report->stopped) domain_build(&compiler);
    if (!report->stopped) check_trees(&compiler);
    for (size_t i = 0; i < brain->declared.symbols.count && !report->stopped; i++)
        check_let_alone(&compiler, brain->declared.symbols.items[i]);
    if (!report->stopped) former_names_declare(&compiler);
    if (!report->errors) lint_declarations(&compiler);
    if (!report->errors) brain->description = describe_brain(&compiler);
    if (!report->errors && brain->registry->allows_tracing) trace_instrument(brain);
    brain->local_count = compiler.local_count;
    compilation->diagnostics = report_finish(report);
}

/* The one diagnostic of a compilation that was stopped. It points at the start of `source`. */
static thk_diagnostics report_memory_limit(thk_source source) {
    Arena arena = {0};
    Report report = {.arena = &arena, .sources = &source};
    report_error(&report, (Site){0, 1, (uint32_t)source_bom_size(&source), 0},
                 "compiling the brain needs more memory than the limit allows");
    thk_diagnostics diagnostics = report_finish(&report);
    scratch_free(&arena);
    return diagnostics;
}

/* Gives a brain even if there are errors. Such a brain has its symbols, but it cannot run. */
static thk_brain *compile(const thk_registry *registry, const thk_source *sources, size_t count,
                          MemoryLimit limit, thk_diagnostics *diagnostics) {
    thk_brain *brain = memory_zeroed(sizeof *brain);
    atomic_init(&brain->references, 1);
    brain->registry = registry;
    brain->source_count = (uint32_t)count;
    Compilation compilation = {brain, memory_zeroed(sizeof(Tick)),
                               .report = {.arena = &brain->syntax, .sources = sources}};
    bool has_finished = memory_limit_run(&limit, run_passes, &compilation);
    free(compilation.evaluator);
    /* The memory that is still taken at the end belongs to the brain. */
    brain->bytes = sizeof *brain + limit.scratch_bytes;
    *diagnostics = has_finished ? compilation.diagnostics
                                : report_memory_limit(count ? sources[0] : (thk_source){0});
    return brain;
}

thk_brain *thk_brain_compile_within(const thk_registry *registry, const thk_source *sources,
                                    size_t count, thk_memory_check *check, void *context,
                                    thk_diagnostics *diagnostics) {
    MemoryLimit limit = {check, context, BYTES_BETWEEN_CHECKS, .stops_only_in_arenas = true};
    thk_brain *brain = compile(registry, sources, count, limit, diagnostics);
    for (size_t i = 0; i < diagnostics->count; i++) {
        if (!diagnostics->items[i].is_error) continue;
        thk_brain_release(brain);
        return NULL;
    }
    return brain;
}

thk_symbols *thk_source_symbols(const thk_registry *registry, const thk_source *sources,
                                size_t count, thk_diagnostics *diagnostics) {
    thk_brain *brain = compile(registry, sources, count, (MemoryLimit){0}, diagnostics);
    thk_symbols *symbols = thk_brain_symbols(brain);
    thk_brain_release(brain);
    return symbols;
}

thk_brain *thk_brain_compile(const thk_registry *registry, const thk_source *sources, size_t count,
                             thk_diagnostics *diagnostics) {
    return thk_brain_compile_within(registry, sources, count, NULL, NULL, diagnostics);
}

size_t thk_brain_bytes(const thk_brain *brain) { return brain->bytes; }

thk_brain *thk_brain_retain(thk_brain *brain) {
    atomic_fetch_add(&brain->references, 1);
    return brain;
}

void thk_brain_release(thk_brain *brain) {
    if (!brain || atomic_fetch_sub(&brain->references, 1) != 1) return;
    if (brain->domain) domain_free((Domain *)brain->domain);
    scratch_free(&brain->syntax);
    scratch_free(&brain->arena);
    free(brain);
}

thk_value thk_brain_describe(const thk_brain *brain) { return brain->description; }
