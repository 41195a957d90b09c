"""A game that has Thicket's checkout inside its own CMake project."""

from harness import ROOT, CliTest
from test_docs import blocks

PAGE = ROOT / "docs/install.md"


class Subdirectory(CliTest):
    def test_the_client_links_and_the_games_settings_stay(self):
        (project,) = blocks(PAGE, "cmake")
        found = next(line for line in project.splitlines() if line.startswith("find_package"))
        added = f'add_subdirectory("{ROOT}" thicket EXCLUDE_FROM_ALL)'
        self.write("CMakeLists.txt", project.replace(found, added))
        self.write("game.c", blocks(PAGE, "c")[0])
        # These are only configured, which spares compiling the engine again.
        self.write("embedded.c", "")
        self.write("ration.c", "")
        self.finish(self.spawn("cmake", "-G", "Ninja", "-B", "out", "-DCMAKE_BUILD_TYPE="))
        self.finish(self.spawn("cmake", "--build", "out", "--target", "game"))

        cache = (self.folder / "out/CMakeCache.txt").read_text()
        self.assertIn("\nCMAKE_BUILD_TYPE:STRING=\n", cache)
        self.assertNotRegex(cache, r"\n(BUILD_TESTING|CMOCKA|CPACK_)")
        self.start_daemon()
        printed, _ = self.finish(self.spawn("out/game", self.env["THICKET_ADDRESS"]))
        self.assertEqual(printed, "agent 7: patrol\n")
