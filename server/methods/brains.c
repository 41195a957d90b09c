/* brain.load, brain.list and brain.drop. */
#include <replay/bytes.h>
#include <stdio.h>

#include "base/log.h"
#include "methods/diagnostics.h"
#include "methods/methods.h"
#include "methods/reload.h"
#include "worlds/quota.h"
#include <replay/source.h>

/* ---- brain.load ---- */

static thk_status read_source(thk_value source, thk_buffer *packed, thk_error *error) {
    if (source.kind == THK_TEXT) {
        source_add_file(packed, (thk_source_file){.text = source});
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
        source_add_file(packed, file);
    }
    return THK_OK;
}

/* The map ends with `more` entries that are packed later. */
static void pack_description(thk_buffer *out, const thk_brain *brain, const thk_entry *extras,
                             size_t extra_count, size_t more) {
    thk_value description = brain ? thk_brain_describe(brain) : thk_map(NULL, 0);
    thk_pack_map(out, extra_count + description.count + more);
    thk_pack_entries(out, extras, extra_count);
    thk_pack_entries(out, description.as.entries, description.count);
}

static void compile(Call *call, thk_value name, thk_value source) {
    thk_diagnostics diagnostics = {0};
    thk_buffer home = {0};
    BrainVersion *version = ((ReloadRequest *)call->state)->version =
        quota_compile_brain(call->service, name, source, &diagnostics, &call->error);
    thk_value described = describe_diagnostics(&diagnostics, &home);
    if (version) {
        thk_entry warnings = thk_pair("warnings", described);
        pack_description(&call->reply, version->compiled, &warnings, 1, RELOAD_ENTRIES);
    } else if (call->error.status == THK_COMPILE) {
        thk_entry details = thk_pair("diagnostics", described);
        call_pack_error(call, thk_map(&details, 1));
    }
    thk_buffer_free(&home);
    thk_diagnostics_free(&diagnostics);
}

static thk_status check_discard(thk_value names, thk_error *error) {
    /* Each world's history stores the names. */
    enum { MOST_BYTES = 1 << 20 };
    size_t bytes = 0;
    if (names.kind != THK_NIL && names.kind != THK_ARRAY)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "brain.load: `discard` must be an array of names, not %s",
                             thk_wire_show(names).text);
    for (uint32_t i = 0; names.kind == THK_ARRAY && i < names.count; i++) {
        if (names.as.items[i].kind != THK_TEXT)
            return thk_wire_fail(error, THK_BAD_REQUEST,
                                 "brain.load: discard[%u] must be a name, not %s", i,
                                 thk_wire_show(names.as.items[i]).text);
        bytes += names.as.items[i].count + 1;
    }
    return bytes <= MOST_BYTES
               ? THK_OK
               : thk_wire_fail(error, THK_LIMIT, "brain.load: `discard` has over %d bytes",
                               MOST_BYTES);
}

static thk_status run_load(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    ReloadRequest *request = (ReloadRequest *)call->state;
    thk_buffer source = {0};
    if (check_discard(params->discard, &call->error) == THK_OK &&
        read_source(params->source, &source, &call->error) == THK_OK)
        compile(call, params->brain, bytes_of(source));
    request->is_dry_run = params->dry_run;
    thk_entry discard = thk_pair("discard", params->discard);
    if (request->version) thk_pack(&request->parameters, thk_map(&discard, 1));
    thk_buffer_free(&source);
    return call->error.status;
}

static void start_load(Call *call) { call_start_in(call, &call->service->compiler); }

static void conclude_load(Call *call) {
    const ReloadRequest *request = (ReloadRequest *)call->state;
    if (request->version) reload_start(call, *request);
    else call_finish(call);
}

const MethodHandler brain_load_handler = {.state_size = sizeof(ReloadRequest),
                                          .start = start_load,
                                          .run = run_load,
                                          .conclude = conclude_load};

/* ---- brain.list and brain.drop ---- */

static thk_status run_list(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    thk_pack_array(&call->reply, HASH_COUNT(call->service->catalog.brains));
    for (const Brain *brain = call->service->catalog.brains; brain; brain = brain->hh.next) {
        const BrainVersion *version = brain->version;
        thk_entry extras[] = {thk_pair("name", brain->name),
                              thk_pair("worlds", thk_uint(brain->world_count)),
                              thk_pair("problem", thk_string(version->problem.message))};
        size_t count = THK_LENGTH(extras) - (version->compiled != NULL);
        pack_description(&call->reply, version->compiled, extras, count, 0);
    }
    return THK_OK;
}

const MethodHandler brain_list_handler = {
    .start = call_start_on_loop, .run = run_list, .has_large_reply = true};

typedef struct {
    Brain *brain; /* set once the store has dropped it */
} DropState;

static thk_status run_drop(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    Store *store = call->service->store;
    Brain *brain = catalog_find_brain(&call->service->catalog, params->brain, &call->error);
    if (!brain) return call->error.status;
    if (brain->world_count > 0)
        return thk_wire_fail(&call->error, THK_IN_USE,
                             "brain %s is used by %zu world%s; drop them first",
                             thk_wire_show(brain->name).text, brain->world_count,
                             brain->world_count == 1 ? "" : "s");
    if (store->persistence && store->persistence->drop_brain(store, brain->name, &call->error))
        return call->error.status;
    ((DropState *)call->state)->brain = brain;
    thk_pack_map(&call->reply, 0);
    return THK_OK;
}

static void conclude_drop(Call *call) {
    Brain *brain = ((DropState *)call->state)->brain;
    if (brain) {
        log_info("dropped brain %s", thk_wire_show(brain->name).text);
        catalog_remove_brain(&call->service->catalog, brain);
    }
    call_finish_when_durable(call);
}

const MethodHandler brain_drop_handler = {.state_size = sizeof(DropState),
                                          .start = call_start_in_catalog,
                                          .run = run_drop,
                                          .conclude = conclude_drop};
