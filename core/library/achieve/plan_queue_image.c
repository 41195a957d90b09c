/* Writes the plan queue to an image, and reads it back. The format is:
 *
 *     queue:  the last serial, the number of waiters, the waiters
 *     waiter: the agent's index in the image, the node's index in its tree, SavedProgress, the
 * round, and with SAVED_UNDER_WAY a search search: a section with the engine's revision, the two
 * fingerprints, and what job_save writes */
#include "library/achieve/plan_queue.h"

#include <thicket/replay.h>

#include "library/achieve/plan_queue_state.h"
#include "search/tuning.h"

/* These numbers are stored, and never change. */
typedef enum { SAVED_NOT_TRIED = 0, SAVED_TRIED = 1, SAVED_UNDER_WAY = 2 } SavedProgress;

static SavedProgress progress_of(const Waiter *waiter) {
    if (waiter->job) return SAVED_UNDER_WAY;
    return waiter->has_tried ? SAVED_TRIED : SAVED_NOT_TRIED;
}

static void save_search(StreamWriter *writer, const Waiter *waiter) {
    size_t section = section_begin(writer);
    write_number(writer, thk_engine_revision());
    write_number(writer, waiter->fingerprints.plain);
    write_number(writer, waiter->fingerprints.roles_and_places);
    job_save(waiter->job, writer);
    section_end(writer, section);
}

/* Only the revision that saved a search can continue it. Any other revision skips the saved search,
 * and begins it again in the agent's next turn. */
static void restore_search(thk_world *world, StreamReader *reader, Tick *tick, const Node *node,
                           Waiter *waiter, size_t *restored) {
    const uint8_t *end = read_section(reader);
    StreamReader section = *reader;
    section.end = reader->at = end;
    /* Format 1 has no revision, and keeps the fingerprints in the node's memory. */
    bool is_format_1 = reader->format == 1;
    if (is_format_1 ? !SEARCHES_AS_FORMAT_1 : read_number(&section) != thk_engine_revision())
        return;
    if (++*restored > 2 * (size_t)MOST_SLOW_JOBS) {
        read_fail(reader, "too many searches are under way");
        return;
    }
    unsigned lane = address_lane(instance_address(waiter->instance));
    waiter->fingerprints.plain =
        is_format_1 ? *achieve_failed_fingerprint(tick, node, lane) : read_number(&section);
    waiter->fingerprints.roles_and_places =
        is_format_1 ? *achieve_failed_roles_fingerprint(tick, node, lane) : read_number(&section);
    PlanJob *job = spare_job(tick);
    achieve_start_job(tick, node, lane, job, true);
    if (!job_restore(job, &section, tick, lane)) return;
    waiter->job = job;
    tick->planning->spare_job = NULL;
    count_job(world, waiter);
}

void planning_save(StreamWriter *writer, thk_workspace *workspace) {
    thk_world *world = workspace->world;
    size_t count = world->plan_queue ? world->plan_queue->waiters.count : 0;
    write_number(writer, world->plan_queue ? (uint64_t)world->plan_queue->last_serial : 0);
    write_number(writer, count);
    for (size_t i = 0; i < count; i++) {
        const Waiter *waiter = &world->plan_queue->waiters.items[i];
        const Block *block = address_block(&world->blocks, instance_address(waiter->instance));
        write_number(
            writer,
            writer->entity_indexes[block->slots[address_lane(instance_address(waiter->instance))]]);
        write_number(writer, instance_node(waiter->instance) - waiter->tree->root->id);
        write_number(writer, progress_of(waiter));
        write_number(writer, waiter->round);
        if (waiter->job) save_search(writer, waiter);
    }
}

static void restore_waiter(StreamReader *reader, thk_workspace *workspace, size_t *jobs) {
    thk_world *world = workspace->world;
    size_t agent_index = read_below(reader, reader->entity_count);
    uint32_t slot = reader->problem ? 0 : reader->slots[agent_index];
    Block *block = is_agent(world, slot) ? agent_block(world, slot) : NULL;
    const Node *root = block ? block->tree->root : NULL;
    size_t nth = read_below(reader, root ? root->last_id - root->id + 1 : 0),
           progress = read_below(reader, SAVED_UNDER_WAY + 1);
    const Node *node = root && !reader->problem ? world->brain->nodes.items[root->id + nth] : NULL;
    if (!node || !node->type->plans) {
        read_fail(reader, "an agent waits for a plan where it has no 'achieve'");
        return;
    }
    Tick *tick = tick_enter_block(workspace, block);
    LaneAddress address = world->entities.lane_addresses[slot];
    Waiter waiter = {node_instance(node->id, address), block->tree,
                     *achieve_queue_serial(tick, node, address_lane(address)),
                     progress != SAVED_NOT_TRIED, read_below(reader, UINT64_C(1) << 62)};
    if (progress == SAVED_UNDER_WAY && !is_queued(tick, node, address_lane(address)))
        read_fail(reader, "a search is under way that should not be");
    /* The queue holds the waiter first, so that its job is freed if a memory limit stops this. */
    PUSH_ON(&world->heap, world->plan_queue->waiters, waiter);
    if (progress == SAVED_UNDER_WAY && !reader->problem)
        restore_search(world, reader, tick, node,
                       &world->plan_queue->waiters.items[world->plan_queue->waiters.count - 1],
                       jobs);
}

void planning_restore(StreamReader *reader, thk_workspace *workspace) {
    thk_world *world = workspace->world;
    uint64_t last_serial = read_below(reader, UINT64_C(1) << 62);
    size_t count = read_count(reader), jobs = 0;
    if (!last_serial && !count) return;
    planning_create_queue(world);
    world->plan_queue->last_serial = (int64_t)last_serial;
    for (size_t i = 0; i < count && !reader->problem; i++) {
        restore_waiter(reader, workspace, &jobs);
    }
}
