from collections import Counter

from games import TICKS_PER_SECOND, LongRun, Scene

BIN_SIZE = 12
FINISHED = r"hauler (\d+) finishes job (\d+): (\d+) (\w+) in bin (\d+)"
DIED = r"hauler (\d+) dies"


class Story(LongRun):
    game, ticks = "colony", 8000

    def ticks_with_claims(self):
        """Each tick's lines, and the claims after its reply: {(agent, entity): amount or None}."""
        held = {}
        for lines in self.by_tick():
            for line in lines:
                if line.begins("claim "):
                    key = line.values["agent"], line.values["entity"]
                    self.assertNotEqual(key in held, line.values["held"], line)
                    if line.values["held"]:
                        held[key] = line.values.get("amount")
                    else:
                        del held[key]
            yield lines, held

    def test_every_job_is_done_once_as_it_was_posted(self):
        waiting, done = {}, 0
        for line in self.lines:
            if posted := line.match(r"job (\d+) is posted: (\d+) (\w+)"):
                waiting[posted[0]] = line.tick, posted[1:]
            elif finished := line.match(FINISHED):
                self.assertEqual(waiting.pop(finished[1])[1], finished[2:4], line)
                done += 1
            elif line.begins(r"agent \d+ start #\d+ (pick_up|put_down)"):
                self.assertIn(line.values["job"], waiting, line)
        self.assertGreater(done, 200)
        for job, (tick, _) in waiting.items():
            self.assertGreater(tick, self.ticks - 60 * TICKS_PER_SECOND, f"job {job} was lost")
        # It refuses a stack that has gone, a bin that is full and a job that is done.
        self.assertEqual(self.count("game refuses"), 0)

    def test_no_two_haulers_work_on_one_job(self):
        worker, handed_on = {}, 0
        for lines, held in self.ticks_with_claims():
            busy = {agent for agent, _ in held}
            worker = {job: agent if agent in busy else None for job, agent in worker.items()}
            for line in lines:
                if agent := line.match(r"agent (\d+) start #\d+ pick_up"):
                    self.assertIsNone(worker.get(line.values["job"]), line)
                    handed_on += line.values["job"] in worker
                    worker[line.values["job"]] = agent[0]
        self.assertGreater(handed_on, 10)

    def test_haulers_touch_only_what_they_hold_and_nothing_is_overbooked(self):
        stored, shared_bins = Counter(), 0
        for lines, held in self.ticks_with_claims():
            stacks = [entity for (_, entity), amount in held.items() if amount is None]
            self.assertEqual(len(stacks), len(set(stacks)), lines)
            bins = Counter(entity for (_, entity), amount in held.items() if amount)
            for store, haulers in bins.items():
                reserved = sum(amount for (_, entity), amount in held.items() if entity == store)
                self.assertLessEqual(stored[store] + reserved, BIN_SIZE, lines)
                shared_bins += haulers > 1
            for line in lines:
                if used := line.match(r"agent (\d+) start #\d+ \w+ (?:from|in_bin)=(\d+)"):
                    self.assertIn(tuple(used), held, line)
                elif finished := line.match(FINISHED):
                    stored[finished[4]] += finished[2]
                elif emptied := line.match(r"the cart empties bin (\d+)"):
                    stored[emptied[0]] = 0
        self.assertGreater(shared_bins, 100)

    def test_the_dead_hold_nothing_from_the_next_tick(self):
        dead, died_holding = set(), 0
        for lines, held in self.ticks_with_claims():
            holders = {agent for agent, _ in held}
            self.assertFalse(dead & holders, lines)
            for line in lines:
                if hauler := line.match(DIED):
                    dead.add(hauler[0])
                    died_holding += hauler[0] in holders
        self.assertGreater(died_holding, 2)

    def test_nobody_starts_for_a_bin_that_the_game_holds(self):
        carted, turned_away = None, 0
        for lines, _ in self.ticks_with_claims():
            for line in lines:
                if line.begins("game claims"):
                    carted = line.values["entity"] if line.values["held"] else None
                elif line.begins("claim ") and line.values["entity"] == carted:
                    self.assertFalse(line.values["held"], line)
                    turned_away += 1
                elif line.begins(r"agent \d+ start #\d+ put_down"):
                    self.assertNotEqual(line.values["in_bin"], carted, line)
        self.assertGreater(turned_away, 5)


NEAR_STACK, FAR_STACK, NEAR_BIN, FAR_BIN, JOB, OTHER_JOB = 11, 12, 21, 22, 31, 32
SETTLING = 5  # ticks in which a hauler gets a job, a bin and a stack


def hauler(entity):
    return {"id": entity, "tree": "hauler"}


