/* brain.load, brain.list and brain.drop. */
#include <stdio.h>

#include "call.h"
#include "log.h"

/* ---- brain.load ---- */

/* The files of one brain. Each name is the list's own copy. */
typedef struct {
    thk_buffer items; /* thk_source */
    size_t count, bytes;
} Sources;

static const thk_source *sources_items(const Sources *sources) {
    return (const thk_source *)sources->items.data;
}

static void add_source(Sources *sources, thk_source_file file) {
    thk_source source = {.text = file.text.as.text, .size = file.text.count};
    if (file.file.kind == THK_TEXT) {
        /* Diagnostics and logs repeat the name, so it is made plain text here. */
        char name[1024];
        thk_wire_escape(name, sizeof name, file.file);
        size_t size = strlen(name) + 1;
        source.name = memcpy(thk_wire_allocate(size), name, size);
    }
    thk_buffer_append(&sources->items, &source, sizeof source);
    sources->count++;
    sources->bytes += file.file.count + (size_t)file.text.count;
}

static void free_sources(Sources *sources) {
    for (size_t i = 0; i < sources->count; i++) free((char *)sources_items(sources)[i].name);
    thk_buffer_free(&sources->items);
}

static thk_status read_sources(thk_value source, Sources *sources, thk_error *error) {
    if (source.kind == THK_TEXT) {
        add_source(sources, (thk_source_file){.text = source});
        return THK_OK;
    }
    if (source.kind != THK_ARRAY || source.count == 0)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "brain.load: `source` must be text, or an array of {file, text} "
                             "that is not empty");
    for (uint32_t i = 0; i < source.count; i++) {
        char owner[48];
        snprintf(owner, sizeof owner, "brain.load: source[%u]", i);
        thk_value item = source.as.items[i];
        thk_source_file file = {0};
        if (item.kind != THK_MAP)
            return thk_wire_fail(error, THK_BAD_REQUEST, "%s must be {file, text}, not %s", owner,
                                 thk_wire_show(item).text);
        if (thk_read_params(thk_source_file_params, owner, item, &file, error))
            return error->status;
        add_source(sources, file);
    }
    return THK_OK;
}

/* Packs the texts alone: the same files under other paths are still the same brain. */
static thk_buffer pack_texts(const Sources *sources) {
    thk_buffer packed = {0};
    for (size_t i = 0; i < sources->count; i++)
        thk_pack(&packed, thk_text(sources_items(sources)[i].text, sources_items(sources)[i].size));
    return packed;
}

/* The result lives in `home`. */
static thk_value describe_diagnostics(const thk_diagnostics *diagnostics, thk_buffer *home) {
    enum { ENTRIES = 6 };
    size_t count = diagnostics->count;
    thk_value *maps =
        thk_buffer_refill(home, count * (sizeof(thk_value) + ENTRIES * sizeof(thk_entry)));
    thk_entry *entries = (thk_entry *)(maps + count);
    for (size_t i = 0; i < count; i++, entries += ENTRIES) {
        const thk_diagnostic *item = &diagnostics->items[i];
        entries[0] = thk_pair("severity", thk_string(item->is_error ? "error" : "warning"));
        entries[1] = thk_pair("file", item->file ? thk_string(item->file) : thk_nil());
        entries[2] = thk_pair("line", thk_uint(item->line));
        entries[3] = thk_pair("column", thk_uint(item->column));
        entries[4] = thk_pair("message", thk_string(item->message));
        entries[5] = thk_pair("excerpt", thk_string(item->excerpt));
        maps[i] = thk_map(entries, ENTRIES);
    }
    return thk_array(maps, count);
}

static void fail_to_compile(Call *call, const thk_diagnostics *diagnostics, thk_value described) {
    const thk_diagnostic *first = diagnostics->items;
    while (!first->is_error) first++;
    thk_wire_fail(&call->error, THK_COMPILE, "%s%s%u:%u: %s", first->file ? first->file : "",
                  first->file ? ":" : "", first->line, first->column, first->message);
    thk_entry details = thk_pair("diagnostics", described);
    call_pack_error(call, thk_map(&details, 1));
}

