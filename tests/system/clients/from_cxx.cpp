// A C++ game: prints what two sentries are told by the daemon at the given address.
#include <iostream>
#include <memory>
#include <string>
#include <thicket/client.h>
#include <vector>

int main(int, char **argv) {
    thk_client_def def = thk_client_def_default();
    def.address = argv[1];
    def.log = [](void *, const char *line) { std::cout << line << '\n'; };
    thk_error error{};
    std::unique_ptr<thk_client, decltype(&thk_client_close)> client(
        thk_client_connect(&def, &error), thk_client_close);
    if (!client) return 1;

    std::vector<uint32_t> ids{7, 8};
    std::vector<int32_t> hp{500, 10};
    thk_entry columns[] = {thk_pair("id", thk_packed(THK_U32, ids.data(), ids.size())),
                           thk_pair("hp", thk_packed(THK_I32, hp.data(), hp.size())),
                           thk_pair("tree", thk_string("sentry"))};
    thk_value update = thk_map(columns, 3);
    thk_tick_input input{};
    input.update = thk_array(&update, 1);
    thk_reply reply;
    if (thk_client_tick(client.get(), "w", &input, &reply) != THK_OK) return 1;

    const thk_starts &starts = reply.tick.start;
    for (size_t i = 0; i < starts.count; i++) {
        thk_value name = reply.tick.actions[starts.action[i]].name;
        std::cout << starts.agent[i] << ' ' << std::string(name.as.text, name.count) << '\n';
    }
}
