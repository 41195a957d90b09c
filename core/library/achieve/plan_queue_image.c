/* Writes the plan queue and the world's searches to an image, and reads them back. The format is:
 *
 *     queue:    the last serial, the number of waiters, the waiters, whether there are searches,
 *               and if so a section with them
 *     waiter:   the agent's index in the image, the node's index in its tree, whether it has had
 *               its first turn, and the round
 *     searches: the engine's revision, the hash of the brain's source, the number of results, the
 *               results from the oldest on, and each waiter's part
 *     result:   the tree's index, the node's index in the tree, the question, and a turn as in the
 *               search log
 *     question: the stage, whether there is a key, and the key
 *     part:     0 if the waiter has no search. Otherwise 1 plus the number of its search, counting
 *               the results first, and its fingerprint. A search that is named for the first time
 *               follows: the question, its status, its fingerprint, whether it has a job, and a
 *               section with what job_save writes.
 *
 * Only the revision that saved the searches can use them, and only with the same source. Otherwise
 * they are skipped, and the waiters begin new searches in their next turns.
 *
 * Format 1 has no section for all searches. A waiter may have 2 in place of "has had its first
 * turn", and is then followed by a section with its search. That section is skipped. */
#include "library/achieve/plan_queue.h"

#include <thicket/replay.h>

#include "library/achieve/logged_results.h"
#include "library/achieve/plan_queue_state.h"
#include "search/tuning.h"

enum { FORMAT_1_UNDER_WAY = 2 };

/* ---- Saving ---- */

static void save_question(StreamWriter *writer, const Search *search) {
    write_number(writer, search->stage);
    write_number(writer, search_is_shared(search));
    if (search_is_shared(search)) search_key_save(writer, &search->key);
}

static void save_result(StreamWriter *writer, Tick *tick, const Search *search) {
    write_number(writer, search->tree->index);
    write_number(writer, search->node->id - search->tree->root->id);
    save_question(writer, search);
    SearchTurn turn = search_result(tick, search);
    write_turn(writer, tick, search->node, &turn, true);
}

static void save_unfinished(StreamWriter *writer, const Search *search) {
    save_question(writer, search);
    write_number(writer, search->status);
    write_number(writer, search->roles_fingerprint);
    write_number(writer, search->job != NULL);
    if (!search->job) return;
    size_t section = section_begin(writer);
    job_save(search->job, writer);
    section_end(writer, section);
}

static void save_searches(StreamWriter *writer, thk_workspace *workspace,
                          const struct PlanQueue *queue) {
    const SearchList *results = &queue->searches.ended;
    IdMap numbers = {0}; /* by a search's address; each is 1 too high */
    write_number(writer, thk_engine_revision());
    write_number(writer, workspace->world->brain->source_hash);
    write_number(writer, results->count);
    for (size_t i = 0; i < results->count; i++) {
        idmap_put(&numbers, writer->heap, (uintptr_t)results->items[i], i + 1);
        save_result(writer, &workspace->tick, results->items[i]);
    }
    for (size_t i = 0; i < queue->waiters.count; i++) {
        const Waiter *waiter = &queue->waiters.items[i];
        if (!waiter->serial) continue;
        uintptr_t address = (uintptr_t)waiter->search;
        bool is_first = address && !idmap_get(&numbers, address);
        if (is_first) idmap_put(&numbers, writer->heap, address, numbers.count + 1);
        write_number(writer, idmap_get(&numbers, address));
        if (address) write_number(writer, waiter->fingerprint);
        if (is_first) save_unfinished(writer, waiter->search);
    }
    idmap_free(&numbers, writer->heap);
}

static void save_waiter(StreamWriter *writer, const thk_world *world, const Waiter *waiter) {
    const Block *block = address_block(&world->blocks, instance_address(waiter->instance));
    write_number(writer, writer->entity_indexes[block->slots[waiter_lane(waiter)]]);
    write_number(writer, instance_node(waiter->instance) - block->tree->root->id);
    write_number(writer, waiter->has_tried);
    write_number(writer, waiter->round);
}

