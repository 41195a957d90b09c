/* Matches the declarations of two brains. tree_edit.c matches their trees. */
#include "reload/brain_edit.h"

#include "program/action.h"
#include "program/action_model.h"
#include "reload/tree_edit.h"
#include "state/cooldowns.h"
#include "value/collection.h"

/* ---- Symbols ---- */

const Symbol *edit_symbol(const BrainEdit *edit, const Symbol *old) {
    return idmap_get_pointer(&edit->symbols, (uintptr_t)old);
}

static Symbols symbols_in(Arena *arena, const thk_brain *brain, NameSpace space,
                          BindingList *bindings) {
    Symbols symbols = {0};
    for (size_t i = 0; i < brain->declared.symbols.count; i++) {
        Symbol *symbol = brain->declared.symbols.items[i];
        if (name_space_of(symbol->declaration->kind) != space) continue;
        PUSH_IN(arena, symbols, symbol);
        PUSH_IN(arena, *bindings, &symbol->declaration->binding);
    }
    return symbols;
}

static void match_symbols(BrainEdit *edit, NameSpace space) {
    BindingList old_names = {0}, new_names = {0};
    Symbols old = symbols_in(&edit->arena, edit->from, space, &old_names),
            new = symbols_in(&edit->arena, edit->to, space, &new_names);
    if (!new.count) return;
    const uint32_t *matches = match_names(&edit->arena, old_names, new_names);
    for (size_t i = 0; i < old.count; i++) {
        if (matches[i] == NO_MATCH) continue;
        const Symbol *match = new.items[matches[i]];
        DeclarationKind was = old.items[i]->declaration->kind, is = match->declaration->kind;
        if (was == is || (declares_variable(was) && declares_variable(is)))
            idmap_put_pointer(&edit->symbols, &edit->heap, (uintptr_t)old.items[i], match);
    }
}

/* ---- Variables ---- */

const Variable *edit_variable(const BrainEdit *edit, const Variable *old) {
    const VariableEdit *variable = edit_of_variable(edit, old);
    return variable ? variable->to : NULL;
}

Loss *edit_add_loss(BrainEdit *edit, const char *name, const char *cause, const char *advice) {
    Loss *loss = NEW(&edit->arena, Loss);
    loss->name = name;
    loss->cause = cause;
    loss->advice = advice;
    loss->unit = "value";
    loss->is_permitted = edit->discards_all || names_find(&edit->discards, name);
    PUSH_IN(&edit->arena, edit->losses, loss);
    return loss;
}

const char *advice_to_rename(BrainEdit *edit, const char *name) {
    return scratch_format(&edit->arena, "add 'was %s' to its new declaration", name);
}

static bool is_narrower(const Variable *from, const Variable *to, bool changes) {
    if (!to->has_min && !to->has_max) return false;
    const Type *type = variable_number_type(to);
    return changes ||
           (to->has_min && (!from->has_min || number_is_less(type, from->min, to->min))) ||
           (to->has_max && (!from->has_max || number_is_less(type, to->max, from->max)));
}

/* Constants that share their parts can be too large to compare. They count as different. */
static bool has_same_default(const Variable *from, const Variable *to) {
    const Type *type = from->type;
    return (!type->is_object ||
            object_deep_size(type, from->initial->object, FUEL_PER_THINK) <= FUEL_PER_THINK) &&
           values_equal(&no_entities, type, from->initial, to->initial);
}

