"""What the clients that wait send after each error of a tick. A fake daemon gives the errors."""

from client_harness import WAITING_CLIENTS, ClientsTest
from fake_daemon import FakeDaemon

PROBE = 2**63 - 1
TICK = ["world.tick", {"world": "w", "dt": 1}]
RESYNC = ["world.tick", {"world": "w", "dt": 1, "resync": True}]
CREATE = ["world.create", {"world": "w", "brain": "b"}]
CREATED = None, {"next_seq": 1}


def error(code, **details):
    return {"code": code, "message": "the cause", **details}, None


def ticked(seq, *tickets):
    starts = [{"agent": 1, "ticket": ticket, "action": "go", "args": {}} for ticket in tickets]
    return None, {"seq": seq, "cancel": [], "start": starts}


class Numbering(ClientsTest):
    def check(self, requests, replies, outcomes, sent):
        """Sends all requests at once. `sent` has each tick's seq, or its (seq, last_ticket)."""
        for client in WAITING_CLIENTS:
            with self.subTest(client), FakeDaemon(replies) as daemon:
                results = self.drive(client, address=daemon.address).tell(requests)
                self.assertEqual([each.get("error", each.get("seq")) for each in results], outcomes)
                heard = [
                    (each["seq"], each["last_ticket"]) if each.get("resync") else each["seq"]
                    for each in daemon.heard
                    if "dt" in each
                ]
                self.assertEqual(heard, sent)
        return results

    def test_only_a_resync_is_sent_after_sequence_or_diverged(self):
        for code in "sequence", "diverged":
            first, refused = ticked(1, 3, 4, None), error(code, expected=5)
            results = self.check(
                [CREATE, TICK, TICK, TICK, RESYNC, TICK, RESYNC, TICK],
                [CREATED, first, refused, refused, error("limit"), ticked(5), ticked(6)],
                [None, 1, code, code, "limit", code, 5, 6],
                [1, 2, PROBE, (5, 4), (5, 4), 6],
            )
            self.assertRegex(results[3]["message"], '"w".*resync.*the cause')

    def test_no_tick_is_sent_after_replaced(self):
        self.check(
            [CREATE, TICK, RESYNC, TICK],
            [CREATED, error("replaced")],
            [None, "replaced", "replaced", "replaced"],
            [1],
        )

    def test_other_errors_keep_the_number(self):
        codes = ["limit", "storage", "in_use", "bad_request", "not_found"]
        self.check(
            [CREATE, *[TICK] * len(codes), CREATE, TICK],
            [CREATED, *map(error, codes), error("exists"), ticked(1)],
            [None, *codes, "exists", 1],
            [1] * (len(codes) + 1),
        )

    def test_a_new_client_meets_a_world_that_has_diverged(self):
        diverged = error("diverged", expected=9)
        self.check([RESYNC, TICK], [diverged, ticked(9), ticked(10)], [9, 10], [PROBE, (9, 0), 10])
        self.check([TICK, TICK], [diverged, diverged], ["diverged"] * 2, [PROBE, 9])

    def test_a_new_client_meets_a_world_that_waits_for_its_holder(self):
        self.check(
            [TICK, RESYNC, TICK],
            [error("in_use"), error("in_use"), ticked(1), ticked(2)],
            ["in_use", 1, 2],
            [PROBE, PROBE, (1, 0), 2],
        )

    def test_the_higher_of_the_games_ticket_and_the_clients_is_sent(self):
        low, high = (["world.tick", {**RESYNC[1], "last_ticket": n}] for n in (5, 2**40))
        self.check(
            [CREATE, TICK, low, high],
            [CREATED, ticked(1, 7), ticked(2), ticked(3)],
            [None, 1, 2, 3],
            [1, (2, 7), (3, 2**40)],
        )

    def test_a_new_world_of_the_same_name_starts_afresh(self):
        self.check(
            [CREATE, TICK, TICK, CREATE, TICK, RESYNC],
            [CREATED, ticked(1, 7), error("sequence", expected=1), CREATED, ticked(1), ticked(2)],
            [None, 1, "sequence", None, 1, 2],
            [1, 2, 1, (2, 0)],
        )