void planning_save(StreamWriter *writer, thk_workspace *workspace) {
    static const struct PlanQueue empty;
    const thk_world *world = workspace->world;
    const struct PlanQueue *queue = world->plan_queue ? world->plan_queue : &empty;
    write_number(writer, (uint64_t)queue->last_serial);
    write_number(writer, queue->waiters.count - queue->served_count);
    for (size_t i = 0; i < queue->waiters.count; i++) {
        if (queue->waiters.items[i].serial) save_waiter(writer, world, &queue->waiters.items[i]);
    }
    bool has_searches = queue->searches.ended.count || queue->searches.unfinished.count;
    write_number(writer, has_searches);
    if (!has_searches) return;
    size_t section = section_begin(writer);
    save_searches(writer, workspace, queue);
    section_end(writer, section);
}

/* ---- Restoring ---- */

/* Reads a node's index in the tree. Returns NULL, after a problem, unless that node plans. */
static const Node *read_achieve(StreamReader *reader, const thk_brain *brain, const Tree *tree) {
    const Node *root = tree ? tree->root : NULL;
    size_t nth = read_below(reader, root ? root->last_id - root->id + 1 : 0);
    const Node *node = root && !reader->problem ? brain->nodes.items[root->id + nth] : NULL;
    if (node && node->type->plans) return node;
    read_fail(reader, "an agent waits for a plan where it has no 'achieve'");
    return NULL;
}

/* Returns a search that is not listed, or NULL after a problem. */
static Search *restore_question(StreamReader *reader, thk_world *world, const Tree *tree,
                                const Node *node) {
    const Achieve *achieve = achieve_data(node);
    uint32_t stage = (uint32_t)read_below(reader, achieve->problem->goal->stages.count);
    bool is_shared = read_below(reader, achieve->key_layout ? 2 : 1);
    SearchKey key = is_shared ? search_key_restore(reader, achieve->key_layout) : (SearchKey){0};
    if (is_shared && searches_find(&world->plan_queue->searches, node, stage, &key))
        read_fail(reader, "it has the same search twice");
    if (reader->problem) return NULL;
    return search_allocate(&world->heap, tree, node, stage, is_shared ? &key : NULL);
}

static Search *restore_result(StreamReader *reader, thk_workspace *workspace) {
    thk_world *world = workspace->world;
    const thk_brain *brain = world->brain;
    const Tree *tree = brain->trees.items[read_below(reader, brain->trees.count)];
    const Node *node = read_achieve(reader, brain, tree);
    Search *search = node ? restore_question(reader, world, tree, node) : NULL;
    if (!search) return NULL;
    SearchTurn turn = read_whole_turn(reader, &world->entities, node, search->stage, true);
    if (turn.plan.outcome == SEARCH_RUNNING || !search_is_shared(search))
        read_fail(reader, "a search has no result");
    if (reader->problem) return NULL;
    search_store_result(&workspace->tick, search, &turn.plan, turn.was_long);
    searches_add(world, &world->plan_queue->searches, search);
    return search;
}

/* A job that does not come to the saved point is left out, and the search begins again. */
static void restore_job(StreamReader *reader, thk_workspace *workspace, Search *search,
                        unsigned lane) {
    thk_world *world = workspace->world;
    const uint8_t *end = read_section(reader);
    StreamReader section = *reader;
    section.end = reader->at = end;
    PlanJob *job = search_begin_job(&workspace->tick, search);
    if (!job_restore(job, &section, &workspace->tick, lane)) search->status = SEARCH_IS_LONG;
    else if (searches_keep_job(world, &world->plan_queue->searches, search, job))
        workspace->tick.planning->spare_job = NULL;
    else read_fail(reader, "too many searches are under way");
}

typedef struct {
    SearchList all; /* by number */
    size_t place_count;
} RestoredSearches;

