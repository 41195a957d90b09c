#include "service.h"

static void report_missing(const char *kind, thk_value name, thk_error *error) {
    if (error)
        thk_wire_fail(error, THK_NOT_FOUND, "there is no %s %s", kind, thk_wire_show(name).text);
}

static thk_value copy_name(char *bytes, thk_value name) {
    return thk_text(memcpy(bytes, name.as.text, name.count), name.count);
}

Brain *service_find_brain(Service *service, thk_value name, thk_error *error) {
    Brain *brain;
    HASH_FIND(hh, service->brains, name.as.text, name.count, brain);
    if (!brain) report_missing("brain", name, error);
    return brain;
}

World *service_find_world(Service *service, thk_value name, thk_error *error) {
    World *world;
    HASH_FIND(hh, service->worlds, name.as.text, name.count, world);
    if (!world) report_missing("world", name, error);
    return world;
}

Brain *service_add_brain(Service *service, thk_value name) {
    Brain *brain = thk_wire_allocate(sizeof *brain + name.count);
    brain->name = copy_name(brain->name_bytes, name);
    HASH_ADD_KEYPTR(hh, service->brains, brain->name_bytes, name.count, brain);
    return brain;
}

static void free_brain(Brain *brain) {
    thk_brain_release(brain->compiled);
    thk_buffer_free(&brain->source);
    free(brain);
}

void service_remove_brain(Service *service, Brain *brain) {
    HASH_DEL(service->brains, brain);
    free_brain(brain);
}

World *service_add_world(Service *service, thk_value name, Brain *brain, uint64_t seed) {
    thk_world_def def = thk_world_def_default();
    def.seed = seed;
    def.max_entities = service->config.limits.entities;

    World *world = thk_wire_allocate(sizeof *world + name.count);
    world->name = copy_name(world->name_bytes, name);
    world->state = thk_world_create(brain->compiled, &def);
    world->brain = brain;
    brain->world_count++;
    world_publish(world);
    HASH_ADD_KEYPTR(hh, service->worlds, world->name_bytes, name.count, world);
    return world;
}

void service_unlist_world(Service *service, World *world) {
    HASH_DEL(service->worlds, world);
    world->brain->world_count--;
    world->brain = NULL;
}

void world_destroy_state(World *world) {
    thk_world_destroy(world->state);
    resend_clear(&world->resend);
}

void world_publish(World *world) {
    world->stats = thk_world_get_stats(world->state);
    world->next_seq = world->resend.last_seq + 1;
    world->resend_bytes = world->resend.bytes;
}

void service_clear(Service *service) {
    World *world = service->worlds, *next_world;
    HASH_CLEAR(hh, service->worlds);
    for (; world; world = next_world) {
        next_world = world->hh.next;
        world_destroy_state(world);
        free(world);
    }
    Brain *brain = service->brains, *next_brain;
    HASH_CLEAR(hh, service->brains);
    for (; brain; brain = next_brain) {
        next_brain = brain->hh.next;
        free_brain(brain);
    }
}