/* `to` is the variable's new declaration, or NULL. */
static Loss *add_variable_loss(BrainEdit *brain, const VariableEdit *edit, const Variable *to,
                               const char *name) {
    Arena *arena = &brain->arena;
    if (!to)
        return edit_add_loss(brain, name, "is no longer declared", advice_to_rename(brain, name));
    if (to->storage != edit->from->storage)
        return edit_add_loss(brain, name, "is now another kind of variable", "keep its kind");
    if (!edit->to)
        return edit_add_loss(brain, name,
                             scratch_format(arena, "is now of type %s", to->type->name),
                             scratch_format(arena, "keep the type %s", edit->from->type->name));
    const char *range = to->has_min || to->has_max
                            ? scratch_format(arena, "the range %s", variable_range_text(to, arena))
                            : NULL;
    if (!edit->conversion->can_fail)
        return edit_add_loss(brain, name, scratch_format(arena, "now has %s", range),
                             "widen the range");
    return edit_add_loss(brain, name,
                         scratch_format(arena, "has lost %s%s%s",
                                        conversion_describe_loss(arena, edit->conversion),
                                        range ? ", or now has " : "", range ? range : ""),
                         "keep the member, or rename it with 'was'");
}

VariableEdit *edit_add_variable(BrainEdit *brain, const Variable *from, const Variable *to,
                                const char *loss_name) {
    VariableEdit *edit = NEW(&brain->arena, VariableEdit);
    *edit = (VariableEdit){from};
    if (to && to->storage == from->storage)
        edit->conversion = edit_conversion(brain, from->type, to->type);
    if (edit->conversion) {
        bool changes = edit->conversion->changes;
        edit->to = to;
        edit->checks_values = edit->conversion->can_fail || is_narrower(from, to, changes);
        /* A default that is an object is a constant of the old brain, so it is always replaced. */
        edit->resets_unwritten =
            variable_is_declared(from) &&
            (changes || memcmp(from->initial, to->initial, from->type->width * sizeof(Cell)) != 0);
        edit->keeps_old_default = brain->has_first_rules && edit->resets_unwritten &&
                                  (changes || !has_same_default(from, to));
    }
    if (loss_name && (!edit->to || edit->checks_values)) {
        edit->loss = add_variable_loss(brain, edit, to, loss_name);
        /* A variable that is renamed too may be discarded by either name. */
        edit->loss->is_permitted |= to && names_find(&brain->discards, to->name);
    }
    if (from->role != ROLE_MEMORY)
        idmap_put_pointer(&brain->variables, &brain->heap, (uintptr_t)from, edit);
    return edit;
}

/* A `shared` has one variable on the world, and another on the entities. */
static const Variable *variable_like(const Symbol *symbol, const Variable *old) {
    if (!symbol) return NULL;
    return symbol->on_entity && old->storage == STORAGE_COLUMN ? symbol->on_entity
                                                               : symbol->variable;
}

/* ---- Signals ---- */

/* A parameter is matched by its name or its `was`, or else by its position and its type. */
static const uint32_t *match_parameters(BrainEdit *edit, const Symbol *old, const Symbol *new) {
    uint32_t *matches =
        match_bindings(&edit->arena, &old->declaration->parameters, &new->declaration->parameters);
    const Signal *from = old->signal, *to = new->signal;
    bool *is_taken = NEW_ARRAY(&edit->arena, bool, to->parameter_count);
    for (size_t i = 0; i < from->parameter_count; i++) {
        if (matches[i] != NO_MATCH) is_taken[matches[i]] = true;
    }
    for (uint32_t i = 0; i < from->parameter_count && i < to->parameter_count; i++) {
        const Type *was = from->parameters[i]->type, *is = to->parameters[i]->type;
        if (matches[i] == NO_MATCH && !is_taken[i] && !edit->has_first_rules &&
            was->kind == is->kind && edit_conversion(edit, was, is))
            matches[i] = i;
    }
    return matches;
}

/* Signals wait only for a moment, so a refusal would depend on luck. Their loss is only reported.
 * The loss is not the VariableEdit's, since that is for written values. */
static void add_signal_loss(BrainEdit *edit, const Variable *old, Loss *loss, const char *unit) {
    loss->is_permitted = true;
    loss->unit = unit;
    idmap_put_pointer(&edit->signal_losses, &edit->heap, (uintptr_t)old, loss);
    edit->has_same_signals = false;
}

