"""The page, as a designer uses it."""

import re
import signal

from access_harness import TOKEN, WITH_TOKEN
from browser import BrowserTest
from harness import IN_MEMORY
from http_harness import SENTRY
from selenium.webdriver import ActionChains, Keys
from wire import U32, typed

MARKUP = '<img src=x onerror="document.title=1">&amp;</b>'

WORKSHOP = """\
field tired: int
field bench: entity
var warm: bool
action saw
action nap
action wave

tree worker {
  reactive_selector {
    achieve(warm)
    cooldown(60s) { wave }
    utility {
      option(tired) { nap }
      option(3) { task_tree { task(name: "woodwork") { claim(bench) { timeout(30s) { saw } } } } }
    }
  }
}
"""


class Village(BrowserTest):
    def test_pick_an_agent_see_it_change_and_scrub_back_to_where_it_fled(self):
        self.env["TMPDIR"] = str(self.folder)
        demo = self.spawn("thicket", "demo", "village", "--debug")
        self.visit(re.search(r"http\S+", demo.stdout.readline())[0])
        self.find("#search").send_keys("farmer")
        self.until(lambda: len(self.texts("#entity-list button")) == 2)
        self.find("#entity-list button", "#1").click()
        self.find("#inspector h2", "farmer")
        first = self.until(self.running_actions)
        self.until(lambda: self.running_actions() not in ([], first))

        # The game's own news says when.
        news = next(line for line in demo.stdout if "farmer 1 flees" in line)
        fled = round(float(news.split("s")[0]) * 20) + 1
        self.until(lambda: self.tick() > fled + 30)
        self.find("#play").click()
        self.find("#play", "Play")
        # However long the game has played, the timeline then starts at tick 0.
        self.go_to(fled + 30)
        timeline = self.find("#timeline")
        drag = ActionChains(self.browser, duration=0)
        drag.move_to_element(timeline).click_and_hold()
        drag.move_to_element_with_offset(timeline, int(timeline.size["width"] * -0.48), 0)
        drag.release().perform()
        self.until(lambda: self.tick() < fled / 2)
        for _ in range(20):
            if "flee" in self.running_actions():
                break
            before = self.tick()
            self.find("#next-action").click()
            self.until(lambda before=before: self.tick() > before)
        self.assertIn(self.tick(), (fled - 1, fled))
        self.assertIn("afraidtrue", self.texts("#inspector .pair"))

        tick = self.tick()
        self.visit(self.find("#link").get_attribute("href"))
        self.find("#inspector .doing", "flee")
        self.assertEqual(self.tick(), tick)
        self.find("#previous-action").click()
        self.find("#inspector .steps li", "beast: ")
        self.find("#inspector .entity", "#")
        demo.send_signal(signal.SIGINT)
        self.finish(demo)
        self.assertEqual(list(self.folder.glob("thicket-demo-*")), [])


