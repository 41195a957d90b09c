"""Wrote tests/fixtures/release-0.1.0, with THICKET_BIN set to the programs of that release.

The fixtures that are there are never made again: `create` refuses to replace them. Only the hashes
of the runs that plan or reload may change. To write those with today's build, in this folder:

    PYTHONPATH=../cli:../daemon:../storage /usr/bin/python3 -B generate.py rehash
"""

import lzma
import socket
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing, contextmanager

import msgpack
from captured_games import command, messages, relay
from playback import (
    BRAIN_WITHOUT_WORLDS,
    RECORDED,
    RELEASE,
    RUNS,
    STORED,
    PlaybackTest,
    write_json,
)
from test_replies import runs_in

DEMO_TICKS = {"guards": 1200, "zone": 1200, "colony": 1200, "village": 1600}
LOAD_TICKS = 300


@contextmanager
def session():
    test = PlaybackTest()
    test.setUp()
    try:
        yield test
    finally:
        test.doCleanups()


def written_ticks(brain):
    """The ticks of the brains that neither a demo nor `thicket load` can play."""
    if brain == "solver":
        first, count = {"update": [{"id": 1, "tree": "solver"}]}, 102
    elif brain == "plugged":
        first, count = {"update": [{"id": [1, 2, 3], "tree": "plugged"}]}, 150
    elif brain == "shared_lists":
        first, count = {"update": [{"id": list(range(1, 31)), "tree": "walker"}]}, 150
    else:
        return None
    ticks = [{"dt": 0.05, **(first if tick == 0 else {})} for tick in range(count)]
    if brain == "shared_lists":
        for tick in range(0, count, 15):
            ticks[tick]["globals"] = {"route": [1 + (tick + 7 * stop) % 30 for stop in range(8)]}
    return {"seed": 1, "ticks": ticks}


def player_command(test, brain, address):
    if brain in DEMO_TICKS:
        return command(test, brain, DEMO_TICKS[brain], address)
    files = [] if brain == "guard" else [RELEASE / f"brains/{brain}.brain"]
    size = ("--connections=1", "--agents=40", "--rate=0", f"--ticks={LOAD_TICKS}")
    return "thicket", "load", *files, *size, "--quiet", "--address", address


def captured_ticks(brain):
    """The ticks that a demo, or `thicket load`, sends to a daemon."""
    with session() as test, socket.create_server(("127.0.0.1", 0)) as listener:
        test.start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        player = test.spawn(*player_command(test, brain, address), stdout=subprocess.DEVNULL)
        talks = relay(listener, test.address, player)
        test.finish(player)
    seed, ticks = 0, []
    for sent, _ in talks:
        for (_, _, method, given), _ in messages(sent):
            if method == "world.create":
                seed = given[0].get("seed", 0)
            elif method == "world.tick":
                ticks.append({k: v for k, v in given[0].items() if k not in ("world", "seq")})
    return {"seed": seed, "ticks": ticks}


def write_requests():
    for brain in {run.brain for run in RUNS.values()}:
        packed = msgpack.packb(written_ticks(brain) or captured_ticks(brain))
        (RELEASE / f"requests/{brain}.msgpack.xz").write_bytes(lzma.compress(packed))


def write_hashes(*groups):
    for group in groups:
        with session() as test:
            test.start()
            hashes = {name: dict(test.play_whole(name)) for name in runs_in(group)}
            write_json(f"replies/{group}.json", hashes)


def fill_folder(test):
    """Plays the stored runs, with a clean stop on the way so that each world has an image."""
    storage = ("--data", test.folder / "data")
    test.start(storage=storage)
    test.peer.call(
        "brain.load", name=BRAIN_WITHOUT_WORLDS, source=RUNS[BRAIN_WITHOUT_WORLDS].source()
    )
    for name, stored in STORED.items():
        test.create(name)
        list(test.play(name, 1, stored.imaged))
    test.stop_daemon(test.daemon)
    test.start(storage=storage)
    for name, stored in STORED.items():
        list(test.play(name, stored.imaged + 1, stored.last))
    solver = test.peer.call("agent.inspect", world="solver", agent=1)
    test.assertTrue(solver["running"] and not solver["tickets"], "its search must be under way")


def archive_folder(test, kind, *files):
    with tarfile.open(RELEASE / f"stored/{kind}.tar.xz", "w:xz") as archive:
        for file in files:
            archive.add(test.folder / "data" / file, file)


def write_killed_folder():
    with session() as test:
        fill_folder(test)
        test.daemon.kill()
        test.daemon.communicate()
        archive_folder(test, "killed", "thicket.db", "thicket.db-wal")
        with closing(sqlite3.connect(test.folder / "data/thicket.db")) as database:
            after_images = database.execute(
                "SELECT count(DISTINCT world), count(source) FROM steps WHERE position >"
                " (SELECT max(position) FROM images WHERE world = steps.world)"
            ).fetchone()
        test.assertEqual(after_images, (len(STORED), 1), "ticks and a reload follow the images")


def write_stopped_folder_images_and_recordings():
    with session() as test:
        fill_folder(test)
        for name in STORED:
            image = test.peer.call("world.save", world=name)["image"]
            (RELEASE / f"stored/{name}.image").write_bytes(image)
        for name in RECORDED:
            test.thicket("record", name, "world.rec")
            recording = (test.folder / "world.rec").read_bytes()
            (RELEASE / f"stored/{name}.rec.xz").write_bytes(lzma.compress(recording))
        test.stop_daemon(test.daemon)
        archive_folder(test, "stopped", "thicket.db")


def write_expectations():
    """The expectations come from a daemon that is not restarted at the stored ticks."""
    with session() as test:
        fill_folder(test)
        expected = {
            name: {"summary": test.summary(name), "hashes": dict(test.play_on(name))}
            for name in STORED
        }
        write_json("stored/expected.json", expected)


def write_recording_with_edits():
    """Each brain loses, changes and gains nodes, durations, defaults and variables."""
    edits = (
        (("hp: int", "hp: int = 9"), ("rest }", "cooldown(9s) { rest } }")),
        (("9s", "2s"), ("hunger: int", "hunger: float")),
        (("aim  shoot", "aim  wait(3s)  shoot"), ("field noise: int", "let noise = 90")),
        (("3s", "100ms"), ("action flee", "var n: int = 1  action flee  event say(n: int)")),
        (("n: int = 1", "n: int = 2"), ("turn  ", "say(n)  turn  ")),
    )
    with session() as test:
        test.start(storage=("--data", test.folder / "data"))
        test.create("guard")
        source = RUNS["guard"].source()
        for number, replacements in enumerate(edits):
            test.send_ticks("guard", range(50 * number + 1, 50 * number + 51))
            for old, new in replacements:
                test.assertIn(old, source)
                source = source.replace(old, new, 1)
            test.peer.call("brain.load", name="guard", source=source)
        test.send_ticks("guard", range(251, 301))
        test.thicket("record", "guard", "world.rec")
        with (RELEASE / "stored/guard_edited.rec.xz").open("xb") as file:
            file.write(lzma.compress((test.folder / "world.rec").read_bytes()))


def create():
    for folder in ("requests", "replies", "stored"):
        (RELEASE / folder).mkdir()  # fails if the fixtures are there
    write_requests()
    write_hashes("fixed", "planning", "reloading")
    write_killed_folder()
    write_stopped_folder_images_and_recordings()
    write_expectations()
    write_recording_with_edits()


if __name__ == "__main__":
    {"create": create, "rehash": lambda: write_hashes("planning", "reloading")}[sys.argv[1]]()
