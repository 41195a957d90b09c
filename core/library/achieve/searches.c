/* Finds, keeps and frees a world's searches, and counts their memory. */
#include "library/achieve/searches.h"

#include "search/tuning.h"

static uint64_t hash_of(const Node *node, uint32_t stage, const SearchKey *key) {
    uint64_t hash = (uint64_t)node->id << 32 | stage;
    for (size_t i = 0; i < key->count; i++) hash = hash_add(hash, key->cells[i].bits);
    return hash;
}

static size_t allocated_bytes(const Search *search) {
    return sizeof *search + search->key.count * sizeof(Cell);
}

static const Type *result_type(const Search *search) {
    return search->node->cells.items[search->outcome == SEARCH_FOUND ? CELL_MOVES : CELL_REASON]
        ->type;
}

/* ---- One search ---- */

Search *search_allocate(Heap *heap, const Tree *tree, const Node *node, uint32_t stage,
                        const SearchKey *key) {
    size_t count = key ? key->count : 0;
    Search *search = heap_zeroed(heap, sizeof *search + count * sizeof(Cell));
    search->tree = tree;
    search->node = node;
    search->stage = stage;
    search->outcome = SEARCH_RUNNING;
    if (key) search->key = (SearchKey){key->layout, search->key_cells, count};
    for (size_t i = 0; i < count; i++) search->key_cells[i] = key->cells[i];
    return search;
}

Search *search_for_agent(Tick *tick, const Node *node, unsigned lane, const SearchKey *key) {
    return search_allocate(tick->shared.heap, tick->cursor.block->tree, node,
                           (uint32_t)*achieve_stage(tick, node, lane), key);
}

void search_free(Heap *heap, Search *search) {
    assert(!search->job);
    if (search->result) object_release(heap, result_type(search), search->result);
    heap_free(heap, search, allocated_bytes(search));
}

PlanJob *search_begin_job(Tick *tick, const Search *search) {
    const Achieve *achieve = achieve_data(search->node);
    if (!tick->planning->spare_job) tick->planning->spare_job = job_create();
    PlanJobOptions options = {achieve->problem,
                              search->stage,
                              achieve->is_fast,
                              achieve->budget,
                              ACHIEVE_MEMORY,
                              .may_be_saved = true,
                              .key = search_is_shared(search) ? &search->key : NULL};
    job_start(tick->planning->spare_job, tick->world->brain, &options);
    return tick->planning->spare_job;
}

void search_store_result(Tick *tick, Search *search, const Plan *plan, bool was_long) {
    search->outcome = plan->outcome;
    search->was_long = was_long;
    Object *result = plan->outcome == SEARCH_FOUND
                         ? achieve_pack_moves(tick->temporaries, search->node, &plan->moves)
                         : string_temporary(tick->temporaries, plan->reason, strlen(plan->reason));
    search->result = object_retain(tick->shared.heap, result_type(search), result);
}

SearchTurn search_result(Tick *tick, const Search *search) {
    if (search->outcome == SEARCH_FOUND)
        return (SearchTurn){{SEARCH_FOUND}, .packed_moves = search->result};
    const char *reason =
        scratch_text(tick->temporaries, string_bytes(search->result), object_count(search->result));
    return (SearchTurn){{search->outcome, .reason = reason}, .was_long = search->was_long};
}

/* ---- The index of shared searches ---- */

Search *searches_find(const Searches *searches, const Node *node, uint32_t stage,
                      const SearchKey *key) {
    if (!searches) return NULL;
    Search *search = idmap_get_pointer(&searches->by_hash, hash_of(node, stage, key));
    while (search &&
           (search->node != node || search->stage != stage || search->key.count != key->count ||
            memcmp(search->key_cells, key->cells, key->count * sizeof(Cell)) != 0))
        search = search->next_with_hash;
    return search;
}

static void add_to_index(thk_world *world, Searches *searches, Search *search) {
    if (!search_is_shared(search)) return;
    search->hash = hash_of(search->node, search->stage, &search->key);
    search->next_with_hash = idmap_get_pointer(&searches->by_hash, search->hash);
    idmap_put_pointer(&searches->by_hash, &world->heap, search->hash, search);
}

static void remove_from_index(thk_world *world, Searches *searches, const Search *search) {
    if (!search_is_shared(search)) return;
    Search *first = idmap_get_pointer(&searches->by_hash, search->hash), **link = &first;
    for (; *link != search; link = &(*link)->next_with_hash) assert(*link);
    *link = search->next_with_hash;
    if (first) idmap_put_pointer(&searches->by_hash, &world->heap, search->hash, first);
    else idmap_remove(&searches->by_hash, search->hash);
}

/* ---- The lists ---- */

static size_t result_bytes(const Search *search) {
    size_t item_bytes = search->outcome == SEARCH_FOUND ? VEC_WIDTH * sizeof(Cell) : 1;
    return BYTES_PER_RESULT + search->key.count * sizeof(Cell) +
           object_count(search->result) * item_bytes;
}

static void list_result(thk_world *world, Searches *searches, Search *search) {
    PUSH_ON(&world->heap, searches->ended, search);
    searches->ended_bytes += result_bytes(search);
}