class Page(BrowserTest):
    def test_a_node_has_its_values_its_source_and_its_past(self):
        self.start_game()
        self.play(1530)
        self.visit(self.url + "#world=w&agent=1&tick=1505")
        self.find(".node.failure", "when(hp < 25)").click()
        self.find("#node .seen", "hp 1605")
        self.assertIn("when(hp < 25) { shout(hp)  flee(1.5) }", self.find(".source .here").text)
        self.find('#node [data-status="running"]').click()
        self.wait_for_tick(1464)
        self.assertEqual(self.running_actions(), ["flee(1.5)"])
        self.find('#runs [data-action="flee"]').click()
        self.wait_for_tick(1460)
        self.find("body").send_keys(Keys.ARROW_LEFT)
        self.wait_for_tick(1459)
        self.find('#node [data-status="error"]').click()
        self.find("#problem", "didn't happen at any earlier tick")

        crowds = dict(zip(self.texts(".node code"), self.texts(".node .crowd"), strict=True))
        self.assertEqual(
            (crowds["patrol"], crowds["panic"], crowds["flee(1.5)"]), ("2", "never", "")
        )
        self.find(".node button.fold").click()
        self.until(lambda: len(self.texts(".node")) == 1)

    def test_a_node_that_ran_before_a_reload_is_not_labelled_never(self):
        self.start_game()
        self.play(20)
        self.peer.call("brain.load", name="b", source=SENTRY.replace("hp < 0", "hp < 1"))
        self.play(5)
        self.visit(self.url + "#world=w&agent=1&tick=25")
        self.find('#runs [data-action="flee"]')
        self.find(".node .crowd", "not in this version")
        crowds = dict(zip(self.texts(".node code"), self.texts(".node .crowd"), strict=True))
        self.assertEqual(crowds["flee(1.5)"], "not in this version")
        self.assertNotIn("never", crowds.values())

    def test_the_map_draws_a_heatmap_until_it_is_switched_off(self):
        self.start_game(source=SENTRY + "global danger: heatmap")
        whole = {"origin": [-50, -50], "cell": 0.1, "size": [1000, 999], "values": 0}
        upper_right = {"at": [500, 500], "size": [500, 499], "values": 3}
        corners = [{"id": 1, "pos": [-50, -50]}, {"id": 2, "pos": [50, 50]}]
        self.peer.tick(update=corners, globals={"danger": [whole, upper_right]})
        self.visit(self.url + "#world=w")
        switch = self.find("#map-heatmap", "danger 0 to 3")

        def orange_quarters():
            return self.browser.execute_script("""
                const map = document.getElementById("map");
                const at = (x, y) => map.getContext("2d")
                    .getImageData(map.width / 2 + x, map.height / 2 + y, 1, 1).data;
                return [at(-25, -25), at(25, -25), at(-25, 25), at(25, 25)]
                    .map(([red, , blue]) => red > blue + 50);""")

        self.assertEqual(orange_quarters(), [False, False, False, True])
        self.find("#map-flip").click()
        self.assertEqual(orange_quarters(), [False, True, False, False])
        switch.click()
        self.assertEqual(orange_quarters(), [False] * 4)

    def test_the_inspector_has_scores_timers_tasks_claims_and_the_lack_of_a_plan(self):
        self.start_game(source=WORKSHOP)
        reply = self.peer.tick(
            update=[{"id": 9}, {"id": 1, "tree": "worker", "tired": 2, "bench": 9}]
        )
        self.peer.tick(succeeded=[reply["start"][0]["ticket"]])
        for _ in range(20):
            self.peer.tick()
        self.visit(self.url + "#world=w&agent=1")
        self.find("#inspector .reason", "nothing can bring about warm")
        self.assertEqual(self.texts(".score .value"), ["2", "3"])
        self.find("#inspector .pair", "cooldown(60s)59.00 s left")
        self.find("#inspector .pair", "timeout(30s)29.")
        self.assertIn("woodwork", self.find("details", "Task stack").text)
        self.find("#inspector .entity", "#9").click()
        self.find("#inspector .pair", "held by agents")

    def test_an_option_that_failed_says_why_it_has_no_score(self):
        self.start_game(source=WORKSHOP)
        self.peer.tick(update=[{"id": 1, "tree": "worker", "tired": 9}])
        self.peer.tick(succeeded=[1])
        self.peer.tick()
        self.peer.tick(failed=[2])
        self.peer.tick()
        self.visit(self.url + "#world=w&agent=1")
        self.find(".score", "napleft out")
        self.assertIn(
            "failed; retry in 0.9", self.find(".node", "option(tired)").get_attribute("textContent")
        )
        self.find(".node .seen", "ready in 59.")

    def test_an_action_keeps_its_colour_whatever_was_shown_first(self):
        self.start_game()
        self.play(12)
        colours = set()
        for tick in 5, 12:
            self.visit(f"{self.url}#world=w&tick={tick}")
            colours.add(self.find("#legend [data-query$=patrol] .dot").get_attribute("style"))
        self.assertEqual(len(colours), 1)

    def test_the_map_and_the_search_find_one_of_many(self):
        self.start_game(storage=IN_MEMORY)
        big = 2**64 - 1
        crowd = {"id": typed(U32, range(1, 10000)), "tree": "sentry"}
        ends = [{"id": 1, "pos": [-50, -50]}, {"id": 2, "pos": [150, 150]}]
        self.peer.tick(
            update=[crowd, *ends, {"id": big, "tree": "sentry", "pos": [50, 50], "hp": 3}]
        )
        self.visit(self.url)
        self.find("#world-figures", "10,000 agents")
        self.find("#legend button", "patrol 9,999")
        self.find("#map").click()
        self.find("#inspector h2", f"#{big}")
        for query, ids in (
            ("FLEE", [big]),
            ("77", [77]),
            (str(big), [big]),
            ("sentry 5 patrol", [5]),
        ):
            self.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, query)
            rows = [f"#{each}" for each in ids]
            self.until(lambda rows=rows: self.texts("#entity-list button > :first-child") == rows)

    def test_a_long_tree_scrolls_to_the_running_node(self):
        options = "".join(f"when(hp == {hp}) {{ act({hp}) }}\n" for hp in range(300))
        self.start_game(
            source=f"field hp: int  action act(n: int)  tree t {{ selector {{ {options} }} }}"
        )
        self.peer.tick(update=[{"id": 1, "tree": "t", "hp": 250}])
        self.visit(self.url + "#world=w&agent=1")
        self.until(lambda: self.running_actions() == ["act(250)"])
        self.browser.execute_script("document.getElementById('tree').scrollTop = 0")
        self.find(".node.failure", "when(hp == 0)")

    def test_names_and_strings_stay_text(self):
        self.serve_http()
        quoted = MARKUP.replace('"', '\\"')
        source = f"""field motto: string  action say(what: string)  # {MARKUP}
            tree crier {{ when(motto != "", name: "{quoted}") {{ say(motto) }} }}"""
        peer = self.connect()
        peer.call("brain.load", name=MARKUP, source=[{"file": MARKUP, "text": source}])
        peer.call("world.create", world=MARKUP, brain=MARKUP)
        peer.tick(world=MARKUP, update=[{"id": 1, "tree": "crier", "motto": MARKUP}])
        self.visit(self.url)
        self.until(lambda: self.texts("#world-figures span")[:2] == ["1 entity", "1 agent"])
        self.find("#entity-list button").click()
        self.find(".node", "motto !=").click()
        for place in "#world-button", "#world-list", ".seen", "#node code", ".source", ".doing":
            self.find(place, MARKUP)
        self.visit(self.find("#link").get_attribute("href"))
        self.find("#inspector .value", MARKUP)
        self.assertEqual(len(self.texts("img")), 1)
        self.assertEqual(self.browser.title.split()[0], "<img")

    def test_a_recording_plays_to_its_end_behind_a_token(self):
        self.start_game()
        self.play(30)
        self.thicket("record", "w", "fight.rec")
        self.serve_http("--recording=fight.rec", *WITH_TOKEN, storage=())
        self.visit(self.url.replace("//", f"//anybody:{TOKEN.replace(' ', '%20')}@"))
        self.find("#window", "0 to 30 recorded")
        self.go_to(12)
        self.find("#legend button", "flee 1")
        self.find("#play").click()
        self.wait_for_tick(30)
        self.find("#play", "Play")

    def test_it_waits_for_a_world_and_says_when_the_daemon_is_gone(self):
        self.serve_http()
        self.visit(self.url)
        self.until(self.find("#welcome").is_displayed)
        peer = self.connect()
        peer.call("brain.load", name="b", source=WORKSHOP)
        peer.call("world.create", world="w", brain="b")
        self.wait_for_tick(0)
        self.stop_daemon(self.daemon)
        self.find("#problem", "doesn't answer")