static void pack_description(thk_buffer *out, const thk_brain *brain, const thk_entry *extras,
                             size_t extra_count) {
    thk_value description = thk_brain_describe(brain);
    thk_pack_map(out, extra_count + description.count);
    thk_pack_entries(out, extras, extra_count);
    thk_pack_entries(out, description.as.entries, description.count);
}

static void compile(Call *call, const Sources *sources) {
    thk_diagnostics diagnostics;
    thk_buffer home = {0};
    thk_brain *compiled = thk_brain_compile(call->service->plugins->registry,
                                            sources_items(sources), sources->count, &diagnostics);
    thk_value described = describe_diagnostics(&diagnostics, &home);
    if (compiled) {
        thk_entry warnings = thk_pair("warnings", described);
        pack_description(&call->reply, compiled, &warnings, 1);
        call->outcome.load.compiled = compiled;
        call->outcome.load.source = pack_texts(sources);
    } else {
        fail_to_compile(call, &diagnostics, described);
    }
    thk_buffer_free(&home);
    thk_diagnostics_free(&diagnostics);
}

static thk_status run_load(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    const Limits *limits = &call->service->config.limits;
    Sources sources = {0};
    call->outcome.load.name = params->brain;
    if (read_sources(params->source, &sources, &call->error) == THK_OK) {
        if (sources.bytes <= limits->source_bytes) compile(call, &sources);
        else REFUSE_OVER_LIMIT(&call->error, limits, source_bytes, "the brain's source");
    }
    free_sources(&sources);
    return call->error.status;
}

static thk_status refuse_in_use(Call *call, const Brain *brain, const char *remedy) {
    return thk_wire_fail(&call->error, THK_IN_USE, "brain %s is used by %zu world%s; %s",
                         thk_wire_show(brain->name).text, brain->world_count,
                         brain->world_count == 1 ? "" : "s", remedy);
}

static bool same_bytes(thk_buffer a, thk_buffer b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static thk_status commit_load(Call *call) {
    Service *service = call->service;
    const Limits *limits = &service->config.limits;
    thk_value name = call->outcome.load.name;
    Brain *old = service_find_brain(service, name, NULL);
    if (old && old->world_count > 0) {
        if (!same_bytes(old->source, call->outcome.load.source))
            refuse_in_use(call, old, "to load different source, drop them or use another name");
    } else if (!old && HASH_COUNT(service->brains) >= limits->brains) {
        REFUSE_OVER_LIMIT(&call->error, limits, brains, "another brain");
    } else {
        if (old) service_remove_brain(service, old);
        Brain *brain = service_add_brain(service, name);
        brain->compiled = call->outcome.load.compiled;
        brain->source = call->outcome.load.source;
        log_line("loaded brain %s", thk_wire_show(name).text);
        return THK_OK;
    }
    thk_brain_release(call->outcome.load.compiled);
    thk_buffer_free(&call->outcome.load.source);
    return call->error.status;
}

const Method brain_load_method = {.name = "brain.load",
                                  .params = thk_brain_load_params,
                                  .place = ON_COMPILER,
                                  .turn = BEFORE_LATER,
                                  .run = run_load,
                                  .commit = commit_load};

/* ---- brain.list and brain.drop ---- */

static thk_status run_list(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    thk_pack_array(&call->reply, HASH_COUNT(call->service->brains));
    for (const Brain *brain = call->service->brains; brain; brain = brain->hh.next) {
        thk_entry extras[] = {thk_pair("name", brain->name),
                              thk_pair("worlds", thk_uint(brain->world_count))};
        pack_description(&call->reply, brain->compiled, extras, THK_LENGTH(extras));
    }
    return THK_OK;
}

const Method brain_list_method = {.name = "brain.list", .params = thk_no_params, .run = run_list};

static thk_status run_drop(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    Brain *brain = service_find_brain(call->service, params->brain, &call->error);
    if (!brain) return call->error.status;
    if (brain->world_count > 0) return refuse_in_use(call, brain, "drop them first");
    service_remove_brain(call->service, brain);
    log_line("dropped brain %s", thk_wire_show(params->brain).text);
    thk_pack_map(&call->reply, 0);
    return THK_OK;
}

const Method brain_drop_method = {
    .name = "brain.drop", .params = thk_brain_drop_params, .run = run_drop};
