/* Finds how the values of an old brain's type convert to a type of the new brain. */
#include "reload/brain_edit.h"
#include "reload/renames.h"
#include "value/collection.h"

static void match_enum(BrainEdit *edit, const Declaration *old, const Declaration *new,
                       Conversion *conversion) {
    conversion->members = match_bindings(&edit->arena, &old->parameters, &new->parameters);
    for (uint32_t i = 0; i < conversion->from->member_count; i++) {
        conversion->changes |= conversion->members[i] != i;
        conversion->can_fail |= conversion->members[i] == NO_MATCH;
    }
}

static void take_on_part(Conversion *whole, const Conversion *part) {
    whole->changes |= part->changes;
    whole->can_fail |= part->can_fail;
    whole->may_hold_constants |= part->may_hold_constants;
}

static void match_record(BrainEdit *edit, const Declaration *old, const Declaration *new,
                         Conversion *conversion) {
    const Type *from = conversion->from, *to = conversion->to;
    const uint32_t *matches = match_bindings(&edit->arena, &old->fields, &new->fields);
    FieldConversion *fields = NEW_ARRAY(&edit->arena, FieldConversion, from->field_count);
    conversion->fields = fields;
    conversion->changes = from->field_count != to->field_count;
    conversion->may_hold_constants = edit->from->has_constant_collections;
    for (uint32_t i = 0; i < from->field_count; i++) {
        const TypeField *match = matches[i] == NO_MATCH ? NULL : &to->fields[matches[i]];
        const Conversion *member =
            match ? edit_conversion(edit, from->fields[i].type, match->type) : NULL;
        fields[i] = (FieldConversion){member ? match : NULL, member};
        if (member) take_on_part(conversion, member);
        /* A record that is NULL has the old defaults, which it must keep if it has been written. */
        conversion->changes |=
            !member || matches[i] != i || member->changes ||
            !values_equal(&no_entities, match->type, from->fields[i].initial, match->initial);
        conversion->can_fail |= !member;
    }
}

/* An enum or a record converts only to its own new version. */
static const Conversion *declared_conversion(BrainEdit *edit, const Type *from, const Type *to) {
    const Symbol *old = names_find(&edit->from->declared.type_symbols, from->name),
                 *new = edit_symbol(edit, old);
    if (!new || new->type != to) return NULL;
    Conversion *conversion = idmap_get_pointer(&edit->types, (uintptr_t)from);
    if (conversion) return conversion;
    conversion = NEW(&edit->arena, Conversion);
    *conversion = (Conversion){from, to};
    (from->kind == TYPE_ENUM ? match_enum : match_record)(edit, old->declaration, new->declaration,
                                                          conversion);
    idmap_put_pointer(&edit->types, &edit->heap, (uintptr_t)from, conversion);
    return conversion;
}

const Conversion *edit_conversion(BrainEdit *edit, const Type *from, const Type *to) {
    if (from->kind == TYPE_ENUM || from->kind == TYPE_RECORD)
        return declared_conversion(edit, from, to);
    bool widens = from == &int_type && to == &float_type;
    if (from->kind != to->kind && !widens) return NULL;
    Conversion *conversion = NEW(&edit->arena, Conversion);
    *conversion = (Conversion){from, to, widens,
                               .may_hold_constants =
                                   from == &string_type
                                       ? edit->from->has_constant_strings
                                       : from->is_object && edit->from->has_constant_collections};
    if (!from->element) return conversion;
    conversion->element = edit_conversion(edit, from->element, to->element);
    bool has_key = from->kind == TYPE_MAP;
    if (has_key) conversion->key = edit_conversion(edit, from->key, to->key);
    if (!conversion->element || (has_key && !conversion->key)) return NULL;
    take_on_part(conversion, conversion->element);
    if (has_key) take_on_part(conversion, conversion->key);
    return conversion;
}

/* The first enum or record in the type that has lost a member. */
static const Conversion *find_loser(const Conversion *conversion) {
    if (conversion->element)
        return find_loser(conversion->element->can_fail ? conversion->element : conversion->key);
    const Conversion *inner = NULL;
    for (size_t i = 0; conversion->fields && i < conversion->from->field_count; i++) {
        const Conversion *member = conversion->fields[i].conversion;
        if (!member) return conversion;
        if (!inner && member->can_fail) inner = member;
    }
    return inner ? find_loser(inner) : conversion;
}

const char *conversion_describe_loss(Arena *arena, const Conversion *conversion) {
    enum { MOST_NAMED = 3 };
    conversion = find_loser(conversion);
    const Type *type = conversion->from;
    const FieldConversion *fields = conversion->fields;
    const char *list = "";
    uint32_t count = 0;
    for (uint32_t i = 0; i < (fields ? type->field_count : type->member_count); i++) {
        bool is_lost = fields ? !fields[i].to : conversion->members[i] == NO_MATCH;
        if (is_lost && count++ < MOST_NAMED)
            list = scratch_format(arena, "%s%s'%s'", list, *list ? ", " : "",
                                  fields ? type->fields[i].name : type->members[i]);
    }
    if (count > MOST_NAMED)
        list = scratch_format(arena, "%s and %u more", list, count - MOST_NAMED);
    return scratch_format(arena, "the member%s %s of its %s", count == 1 ? "" : "s", list,
                          fields ? "record" : "enum");
}
