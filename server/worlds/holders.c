#include "worlds/holders.h"

#include <inttypes.h>
#include <replay/bytes.h>
#include <thicket/wire/rpc.h>
#include <utlist.h>

#include "worlds/service.h"

enum {
    SYNC_PERIOD_MS = 100,
    /* Early replies stop when this much is not durable, since the holder must keep all of it. */
    MOST_UNDURABLE_MS = 60 * 1000,
    MOST_UNDURABLE_BYTES = 256 * MIB
};

#define SECOND_NS UINT64_C(1000000000)

struct WorldWriter {
    World *world;
    WriterClient *client;
    /* These belong to the world's mailbox. */
    enum { HAS_NOT_WRITTEN, HAS_TICKED, HAS_ATTACHED } role;
    uint64_t epoch;           /* the world's, when it last did that */
    bool gets_notices;        /* belongs to the loop; its last tick was the holder's */
    WorldWriter *prev, *next; /* of the same world */
    WorldWriter *client_prev, *client_next; /* of the same client */
};

static bool is_holder(const World *world, const WorldWriter *writer) {
    return writer && writer->role == HAS_ATTACHED && writer->epoch == world->holder.epoch &&
           world->holder.name.size > 0;
}

/* ---- Writers ---- */

WorldWriter *holders_find_writer(World *world, WriterClient *client) {
    WorldWriter *writer;
    DL_SEARCH_SCALAR(world->holder.writers, writer, client, client);
    if (writer) return writer;
    writer = thk_wire_allocate(sizeof *writer);
    *writer = (WorldWriter){world, client};
    DL_APPEND(world->holder.writers, writer);
    DL_APPEND2(client->writers, writer, client_prev, client_next);
    return writer;
}

static void free_writer(WorldWriter *writer) {
    atomic_compare_exchange_strong(&writer->world->holder.connected, &(WorldWriter *){writer},
                                   NULL);
    DL_DELETE(writer->world->holder.writers, writer);
    DL_DELETE2(writer->client->writers, writer, client_prev, client_next);
    free(writer);
}

void holders_forget_client(WriterClient *client) {
    WorldWriter *writer, *following;
    DL_FOREACH_SAFE2(client->writers, writer, following, client_next) free_writer(writer);
}

static thk_status refuse_as_replaced(const World *world, thk_error *error) {
    return thk_wire_fail(error, THK_REPLACED, "another game has taken world %s over",
                         thk_wire_show(world->name).text);
}

thk_status holders_check_writer(const World *world, const WorldWriter *writer, TickIdentity tick,
                                thk_error *error) {
    const HolderState *holder = &world->holder;
    /* A tick without a number, from a connection that never attached, comes from a tool. */
    if (writer->role != HAS_ATTACHED && tick.seq == 0 && !tick.resync) return THK_OK;
    if (writer->role != HAS_NOT_WRITTEN && writer->epoch != holder->epoch)
        return refuse_as_replaced(world, error);
    if (writer->role == HAS_ATTACHED || tick.resync || !holder->connected) return THK_OK;
    return thk_wire_fail(error, THK_SEQUENCE,
                         "world %s has a holder, so only a resync or an attach can take it over",
                         thk_wire_show(world->name).text);
}

/* ---- Holds ---- */

void holders_restore(Service *service, World *world, StoredHolder stored) {
    HolderState *holder = &world->holder;
    holder->epoch = stored.epoch;
    copy_bytes(&holder->name, stored.name);
    holder->barrier = service->store->committed;
    holder->awaited_seq = UINT64_MAX;
    if (holder->name.size > 0 && !service->store->was_settled)
        holder->held_until = uv_hrtime() + service->config.limits.hold_seconds * SECOND_NS;
}

static uint64_t hold_left_ns(const World *world) {
    uint64_t until = world->holder.held_until, now = until ? uv_hrtime() : 0;
    return until > now ? until - now : 0;
}

