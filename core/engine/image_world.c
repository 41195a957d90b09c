/* Saves and restores a whole world, section by section. */
#include "base/error.h"
#include "engine/agents.h"
#include "engine/image.h"
#include "engine/late_results.h"
#include "engine/limited_call.h"
#include "engine/pending_events.h"
#include "engine/request.h"
#include "engine/think_periods.h"
#include "engine/workspace.h"
#include "library/achieve/plan_queue.h"
#include "program/tree_shape.h"
#include "state/claims.h"
#include "state/signals.h"
#include "state/written.h"
#include "value/record.h"
#include "value/stream_objects.h"

/* An entity is saved with NO_BLOCK, or with DORMANT plus the index of its tree. Tree 0 is for
 * entities that have vars but no behaviour. */
enum { NO_BLOCK, DORMANT };

static AgentLane agent_lane_of(const thk_world *world, uint32_t slot) {
    return (AgentLane){agent_block(world, slot), agent_lane(world, slot)};
}

typedef VECTOR(AgentLane) AgentLanes;

/* Returns one list of agents per tree, each in order of id. */
static AgentLanes *group_by_tree(const thk_world *world, Arena *arena, const uint32_t *slots,
                                 size_t count) {
    AgentLanes *groups = NEW_ARRAY(arena, AgentLanes, world->brain->trees.count);
    for (size_t i = 0; i < count; i++) {
        AgentLane agent = agent_lane_of(world, slots[i]);
        if (agent.block) PUSH_IN(arena, groups[agent.block->tree->index], agent);
    }
    return groups;
}

/* ---- Saving ---- */

static const uint32_t *save_ids(StreamWriter *writer, const Entities *entities, Arena *arena) {
    IdRecords order = {0};
    RESERVE_IN(arena, order, entities->slots.count);
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        if (slot_in_use(entities, slot))
            PUSH_IN(arena, order, (IdRecord){entities->ids[slot], {slot}});
    }
    records_sort(order.items, order.count, arena);
    uint32_t *slots = TAKE_ARRAY(arena, uint32_t, order.count),
             *entity_indexes = TAKE_ARRAY(arena, uint32_t, entities->end);
    write_number(writer, order.count);
    for (uint32_t i = 0; i < order.count; i++) {
        write_number(writer, order.items[i].id - (i ? order.items[i - 1].id : 0));
        slots[i] = (uint32_t)order.items[i].number;
        entity_indexes[slots[i]] = i;
    }
    writer->entity_indexes = entity_indexes;
    return slots;
}

static void save_names(StreamWriter *writer, const thk_brain *brain, Arena *arena) {
    write_number(writer, brain->types.count);
    for (size_t i = 0; i < brain->types.count; i++) {
        const Type *type = brain->types.items[i];
        bool is_record = type->kind == TYPE_RECORD;
        size_t count = is_record ? type->field_count : type->member_count;
        write_text(writer, type->name);
        write_number(writer, count);
        for (size_t k = 0; k < count; k++)
            write_text(writer,
                       is_record ? saved_field_text(arena, &type->fields[k]) : type->members[k]);
    }
    write_number(writer, brain->trees.count - 1);
    for (size_t i = 1; i < brain->trees.count; i++) write_text(writer, brain->trees.items[i]->name);
    write_number(writer, brain->tags.count);
    for (size_t i = 0; i < brain->tags.count; i++) write_text(writer, brain->tags.items[i]);
}

static void save_entity(StreamWriter *writer, const thk_world *world, uint32_t slot) {
    const Block *block = agent_block(world, slot);
    write_number(writer, block ? DORMANT + block->tree->index : NO_BLOCK);
    for (size_t word = 0; word < tags_word_count(world->brain); word++) {
        const Cell *column = world->entities.columns[world->brain->first_tag_column + word];
        FOR_EACH_LANE (bit, column ? column[slot].bits : 0)
            write_number(writer, 1 + word * 64 + bit);
    }
    write_number(writer, 0);
}

