/* Stores an overlay's entries, and rewrites expressions so that they read those entries. */
#include "planner/grounding/overlay.h"

#include "eval/call.h"
#include "state/dependencies.h"

const OverlayEntry *overlay_find(const Overlay *overlay, const Variable *variable, Handle owner) {
    static const OverlayEntry unknown = {.is_unknown = true};
    bool is_node_memory = variable->storage == STORAGE_BLOCK && !variable->is_brain_var;
    const OverlayEntry *found = overlay->is_detached && is_node_memory ? &unknown : NULL;
    for (size_t i = 0; i < overlay->count; i++) {
        const OverlayEntry *entry = &overlay->entries[i];
        if (entry->variable != variable) continue;
        if (entry->owner == owner) return entry;
        if (entry->owner == ANY_OWNER) found = entry;
    }
    return found;
}

Handle overlay_own_owner(const Tick *tick, unsigned lane, const Variable *variable) {
    return variable->storage == STORAGE_COLUMN
               ? entity_handle(tick->entities, tick->cursor.block->slots[lane])
               : 0;
}

/* Copies the entries, except those that an entry for `variable` and `owner` would replace. The copy
 * has room for one more. */
static OverlayEntry *copy_others(Arena *arena, Overlay *overlay, const Variable *variable,
                                 Handle owner) {
    OverlayEntry *entries = TAKE_ARRAY(arena, OverlayEntry, overlay->count + 1);
    size_t kept = 0;
    for (size_t i = 0; i < overlay->count; i++) {
        const OverlayEntry *entry = &overlay->entries[i];
        if (entry->variable != variable || (owner != ANY_OWNER && entry->owner != owner))
            entries[kept++] = *entry;
    }
    overlay->entries = entries;
    overlay->count = kept;
    return entries;
}

Overlay overlay_with(Arena *arena, const Entities *entities, Overlay overlay,
                     const Variable *variable, Handle owner, const Cell *value) {
    OverlayEntry entry = {variable, owner, !value,
                          .hash = hash_add(hash_add(!value, (uintptr_t)variable), owner)};
    if (value) {
        cells_copy(entry.value, value, variable->type->width);
        entry.hash = value_hash(entities, entry.hash, variable->type, value);
    }
    OverlayEntry *entries = copy_others(arena, &overlay, variable, owner);
    entries[overlay.count++] = entry;
    return overlay;
}

Overlay overlay_without(Arena *arena, Overlay overlay, const Variable *variable) {
    copy_others(arena, &overlay, variable, ANY_OWNER);
    return overlay;
}

uint64_t overlay_hash(const Overlay *overlay) {
    uint64_t hash = 0;
    for (size_t i = 0; i < overlay->count; i++) hash += overlay->entries[i].hash;
    return hash;
}

/* ---- Reading through an overlay ---- */

typedef struct {
    Tick *tick;
    unsigned lane;
    const Overlay *overlay;
    bool *has_read_unknown;
} Rewriter;

/* Replaces the read of a variable. The first operand is the owner, and the second is the original
 * read, which is never evaluated. A variable without an owner has the original read twice. */
typedef struct {
    Expr call;
    const Expr *operands[2];
    Rewriter rewriter;
} OverlayRead;

/* Returns NULL if there is no value. */
static const Cell *find_value(const OverlayRead *read, Handle owner) {
    const Variable *variable = read->operands[1]->variable;
    const OverlayEntry *entry = overlay_find(read->rewriter.overlay, variable, owner);
    if (!entry) return view_value(read->rewriter.tick->world, variable, handle_slot(owner));
    *read->rewriter.has_read_unknown |= entry->is_unknown;
    return entry->is_unknown ? NULL : entry->value;
}

static Values eval_read(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const OverlayRead *read = (const OverlayRead *)expr;
    Cell buffer[LANE_COUNT];
    Values owners = {buffer, lanes};
    if (read->operands[1]->operand_count) {
        owners = expr_eval_present(tick, read->operands[0], lanes, buffer);
    } else {
        FOR_EACH_LANE (lane, lanes)
            buffer[lane].entity = overlay_own_owner(tick, lane, read->operands[1]->variable);
    }
    Values values = {out, 0};
    unsigned width = expr->type->width;
    FOR_EACH_LANE (lane, owners.valid) {
        const Cell *value = find_value(read, owners.cells[lane].entity);
        if (!value) continue;
        cells_copy(&out[lane * width], value, width);
        if (expr->type == &entity_type)
            out[lane].entity = entity_if_alive(tick->entities, value->entity);
        values.valid |= lane_bit(lane);
    }
    depend_on_entities(tick, expr->type, values);
    return values;
}

/* It has an operand and reads the world, so no cache of the tick keeps a result that uses it. */
static const Function read_function = {"simulated(owner: entity, read: T) -> T",
                                       .eval = {eval_read, eval_read}, .reads_world = true,
                                       .opcode = OP_OVERLAY_READ};

static bool may_be_overlaid(const Rewriter *rewriter, const Expr *read) {
    const Overlay *overlay = rewriter->overlay;
    if (!read->operand_count)
        return overlay_find(overlay, read->variable,
                            overlay_own_owner(rewriter->tick, rewriter->lane, read->variable));
    for (size_t i = 0; i < overlay->count; i++) {
        if (overlay->entries[i].variable == read->variable) return true;
    }
    return false;
}

static const Expr *rewrite(const Rewriter *rewriter, const Expr *expr) {
    Arena *arena = rewriter->tick->temporaries;
    if (expr->kind == EXPR_VARIABLE && may_be_overlaid(rewriter, expr)) {
        OverlayRead *read = TAKE_ARRAY(arena, OverlayRead, 1);
        *read =
            (OverlayRead){*expr,
                          {expr->operand_count ? rewrite(rewriter, expr->operands[0]) : expr, expr},
                          *rewriter};
        read->call.kind = EXPR_CALL;
        read->call.function = &read_function;
        read->call.operands = read->operands;
        read->call.operand_count = COUNT_OF(read->operands);
        expr_choose_code(&read->call, ISA_PORTABLE);
        return &read->call;
    }
    Expr *copy = NULL;
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *operand = rewrite(rewriter, expr->operands[i]);
        if (operand == expr->operands[i]) continue;
        if (!copy) {
            size_t size = expr->operand_count * sizeof *expr->operands;
            copy = memcpy(TAKE_ARRAY(arena, Expr, 1), expr, sizeof *expr);
            copy->operands = memcpy(scratch_take(arena, size), expr->operands, size);
        }
        copy->operands[i] = operand;
    }
    if (copy) expr_choose_code(copy, ISA_PORTABLE);
    return copy ? copy : expr;
}

const Expr *overlay_expr(Tick *tick, unsigned lane, const Overlay *overlay, const Expr *expr,
                         bool *has_read_unknown) {
    if (!overlay->count && !overlay->is_detached) return expr;
    return rewrite(&(Rewriter){tick, lane, overlay, has_read_unknown}, expr);
}
