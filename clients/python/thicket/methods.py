"""The daemon's methods, as requests that either client can send."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from . import codec
from .actions import Actions
from .request import NumberedTick, Request, Restore
from .tick import Tick, log_problems

Map = dict[str, Any]
Maps = Iterable[Mapping[str, Any]]
# A list, or a buffer such as a numpy array. Types have no name for the latter before Python 3.12.
Numbers = Any


def call(method: str, /, **params: Any) -> Request[Any]:
    """Calls any method of the protocol. A parameter that is None is left out."""
    has_image = isinstance(params.get("image"), (bytes, bytearray, memoryview))
    if method == "world.restore" and has_image and not params.keys() & {"offset", "more"}:
        return Restore(method, params, dict)
    return Request(method, params, lambda result: result)


def load_brain(
    name: str,
    source: str | Sequence[Mapping[str, str]],
    *,
    discard: Sequence[str] | None = None,
    dry_run: bool | None = None,
) -> Request[Map]:
    """`source` is text, or several files as {"file", "text"}.

    A reload may lose the written values of the names in `discard`, and of no others.
    """
    return call("brain.load", name=name, source=source, discard=discard, dry_run=dry_run)


def create_world(
    world: str, brain: str, seed: int = 0, *, planning_budget: int | None = None
) -> Request[Map]:
    """`planning_budget` is the work that the world's agents may spend on plans in one tick."""
    return call(
        "world.create", world=world, brain=brain, seed=seed, planning_budget=planning_budget
    )


def drop_world(world: str) -> Request[Map]:
    return call("world.drop", world=world)


def inspect(world: str, agent: int) -> Request[Map]:
    return call("agent.inspect", world=world, agent=agent)


def save_agent(world: str, agent: int) -> Request[Map]:
    """Gives the agent as a row that a tick's `update` can bring into any world."""
    return call("agent.save", world=world, agent=agent)


def query(world: str, expression: str, agent: int | None = None) -> Request[Map]:
    """Evaluates an expression on the world, or as `agent`. Gives its `type` and its `value`."""
    return call("world.query", world=world, expression=expression, agent=agent)


def plan(
    goal: str,
    *,
    brain: str | None = None,
    state: Mapping[str, Any] | None = None,
    entities: Maps | None = None,
    world: str | None = None,
    agent: int | None = None,
    search: Literal["optimal", "fast"] | None = None,
    budget: int | None = None,
) -> Request[Map]:
    """Plans for a made-up agent of `brain`, or for a live `agent` of `world`."""
    things = None if entities is None else codec.rows_and_columns(entities)
    subject = {"brain": brain, "state": state, "entities": things, "world": world, "agent": agent}
    return call("plan", goal=goal, search=search, budget=budget, **subject)


def _as_list(numbers: Numbers) -> list[Any]:
    listed = numbers.tolist() if hasattr(numbers, "tolist") else numbers
    return list(listed) if isinstance(listed, Iterable) else [] if listed is None else [listed]


def tick(
    world: str,
    dt: float,
    *,
    update: Maps = (),
    remove: Numbers = None,
    succeeded: Numbers = None,
    failed: Numbers = None,
    globals: Mapping[str, Any] | None = None,
    signals: Maps | None = None,
    claims: Maps | None = None,
    full: bool = False,
    resync: bool = False,
    last_ticket: int | None = None,
    reply: Literal["columns", "rows"] = "columns",
    actions: Actions | None = None,
) -> Request[Tick]:
    """Ticks a world exactly once. With `actions`, reports its results and runs its handlers."""
    if actions:
        # These are read twice, which would use up a generator.
        update = update if isinstance(update, Mapping) else list(update)
        remove = _as_list(remove)
    params = {
        "world": world,
        "dt": dt,
        "reply": reply,
        "update": codec.rows_and_columns(update),
        "remove": codec.column(remove),
        "succeeded": codec.column(succeeded),
        "failed": codec.column(failed),
        "globals": globals,
        "signals": signals,
        "claims": claims,
        "full": full,
        "resync": resync,
        "last_ticket": last_ticket,
    }

    def read(raw: Map) -> Tick:
        outcome = Tick(raw)
        log_problems(world, outcome)
        return outcome

    if not actions:
        return NumberedTick(params, read)

    handlers, removed = actions, set(remove)
    kept = {key for entry in update for key in _as_list(entry.get("id"))} if full else None

    def obey(raw: Map) -> Tick:
        outcome = read(raw)
        if resync:
            handlers.cancel_all()
        elif removed or full:
            handlers._drop_agents(removed, kept)
        handlers._run_commands(outcome)
        return outcome

    results = handlers._take_results()
    try:
        params["succeeded"] = _as_list(succeeded) + results["succeeded"]
        params["failed"] = _as_list(failed) + results["failed"]
        request = NumberedTick(params, obey)
    except BaseException:
        handlers._put_back(results)
        raise
    request.on_error = lambda: handlers._put_back(results)
    return request