/* `new` may be NULL. */
static void match_signal(BrainEdit *edit, const Symbol *old, const Symbol *new) {
    const Signal *from = old->signal;
    if (!new) {
        add_signal_loss(edit, from->count,
                        edit_add_loss(edit, from->name, "is no longer declared",
                                      advice_to_rename(edit, from->name)),
                        "signal");
        return;
    }
    const Signal *to = new->signal;
    const uint32_t *matches = match_parameters(edit, old, new);
    edit_add_variable(edit, from->count, to->count, NULL);
    if (from->keep) {
        edit_add_variable(edit, from->since, to->since, NULL);
        edit_add_variable(edit, from->dropped, to->dropped, NULL);
        edit_add_variable(edit, from->handled, to->handled, NULL);
    }
    edit->has_same_signals &=
        from->parameter_count == to->parameter_count && !from->keep == !to->keep;
    for (size_t i = 0; i < from->parameter_count; i++) {
        const Variable *list = matches[i] == NO_MATCH ? NULL : to->lists[matches[i]];
        const VariableEdit *moved = edit_add_variable(edit, from->lists[i], list, NULL);
        if (moved->to && !moved->checks_values) continue;
        const char *name =
            scratch_format(&edit->arena, "%s.%s", from->name, from->parameters[i]->name);
        Loss *loss = add_variable_loss(edit, moved, list, name);
        if (!list) loss->advice = advice_to_rename(edit, from->parameters[i]->name);
        add_signal_loss(edit, from->lists[i], loss, "value");
    }
}

void edit_count_lost_signals(const BrainEdit *edit, const Signal *old, const Cell *const *lists,
                             size_t count, Converter *converter) {
    Loss *whole = idmap_get_pointer(&edit->signal_losses, (uintptr_t)old->count);
    if (whole) loss_add(converter, whole, count);
    for (size_t i = 0; i < old->parameter_count; i++) {
        Loss *loss = idmap_get_pointer(&edit->signal_losses, (uintptr_t)old->lists[i]);
        if (loss && values_unfit(converter, edit_of_variable(edit, old->lists[i]), lists[i], 1))
            loss_add(converter, loss, count);
    }
}

/* ---- All declarations ---- */

static void match_declaration(BrainEdit *edit, const Symbol *old) {
    const Symbol *new = edit_symbol(edit, old);
    const char *name = old->declaration->binding.name;
    DeclarationKind kind = old->declaration->kind;
    if (declares_variable(kind)) {
        edit_add_variable(edit, old->variable, variable_like(new, old->variable), name);
        if (old->on_entity)
            edit_add_variable(edit, old->on_entity, variable_like(new, old->on_entity), name);
    } else if (kind == DECLARE_TAG) {
        edit->tags[old->tag] = new ? new->tag : NO_MATCH;
        edit->has_same_tags &= edit->tags[old->tag] == old->tag;
        if (!new)
            edit->tag_losses[old->tag] =
                edit_add_loss(edit, name, "is no longer declared", advice_to_rename(edit, name));
    } else if (kind == DECLARE_ACTION || kind == DECLARE_EVENT) {
        edit->actions[((const Action *)old->action)->index] =
            new ? ((const Action *)new->action)->index : NO_MATCH;
    } else if (kind == DECLARE_SIGNAL) {
        match_signal(edit, old, new);
    } else if (kind == DECLARE_ROLE && new && old->role->avoided) {
        edit_add_variable(edit, old->role->avoided, new->role->avoided, NULL);
        if (old->role->failure_places)
            edit_add_variable(edit, old->role->failure_places, new->role->failure_places, NULL);
    }
}

static void match_pools(BrainEdit *edit) {
    for (size_t i = 0; i < edit->from->pools.count; i++) {
        const Pool *old = edit->from->pools.items[i];
        const Symbol *field =
            old->field
                ? edit_symbol(edit, names_find(&edit->from->declared.values, old->field->name))
                : NULL;
        for (size_t k = 0; k < edit->to->pools.count && (field || !old->field); k++) {
            const Pool *new = edit->to->pools.items[k];
            if (new->is_amount != old->is_amount || new->field != (field ? field->variable : NULL))
                continue;
            edit_add_variable(edit, old->by_agents, new->by_agents, NULL);
            edit_add_variable(edit, old->by_game, new->by_game, NULL);
        }
    }
}