static Search *restore_unfinished(StreamReader *reader, thk_workspace *workspace, const Node *node,
                                  unsigned lane, RestoredSearches *restored) {
    thk_world *world = workspace->world;
    Search *search = restore_question(reader, world, workspace->tick.cursor.block->tree, node);
    if (!search) return NULL;
    /* The world holds the search first, so that its job is freed if a memory limit stops this. */
    searches_add(world, &world->plan_queue->searches, search);
    PUSH_IN(reader->arena, restored->all, search);
    search->status = (SearchStatus)read_below(reader, SEARCH_HAS_PLACE + 1);
    search->roles_fingerprint = read_number(reader);
    restored->place_count += search->status == SEARCH_HAS_PLACE;
    if (restored->place_count > 2 * (size_t)MOST_SLOW_JOBS)
        read_fail(reader, "too many searches are under way");
    if (read_below(reader, 2)) restore_job(reader, workspace, search, lane);
    return search;
}

static void restore_part(StreamReader *reader, thk_workspace *workspace, Waiter *waiter,
                         RestoredSearches *restored) {
    thk_world *world = workspace->world;
    size_t number = read_below(reader, restored->all.count + 2);
    if (!number) return;
    waiter->fingerprint = read_number(reader);
    const Tick *tick = tick_enter_block(
        workspace, address_block(&world->blocks, instance_address(waiter->instance)));
    const Node *node = world->brain->nodes.items[instance_node(waiter->instance)];
    unsigned lane = waiter_lane(waiter);
    Search *search = number <= restored->all.count
                         ? restored->all.items[number - 1]
                         : restore_unfinished(reader, workspace, node, lane, restored);
    if (!search) return;
    if (!is_queued(tick, node, lane) || search->node != node ||
        (search->waiter_count && !search_is_shared(search)))
        read_fail(reader, "a search is under way that should not be");
    else waiter_take_search(waiter, search);
}

static void restore_searches(StreamReader *reader, thk_workspace *workspace) {
    struct PlanQueue *queue = planning_create_queue(workspace->world);
    const uint8_t *end = read_section(reader);
    if (read_number(reader) != thk_engine_revision() ||
        read_number(reader) != workspace->world->brain->source_hash) {
        if (!reader->problem) reader->at = end;
        planning_drop_searches(workspace->world);
        return;
    }
    RestoredSearches restored = {0};
    for (size_t left = read_count(reader); left && !reader->problem; left--) {
        Search *result = restore_result(reader, workspace);
        PUSH_IN(reader->arena, restored.all, result);
    }
    for (size_t i = 0; i < queue->waiters.count && !reader->problem; i++)
        restore_part(reader, workspace, &queue->waiters.items[i], &restored);
    if (reader->at != end) read_fail(reader, "its searches have the wrong size");
}

static void restore_waiter(StreamReader *reader, thk_workspace *workspace) {
    thk_world *world = workspace->world;
    size_t agent_index = read_below(reader, reader->entity_count);
    uint32_t slot = reader->problem ? 0 : reader->slots[agent_index];
    Block *block = is_agent(world, slot) ? agent_block(world, slot) : NULL;
    const Node *node = read_achieve(reader, world->brain, block ? block->tree : NULL);
    if (!node || !block) return;
    size_t progress = read_below(reader, reader->format == 1 ? FORMAT_1_UNDER_WAY + 1 : 2);
    const Tick *tick = tick_enter_block(workspace, block);
    LaneAddress address = world->entities.lane_addresses[slot];
    Waiter waiter = {node_instance(node->id, address),
                     *achieve_queue_serial(tick, node, address_lane(address)),
                     read_below(reader, UINT64_C(1) << 62), progress != 0};
    if (!waiter.serial) read_fail(reader, "an agent waits for a plan that it has not asked for");
    if (progress == FORMAT_1_UNDER_WAY) reader->at = read_section(reader);
    PUSH_ON(&world->heap, world->plan_queue->waiters, waiter);
}

void planning_restore(StreamReader *reader, thk_workspace *workspace) {
    thk_world *world = workspace->world;
    uint64_t last_serial = read_below(reader, UINT64_C(1) << 62);
    size_t count = read_count(reader);
    if (last_serial || count) planning_create_queue(world)->last_serial = (int64_t)last_serial;
    for (size_t i = 0; i < count && !reader->problem; i++) restore_waiter(reader, workspace);
    if (reader->format == 1) planning_drop_searches(world);
    else if (read_below(reader, 2)) restore_searches(reader, workspace);
}
