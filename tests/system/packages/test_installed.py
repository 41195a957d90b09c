"""Installs the build outside the checkout, and follows docs/install.md on what is installed."""

import gzip
import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, PATIENCE, ROOT, CliTest
from test_docs import blocks

BUILD = BIN.parent
PAGE = ROOT / "docs/install.md"


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def block_with(language, text):
    (block,) = (block for block in blocks(PAGE, language) if text in block)
    return block


class Installed:
    """What holds however it was installed. `install` fills a folder, and gives the prefix."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = cls.install(Path(folder.name))
        (pkgconfig,) = cls.prefix.rglob("pkgconfig")
        cls.libdir = pkgconfig.parent

    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{self.prefix}/bin{os.pathsep}{os.environ['PATH']}"
        self.env["PKG_CONFIG_PATH"] = str(self.libdir / "pkgconfig")
        self.env["CMAKE_PREFIX_PATH"] = str(self.prefix)
        self.write("game.c", block_with("c", "thicket/client.h"))
        self.write("embedded.c", block_with("c", "thicket/core.h"))
        self.write("ration.c", blocks(ROOT / "docs/plugins.md", "c")[0])

    def shell(self, script):
        return self.finish(self.spawn("sh", "-ec", script))[0]

    def assert_programs_work(self, folder):
        self.start_daemon("--plugin", f"{folder}/ration.so")
        self.assertEqual(self.call("hello")["plugins"], ["ration"])
        self.assertEqual(self.shell(f"{folder}/game $THICKET_ADDRESS"), "agent 7: patrol\n")
        self.assertEqual(self.shell(f"{folder}/embedded"), "agent 7: patrol\n")

    def unit(self):
        return self.prefix / "lib/systemd/system/thicketd.service"

    def test_the_demo_plays_as_the_built_one_does(self):
        arguments = "demo", "--ticks", "50", "--trace"
        self.assertEqual(self.thicket(*arguments)[0], run(BIN / "thicket", *arguments))

    def test_pkg_config(self):
        self.shell(block_with("sh", "cc game.c"))
        self.env["LD_LIBRARY_PATH"] = str(self.libdir)
        self.assert_programs_work(".")

    def test_find_package(self):
        self.write("CMakeLists.txt", block_with("cmake", "find_package"))
        self.shell("cmake -G Ninja -B out && cmake --build out")
        self.assert_programs_work("out")

    def test_programs_and_libraries_are_hardened(self):
        programs = [self.prefix / "bin" / name for name in ("thicket", "thicketd")]
        shared, static = (
            [self.libdir / f"libthicket-{name}.{suffix}" for name in ("client", "core")]
            for suffix in ("so", "a")
        )
        for file in *programs, *shared, *static:
            with self.subTest(file.name):
                elf = run("readelf", "--wide", "--segments", "--dynamic", "--symbols", file)
                marks = ["__stack_chk_fail", r"__\w*printf_chk"]
                if file not in static:
                    marks += ["GNU_RELRO", "BIND_NOW", r"GNU_STACK .* RW "]
                if file in programs:
                    marks += [r"FLAGS_1.* PIE"]
                self.assertEqual([mark for mark in marks if not re.search(mark, elf)], [])

    def test_no_build_file_names_the_checkout(self):
        search = self.spawn("grep", "-rIlF", "-e", f"{ROOT}/", "-e", f"{BUILD}/", self.libdir)
        self.finish(search, status=1)


class FromTheDeb(Installed, CliTest):
    @classmethod
    def install(cls, folder):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
        (cls.deb,) = folder.glob("thicket_*.deb")
        run("dpkg-deb", "--extract", cls.deb, folder / "root")
        return folder / "root/usr"

    def test_it_depends_on_what_the_programs_link(self):
        depends = run("dpkg-deb", "--field", self.deb, "Depends")
        for library in (
            "libuv",
            "libssl",
            "libsqlite3",
            "libutf8proc",
            "libexpat",
            "libcsv",
            "libicu",
        ):
            self.assertIn(library, depends)

    def test_the_unit_names_the_final_path(self):
        self.assertIn('\nExecStart="/usr/bin/thicketd" ', self.unit().read_text())


class FromCMakeInstall(Installed, CliTest):
    @classmethod
    def install(cls, folder):
        run("cmake", "--install", BUILD, "--prefix", folder / "prefix")
        return folder / "prefix"

    def test_libraries_export_what_their_headers_declare_and_no_more(self):
        for name, headers in ("client", "clients/c/include"), ("core", "core/include"):
            text = "".join(header.read_text() for header in (ROOT / headers).rglob("*.h"))
            declared = set(re.findall(r"^(?!static|typedef)\w[\w *]*\b(thk_\w+)\(", text, re.M))
            for suffix, table in ("a", "--extern-only"), ("so", "--dynamic"):
                library = self.libdir / f"libthicket-{name}.{suffix}"
                symbols = run("nm", "--defined-only", table, library)
                self.assertEqual(set(re.findall(r" \w (\S+)$", symbols, re.M)), declared, library)

    def test_a_game_may_use_any_name_that_the_static_libraries_hide(self):
        symbols = run("nm", "--defined-only", *self.libdir.glob("libthicket-*.a"))
        names = set(re.findall(r" [tdrb] ([a-z]\w*_\w+)$", symbols, re.M))
        self.assertIn("int_type", names)
        self.write("names.c", "".join(f"char {name} = 1;\n" for name in names))
        self.write(
            "both.c",
            "int game(int, char **), embedded(void);\n"
            "int main(int n, char **words) { return game(n, words) || embedded(); }\n",
        )
        self.write(
            "CMakeLists.txt",
            """
            cmake_minimum_required(VERSION 3.21)
            project(both C)
            find_package(Thicket REQUIRED)
            add_library(both SHARED game.c embedded.c names.c)
            set_property(SOURCE game.c PROPERTY COMPILE_DEFINITIONS main=game)
            set_property(SOURCE embedded.c PROPERTY COMPILE_DEFINITIONS main=embedded)
            target_link_libraries(both PRIVATE Thicket::client_static Thicket::core_static)
            add_executable(main both.c)
            target_link_libraries(main both)
        """,
        )
        self.shell("cmake -G Ninja -B out && cmake --build out")
        self.start_daemon()
        self.assertEqual(self.shell("out/main $THICKET_ADDRESS"), "agent 7: patrol\n" * 2)

    def test_static_programs_through_pkg_config(self):
        self.shell(block_with("sh", "cc game.c"))
        for program, name in ("game", "client"), ("embedded", "core"):
            flags = f"$(pkg-config --static --cflags --libs thicket-{name})"
            self.shell(f"cc -static {program}.c {flags} -o {program}")
        self.assert_programs_work(".")

    def test_each_header_stands_alone_in_strict_c_and_cxx(self):
        headers = " ".join(map(str, self.prefix.glob("include/thicket/*.h")))
        self.assertIn("plan.h", headers)
        for compiler in "cc -x c -std=c11", "c++ -x c++ -std=c++11":
            flags = "-fsyntax-only -pedantic-errors $(pkg-config --cflags thicket-core)"
            self.shell(f"{compiler} {flags} {headers}")

    def test_man_pages_say_all_that_help_does(self):
        del self.env["THICKET_ADDRESS"]
        listing = self.thicket("--help")[0].partition("\ncommands")[2]
        commands = [f"thicket {name}" for name in re.findall(r"^  (\w+)", listing, re.M)]
        self.assertIn("thicket demo", commands)
        for command in "thicket", "thicketd", *commands:
            page = self.prefix / f"share/man/man1/{command.replace(' ', '-')}.1.gz"
            self.write("page.1", gzip.decompress(page.read_bytes()))
            groff = self.spawn("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", "page.1")
            text, warnings = self.finish(groff)
            self.assertEqual(warnings, "", command)
            for line in re.findall(r"^  .*", self.shell(f"{command} --help"), re.M):
                self.assertIn(" ".join(line.split()), " ".join(text.split()), command)

    def test_completion_and_the_grammar_are_where_the_manual_says(self):
        for name in "thicket", "thicketd":
            self.assertTrue((self.prefix / "share/bash-completion/completions" / name).exists())
        self.assertTrue((self.prefix / "share/thicket/editor/brain.tmLanguage.json").exists())

    def test_systemd_accepts_the_unit_and_rates_it_safe(self):
        self.assertIn(f'\nExecStart="{self.prefix}/bin/thicketd" ', self.unit().read_text())
        # With the manual's changes to it.
        overrides = self.folder / "thicketd.service.d"
        overrides.mkdir()
        (overrides / "override.conf").write_text(block_with("ini", "[Service]"))
        unit = self.folder / self.write("thicketd.service", self.unit().read_text())
        verify = self.spawn("systemd-analyze", "verify", "--man=no", unit)
        self.assertEqual(self.finish(verify), ("", ""))
        # Its scale of exposure goes from 0 to 100.
        self.shell(f"systemd-analyze security --offline=yes --threshold=15 {unit}")
