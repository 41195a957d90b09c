/* The input is a domain and then a problem, which starts at the last "(define". */
#include <stdlib.h>

#include "exercise.h"
#include "pddl/pddl.h"

static size_t problem_start(const char *text, size_t size) {
    static const char opening[] = "(define";
    for (size_t end = size; end >= strlen(opening); end--) {
        size_t start = end - strlen(opening);
        if (memcmp(text + start, opening, strlen(opening)) == 0) return start;
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    size_t split = problem_start(text, size);
    thk_source domain = {"domain", text, split}, problem = {"problem", text + split, size - split};
    PddlBrain translated;
    PddlError error = {""};
    if (!pddl_translate(&domain, &problem, &translated, &error)) {
        require(error.text[0], "a refusal says why");
        return 0;
    }
    thk_brain_release(compile_text(translated.source, strlen(translated.source)));
    free(translated.source);
    free(translated.goal);
    return 0;
}
