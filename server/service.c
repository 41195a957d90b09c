#include "service.h"

#include "history/source.h"
#include "log.h"
#include "worlds/world.h"

static thk_value copy_text(char *bytes, thk_value text) {
    return thk_text(text.count ? memcpy(bytes, text.as.text, text.count) : bytes, text.count);
}

/* ---- Editions ---- */

Edition *edition_create(thk_value name, thk_value source, thk_brain *compiled) {
    Edition *edition = thk_wire_allocate(sizeof *edition + name.count + source.count);
    atomic_init(&edition->references, 1);
    edition->stored.name = copy_text(edition->bytes, name);
    edition->stored.source = copy_text(edition->bytes + name.count, source);
    edition->compiled = compiled;
    return edition;
}

Edition *edition_retain(Edition *edition) {
    edition->references++;
    return edition;
}

void edition_release(Edition *edition) {
    if (!edition || --edition->references > 0) return;
    thk_brain_release(edition->compiled);
    free(edition);
}

/* ---- The tables ---- */

static void report_missing(const char *kind, thk_value name, thk_error *error) {
    if (error)
        thk_wire_fail(error, THK_NOT_FOUND, "there is no %s %s", kind, thk_wire_show(name).text);
}

Brain *service_find_brain(Service *service, thk_value name, thk_error *error) {
    Brain *brain;
    HASH_FIND(hh, service->brains, name.as.text, name.count, brain);
    if (!brain) report_missing("brain", name, error);
    return brain;
}

Brain *service_find_usable_brain(Service *service, thk_value name, thk_error *error) {
    Brain *brain = service_find_brain(service, name, error);
    if (!brain || brain->edition->compiled) return brain;
    *error = brain->edition->problem;
    return NULL;
}

World *service_find_world(Service *service, thk_value name, thk_error *error) {
    World *world;
    HASH_FIND(hh, service->worlds, name.as.text, name.count, world);
    if (!world) report_missing("world", name, error);
    return world;
}

thk_status service_check_brain_room(const Service *service, thk_error *error) {
    const Limits *limits = &service->config.limits;
    if (HASH_COUNT(service->brains) < limits->brains) return THK_OK;
    return REFUSE_OVER_LIMIT(error, limits, brains, "another brain");
}

thk_status service_check_source(const Service *service, thk_value source, thk_error *error) {
    const Limits *limits = &service->config.limits;
    if (source_size(source) <= limits->source_bytes) return THK_OK;
    return REFUSE_OVER_LIMIT(error, limits, source_bytes, "the brain's source");
}

Brain *service_put_brain(Service *service, Edition *edition) {
    thk_value name = edition->stored.name;
    Brain *brain = service_find_brain(service, name, NULL);
    if (!brain) {
        brain = thk_wire_allocate(sizeof *brain + name.count);
        brain->name = copy_text(brain->name_bytes, name);
        HASH_ADD_KEYPTR(hh, service->brains, brain->name_bytes, name.count, brain);
    }
    Edition *old = brain->edition;
    brain->edition = edition_retain(edition);
    edition_release(old);
    return brain;
}

static void free_brain(Brain *brain) {
    edition_release(brain->edition);
    free(brain);
}

void service_remove_brain(Service *service, Brain *brain) {
    HASH_DEL(service->brains, brain);
    free_brain(brain);
}

void service_list_world(Service *service, World *world) {
    world->brain = service_put_brain(service, world->edition);
    world->brain->world_count++;
    HASH_ADD_KEYPTR(hh, service->worlds, world->name_bytes, world->name.count, world);
    world_publish(service, world);
    world_touch(service, world);
}

void service_unlist_world(Service *service, World *world) {
    if (service->keeper.next_to_visit == world) service->keeper.next_to_visit = world->hh.next;
    HASH_DEL(service->worlds, world);
    world->brain->world_count--;
    world->brain = NULL;
}

void service_note_write(Service *service, const thk_error *outcome) {
    bool has_failed = outcome->status != THK_OK;
    service->totals.storage_errors += has_failed;
    if (has_failed == service->is_storage_failing) return;
    service->is_storage_failing = has_failed;
    if (has_failed) log_error("cannot store: %s", outcome->message);
    else log_info("storing works again");
}

void service_clear(Service *service) {
    World *world = service->worlds, *next_world;
    HASH_CLEAR(hh, service->worlds);
    for (; world; world = next_world) {
        next_world = world->hh.next;
        world_destroy(world);
    }
    Brain *brain = service->brains, *next_brain;
    HASH_CLEAR(hh, service->brains);
    for (; brain; brain = next_brain) {
        next_brain = brain->hh.next;
        free_brain(brain);
    }
}
