"""The order of runs in one cell of the table: who runs, how often and for how long."""

from collections.abc import Callable
from functools import partial

from bench.process import ProgramError
from bench.results import Cell, Entrant, Run
from bench.timing import LANGUAGES, Timer
from bench.truth import WrongResultError

_LONGEST_REPEATED_PEER_SECONDS = 10  # Start-up included, which is long where code is compiled on first use.


def run_contest(suite: str, timer: Timer, repeats: int, margin: float | None, through: list[str]) -> Cell:
    case = timer.case
    calls = _ways_to_call(timer, through)
    forms = {name: Entrant(name) for name in calls}
    peers = [Entrant(peer.name) for peer in case.peers]
    cell = Cell(suite, case, timer.cores, timer.truth.radius, forms, peers)

    for repeat in range(repeats):
        for name, form in forms.items():
            _enter(form, calls[name])
        if not any(form.finished for form in forms.values()):
            break
        for peer, entrant in zip(case.peers, peers, strict=True):
            if repeat == 0:
                limit = _time_limit(cell, margin)
                _enter(entrant, partial(timer.peer, peer, limit), limit)
            elif entrant is cell.fastest_peer and _is_short(entrant.runs[0]):
                _enter(entrant, partial(timer.peer, peer, None))
    return cell


def _ways_to_call(timer: Timer, through: list[str]) -> dict[str, Callable[[], Run | None]]:
    calls: dict[str, Callable[[], Run | None]] = {}
    if "cli" in through:
        calls["threads" if timer.cores > 1 else "direct"] = partial(timer.rankcover, 1, timer.case.index)
        if timer.cores > 1:
            calls["ranks"] = partial(timer.rankcover, timer.cores, timer.case.index)
    for language in LANGUAGES:
        if language in through and timer.case.suits_libraries:
            calls[language] = partial(timer.library, language)
    return calls


def _is_short(run: Run) -> bool:
    return run.seconds + run.startup_seconds < _LONGEST_REPEATED_PEER_SECONDS


def _time_limit(cell: Cell, margin: float | None) -> float | None:
    """The time after which a peer cannot be the fastest, or has left the target met by the margin."""
    limits = [fastest.seconds] if (fastest := cell.fastest_peer) else []
    if margin:
        slowest = max(form.seconds for form in cell.rankcover.values() if form.finished)
        limits.append(margin * cell.case.target * slowest)
    return min(limits, default=None)


def _enter(entrant: Entrant, timed_run: Callable[[], Run | None], limit: float | None = None) -> None:
    if entrant.failure:
        return
    try:
        if run := timed_run():
            entrant.runs.append(run)
        else:
            entrant.stopped_after = limit
    except (ProgramError, WrongResultError) as error:
        entrant.failure = str(error)
