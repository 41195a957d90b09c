/* Runs the compiler's passes, and owns the brain that comes out. */
#include "base/memory_limit.h"
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "eval/trace.h"
#include "planner/domain/domain.h"
#include "program/registry.h"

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

static void parse_all(Report *report, size_t count, Declarations *declarations) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < count && !report->stopped; i++) {
        bytes += report->sources[i].size;
        Site start = {i, 1, (uint32_t)source_bom_size(&report->sources[i]), 0};
        if (bytes > MAX_SOURCE_BYTES)
            report_error(report, start, "the source passes the limit of %d bytes",
                         MAX_SOURCE_BYTES);
        else parse_source(report, i, declarations);
        if (declarations->count > MAX_DECLARATIONS)
            report_error(report, declarations->items[MAX_DECLARATIONS].binding.site,
                         "the brain passes the limit of %d declarations", MAX_DECLARATIONS);
        report->stopped |= bytes > MAX_SOURCE_BYTES || declarations->count > MAX_DECLARATIONS;
    }
}

Compiler compiler_for_goal(thk_brain *brain, Arena *arena, Report *report, Tick *evaluator) {
    Compiler guest = {brain->registry,
                      brain,
                      arena,
                      report->arena,
                      report,
                      {report, arena, &brain->declared.enums},
                      .local_count = brain->local_count,
                      .has_travel = brain->travel != NULL,
                      .is_for_goal = true,
                      .evaluator = evaluator};
    evaluator->fuel.has_spent = 0;
    return guest;
}

static thk_brain *compile(const thk_registry *registry, const thk_source *sources, size_t count,
                          thk_diagnostics *diagnostics) {
    thk_brain *brain = memory_zeroed(sizeof *brain);
    atomic_init(&brain->references, 1);
    Report report = {.arena = &brain->syntax, .sources = sources};
    Compiler compiler = {registry,       brain,   &brain->arena,
                         &brain->syntax, &report, .evaluator = memory_zeroed(sizeof(Tick))};
    brain->registry = registry;
    brain->source_count = (uint32_t)count;
    compiler.types = (TypeContext){&report, &brain->arena, &brain->declared.enums};
    brain->file_names = NEW_ARRAY(&brain->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        brain->file_names[i] = compiler_keep(&compiler, sources[i].name);

    Declarations declarations = {0};
    parse_all(&report, count, &declarations);
    if (!report.stopped) declare_all(&compiler, &declarations);
    if (!report.stopped) domain_build(&compiler);
    if (!report.stopped) check_trees(&compiler);
    for (size_t i = 0; i < brain->declared.symbols.count && !report.stopped; i++)
        check_let_alone(&compiler, brain->declared.symbols.items[i]);
    if (!report.errors) lint_unused(&compiler);
    if (!report.errors) brain->description = describe_brain(&compiler);
    if (!report.errors && registry->allows_tracing) trace_instrument(brain);

    *diagnostics = report_finish(&report);
    free(compiler.evaluator);
    brain->local_count = compiler.local_count;
    if (!report.errors) return brain;
    thk_brain_release(brain);
    return NULL;
}

typedef struct {
    const thk_registry *registry;
    const thk_source *sources;
    size_t count;
    thk_diagnostics *diagnostics;
    thk_brain *brain;
} CompileCall;

static void run_compile(void *context) {
    CompileCall *call = context;
    call->brain = compile(call->registry, call->sources, call->count, call->diagnostics);
}

thk_brain *thk_brain_compile(const thk_registry *registry, const thk_source *sources, size_t count,
                             thk_diagnostics *diagnostics) {
    CompileCall call = {registry, sources, count, diagnostics};
    /* A limit without a check only counts. What is still taken at the end is the brain's. */
    MemoryLimit counter = {0};
    memory_limit_run(&counter, run_compile, &call);
    if (call.brain) call.brain->bytes = sizeof *call.brain + counter.scratch_bytes;
    return call.brain;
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