static void match_cooldowns(BrainEdit *edit) {
    for (size_t i = 0; i < edit->from->cooldowns.count; i++) {
        const Variable *old = edit->from->cooldowns.items[i];
        const Type *keys = old->type->key;
        if (keys != &string_type) {
            const Symbol *new =
                edit_symbol(edit, names_find(&edit->from->declared.type_symbols, keys->name));
            keys = new ? new->type : NULL;
        }
        edit_add_variable(edit, old, cooldowns_find(edit->to, keys), NULL);
    }
}

/* Lists an edit for each of the variables. Those without a match are dropped. */
static VariableEdits list_edits(BrainEdit *edit, const Variables *variables) {
    VariableEdits edits = {0};
    uint32_t first_tags = edit->from->first_tag_column;
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *old = variables->items[i];
        bool holds_tags = old->storage == STORAGE_COLUMN && old->offset >= first_tags &&
                          old->offset < first_tags + (edit->from->tags.count + 63) / 64;
        if (holds_tags) continue;
        const VariableEdit *known = edit_of_variable(edit, old);
        PUSH_IN(&edit->arena, edits, known ? known : edit_add_variable(edit, old, NULL, NULL));
    }
    return edits;
}

static void match_declarations(BrainEdit *edit) {
    const thk_brain *from = edit->from, *to = edit->to;
    const Symbols *symbols = &from->declared.symbols;
    for (NameSpace space = 0; space < NAME_SPACE_COUNT; space++) match_symbols(edit, space);
    edit->tags = TAKE_ARRAY(&edit->arena, uint32_t, from->tags.count);
    edit->tag_losses = NEW_ARRAY(&edit->arena, Loss *, from->tags.count);
    edit->actions = TAKE_ARRAY(&edit->arena, uint32_t, from->actions.count);
    edit->has_same_tags = from->tags.count == to->tags.count;
    edit->has_same_signals = true;
    for (size_t i = 0; i < symbols->count; i++) match_declaration(edit, symbols->items[i]);
    for (size_t i = 0; i <= COLUMN_RANGES; i++)
        edit_add_variable(edit, from->columns.items[i], to->columns.items[i], NULL);
    edit_add_variable(edit, from->vars.items[CELL_DRAWS], to->vars.items[CELL_DRAWS], NULL);
    match_pools(edit);
    match_cooldowns(edit);
    edit->columns = list_edits(edit, &from->columns);
    edit->globals = list_edits(edit, &from->globals);
    edit->vars = list_edits(edit, &from->vars);
}

/* ---- The whole ---- */

thk_reload *thk_reload_create(thk_brain *from, thk_brain *to, const thk_reload_def *def) {
    BrainEdit *edit = memory_zeroed(sizeof *edit);
    edit->from = thk_brain_retain(from);
    edit->to = thk_brain_retain(to);
    edit->has_first_rules = def->has_first_rules;
    edit->discards_all = def->discards_all || def->has_first_rules;
    for (size_t i = 0; def->discard.kind == THK_ARRAY && i < def->discard.count; i++) {
        thk_value name = def->discard.as.items[i];
        if (name.kind != THK_TEXT || !name.count || name.count > 2 * MAX_NAME_BYTES + 1) continue;
        const char *text = scratch_text(&edit->arena, name.as.text, name.count);
        if (!names_find(&edit->discards, text))
            names_add(&edit->discards, &edit->arena, text, edit);
    }
    match_declarations(edit);
    edit_trees(edit);
    return edit;
}

void thk_reload_destroy(thk_reload *reload) {
    if (!reload) return;
    thk_brain_release(reload->from);
    thk_brain_release(reload->to);
    heap_free_all(&reload->heap);
    scratch_free(&reload->arena);
    free(reload);
}
