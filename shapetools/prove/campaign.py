"""Chooses the forms for each rule, and has sandboxes decide them."""

import itertools
import queue
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar, TypeVarTuple

from shapetools.check.blame import TIMEOUT
from shapetools.check.cases import RunResult
from shapetools.check.events import Send
from shapetools.check.faults import fault_of_crash
from shapetools.check.programs import op_names_in
from shapetools.check.sandbox import Crash, Sandbox, abandon
from shapetools.check.worker import Worker
from shapetools.prove import claims, requests
from shapetools.prove.constants.returns import unreached_return
from shapetools.prove.pairs import TIMED_OUT, Decision
from shapetools.prove.requests import Decided, Form, Settings, python_rule
from shapetools.prove.results import Proof
from shapetools.rewrite.rules import Rule
from shapetools.system.progress import Progress

_T = TypeVar("_T")
_Ts = TypeVarTuple("_Ts")
_MAX_MUTATIONS, _MAX_VARIED, _MAX_SHARES, _STAND_INS = 48, 12, 4, 3
_SHARE_OF_OTHERS, _SHARE_OF_ONE_OTHER = 0.15, 0.03
"""Of a rule's time: for the other forms that go with one example, and for each of those forms."""
_CONSTANT = re.compile(r"%[\w-]+|(?<=constant )-?[\d.][\w.+-]*|(?<=const_size )-?\d+")


class Sandboxes:
    def __init__(self, worker: Worker, jobs: int) -> None:
        self.executor = ThreadPoolExecutor(jobs)
        self._all = [Sandbox(worker) for _ in range(jobs)]
        self._idle = queue.LifoQueue[Sandbox[Worker]]()
        for one in self._all:
            self._idle.put(one)

    def call(
        self, seconds: float, request: Callable[[Worker, Send, *_Ts], _T], *arguments: *_Ts
    ) -> _T | Crash:
        sandbox = self._idle.get()
        try:
            return sandbox.call(seconds, request, *arguments)
        finally:
            self._idle.put(sandbox)

    def decide(self, form: Form, name: str, settings: Settings) -> Decided:
        # Two solvers run at once.
        found = self.call(3 * settings.seconds + TIMEOUT, requests.decide, form, name, settings)
        if not isinstance(found, Crash):
            return found
        reason = TIMED_OUT if found.timed_out else f"it crashed: {fault_of_crash(found).message}"
        return Decided(form, Decision("unknown", reason))

    def close(self) -> None:
        self.executor.shutdown(cancel_futures=True)
        for one in self._all:
            one.close()


@contextmanager
def sandboxes_for(worker: Worker, jobs: int) -> Iterator[Sandboxes]:
    sandboxes = Sandboxes(worker, jobs)
    try:
        yield sandboxes
    except BaseException:
        abandon(worker)
        raise
    finally:
        sandboxes.close()


