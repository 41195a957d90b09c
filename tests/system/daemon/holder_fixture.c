#include "holder_fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"

const char worker_brain[] = "field hp: int  var done: int  action work(round: int)\n"
                            "tree worker { repeat { work(done)  add(done, 1) } }";

/* ---- The daemon ---- */

typedef struct {
    char text[96];
} Path;

static Path folder_path(const Fixture *fixture, int number) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%d", fixture->root, number);
    return path;
}

void fixture_start_daemon(Fixture *fixture) {
    Path folder = folder_path(fixture, fixture->folder_in_use);
    assert_true(own_daemon_start_storing(&fixture->daemon, folder.text, 0));
    fixture->relay.daemon_port = (int)strtol(strchr(fixture->daemon.address, ':') + 1, NULL, 10);
}

void fixture_kill_daemon(Fixture *fixture) {
    fixture->relay.daemon_port = 0;
    assert_int_equal(kill(fixture->daemon.pid, SIGKILL), 0);
    int status;
    assert_int_equal(waitpid(fixture->daemon.pid, &status, 0), fixture->daemon.pid);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    fclose(fixture->daemon.log);
    fixture->daemon.pid = 0;
}

void fixture_mark_disk(Fixture *fixture) {
    pid_t daemon = fixture->daemon.pid;
    Path from = folder_path(fixture, fixture->folder_in_use);
    Path to = folder_path(fixture, ++fixture->folders);
    assert_int_equal(kill(daemon, SIGSTOP), 0);
    assert_int_equal(waitpid(daemon, NULL, WUNTRACED), daemon);
    pid_t copier = fork();
    if (copier == 0) {
        execlp("cp", "cp", "-a", "--sparse=always", from.text, to.text, NULL);
        _exit(1);
    }
    int status = -1;
    waitpid(copier, &status, 0);
    assert_int_equal(kill(daemon, SIGCONT), 0);
    assert_int_equal(status, 0);
}

void fixture_cut_power(Fixture *fixture) {
    assert_int_not_equal(fixture->folder_in_use, fixture->folders);
    fixture_kill_daemon(fixture);
    remove_folder(folder_path(fixture, fixture->folder_in_use).text);
    fixture->folder_in_use = fixture->folders;
    fixture_start_daemon(fixture);
}

/* ---- Clients ---- */

static void keep_line(void *context, const char *line) {
    Fixture *fixture = context;
    snprintf(fixture->last_log_line, sizeof fixture->last_log_line, "%s", line);
}

thk_client_def fixture_client_def(Fixture *fixture) {
    thk_client_def def = thk_client_def_default();
    def.address = fixture->relay.address.text;
    def.timeout_ms = PATIENCE_MS;
    def.log = keep_line;
    def.log_context = fixture;
    return def;
}

static thk_client *connect_with(thk_client_def def) {
    thk_error error;
    thk_client *client = thk_client_connect(&def, &error);
    if (!client) fail_msg("%s", error.message);
    return client;
}

void fixture_reconnect(Fixture *fixture, thk_client_def def) {
    thk_client_close(fixture->client);
    fixture->client = NULL;
    fixture->client = connect_with(def);
}

thk_client *fixture_connect_directly(const Fixture *fixture, bool attaches) {
    thk_client_def def = thk_client_def_default();
    def.address = fixture->daemon.address;
    def.timeout_ms = PATIENCE_MS;
    def.attach = attaches;
    def.log = NULL;
    return connect_with(def);
}

int fixture_setup(void **state) {
    static const char *const names[WORLDS] = {"w", "v", "u"};
    Fixture *fixture = *state = calloc(1, sizeof *fixture);
    if (!fixture) abort();
    snprintf(fixture->root, sizeof fixture->root, "/tmp/thicket-holder-XXXXXX");
    assert_non_null(mkdtemp(fixture->root));
    fixture->relay.withholds_durable = true;
    relay_start(&fixture->relay);
    fixture_start_daemon(fixture);
    fixture_reconnect(fixture, fixture_client_def(fixture));
    for (int i = 0; i < WORLDS; i++) {
        fixture->games[i].world = names[i];
        test_create_world(fixture->client, names[i], worker_brain);
    }
    return 0;
}

