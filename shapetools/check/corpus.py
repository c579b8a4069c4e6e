"""The programs to vary. One that makes a pattern do something new is kept, and varied in turn."""

import re
from collections import Counter
from collections.abc import Iterable
from random import Random
from types import CodeType, FunctionType

from shapetools.check.seeds import op_names_in
from shapetools.check.tasks import Order, Trial
from shapetools.rewrite.rules import Rule

Feature = tuple[str, str | None]
"""A rule, and its reason for declining, or None if it fired."""
_KEPT_FOR_EACH = 24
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
        self.starts = examples + extra if examples else rooted if is_known else seeds
        dialects = {name.partition(".")[0] for one in self.starts for name in op_names_in(one)}
        dialects |= {"tensor"} if "shape" in dialects else set()
        self._seeds = [one for one in seeds if _main_op(one).partition(".")[0] in dialects] or seeds
        self._mentioned = {
            name: [one for one in seeds if _key(_main_op(one)) in _mentions(rule.function)]
            for name, rule in self._rules.items()
        }
        self._kept: dict[Feature, list[str]] = {}
        self._seen: Counter[Feature] = Counter()
        self._fired: Counter[str] = Counter()

    def learn(self, trial: Trial) -> None:
        self._fired.update(trial.fired)
        for rule, reason in sorted(trial.reasons.items()) if not trial.is_faulty else ():
            is_ours = rule in self._rules
            if rule not in trial.fired and not is_ours:
                continue
            feature = rule, None if rule in trial.fired else reason
            self._seen[feature] += 1
            kept = self._kept.setdefault(feature, [])
            if len(kept) < _KEPT_FOR_EACH:
                kept.append(trial.text)
            elif (
                len(trial.text)
                < 2 * len(kept[at := self._rng.randrange(len(kept))]) * self._rng.random() + 1
            ):
                kept[at] = trial.text

    def orders(self, count: int) -> list[Order]:
        """Most go to the rules that have fired least, and there to what they did most rarely."""
        rng, features = self._rng, list(self._kept)
        weights = [
            (4 if reason is None else 1)
            * (1 if rule in self._rules else 0.2)
            / (1 + self._fired[rule]) ** 0.7
            / self._seen[rule, reason] ** (0 if reason is None else 0.25)
            for rule, reason in features
        ]
        orders = []
        for _ in range(count):
            self._count += 1
            parent, donors = rng.choice(self.starts), rng.choices(self._seeds, k=_DONORS)
            if features and rng.random() < 0.75:
                (feature,) = rng.choices(features, weights)
                parent = rng.choice(self._kept[feature])
                if (mentioned := self._mentioned.get(feature[0])) and rng.random() < 0.8:
                    donors = rng.choices(mentioned, k=_DONORS)
            orders.append(
                Order(parent, [*donors, rng.choice(self.starts)], f"{self._seed} {self._count}")
            )
        return orders


def _main_op(seed: str) -> str:
    names = re.findall(r"(?:= |^\s+)([a-z]+\.[a-z_]+)", seed, re.MULTILINE)
    return next((name for name in names if name not in ("func.func", "arith.constant")), "")


def _key(name: str) -> str:
    """The same for "shape.shape_of" and for `ShapeOfOp`."""
    return name.rpartition(".")[2].removesuffix("Op").replace("_", "").lower()


def _mentions(function: object, depth: int = 2) -> set[str]:
    """The ops that it may look for, going by the names in its code and in its helpers."""
    if not isinstance(function, FunctionType):
        return set()
    codes, words = [function.__code__], set()
    for code in codes:
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
        words |= {*code.co_names, *re.findall(r"\w+\.\w+", repr(code.co_consts))}
    helpers = [function.__globals__.get(word) for word in words] if depth else []
    return set(map(_key, words)).union(*(_mentions(helper, depth - 1) for helper in helpers))
