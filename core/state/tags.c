/* Sets and describes the tags of entities. */
#include "state/world.h"
#include "value/convert.h"

void tags_assign(thk_world *world, uint32_t slot, const uint64_t *words) {
    for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
        uint32_t column = world->brain->first_tag_column + word;
        uint64_t bits = words ? words[word] : 0;
        if (!bits && !world->entities.columns[column]) continue;
        Cell *cell = &entities_column(world, column)[slot];
        FOR_EACH_LANE (bit, cell->bits ^ bits)
            group_note_membership(world, word * 64 + (uint32_t)bit, slot, has_lane(bits, bit));
        cell->bits = bits;
    }
}

thk_value tags_describe(const WorldView *world, Arena *arena, uint32_t slot) {
    WireArray tags = {0};
    for (uint32_t tag = 0; tag < world->brain->tags.count; tag++) {
        if (tags_has(world, slot, tag))
            PUSH_IN(arena, tags, thk_string(world->brain->tags.items[tag]));
    }
    return wire_array(tags);
}
