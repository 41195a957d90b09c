#include "worlds/catalog.h"

#include <replay/bytes.h>

static void report_missing(const char *kind, thk_value name, thk_error *error) {
    if (error)
        thk_wire_fail(error, THK_NOT_FOUND, "there is no %s %s", kind, thk_wire_show(name).text);
}

Brain *catalog_find_brain(const Catalog *catalog, thk_value name, thk_error *error) {
    Brain *brain;
    HASH_FIND(hh, catalog->brains, name.as.text, name.count, brain);
    if (!brain) report_missing("brain", name, error);
    return brain;
}

Brain *catalog_find_usable_brain(const Catalog *catalog, thk_value name, thk_error *error) {
    Brain *brain = catalog_find_brain(catalog, name, error);
    if (!brain || brain->version->compiled) return brain;
    *error = brain->version->problem;
    return NULL;
}

World *catalog_find_world(const Catalog *catalog, thk_value name, thk_error *error) {
    World *world;
    HASH_FIND(hh, catalog->worlds, name.as.text, name.count, world);
    if (!world) report_missing("world", name, error);
    return world;
}

Brain *catalog_put_brain(Catalog *catalog, BrainVersion *version) {
    thk_value name = version->stored.name;
    Brain *brain = catalog_find_brain(catalog, name, NULL);
    if (!brain) {
        brain = thk_wire_allocate(sizeof *brain + name.count);
        brain->name = place_bytes(brain->name_bytes, name);
        HASH_ADD_KEYPTR(hh, catalog->brains, brain->name_bytes, name.count, brain);
    }
    BrainVersion *old = brain->version;
    brain->version = brain_version_retain(version);
    brain_version_release(old);
    return brain;
}

static void free_brain(Brain *brain) {
    brain_version_release(brain->version);
    free(brain);
}

void catalog_remove_brain(Catalog *catalog, Brain *brain) {
    HASH_DEL(catalog->brains, brain);
    free_brain(brain);
}

void catalog_add_world(Catalog *catalog, World *world) {
    world->brain = catalog_put_brain(catalog, world->version);
    world->brain->world_count++;
    catalog->world_count++;
    HASH_ADD_KEYPTR(hh, catalog->worlds, world->name_bytes, world->name.count, world);
}

void catalog_remove_world(Catalog *catalog, World *world) {
    HASH_DEL(catalog->worlds, world);
    catalog->world_count--;
    world->brain->world_count--;
    world->brain = NULL;
}

void catalog_clear(Catalog *catalog) {
    World *world = catalog->worlds, *next_world;
    HASH_CLEAR(hh, catalog->worlds);
    for (; world; world = next_world) {
        next_world = world->hh.next;
        world_destroy(world);
    }
    Brain *brain = catalog->brains, *next_brain;
    HASH_CLEAR(hh, catalog->brains);
    for (; brain; brain = next_brain) {
        next_brain = brain->hh.next;
        free_brain(brain);
    }
}