bool holders_is_any_held(const Service *service) {
    for (const World *world = service->catalog.worlds; world; world = world->hh.next) {
        if (hold_left_ns(world) > 0) return true;
    }
    return false;
}

thk_status holders_check_hold(const World *world, const WorldWriter *writer, thk_error *error) {
    uint64_t left = hold_left_ns(world);
    if (left == 0 || is_holder(world, writer)) return THK_OK;
    return thk_wire_fail(error, THK_IN_USE,
                         "after a crash, world %s waits for its holder to send its last ticks "
                         "again, for up to %" PRIu64 " more seconds; a resync or a new holder "
                         "ends the wait",
                         thk_wire_show(world->name).text, left / SECOND_NS + 1);
}

/* ---- Changing hands ---- */

static thk_status change_holder(Service *service, World *world, StoredHolder next,
                                thk_error *error) {
    HolderState *holder = &world->holder;
    Store *store = service->store;
    /* Only a holder remembers an epoch beyond its connection. */
    bool must_last = store->persistence && (next.name.count > 0 || holder->name.size > 0);
    if (must_last && store->persistence->set_holder(store, world->id, next, error))
        return error->status;
    holder->epoch = next.epoch;
    copy_bytes(&holder->name, next.name);
    holder->held_until = 0;
    holder->is_new = false;
    holder->connected = NULL;
    return THK_OK;
}

thk_status holders_prepare_resync(Service *service, World *world, WorldWriter *writer,
                                  thk_error *error) {
    if (is_holder(world, writer)) return THK_OK;
    return change_holder(service, world, (StoredHolder){world->holder.epoch + 1}, error);
}

thk_status holders_attach(Service *service, World *world, WorldWriter *writer,
                          const thk_params *params, thk_error *error) {
    HolderState *holder = &world->holder;
    if (!thk_wire_same_text(params->holder, bytes_of(holder->name))) {
        /* In a folder from a backup, the stored holder may be older than the one that asks. */
        bool has_new_holder = holder->name.size > 0 && holder->is_new;
        if (params->epoch && (holder->epoch > params->epoch || has_new_holder))
            return refuse_as_replaced(world, error);
        uint64_t epoch = holder->epoch < params->epoch ? params->epoch : holder->epoch + 1;
        if (change_holder(service, world, (StoredHolder){epoch, params->holder}, error))
            return error->status;
    }
    holder->is_new |= params->epoch == 0;
    holder->connected = writer;
    holder->awaited_seq = params->answered;
    if (params->answered < world->head.next_seq) holder->held_until = 0;
    writer->role = HAS_ATTACHED;
    writer->epoch = holder->epoch;
    return THK_OK;
}

thk_status holders_detach(Service *service, World *world, WorldWriter *writer, thk_error *error) {
    if (!is_holder(world, writer)) return THK_OK;
    if (change_holder(service, world, (StoredHolder){world->holder.epoch}, error))
        return error->status;
    writer->role = HAS_TICKED;
    return THK_OK;
}

/* ---- Early replies ---- */

static void stop_tracking(Holders *holders, World *world) {
    if (world->holder.has_undurable)
        DL_DELETE2(holders->undurable, world, holder.prev, holder.next);
    world->holder.has_undurable = false;
}

static void send_notices(const World *world, TickCommit durable) {
    for (WorldWriter *writer = world->holder.writers; writer; writer = writer->next) {
        if (!writer->gets_notices) continue;
        thk_buffer message = {0};
        thk_pack_durable(&message, world->name, durable.seq, durable.chain);
        writer->client->notify(writer->client, message);
    }
}

