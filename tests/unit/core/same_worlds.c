/* The comparisons of same_worlds.h. */
#include "same_worlds.h"

#include <string.h>
#include <thicket/replay.h>

static void assert_same_bytes(const void *a, size_t a_size, const void *b, size_t b_size) {
    assert_int_equal(a_size, b_size);
    assert_true(!a_size || memcmp(a, b, a_size) == 0);
}

static void add_starts(Text *text, const thk_starts *starts) {
    for (size_t i = 0; i < starts->count; i++)
        text_add(text, " %d:%d:%u", (int)starts->agent[i], (int)starts->ticket[i],
                 starts->action[i]);
    text_add_value(text, thk_array(starts->arguments, starts->argument_count));
}

static Text describe_output(const thk_tick_output *output) {
    Text text = {0};
    for (size_t i = 0; i < output->cancel.count; i++)
        text_add(&text, " %d:%d", (int)output->cancel.agent[i], (int)output->cancel.ticket[i]);
    add_starts(&text, &output->start);
    add_starts(&text, &output->amend);
    text_add_value(&text, output->claims);
    for (size_t i = 0; i < output->error_count; i++) {
        text_add(&text, " %d:%u", (int)output->errors[i].agent, output->errors[i].line);
        text_add_value(&text, output->errors[i].message);
    }
    text_add(&text, " %zu %zu", output->errors_omitted, output->rejected_count);
    return text;
}

void assert_same_tick(const Fixture *a, const Fixture *b) {
    Text first = describe_output(&a->output), second = describe_output(&b->output);
    assert_string_equal(text_of(&first), text_of(&second));
    text_free(&first);
    text_free(&second);
    thk_value log = thk_workspace_search_log(a->workspace),
              other = thk_workspace_search_log(b->workspace);
    assert_same_bytes(log.as.text, log.count, other.as.text, other.count);
    assert_int_equal(thk_world_get_stats(a->world).planning_work,
                     thk_world_get_stats(b->world).planning_work);
}

void assert_same_image(const Fixture *a, const Fixture *b) {
    thk_image first = thk_world_save(a->world, a->workspace),
              second = thk_world_save(b->world, b->workspace);
    assert_same_bytes(first.bytes, first.size, second.bytes, second.size);
    free((void *)first.bytes);
    free((void *)second.bytes);
}
