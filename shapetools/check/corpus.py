"""The programs to mutate. A program on which a rule does something new is added to them."""

import re
from collections import Counter
from collections.abc import Iterable
from random import Random
from types import CodeType, FunctionType

from shapetools.check.seeds import op_names_in
from shapetools.check.tasks import Task, TaskResult
from shapetools.rewrite.rules import Rule

Feature = tuple[str, str | None]
"""A rule's name, and its reason for declining, or None if the rule fired."""
_MAX_PER_FEATURE = 24
_DONORS = 4


class Corpus:
    def __init__(
        self,
        examples: list[str],
        seeds: list[str],
        rules: Iterable[Rule],
        own: Iterable[Rule],
        seed: int,
    ) -> None:
        self._rng, self._seed, self._count = Random(seed), seed, 0
        self._rules = {rule.name: rule for rule in rules}
        roots = {root for rule in self._rules.values() for root in rule.roots or [None]}
        rooted = [one for one in seeds if roots & op_names_in(one)]
        is_known = bool(rooted) and all(isinstance(root, str) for root in roots)
        absent = {root for rule in own for root in rule.roots or ()}
        absent = absent.difference(*map(op_names_in, examples))
        extra = [one for one in seeds if _main_op(one) in absent]
        if examples:
            self.starts = examples + extra
        else:
            self.starts = rooted if is_known else seeds
        dialects = {name.partition(".")[0] for one in self.starts for name in op_names_in(one)}
        if "shape" in dialects:
            dialects.add("tensor")
        self._seeds = [one for one in seeds if _main_op(one).partition(".")[0] in dialects] or seeds
        self._mentioned = {
            name: [one for one in seeds if _key(_main_op(one)) in _mentions(rule.function)]
            for name, rule in self._rules.items()
        }
        self._kept: dict[Feature, list[str]] = {}
        self._seen: Counter[Feature] = Counter()
        self._fired: Counter[str] = Counter()

    def learn(self, result: TaskResult) -> None:
        self._fired.update(result.fired)
        if result.is_faulty:
            return
        for rule, reason in sorted(result.reasons.items()):
            if rule not in result.fired and rule not in self._rules:
                continue
            feature = rule, None if rule in result.fired else reason
            self._seen[feature] += 1
            kept = self._kept.setdefault(feature, [])
            if len(kept) < _MAX_PER_FEATURE:
                kept.append(result.text)
                continue
            # The shorter a program is, the likelier it replaces one that was kept.
            at = self._rng.randrange(len(kept))
            if len(result.text) < 2 * len(kept[at]) * self._rng.random() + 1:
                kept[at] = result.text

    def next_tasks(self, count: int) -> list[Task]:
        """Prefers the rules that have fired least, and of those the rarest features."""
        rng, features = self._rng, list(self._kept)
        weights = [
            (4 if reason is None else 1)
            * (1 if rule in self._rules else 0.2)
            / (1 + self._fired[rule]) ** 0.7
            / self._seen[rule, reason] ** (0 if reason is None else 0.25)
            for rule, reason in features
        ]
        tasks = []
        for _ in range(count):
            self._count += 1
            parent, donors = rng.choice(self.starts), rng.choices(self._seeds, k=_DONORS)
            if features and rng.random() < 0.75:
                (feature,) = rng.choices(features, weights)
                parent = rng.choice(self._kept[feature])
                if (mentioned := self._mentioned.get(feature[0])) and rng.random() < 0.8:
                    donors = rng.choices(mentioned, k=_DONORS)
            tasks.append(
                Task(parent, [*donors, rng.choice(self.starts)], f"{self._seed} {self._count}")
            )
        return tasks


def _main_op(seed: str) -> str:
    names = re.findall(r"(?:= |^\s+)([a-z]+\.[a-z_]+)", seed, re.MULTILINE)
    return next((name for name in names if name not in ("func.func", "arith.constant")), "")


def _key(name: str) -> str:
    """The same for "shape.shape_of" and for `ShapeOfOp`."""
    return name.rpartition(".")[2].removesuffix("Op").replace("_", "").lower()


def _mentions(function: object, depth: int = 2) -> set[str]:
    """The ops that `function` may look for, going by the names in its code and in its helpers'."""
    if not isinstance(function, FunctionType):
        return set()
    codes, words = [function.__code__], set()
    for code in codes:
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
        words |= {*code.co_names, *re.findall(r"\w+\.\w+", repr(code.co_consts))}
    helpers = [function.__globals__.get(word) for word in words] if depth else []
    return set(map(_key, words)).union(*(_mentions(helper, depth - 1) for helper in helpers))