void searches_add(thk_world *world, Searches *searches, Search *search) {
    search->is_listed = true;
    if (search_has_ended(search)) list_result(world, searches, search);
    else PUSH_ON(&world->heap, searches->unfinished, search);
    add_to_index(world, searches, search);
}

void searches_end(thk_world *world, Searches *searches, Tick *tick, Search *search,
                  const Plan *plan, bool was_long) {
    search->outcome = plan->outcome;
    search->status = SEARCH_IS_NEW;
    if (!search_is_shared(search)) return;
    search_store_result(tick, search, plan, was_long);
    list_result(world, searches, search);
}

/* A job's buffers are not in the world's heap, but they count as the world's memory. */
static void count_job(thk_world *world, Searches *searches, Search *search, size_t paused_bytes) {
    size_t bytes = search->job ? job_bytes(search->job) : 0;
    world->heap.bytes += bytes - search->job_bytes;
    search->job_bytes = bytes;
    searches->paused_bytes += paused_bytes - search->paused_bytes;
    search->paused_bytes = paused_bytes;
}

/* The size of a job's buffers depends on what they were used for before, so the room is measured by
 * the job's work. A unit of work takes about a byte at most. */
bool searches_keep_job(thk_world *world, Searches *searches, Search *search, PlanJob *job) {
    size_t paused_bytes =
        search->status == SEARCH_HAS_PLACE ? 0 : BYTES_PER_JOB + job_progress(job).work;
    bool fits = searches->paused_bytes - search->paused_bytes + paused_bytes <= MOST_PAUSED_BYTES;
    search->job = fits ? job : NULL;
    count_job(world, searches, search, fits ? paused_bytes : 0);
    return fits;
}

void searches_release_job(thk_world *world, Searches *searches, Search *search) {
    search->job = NULL;
    count_job(world, searches, search, 0);
}

void searches_drop_job(thk_world *world, Searches *searches, Search *search) {
    job_destroy(search->job);
    searches_release_job(world, searches, search);
}

static void forget(thk_world *world, Searches *searches, Search *search) {
    searches_drop_job(world, searches, search);
    remove_from_index(world, searches, search);
    if (search_is_shared(search) && search_has_ended(search))
        searches->ended_bytes -= result_bytes(search);
    search_free(&world->heap, search);
}

static void tidy_unfinished(thk_world *world, Searches *searches) {
    SearchList *list = &searches->unfinished;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Search *search = list->items[i];
        if (search_has_ended(search) && search_is_shared(search)) continue;
        if (search->waiter_count) list->items[kept++] = search;
        else forget(world, searches, search);
    }
    list->count = kept;
    if (!kept) FREE_ON(&world->heap, *list);
}

/* Frees a quarter of the room at once, so that few ticks have to go through the list. */
void searches_tidy(thk_world *world, Searches *searches) {
    if (searches->unfinished.count) tidy_unfinished(world, searches);
    size_t room = LEAST_RESULT_BYTES + world->view.planner_count * RESULT_BYTES_PER_PLANNER;
    if (searches->ended_bytes <= room) return;
    SearchList *list = &searches->ended;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Search *search = list->items[i];
        if (search->waiter_count || searches->ended_bytes <= room - room / 4)
            list->items[kept++] = search;
        else forget(world, searches, search);
    }
    list->count = kept;
}

void searches_clear(thk_world *world, Searches *searches) {
    for (size_t i = 0; i < searches->unfinished.count; i++)
        searches->unfinished.items[i]->waiter_count = 0;
    tidy_unfinished(world, searches);
    for (size_t i = 0; i < searches->ended.count; i++)
        forget(world, searches, searches->ended.items[i]);
    FREE_ON(&world->heap, searches->ended);
    idmap_free(&searches->by_hash, &world->heap);
}

/* ---- Reloading ---- */

const Node *search_node_after(const Search *search, const BrainEdit *edit) {
    if (!edit->node_ids[search->node->id]) return NULL;
    const NodeEdit *node = tree_edit_node(&edit->trees[search->tree->index], search->node);
    if (!node->to || node->needs_apply) return NULL;
    bool has_valid_key = !search_is_shared(search) ||
                         key_layouts_agree(search->key.layout, achieve_data(node->to)->key_layout);
    return has_valid_key ? node->to : NULL;
}

static void move_list(thk_world *world, Searches *searches, SearchList *list,
                      const BrainEdit *edit) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Search *search = list->items[i];
        const Node *node = search_node_after(search, edit);
        if (!node) {
            forget(world, searches, search);
            continue;
        }
        remove_from_index(world, searches, search);
        search->tree = edit->trees[search->tree->index].to;
        search->node = node;
        if (search_is_shared(search)) search->key.layout = achieve_data(node)->key_layout;
        add_to_index(world, searches, search);
        list->items[kept++] = search;
    }
    list->count = kept;
}

void searches_follow_edit(thk_world *world, Searches *searches, const BrainEdit *edit) {
    move_list(world, searches, &searches->unfinished, edit);
    move_list(world, searches, &searches->ended, edit);
}
