#include "guard_runs.h"

#include <thicket/core.h>

#include "load/guard_floor.h"
#include "support/connect.h"
#include "support/system.h"

double run_floor(GuardCase *game) {
    GuardFloor *floor = guard_floor_create(game->agents);
    game->expected = guard_floor_play(floor, game->ticks);
    double ns = (double)guard_floor_ns(floor);
    guard_floor_destroy(floor);
    return ns;
}

static bool play_world(const GuardCase *game, thk_world *world, EngineRun *run) {
    thk_workspace *workspace = thk_workspace_create();
    GuardGame *script = guard_game_create(game->agents, false);
    thk_error error = {0};
    while (script->tick < game->ticks) {
        thk_tick_input input = guard_game_input(script);
        thk_tick_output output;
        int64_t began = now_ns();
        if (thk_world_apply(world, workspace, &input, &error) != THK_OK) break;
        int64_t applied = now_ns();
        thk_world_think(world, workspace, &output);
        run->think_ns += (double)(now_ns() - applied);
        run->apply_ns += (double)(applied - began);
        guard_game_output(script, &output);
    }
    run->world_bytes = thk_world_get_stats(world).bytes;
    bool right = error.status == THK_OK ? guard_game_check(script, game->expected)
                                        : complain("ticking guard: %s", error.message);
    guard_game_destroy(script);
    thk_workspace_destroy(workspace);
    return right;
}

bool run_engine(const GuardCase *game, EngineRun *run) {
    *run = (EngineRun){0};
    thk_registry *registry = thk_registry_create();
    thk_source source = {"guard.brain", guard_brain, strlen(guard_brain)};
    thk_diagnostics diagnostics = {0};
    thk_brain *brain = thk_brain_compile(registry, &source, 1, &diagnostics);
    bool right = false;
    if (brain) {
        thk_world_def def = thk_world_def_default();
        thk_world *world = thk_world_create(brain, &def);
        right = play_world(game, world, run);
        thk_world_destroy(world);
        thk_brain_release(brain);
    } else {
        complain("compiling guard: %s", diagnostics.items[0].message);
    }
    thk_diagnostics_free(&diagnostics);
    thk_registry_destroy(registry);
    return right;
}

static bool play_remote(const GuardCase *game, thk_client *client, WireForm form, DaemonRun *run) {
    GuardGame *script = guard_game_create(game->agents, form == SNAPSHOTS);
    thk_reply reply = {0};
    while (script->tick < game->ticks) {
        thk_tick_input input = guard_game_input(script);
        int64_t began = now_ns();
        if (thk_client_tick(client, "guard", &input, &reply) != THK_OK) break;
        run->ns += (double)(now_ns() - began);
        run->request_bytes += reply.request_bytes;
        run->reply_bytes += reply.reply_bytes;
        guard_game_output(script, &reply.tick);
    }
    bool right = succeeded(&reply, "ticking guard") && guard_game_check(script, game->expected);
    guard_game_destroy(script);
    return right;
}

bool run_daemon(const GuardCase *game, const char *address, WireForm form, DaemonRun *run) {
    *run = (DaemonRun){0};
    thk_client_def def = client_def_for(address);
    def.row_replies = form == ROW_REPLY;
    thk_client *client = connect_or_complain(def);
    if (!client) return false;
    thk_reply reply;
    if (thk_client_load_brain(client, "guard", guard_brain, &reply) == THK_OK)
        thk_client_create_world(client, "guard", "guard", 1, &reply);
    bool right =
        succeeded(&reply, "creating guard's world") && play_remote(game, client, form, run);
    if (right) {
        thk_client_drop_world(client, "guard", &reply);
        right = succeeded(&reply, "dropping guard's world");
    }
    thk_client_close(client);
    return right;
}