int fixture_teardown(void **state) {
    Fixture *fixture = *state;
    thk_client_close(fixture->client);
    relay_stop(&fixture->relay);
    bool is_clean = !fixture->daemon.pid || own_daemon_stop(&fixture->daemon);
    remove_folder(fixture->root);
    free(fixture);
    return is_clean ? 0 : -1;
}

/* ---- The game ---- */

void game_send(Game *game, thk_client *client) {
    uint32_t ids[WORKERS];
    int32_t hp[WORKERS];
    game->frames++;
    for (uint32_t i = 0; i < WORKERS; i++) {
        ids[i] = i;
        hp[i] = game->frames;
    }
    thk_tick_input input = {.dt = 0.25,
                            .succeeded = thk_packed(THK_U64, game->running, game->running_count),
                            .update = ARRAY(MAP(thk_pair("id", thk_packed(THK_U32, ids, WORKERS)),
                                                thk_pair("hp", thk_packed(THK_I32, hp, WORKERS)),
                                                thk_pair("tree", thk_string("worker"))))};
    assert_int_equal(thk_client_send_tick(client, game->world, &input, game, &(thk_error){0}),
                     THK_OK);
    game->results += game->running_count;
    game->running_count = 0;
}

void game_obey(const thk_reply *reply) {
    Game *game = reply->tag;
    if (reply->error.status != THK_OK) fail_msg("%s", reply->error.message);
    assert_true(++game->answered <= game->frames);
    if (reply->merged) return;
    assert_int_equal(reply->seq, ++game->ticks);
    const thk_starts *start = &reply->tick.start;
    uint64_t earlier_tickets = game->highest_ticket;
    for (size_t i = 0; i < start->count; i++) {
        assert_int_equal(start->arguments[i].as.integer, game->rounds[start->agent[i]]++);
        assert_true(start->ticket[i] > earlier_tickets && game->running_count < WORKERS);
        if (start->ticket[i] > game->highest_ticket) game->highest_ticket = start->ticket[i];
        game->running[game->running_count++] = start->ticket[i];
    }
}

void games_settle(thk_client *client) {
    while (thk_client_pending(client) > 0) {
        thk_reply reply;
        assert_true(thk_client_wait(client, PATIENCE_MS, &reply));
        game_obey(&reply);
    }
}

void game_play(Game *game, thk_client *client, int frames) {
    for (int i = 0; i < frames; i++) {
        game_send(game, client);
        games_settle(client);
    }
}

void game_check_world(const Game *game, thk_client *client) {
    uint64_t done = 0;
    for (uint64_t id = 0; id < WORKERS; id++) {
        thk_value agent = test_call(
            client, "agent.inspect",
            MAP(thk_pair("world", thk_string(game->world)), thk_pair("agent", thk_uint(id))));
        double now = 0;
        assert_true(thk_to_float(thk_get(agent, "now"), &now) && now == game->frames * 0.25);
        assert_int_equal(thk_get(thk_get(agent, "fields"), "hp").as.uint, game->frames);
        done += thk_get(thk_get(agent, "vars"), "done").as.uint;
    }
    assert_int_equal(done, game->results);
}

Game *fixture_lose_ticks(Fixture *fixture, int kept, int lost) {
    Game *game = &fixture->games[0];
    game_play(game, fixture->client, kept);
    fixture_mark_disk(fixture);
    game_play(game, fixture->client, lost);
    fixture_cut_power(fixture);
    fixture->relay.ticks = 0;
    return game;
}

thk_reply next_reply(thk_client *client) {
    thk_reply reply;
    assert_true(thk_client_wait(client, PATIENCE_MS, &reply));
    return reply;
}

thk_status game_try_frame(Game *game, thk_client *client) {
    game_send(game, client);
    return next_reply(client).error.status;
}