static void image_save(StreamWriter *writer, thk_world *world, thk_workspace *workspace) {
    if (has_think_periods(world)) think_times_catch_up(world);
    workspace_begin(workspace, world);
    Arena *arena = &workspace->temporaries;
    const thk_brain *brain = world->brain;
    *writer = (StreamWriter){.entities = &world->entities, .heap = &workspace->buffers};
    uint64_t head[] = {IMAGE_FORMAT, world->def.seed,     (uint64_t)world->now,
                       world->ticks, world->tickets.next, (uint64_t)world->posts};
    for (size_t i = 0; i < COUNT_OF(head); i++) write_number(writer, head[i]);
    write_number(writer, world->def.planning_budget);
    size_t head_size = writer->bytes.count;
    save_names(writer, brain, arena);
    size_t count = world->entities.slots.count;
    const uint32_t *slots = save_ids(writer, &world->entities, arena);
    for (size_t i = 0; i < count; i++) save_entity(writer, world, slots[i]);
    variables_save(writer, world, arena, slots, count);

    const AgentLanes *groups = group_by_tree(world, arena, slots, count);
    for (size_t i = 1; i < brain->trees.count; i++) {
        write_number(writer, groups[i].count != 0);
        if (!groups[i].count) continue;
        write_number(writer, tree_shape(brain, brain->trees.items[i]));
        node_memory_save(writer, workspace, brain->trees.items[i], groups[i].items,
                         groups[i].count);
    }
    pending_output_save(writer, &world->pending_output);
    late_results_save(writer, world);
    planning_save(writer, workspace);
    pending_events_save(writer, world);
    objects_insert_table(writer, head_size);
    idmap_free(&writer->removed, writer->heap);
    scratch_reset(arena);
}

thk_image thk_world_save(thk_world *world, thk_workspace *workspace) {
    StreamWriter writer = {0};
    image_save(&writer, world, workspace);
    return (thk_image){writer.bytes.items, writer.bytes.count};
}

/* ---- Restoring ---- */

/* The brain's trees and tags, in the order in which the image names them. */
typedef struct {
    size_t tree_count, tag_count;
    const char **tree_names;
    const Tree **trees;    /* NULL for a tree that the brain lacks */
    const uint32_t **tags; /* NULL for a tag that the brain lacks */
} SavedNames;

static SavedNames read_names(StreamReader *reader, const thk_brain *brain) {
    for (size_t left = read_count(reader); left && !reader->problem; left--) {
        const char *name = read_text(reader);
        SavedType *members = NEW(reader->arena, SavedType);
        members->count = read_count(reader);
        members->names = TAKE_ARRAY(reader->arena, const char *, members->count);
        for (size_t i = 0; i < members->count; i++) members->names[i] = read_text(reader);
        if (!names_find(&reader->types, name))
            names_add(&reader->types, reader->arena, name, members);
    }
    SavedNames saved = {.tree_count = read_count(reader) + 1};
    saved.trees = TAKE_ARRAY(reader->arena, const Tree *, saved.tree_count);
    saved.tree_names = TAKE_ARRAY(reader->arena, const char *, saved.tree_count);
    saved.trees[0] = brain->trees.items[0];
    for (size_t i = 1; i < saved.tree_count; i++)
        saved.trees[i] = names_find(&brain->tree_names, saved.tree_names[i] = read_text(reader));
    saved.tag_count = read_count(reader);
    saved.tags = TAKE_ARRAY(reader->arena, const uint32_t *, saved.tag_count);
    for (size_t i = 0; i < saved.tag_count; i++)
        saved.tags[i] = names_find(&brain->tag_names, read_text(reader));
    return saved;
}

static void read_ids(StreamReader *reader, thk_world *world) {
    size_t count = read_count(reader);
    if (count > world->def.max_entities)
        count = read_fail(reader, "it has %zu entities, and the limit is %zu", count,
                          world->def.max_entities);
    uint32_t *slots = TAKE_ARRAY(reader->arena, uint32_t, count);
    reader->slots = slots;
    entities_reserve(world, count);
    for (uint64_t id = 0; reader->entity_count < count && !reader->problem;) {
        uint64_t step = read_number(reader);
        if ((reader->entity_count && !step) || __builtin_add_overflow(id, step, &id))
            read_fail(reader, "its ids are out of order");
        else slots[reader->entity_count++] = entity_create(world, id);
    }
}

static void read_entities(StreamReader *reader, thk_workspace *workspace, const SavedNames *saved) {
    thk_world *world = workspace->world;
    size_t word_count = tags_word_count(world->brain);
    uint64_t *words = TAKE_ARRAY(reader->arena, uint64_t, word_count);
    for (size_t i = 0; i < reader->entity_count && !reader->problem; i++) {
        size_t tree_number = read_below(reader, saved->tree_count + 1);
        const Tree *tree = tree_number ? saved->trees[tree_number - DORMANT] : NULL;
        if (tree) agent_assign(world, workspace, reader->slots[i], tree);
        else if (tree_number)
            read_fail(reader, "agent %llu has the tree '%s', which the brain lacks",
                      (unsigned long long)world->entities.ids[reader->slots[i]],
                      saved->tree_names[tree_number - DORMANT]);
        memset(words, 0, word_count * sizeof *words);
        for (size_t tag_number = 0; (tag_number = read_below(reader, saved->tag_count + 1));) {
            const uint32_t *tag = saved->tags[tag_number - 1];
            if (tag) words[*tag / 64] |= lane_bit(*tag % 64);
        }
        tags_assign(world, reader->slots[i], words);
    }
}

