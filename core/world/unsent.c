#include "world/unsent.h"

#include "image/stream.h"
#include "world/claims.h"
#include "world/request.h"

void unsent_keep(Unsent *unsent, const thk_tick_output *output) {
    for (size_t i = 0; i < output->cancel.count; i++)
        PUSH_IN(&unsent->arena, unsent->cancels,
                (Record){output->cancel.agent[i], {output->cancel.ticket[i]}});
    for (size_t i = 0; i < output->claims.count; i++) {
        thk_value news = output->claims.as.items[i], of = thk_get(news, "of");
        EndedClaim claim = {thk_get(news, "agent").as.uint, thk_get(news, "entity").as.uint,
                            thk_get(news, "amount").as.uint,
                            scratch_text(&unsent->arena, of.as.text, of.count)};
        PUSH_IN(&unsent->arena, unsent->claims, claim);
    }
}

/* As with any other, there is no cancel for a ticket whose result has come, or whose agent has
 * gone. */
void unsent_deliver(Unsent *unsent, thk_workspace *workspace, const thk_tick_input *input) {
    Tick *tick = &workspace->tick;
    Records answered = {0};
    thk_value results[] = {input->succeeded, input->failed};
    for (size_t part = 0; part < COUNT_OF(results); part++) {
        for (size_t i = 0; i < part_count(results[part]); i++) {
            thk_value item = thk_item(results[part], i);
            Record ticket = {0};
            if (thk_to_uint(item.kind == THK_MAP ? thk_get(item, "ticket") : item, &ticket.id))
                PUSH_IN(tick->temporaries, answered, ticket);
        }
    }
    records_sort(answered.items, answered.count, tick->temporaries);
    for (size_t i = 0; i < unsent->cancels.count && !input->resync; i++) {
        Record cancel = unsent->cancels.items[i];
        if (!records_have(&answered, cancel.number) &&
            !records_have(&workspace->departed, cancel.id))
            PUSH(tick->outbox->cancels, cancel);
    }
    for (size_t i = 0; i < unsent->claims.count; i++) {
        EndedClaim claim = unsent->claims.items[i];
        claims_tell(tick, claim.agent, claim.entity, false, claim.amount,
                    *claim.of ? scratch_text(tick->results, claim.of, strlen(claim.of)) : NULL);
    }
    scratch_free(&unsent->arena);
    *unsent = (Unsent){0};
}

void unsent_save(Writer *writer, const Unsent *unsent) {
    write_number(writer, unsent->cancels.count);
    for (size_t i = 0; i < unsent->cancels.count; i++) {
        write_number(writer, unsent->cancels.items[i].id);
        write_number(writer, unsent->cancels.items[i].number);
    }
    write_number(writer, unsent->claims.count);
    for (size_t i = 0; i < unsent->claims.count; i++) {
        EndedClaim claim = unsent->claims.items[i];
        write_number(writer, claim.agent);
        write_number(writer, claim.entity);
        write_number(writer, claim.amount);
        write_text(writer, claim.of);
    }
}

void unsent_restore(Reader *reader, Unsent *unsent) {
    for (size_t left = read_count(reader); left; left--) {
        Record cancel = {read_number(reader)};
        cancel.number = read_number(reader);
        PUSH_IN(&unsent->arena, unsent->cancels, cancel);
    }
    for (size_t left = read_count(reader); left; left--) {
        EndedClaim claim = {read_number(reader)};
        claim.entity = read_number(reader);
        claim.amount = read_number(reader);
        const char *of = read_text(reader);
        claim.of = scratch_text(&unsent->arena, of, strlen(of));
        PUSH_IN(&unsent->arena, unsent->claims, claim);
    }
}
