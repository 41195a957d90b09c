"""Images and data folders that earlier versions wrote still open, and play on as they did."""

import json
import shutil

from fixtures import (
    CAMPER,
    FIXTURES,
    GAMBLER,
    LISTENER,
    OPENING,
    PLUGGED,
    RIVAL,
    SENTRY,
    SOLVER,
    TIMER,
    play_on,
    tick,
)
from storage_harness import EXAMPLE_PLUGIN, StorageTest


class Fixtures(StorageTest):
    def each_format(self):
        folders = list(FIXTURES.glob("format-*"))
        self.assertTrue(folders)
        for folder in folders:
            self.data = self.folder / folder.name
            yield folder
            self.stop()

    def assert_plays_on(self, folder):
        expected = json.loads((folder / "expected.json").read_text())
        self.assertEqual(tick(self.peer, len(OPENING), OPENING[-1]), expected["last_reply"])
        self.assertEqual(self.inspect_agent(SOLVER)["tickets"], [])
        story = play_on(self.peer)
        self.assertEqual(story, expected["story"])
        everyone = {TIMER, GAMBLER, SENTRY, LISTENER, RIVAL, CAMPER, PLUGGED}
        self.assertEqual({agent for _, agent, _, _ in story}, everyone)
        for _ in range(100):
            self.peer.tick()
        self.assertRegex(self.inspect_agent(SOLVER)["tickets"][0]["action"], "^raise_")

    def test_images(self):
        for folder in self.each_format():
            self.start(EXAMPLE_PLUGIN)
            self.peer.call("world.restore", world="w", image=(folder / "world.image").read_bytes())
            self.assert_plays_on(folder)

    def test_data_folders(self):
        for folder in self.each_format():
            shutil.copytree(folder / "data", self.data)
            self.start(EXAMPLE_PLUGIN)
            self.assert_plays_on(folder)
