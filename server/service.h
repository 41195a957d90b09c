/* What the methods work on: the brains, the worlds and the running totals. All of it belongs to
 * the loop, except where a comment says otherwise. */
#ifndef THICKETD_SERVICE_H
#define THICKETD_SERVICE_H

#include <thicket/core.h>
#include <thicket/plan.h>
#include <thicket/wire/hash_map.h>
#include <thicket/wire/tick_reply.h>

#include "resend.h"
#include "scheduler.h"
#include "searches.h"

typedef struct {
    thk_brain *compiled;
    thk_buffer source; /* packed, to tell whether a load changes anything */
    size_t world_count;
    thk_value name; /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
} Brain;

typedef struct {
    Mailbox mailbox;
    /* These two belong to the mailbox's running job. */
    thk_world *state;
    ResendWindow resend;
    /* Copied from them after each tick, for the loop to read at any time. */
    thk_world_stats stats;
    uint64_t next_seq;
    size_t resend_bytes;

    Brain *brain;   /* NULL once the world is dropped */
    thk_value name; /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
} World;

typedef struct {
    uint64_t requests, errors, bytes_in, bytes_out;
    uint64_t ticks, resends, agent_ticks, apply_ns, think_ns, plans;
} Totals;

typedef struct {
    Config config;      /* constant, so any thread may read it */
    PluginSet *plugins; /* likewise */
    Scheduler *scheduler;
    Mailbox compiler; /* one compile at a time, so compiles never take every thread */
    Searches searches;
    Brain *brains;
    World *worlds;
    size_t connection_count;
    uint64_t started_at;
    Totals totals;
} Service;

struct Worker {
    thk_workspace *workspace;
    thk_buffer arena;
    thk_tick_packer packer;
    thk_planner *planner; /* NULL until it is needed */
};

/* Each gives NULL if there is none, and then fills `error` unless that is NULL. */
Brain *service_find_brain(Service *service, thk_value name, thk_error *error);
World *service_find_world(Service *service, thk_value name, thk_error *error);

/* The caller fills in `compiled` and `source`. */
Brain *service_add_brain(Service *service, thk_value name);
void service_remove_brain(Service *service, Brain *brain);

World *service_add_world(Service *service, thk_value name, Brain *brain, uint64_t seed);

/* A world goes in three steps, since ticks may still be queued: its name and brain are given up
 * at once, its state is destroyed from its mailbox, and then it is freed. */
void service_unlist_world(Service *service, World *world);
void world_destroy_state(World *world);

/* Copies the figures that the loop reads. No job of the world may be running. */
void world_publish(World *world);

/* Removes every world and brain. No job may be left. */
void service_clear(Service *service);

#endif
