/* Opens and closes the readers of groups, and refreshes what the last readers have read. */
#include "state/group_cache.h"
#include "state/group_list.h"
#include "state/spatial_index.h"

static uint32_t count_groups(const GroupCache *cache) {
    return agents_group(cache->world->brain) + 1;
}

/* A list that was read lately is still edited, because that is cheaper than building it again. */
static bool wants_list(const Group *group, const GroupUse *use) {
    return use->list & 1 || (use->list && group->is_listed);
}

GridOrders groups_refresh(GroupCache *cache, Arena *scratch) {
    GridOrders orders = {0};
    if (!cache->uses)
        cache->uses = heap_zeroed(cache->buffers, count_groups(cache) * sizeof(GroupUse));
    for (uint32_t number = 0; number < count_groups(cache); number++) {
        GroupUse *use = &cache->uses[number];
        if (wants_list(&cache->world->groups[number], use)) group_members(cache, number, scratch);
        if (use->grids | use->boxes | use->bounded_boxes)
            space_refresh(cache, scratch, number, &orders);
        *use = (GroupUse){use->list << 1, use->grids << 1, use->boxes << 1, use->bounded_boxes << 1,
                          use->unedited_boxes << 1};
    }
    return orders;
}

GroupCache *groups_open_reader(const GroupCache *cache, Heap *objects, Heap *buffers) {
    GroupCache *reader = heap_zeroed(buffers, sizeof *reader);
    *reader = (GroupCache){cache->world, .objects = objects, .buffers = buffers};
    reader->uses = heap_zeroed(buffers, count_groups(cache) * sizeof(GroupUse));
    reader->own_groups = heap_zeroed(buffers, count_groups(cache) * sizeof(Group));
    return reader;
}

static void add_use(GroupUse *sum, const GroupUse *use) {
    sum->list |= use->list;
    sum->grids |= use->grids;
    sum->boxes |= use->boxes;
    sum->bounded_boxes |= use->bounded_boxes;
    sum->unedited_boxes |= use->unedited_boxes;
    for (size_t i = 0; i < use->reach_count; i++) group_use_add_reach(sum, use->reaches[i]);
    sum->sample_count += use->sample_count;
    sum->sample_bits += use->sample_bits;
}

void groups_close_reader(GroupCache *cache, GroupCache *reader) {
    Heap *buffers = reader->buffers;
    for (uint32_t number = 0; number < count_groups(cache); number++) {
        Group *own = &reader->own_groups[number];
        add_use(&cache->uses[number], &reader->uses[number]);
        group_list_free(cache->objects, own);
        if (own->index) space_free(buffers, own->index);
    }
    heap_free(buffers, reader->own_groups, count_groups(cache) * sizeof(Group));
    heap_free(buffers, reader->uses, count_groups(cache) * sizeof(GroupUse));
    heap_free(buffers, reader, sizeof *reader);
}
