/* Maps with string and int keys hold what a plain array says that they should. */
#include "fixture.h"

enum { KEYS = 400, TICKS = 150 };

/* Many keys share their first 8 bytes, and some are the start of others. Both kinds of key ascend
 * with `number`. */
static void add_key(Text *text, bool is_string, unsigned number) {
    if (!is_string) text_add(text, "%d", (int)number - KEYS / 2);
    else
        text_add(text, "%c%s%.*s", 'a' + number / 40, number / 20 % 2 ? "zzzzzzzz" : "b",
                 (int)(number % 20), "xxxxxxxxxxxxxxxxxxxx");
}

static void assert_map_is(Fixture *fixture, bool is_string, const unsigned *values) {
    Text wanted = {0}, found = {0};
    const char *quote = is_string ? "'" : "";
    text_add(&wanted, "{");
    for (unsigned key = 0; key < KEYS; key++) {
        if (!values[key]) continue;
        text_add(&wanted, "%s%s", wanted.size > 1 ? "," : "", quote);
        add_key(&wanted, is_string, key);
        text_add(&wanted, "%s:%u", quote, values[key]);
    }
    text_add(&wanted, "}");
    text_add_value(&found, thk_get(thk_get(fixture_inspect(fixture, 0), "globals"), "sums"));
    assert_string_equal(text_of(&found), text_of(&wanted));
    text_free(&wanted);
    text_free(&found);
}

/* In each tick the game changes some keys. Then each agent adds to its key, or removes it. */
static void play(bool is_string, uint64_t random) {
    const char *type = is_string ? "string" : "int", *quote = is_string ? "'" : "";
    Text source = {0};
    text_add(&source,
             "shared sums: map<%s, int>  field key: %s  field amount: int\n"
             "tree t { if(amount < 0) { clear(sums[key]) } else { when(amount > 0) { "
             "add(sums[key], amount) } } }",
             type, type);
    Fixture fixture = fixture_open(NULL, source.bytes);
    unsigned values[KEYS] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        Text sent = {0}, rows = {0};
        unsigned one_in = tick % 3 ? 40 : 2, added[KEYS] = {0};
        for (unsigned key = 0; key < KEYS; key++) {
            if (random_below(&random, one_in)) continue;
            values[key] = random_below(&random, 3);
            text_add(&sent, "%s'", sent.size ? "," : "");
            add_key(&sent, is_string, key);
            if (values[key]) text_add(&sent, "':%u", values[key]);
            else text_add(&sent, "':null");
        }
        for (unsigned id = 0; id < KEYS; id++) {
            unsigned key = random_below(&random, KEYS);
            int amount =
                random_below(&random, tick % 2 ? 30 : 1) ? 0 : (int)random_below(&random, 4) - 1;
            text_add(&rows, "%s{'id':%u,'tree':'t','amount':%d,'key':%s", id ? "," : "", id, amount,
                     quote);
            add_key(&rows, is_string, key);
            text_add(&rows, "%s}", quote);
            if (amount < 0) values[key] = 0;
            else added[key] += (unsigned)amount;
        }
        for (unsigned key = 0; key < KEYS; key++) values[key] += added[key];
        fixture_tick(&fixture, "{'globals':{'sums':{%s}},'update':[%s]}", text_of(&sent),
                     rows.bytes);
        assert_int_equal(fixture.output.rejected_count, 0);
        if (tick % 7 == 0) fixture_save_and_restore(&fixture);
        if (tick % 11 == 0) assert_int_equal(fixture_reload(&fixture, source.bytes, NULL), THK_OK);
        assert_map_is(&fixture, is_string, values);
        text_free(&sent);
        text_free(&rows);
    }
    fixture_close(&fixture);
    text_free(&source);
}

static void string_keys(void **state) {
    (void)state;
    play(true, 1);
}

static void int_keys(void **state) {
    (void)state;
    play(false, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(string_keys), cmocka_unit_test(int_keys)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