class Campaign:
    def __init__(
        self, worker: Worker, sandboxes: Sandboxes, settings: Settings, progress: Progress
    ) -> None:
        self._worker, self._sandboxes = worker, sandboxes
        self._settings, self._progress = settings, progress
        self._examples: dict[str, list[Form]] = defaultdict(list)
        self._mutations: dict[str, list[Form]] = defaultdict(list)
        self._declined: dict[str, list[Form]] = defaultdict(list)

    @property
    def fired(self) -> list[str]:
        """The rules that have fired on an example."""
        return [name for name, forms in self._examples.items() if forms]

    def collect(self, examples: Sequence[RunResult], mutations: Sequence[RunResult]) -> None:
        self._progress.show("collecting forms")
        fired = sorted(
            (x for x in mutations if x.obstacles and not x.fault), key=lambda x: len(x.text)
        )
        picked: dict[str, list[str]] = defaultdict(list)
        for run in _varied(fired):
            for rule in run.obstacles:
                picked[rule].append(run.text)
        texts = dict.fromkeys(x for listed in picked.values() for x in listed[:_MAX_MUTATIONS])
        starts = [run.text for run in examples if run.obstacles]
        for listed, forms in ((starts, self._examples), (list(texts), self._mutations)):
            for name, form in self._forms_in(listed):
                is_python = python_rule(self._worker, name) is not None
                forms[name].append(Form(form.before) if is_python else form)
                if is_python and listed is starts:  # It may have declined on another op there.
                    self._declined[name].append(Form(form.after))
        for run in examples:
            for name in run.reasons.keys() - run.obstacles.keys():
                self._declined[name] += [Form(run.text)] if python_rule(self._worker, name) else []

    def _forms_in(self, texts: Sequence[str]) -> Iterator[tuple[str, Form]]:
        def forms_in(text: str) -> list[tuple[str, Form]] | Crash:
            return self._sandboxes.call(TIMEOUT + len(text) / 200, requests.forms_in, text)

        for found in self._sandboxes.executor.map(forms_in, texts):
            yield from () if isinstance(found, Crash) else found

    def prove(self, name: str, varies: bool) -> Proof:
        self._seen: set[str] = set()
        examples, mutations = self._new(self._examples[name]), self._new(self._mutations[name])
        declined = self._new(self._declined[name])
        if not examples:
            examples, mutations = mutations[:_STAND_INS] or declined, mutations[_STAND_INS:]
            declined = [one for one in declined if one not in examples]
        if not examples:
            return Proof("unknown", "Not decided: it fired on no program; `opt --why` tells why.")
        seconds = self._settings.seconds
        required = self._decide(name, examples, seconds, seconds)
        if (first := claims.proof_of(required, [], 0)).verdict == "refuted":
            return first

        flagged, varied = self._variants(name, examples, declined) if varies else ([], [])
        share = _SHARE_OF_OTHERS if first.verdict == "unknown" else 1
        others = self._decide(name, flagged, seconds * share, seconds)
        # Other flags count as examples, but for those under which a result is approximate.
        required += [one for one in others if one.decision.reason.startswith(TIMED_OUT)]
        rest = list(_in_turns(varied, mutations[:_MAX_MUTATIONS], declined))
        if not any(one.decision.finding for one in others):
            share = _SHARE_OF_OTHERS * min(len(examples) + len(declined), _MAX_SHARES)
            others += self._decide(
                name, rest, seconds * share, seconds * _SHARE_OF_ONE_OTHER, may_skip=True
            )
        proof = claims.proof_of(required, others, len(flagged + rest) - len(others))

        rule = python_rule(self._worker, name)
        lines = set[int]().union(*(one.returns for one in (*required, *others)))
        if (
            rule
            and proof.verdict in ("proved", "bounded")
            and (place := unreached_return(rule, lines))
        ):
            reason = f"no form reaches the `return` at {place}; give an example that does"
            return Proof("unknown", f"Not decided: {reason}.", proof.forms)
        return proof

    def _new(self, forms: Sequence[Form]) -> list[Form]:
        """For a Python rule, forms that differ only in their constants are one."""
        found = []
        for form in forms:
            key = form.before + form.after if form.after else _without_constants(form.before)
            found += [] if key in self._seen else [form]
            self._seen.add(key)
        return found

    def _variants(
        self, name: str, examples: list[Form], declined: list[Form]
    ) -> tuple[list[Form], list[Form]]:
        """Those with other flags, and those with other types or operands."""
        own = self._worker.rules.get(name) or next(
            (x for x in self._worker.patterns if isinstance(x, Rule) and x.name == name), None
        )
        flagged, retyped = list[str](), list[list[str]]()
        for form in [*examples, *declined][:_MAX_VARIED] if own else ():
            found = self._sandboxes.call(
                4 * TIMEOUT, requests.variants_of, form.before, not form.after
            )
            if not isinstance(found, Crash):
                flagged += found[0] if form in examples else []
                retyped.append(list(_in_turns(*found[form in examples :])))

        def forms_of(texts: list[str]) -> list[Form]:
            if python_rule(self._worker, name):
                return self._new(list(map(Form, texts)))
            return self._new([form for rule, form in self._forms_in(texts) if rule == name])

        return forms_of(flagged), forms_of(list(_in_turns(*retyped)))

    def _decide(
        self, name: str, forms: list[Form], in_all: float, for_one: float, may_skip: bool = False
    ) -> list[Decided]:
        """It stops at a counterexample."""
        end, found = time.monotonic() + in_all, list[Decided]()

        def decide(form: Form) -> None:
            left = min(end - time.monotonic(), for_one)
            if any(one.decision.finding for one in found) or (left <= 0 and may_skip):
                return
            self._progress.show(f"{name}: form {len(found) + 1} of {len(forms)}")
            settings = self._settings._replace(seconds=for_one if may_skip else left)
            late = Decided(form, Decision("unknown", TIMED_OUT))
            found.append(self._sandboxes.decide(form, name, settings) if left > 0 else late)

        list(self._sandboxes.executor.map(decide, forms))
        return sorted(found, key=lambda one: forms.index(one.form))


def _in_turns(*lists: Sequence[_T]) -> Iterator[_T]:
    return (one for row in itertools.zip_longest(*lists) for one in row if one is not None)


def _without_constants(text: str) -> str:
    names: dict[str, int] = {}
    return _CONSTANT.sub(
        lambda x: f"%{names.setdefault(x[0], len(names))}" * (x[0][0] == "%"), text
    )


def _varied(runs: Sequence[RunResult]) -> Iterator[RunResult]:
    """One of each kind comes before a second of any."""
    kinds: dict[object, list[RunResult]] = defaultdict(list)
    for run in runs:
        types = re.findall(r"![\w.]+|<[?*]", run.text)
        kinds[frozenset(op_names_in(run.text)), frozenset(types)].append(run)
    return _in_turns(*kinds.values())