class Haulers(Scene):
    game = "colony"

    def setUp(self):
        super().setUp()
        self.tick(
            {"id": NEAR_STACK, "tags": ["stack"], "pos": [1, 0], "amount": 4},
            {"id": FAR_STACK, "tags": ["stack"], "pos": [2, 0], "amount": 4},
            {"id": NEAR_BIN, "tags": ["bin"], "pos": [0, 5], "space": 7},
            {"id": FAR_BIN, "tags": ["bin"], "pos": [0, 9], "space": 7},
            {"id": [JOB, OTHER_JOB], "amount": 4},
        )

    def begin(self, haulers, jobs, *update):
        self.tick(*map(hauler, haulers), *update, globals={"jobs": jobs}, times=SETTLING)

    def claimed(self):
        things = NEAR_STACK, FAR_STACK, NEAR_BIN, FAR_BIN
        return [thing for thing in things if self.inspect(thing)["claimed"]]

    def queued(self):
        return [entry["item"] for entry in self.inspect(JOB)["globals"]["jobs"]]

    def carry_to_the_bin(self):
        self.begin([1], [JOB])
        self.finish_action(1)
        self.assert_doing(1, "pick_up", NEAR_STACK, JOB)
        self.finish_action(1, {"id": 1, "amount": 4}, {"id": NEAR_STACK, "amount": 0})
        self.assert_doing(1, "move_to", [0, 5, 0])

    def test_each_gets_its_own_job_stack_and_room(self):
        self.begin([1, 2, 3], [JOB, {"item": OTHER_JOB, "priority": 1}])
        self.assert_doing(3)
        self.tick(succeeded=list(self.open))
        self.assert_doing(1, "pick_up", NEAR_STACK, OTHER_JOB)
        self.assert_doing(2, "pick_up", FAR_STACK, JOB)
        self.tick(succeeded=list(self.open))
        self.tick(succeeded=list(self.open))
        self.assert_doing(1, "put_down", NEAR_BIN, OTHER_JOB)
        self.assert_doing(2, "put_down", FAR_BIN, JOB)
        self.tick(succeeded=list(self.open), times=SETTLING)
        self.assertEqual((self.open, self.claimed(), self.queued()), ({}, [], []))

    def test_a_stack_is_free_once_the_load_is_lifted(self):
        self.carry_to_the_bin()
        self.assertEqual(self.claimed(), [NEAR_BIN])

    def test_a_death_frees_the_job_the_stack_and_the_bin(self):
        self.begin([1], [JOB])
        self.assertEqual((self.claimed(), self.queued()), ([NEAR_STACK, NEAR_BIN], []))
        self.tick(remove=[1])
        self.assertEqual((self.claimed(), self.queued()), ([], [JOB]))
        self.tick(hauler(2), times=SETTLING)
        self.finish_action(2)
        self.assert_doing(2, "pick_up", NEAR_STACK, JOB)

    def test_the_games_claim_sends_a_hauler_to_another_bin(self):
        self.carry_to_the_bin()
        self.tick(claims=[{"entity": NEAR_BIN}], times=TICKS_PER_SECOND)
        self.assert_doing(1, "drop")
        self.finish_action(1, {"id": 1, "amount": 0}, times=SETTLING)
        for _ in range(3):
            self.finish_action(1)
        self.assert_doing(1, "put_down", FAR_BIN, JOB)

    def test_a_job_that_cannot_be_done_blocks_no_other(self):
        self.begin([1], [JOB, OTHER_JOB], {"id": JOB, "good": "ore"})
        self.tick(times=TICKS_PER_SECOND)
        self.finish_action(1)
        self.assert_doing(1, "pick_up", NEAR_STACK, OTHER_JOB)
        self.assertEqual(self.queued(), [JOB])

    def rumble(self):
        self.tick(
            signals=[{"signal": "rumble", "at": [0, 0], "radius": 3, "args": {"under": [1, 1]}}]
        )

    def test_fleeing_gives_everything_back(self):
        self.carry_to_the_bin()
        self.rumble()
        self.assert_doing(1, "flee", [1, 1, 0])
        self.assertEqual((self.claimed(), self.queued()), ([], [JOB]))

    def test_a_delivery_that_has_begun_is_finished_before_fleeing(self):
        self.carry_to_the_bin()
        self.finish_action(1)
        self.rumble()
        self.assert_doing(1, "put_down", NEAR_BIN, JOB)
        self.finish_action(1, {"id": 1, "amount": 0}, times=2)
        self.assert_doing(1, "flee", [1, 1, 0])
        self.assertEqual((self.claimed(), self.queued()), ([], []))

    def test_a_rumble_does_not_cut_a_lift_short(self):
        self.begin([1], [JOB])
        self.finish_action(1)
        self.rumble()
        self.assert_doing(1, "pick_up", NEAR_STACK, JOB)
