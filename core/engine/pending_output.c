/* Keeps, saves and delivers the output that a reload caused between two ticks. */
#include "state/pending_output.h"

#include "engine/pending_events.h"
#include "engine/request.h"
#include "engine/settle.h"
#include "state/claims.h"
#include "value/stream.h"

static char *keep_text(Heap *heap, thk_value text) {
    char *copy = heap_zeroed(heap, text.count + 1);
    if (text.count) memcpy(copy, text.as.text, text.count);
    return copy;
}

void pending_output_keep(PendingOutput *pending, thk_workspace *workspace) {
    Heap *heap = &workspace->world->heap;
    const Tick *tick = &workspace->tick;
    const IdRecords *cancels = &workspace->outbox.cancels;
    for (size_t i = 0; i < cancels->count; i++) PUSH_ON(heap, pending->cancels, cancels->items[i]);
    pending_events_keep(workspace);
    for (size_t i = 0; i < tick->claim_reports.count; i++) {
        thk_value news = tick->claim_reports.items[i], of = thk_get(news, "of");
        EndedClaim claim = {thk_get(news, "agent").as.uint, thk_get(news, "entity").as.uint,
                            thk_get(news, "amount").as.uint, keep_text(heap, of)};
        PUSH_ON(heap, pending->claims, claim);
    }
}

/* As in any tick, a ticket is not cancelled if its result has arrived or its agent has been
 * removed. */
void pending_output_deliver(PendingOutput *pending, thk_workspace *workspace,
                            const thk_tick_input *input) {
    Tick *tick = &workspace->tick;
    close_cancelled_tickets(workspace->world, tick->outbox);
    pending_events_deliver(workspace);
    IdRecords answered = {0};
    thk_value results[] = {input->succeeded, input->failed};
    for (size_t part = 0; part < COUNT_OF(results); part++) {
        for (size_t i = 0; i < part_count(results[part]); i++) {
            thk_value item = thk_item(results[part], i);
            IdRecord ticket = {0};
            if (thk_to_uint(item.kind == THK_MAP ? thk_get(item, "ticket") : item, &ticket.id))
                PUSH_IN(tick->temporaries, answered, ticket);
        }
    }
    records_sort(answered.items, answered.count, tick->temporaries);
    for (size_t i = 0; i < pending->cancels.count && !input->resync; i++) {
        IdRecord cancel = pending->cancels.items[i];
        if (!records_have(&answered, cancel.number) &&
            !records_have(&workspace->removed_ids, cancel.id))
            PUSH_ON(tick->buffers, tick->outbox->cancels, cancel);
    }
    /* The reload has closed these tickets already. */
    tick->outbox->closed_cancels = tick->outbox->cancels.count;
    for (size_t i = 0; i < pending->claims.count; i++) {
        EndedClaim claim = pending->claims.items[i];
        claims_report(tick, claim.agent, claim.entity, false, claim.amount,
                      *claim.of ? scratch_text(tick->results, claim.of, strlen(claim.of)) : NULL);
        heap_free(tick->shared.heap, claim.of, strlen(claim.of) + 1);
    }
    FREE_ON(tick->shared.heap, pending->cancels);
    FREE_ON(tick->shared.heap, pending->claims);
}

void pending_output_save(StreamWriter *writer, const PendingOutput *pending) {
    write_number(writer, pending->cancels.count);
    for (size_t i = 0; i < pending->cancels.count; i++) {
        write_number(writer, pending->cancels.items[i].id);
        write_number(writer, pending->cancels.items[i].number);
    }
    write_number(writer, pending->claims.count);
    for (size_t i = 0; i < pending->claims.count; i++) {
        EndedClaim claim = pending->claims.items[i];
        write_number(writer, claim.agent);
        write_number(writer, claim.entity);
        write_number(writer, claim.amount);
        write_text(writer, claim.of);
    }
}

void pending_output_restore(StreamReader *reader, PendingOutput *pending, Heap *heap) {
    for (size_t left = read_count(reader); left; left--) {
        IdRecord cancel = {read_number(reader)};
        cancel.number = read_number(reader);
        PUSH_ON(heap, pending->cancels, cancel);
    }
    for (size_t left = read_count(reader); left; left--) {
        EndedClaim claim = {read_number(reader)};
        claim.entity = read_number(reader);
        claim.amount = read_number(reader);
        claim.of = keep_text(heap, thk_string(read_text(reader)));
        PUSH_ON(heap, pending->claims, claim);
    }
}
