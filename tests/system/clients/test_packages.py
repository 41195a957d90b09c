"""Builds each package, installs it outside the checkout, and runs its manual's programs on it."""

import json
import re
import shutil
import sys

from client_harness import ClientsTest
from harness import ROOT
from test_docs import blocks

MODULES = ROOT / "node_modules"
TYPED_CALLS = """\
import { Client } from "thicket-client";
const client = await Client.connect();
export const names: unknown[] = (await client.call("world.list")).map((each) => each.world);
export const size: number = (await client.call("world.save", { world: "w" })).image.length;
"""


class Packages(ClientsTest):
    def setUp(self):
        super().setUp()
        del self.env["PYTHONPATH"]
        self.start_daemon()
        self.version = self.call("hello")["version"]

    def run_well(self, *command):
        return self.finish(self.spawn(*command))

    def examples(self, page, language):
        """Gives each program, and what it prints."""
        page = ROOT / "docs" / page
        self.write("sentry.brain", *blocks(page, "brain"))
        programs = blocks(page, language)
        self.assertTrue(programs)
        return list(zip(programs, blocks(page, "text"), strict=True))

    def assert_prints(self, shown, *command):
        self.start_daemon()
        self.assertEqual(self.run_well(*command, self.env["THICKET_ADDRESS"]), (shown, ""))

    def test_the_wheel(self):
        shutil.copytree(ROOT / "clients/python", self.folder / "source")
        self.run_well(sys.executable, "-m", "build", "--wheel", "--no-isolation", "source")
        wheel = f"source/dist/thicket_client-{self.version}-py3-none-any.whl"
        self.run_well(
            sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env"
        )
        self.run_well("env/bin/python", "-m", "pip", "install", "--no-index", wheel)
        shutil.rmtree(self.folder / "source")
        self.assertTrue(list(self.folder.glob("env/lib/*/site-packages/thicket/py.typed")))
        for program, shown in self.examples("client-python.md", "python"):
            self.assert_prints(
                shown, "env/bin/python", "-W", "error", self.write("game.py", program)
            )

    def test_the_tarball(self):
        self.env["npm_config_cache"] = str(self.folder / "npm-cache")
        source = self.folder / "source"
        shutil.copytree(ROOT / "clients/typescript", source, ignore=shutil.ignore_patterns("dist"))
        (source / "node_modules").symlink_to(MODULES)
        # Its one dependency is packed too, so that installing needs no registry.
        shutil.copytree(MODULES / "@msgpack/msgpack", self.folder / "msgpack")
        self.run_well("sh", "-c", "cd source && npm pack --pack-destination ..")
        self.run_well("tar", "-czf", "msgpack.tgz", "msgpack")
        shutil.rmtree(source)
        self.write("package.json", json.dumps({"type": "module"}))
        tarballs = "./msgpack.tgz", f"./thicket-client-{self.version}.tgz"
        self.run_well("npm", "install", "--offline", "--ignore-scripts", "--no-audit", *tarballs)
        self.assert_typescript_examples_run()

    def test_the_git_url(self):
        source, dist = self.folder / "source", shutil.ignore_patterns("dist")
        shutil.copytree(ROOT / "clients/typescript", source / "clients/typescript", ignore=dist)
        for name in "package.json", "package-lock.json", ".npmrc", ".gitignore":
            shutil.copy(ROOT / name, source)
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]:
            self.run_well("git", "-C", source, *author, *command)
        self.write("package.json", json.dumps({"type": "module"}))
        # npm builds it with the locked tools, which `npm ci` has left in npm's cache.
        self.run_well("npm", "install", "--prefer-offline", "--no-audit", f"git+{source.as_uri()}")
        shutil.rmtree(source)

        installed, own = (
            json.loads((folder / "package.json").read_text())
            for folder in (self.folder / "node_modules/thicket-client", ROOT / "clients/typescript")
        )
        for key in "name", "version", "license", "engines", "dependencies":
            self.assertEqual(installed[key], own[key])
        # The types must be whole without those of Node.js.
        self.write("types.ts", TYPED_CALLS)
        self.run_well(
            MODULES / ".bin/tsc", "--strict", "--noEmit", "--module", "nodenext", "types.ts"
        )
        self.assert_typescript_examples_run()

    def assert_typescript_examples_run(self):
        examples = self.examples("client-typescript.md", "ts")
        files = [self.write(f"game{n}.ts", program) for n, (program, _) in enumerate(examples)]
        flags = "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"
        self.run_well(MODULES / ".bin/tsc", *flags, "--typeRoots", MODULES / "@types", *files)
        for file, (_, shown) in zip(files, examples):
            self.assert_prints(shown, "node", re.sub("ts$", "js", file))
