/* The client library for game servers, in C or C++. docs/client-c.md is its manual.
 *
 * A client keeps one connection, and belongs to one thread at a time. Every call copies what it
 * needs from its arguments before it returns. A failed allocation aborts. */
#ifndef THICKET_CLIENT_H
#define THICKET_CLIENT_H

#include <thicket/data.h>

#ifdef __cplusplus
extern "C" {
#endif

#define THK_DEFAULT_ADDRESS "127.0.0.1:7411"

typedef struct thk_client thk_client;

typedef struct {
    const char *address; /* "NAME:PORT", "IPV4:PORT", "[IPV6]:PORT" or "unix:PATH" */
    /* For a daemon that needs a token: the token, or the file that holds it. */
    const char *token, *token_file;
    /* TLS is used for any address but loopback and Unix sockets, unless the network is trusted, and
     * for every address if there is a `ca_file`. Its certificates are trusted in place of the
     * system's. */
    const char *ca_file;
    bool trusted_network;
    bool reconnect; /* after a lost connection, connect again and resend */
    /* Become the holder of each world that is ticked. A holder is answered before its tick is
     * durable, and sends the tick again if the daemon loses it. If false, replies wait for the
     * disk. */
    bool attach;
    bool merge_backlog;      /* the ticks that wait for one world may go as one */
    bool row_replies;        /* ask for rows, not the faster columns; both decode alike */
    int timeout_ms;          /* for each blocking call; negative waits for ever */
    size_t max_queued_bytes; /* a send is refused while unanswered requests hold more than this */
    /* Gets one line, without a newline, per rejected value, agent error and outage. The default
     * writes to standard error; NULL logs nothing. */
    void (*log)(void *context, const char *line);
    void *log_context;
} thk_client_def;

/* The outcome of one request. Its pointers last until the client next polls, waits, makes a
 * blocking call or closes; sending leaves them alone. `tick.actions` lists only the actions that
 * this tick starts or amends, so know them by name and not by index. */
typedef struct {
    void *tag;            /* as given to the send; NULL for a blocking call */
    thk_error error;      /* status THK_OK on success */
    thk_value details;    /* the daemon's whole error map (`diagnostics`, `expected`), or nil */
    thk_value result;     /* nil on an error, and for the two tick calls */
    uint64_t seq;         /* the tick's number; 0 unless this is a successful tick */
    thk_tick_output tick; /* empty unless this is a successful tick */
    bool merged;          /* this tick went as part of a later one, whose reply has the commands */
    bool resent;          /* so `exists` or `not_found` may be the work of its first sending */
    size_t request_bytes, reply_bytes; /* on the wire */
} thk_reply;

/* ---- The connection ---- */

thk_client_def thk_client_def_default(void);

/* Waits until connected. Returns NULL, with `error`, if the first attempt fails. */
thk_client *thk_client_connect(const thk_client_def *def, thk_error *error);

/* Returns at once, and connects as it is polled; requests may be sent straight away. Returns NULL,
 * with `error`, for a bad address or token file. */
thk_client *thk_client_open(const thk_client_def *def, thk_error *error);

/* Waits until the answered ticks are durable, and detaches from their worlds. It waits no longer
 * than `timeout_ms` (30 seconds if that is negative), and gives up after one second without a
 * connection. Unanswered requests may or may not run. Accepts NULL. */
void thk_client_close(thk_client *client);

/* Why the client has given up for good, or NULL while it is usable. */
const thk_error *thk_client_failure(const thk_client *client);

/* Why it has no connection at the moment and is trying again, or NULL. */
const thk_error *thk_client_outage(const thk_client *client);

/* ---- Blocking calls: each fills `reply` and returns its status ----
 * Replies to earlier sends stay queued for thk_client_poll. A timeout ends the client. */

/* Any method. `params` is a map, or nil. */
thk_status thk_client_call(thk_client *client, const char *method, thk_value params,
                           thk_reply *reply);

/* `source` is terminated text. For several files, call "brain.load". */
thk_status thk_client_load_brain(thk_client *client, const char *name, const char *source,
                                 thk_reply *reply);
thk_status thk_client_create_world(thk_client *client, const char *world, const char *brain,
                                   uint64_t seed, thk_reply *reply);
/* The same with a `planning_budget`. 0 takes the default. */
thk_status thk_client_create_world_with_budget(thk_client *client, const char *world,
                                               const char *brain, uint64_t seed,
                                               uint64_t planning_budget, thk_reply *reply);
thk_status thk_client_drop_world(thk_client *client, const char *world, thk_reply *reply);

/* Evaluates an expression on the world, and changes nothing. `agent` is NULL, or points to the id
 * of the agent as which it is evaluated. The result is {type, value}. */
thk_status thk_client_query(thk_client *client, const char *world, const char *expression,
                            const uint64_t *agent, thk_reply *reply);

/* Makes a world of an image from "world.save", however large. `brain` is the name under which the
 * saved brain is loaded, or NULL for its own. Each part of the image has the whole timeout. */
thk_status thk_client_restore_world(thk_client *client, const char *world, const char *brain,
                                    const void *image, size_t size, thk_reply *reply);

/* Ticks any world, whoever created it. The client keeps track of `seq`.
 * After THK_SEQUENCE or THK_DIVERGED, the world's ticks fail in the same way until one with
 * `resync` succeeds. After THK_REPLACED they all fail: another game server has taken the world
 * over. */
thk_status thk_client_tick(thk_client *client, const char *world, const thk_tick_input *input,
                           thk_reply *reply);

/* Numbers the world's ticks from `seq` on, and sends nothing. After a client has ended, give a new
 * one the number of the first unanswered tick and send the same input: it ticks exactly once. */
void thk_client_set_seq(thk_client *client, const char *world, uint64_t seq);

/* Waits until every earlier tick of the world is durable. Call it before the game saves itself. */
thk_status thk_client_flush(thk_client *client, const char *world, thk_reply *reply);

/* ---- Calls that never wait ----
 * Any number of requests may be in flight. Each send that returns THK_OK gets exactly one reply,
 * with the client's failure if it gives up first. One world's ticks are answered in order; other
 * replies may overtake each other, so tell them apart by `tag`. */

thk_status thk_client_send(thk_client *client, const char *method, thk_value params, void *tag,
                           thk_error *error);
thk_status thk_client_send_tick(thk_client *client, const char *world, const thk_tick_input *input,
                                void *tag, thk_error *error);
thk_status thk_client_send_flush(thk_client *client, const char *world, void *tag,
                                 thk_error *error);

/* Each send is normally written at once, which costs a system call. Between these two calls, sends
 * are collected and written many at a time: whenever a few kilobytes are ready, whenever the client
 * is polled or waited on and has no reply to give, and at the end. Batches do not nest. */
void thk_client_begin_batch(thk_client *client);
void thk_client_end_batch(thk_client *client);

/* The world's ticks are durable up to this `seq`, as far as the client has heard; 0 before it has
 * ticked the world. With a daemon that stores nothing, every answered tick counts. */
uint64_t thk_client_durable_seq(const thk_client *client, const char *world);

/* The highest ticket that the client has had from the world, or 0. Every resync carries it, so
 * that no ticket is given twice. Pass it on to a client that takes this one's place, after that
 * client has created or restored the world if it does so. Setting never lowers it. */
uint64_t thk_client_last_ticket(const thk_client *client, const char *world);
void thk_client_set_last_ticket(thk_client *client, const char *world, uint64_t ticket);

/* Writes and reads what the socket allows. True if it filled `reply`; call it until it is false. */
bool thk_client_poll(thk_client *client, thk_reply *reply);

/* Like thk_client_poll, but waits up to `timeout_ms` (negative: for ever) for a reply. False at
 * once if no request is pending. Running out of time harms nothing. */
bool thk_client_wait(thk_client *client, int timeout_ms, thk_reply *reply);

/* The number of requests whose replies have not been handed over yet. */
size_t thk_client_pending(const thk_client *client);

/* For your own poll or epoll: once thk_client_poll is false, wait until this is readable. It is
 * the same from one connection to the next, until thk_client_close. -1, with errno, if the process
 * has no descriptor left. */
int thk_client_fd(thk_client *client);

#ifdef __cplusplus
}
#endif

#endif