static void read_trees(StreamReader *reader, thk_workspace *workspace, const SavedNames *saved) {
    const thk_world *world = workspace->world;
    AgentLanes *groups = group_by_tree(world, reader->arena, reader->slots, reader->entity_count);
    for (size_t i = 1; i < saved->tree_count && !reader->problem; i++) {
        const Tree *tree = saved->trees[i];
        if (!read_below(reader, 2)) continue;
        if (!tree || !groups[tree->index].count ||
            read_number(reader) != tree_shape(world->brain, tree)) {
            read_fail(reader, "the tree '%s' is not the one that was saved", saved->tree_names[i]);
            return;
        }
        node_memory_restore(reader, workspace, tree, groups[tree->index].items,
                            groups[tree->index].count);
        groups[tree->index].count = 0;
    }
}

/* `world` must be empty. Returns NULL, or what is wrong with the image. */
static const char *image_restore(thk_world *world, thk_workspace *workspace, thk_image image) {
    workspace_begin(workspace, world);
    StreamReader reader = {image.bytes, image.bytes + image.size, .arena = &workspace->results,
                           .entities = &world->entities};
    reader.format = read_number(&reader);
    if (reader.format < 1 || reader.format > IMAGE_FORMAT)
        read_fail(&reader, "it has format %llu, and this version reads 1 to %d",
                  (unsigned long long)reader.format, IMAGE_FORMAT);
    world->def.seed = read_number(&reader);
    workspace->tick.now = world->now = (Time)read_below(&reader, CENTURY);
    world->ticks = read_number(&reader);
    world->tickets.first = world->tickets.next = read_below(&reader, UINT64_C(1) << 53);
    if (!world->tickets.next) read_fail(&reader, "tickets count from 1");
    world->posts = (int64_t)read_below(&reader, UINT64_C(1) << 62);
    world->def.planning_budget =
        reader.format > 1 ? read_below(&reader, THK_MOST_PLANNING_BUDGET + 1) : 0;
    if (world->def.planning_budget && world->def.planning_budget < THK_LEAST_PLANNING_BUDGET)
        read_fail(&reader, "its planning budget is too small");
    objects_begin_reading(&reader, &world->heap, &workspace->buffers);
    SavedNames saved = read_names(&reader, world->brain);
    read_ids(&reader, world);
    read_entities(&reader, workspace, &saved);
    variables_restore(&reader, world);
    world->last_think = world->now;
    if (has_think_periods(world)) entities_column(world, COLUMN_NEXT_THINK);
    read_trees(&reader, workspace, &saved);
    if (reader.format == 1) written_guess(world);
    if (!reader.problem) open_tickets_restore(&reader, world);
    pending_output_restore(&reader, &world->pending_output, &world->heap);
    late_results_restore(&reader, world);
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        world->blocks.all[i]->needs_removal_check = ~(Lanes)0;
        signals_recount(world, tick_enter_block(workspace, world->blocks.all[i]), false);
    }
    if (!reader.problem) planning_restore(&reader, workspace);
    pending_events_restore(&reader, world);
    if (reader.at != reader.end) read_fail(&reader, "it goes on after its end");
    objects_end_reading(&reader);
    return reader.problem;
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    thk_image image;
    const char *problem;
} RestoreCall;

static void restore(void *context) {
    RestoreCall *call = context;
    call->problem = image_restore(call->world, call->workspace, call->image);
}

thk_status thk_world_restore(thk_brain *brain, const thk_world_def *def, thk_workspace *workspace,
                             thk_image image, thk_world **world, thk_error *error) {
    RestoreCall call = {thk_world_create(brain, def), workspace, image};
    limited_call_begin(workspace, call.world, WORLD_MAY_CHANGE);
    thk_status status = limited_call_run(workspace, restore, &call, error);
    if (call.problem)
        status =
            error_set(error, THK_BAD_REQUEST, "the image cannot be restored: %s", call.problem);
    if (status != THK_OK) thk_world_destroy(call.world);
    *world = status == THK_OK ? call.world : NULL;
    return status;
}
