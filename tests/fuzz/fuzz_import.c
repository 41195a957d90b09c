/* The input is a behavior3 or a BehaviorTree.CPP file. */
#include <stdlib.h>

#include "exercise.h"
#include "import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *said = NULL;
    size_t said_size = 0;
    FILE *messages = open_memstream(&said, &said_size);
    char *source =
        import_files(&(thk_source){"in", (const char *)data, size}, 1, &(LeafChoices){0}, messages);
    fclose(messages);
    require(source || strstr(said, ": error: "), "a refusal says why");
    free(source);
    free(said);
    return 0;
}