/* Tells holders what the last period's sync has covered, and starts this period's. */
static void on_period(uv_timer_t *timer) {
    Service *service = timer->data;
    uint64_t durable = service->durability.durable;
    World *world, *following;
    DL_FOREACH_SAFE2(service->holders.undurable, world, following, holder.next) {
        HolderState *holder = &world->holder;
        if (holder->latest.commit <= durable) {
            send_notices(world, holder->latest);
            stop_tracking(&service->holders, world);
        } else if (holder->syncing.commit <= durable) {
            if (holder->syncing.commit > 0) send_notices(world, holder->syncing);
            holder->syncing = holder->latest;
            holder->syncing_since = uv_now(timer->loop);
        }
    }
    if (service->holders.undurable)
        durability_request(&service->durability, service->store->committed);
    else uv_timer_stop(timer);
}

static void track_tick(Service *service, World *world) {
    Holders *holders = &service->holders;
    HolderState *holder = &world->holder;
    holder->latest =
        (TickCommit){service->store->committed, world->head.next_seq - 1, world->head.chain};
    if (holder->has_undurable) return;
    holder->has_undurable = true;
    holder->syncing = (TickCommit){0};
    holder->syncing_since = uv_now(holders->timer.loop);
    DL_APPEND2(holders->undurable, world, holder.prev, holder.next);
    if (!uv_is_active((uv_handle_t *)&holders->timer))
        uv_timer_start(&holders->timer, on_period, SYNC_PERIOD_MS, SYNC_PERIOD_MS);
}

uint64_t holders_add_barrier(Service *service, World *world) {
    return world->holder.barrier = service->store->committed;
}

uint64_t holders_note_tick(Service *service, World *world, WorldWriter *writer, TickIdentity tick) {
    HolderState *holder = &world->holder;
    bool is_holders = is_holder(world, writer);
    if (tick.resync || (is_holders && tick.seq >= holder->awaited_seq)) holder->held_until = 0;
    if (tick.resync)
        stop_tracking(&service->holders, world); /* its reply says more than a notice */
    if (!is_holders && tick.seq != 0) {
        writer->role = HAS_TICKED;
        writer->epoch = holder->epoch;
    }
    if (!is_holders || tick.resync || tick.seq == 0 || !service->store->persistence)
        return holders_add_barrier(service, world);

    if (!writer->gets_notices) {
        for (WorldWriter *other = holder->writers; other; other = other->next)
            other->gets_notices = other == writer;
    }
    track_tick(service, world);
    bool is_far_ahead =
        service->store->unsynced_bytes > MOST_UNDURABLE_BYTES ||
        uv_now(service->holders.timer.loop) - holder->syncing_since > MOST_UNDURABLE_MS;
    return is_far_ahead ? holders_add_barrier(service, world) : holder->barrier;
}

/* The holder keeps a resent tick until a notice covers it, as it does a new one. */
uint64_t holders_note_resend(Service *service, World *world, WorldWriter *writer,
                             TickIdentity tick) {
    if (tick.seq + 1 == world->head.next_seq)
        return holders_note_tick(service, world, writer, tick);
    return holders_add_barrier(service, world);
}

void holders_disconnect_all(Service *service) {
    thk_error why;
    thk_wire_fail(&why, THK_STORAGE, "a sync has failed, so its last ticks may not be durable");
    World *world, *following;
    DL_FOREACH_SAFE2(service->holders.undurable, world, following, holder.next) {
        for (WorldWriter *writer = world->holder.writers; writer; writer = writer->next) {
            if (writer->gets_notices) writer->client->disconnect(writer->client, &why);
        }
        stop_tracking(&service->holders, world);
    }
}

void holders_forget_world(Service *service, World *world) {
    stop_tracking(&service->holders, world);
    WorldWriter *writer, *following;
    DL_FOREACH_SAFE(world->holder.writers, writer, following) free_writer(writer);
}

void holders_open(Service *service, uv_loop_t *loop) {
    uv_timer_init(loop, &service->holders.timer);
    service->holders.timer.data = service;
}

void holders_close(Service *service) { uv_close((uv_handle_t *)&service->holders.timer, NULL); }
