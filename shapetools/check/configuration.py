"""What is being checked, in a form that can be sent to another machine."""

from typing import NamedTuple

from shapetools.passes.extensions import Request, flags_for
from shapetools.rewrite.rules import PatternSet, Rule

# Without upstream's folders, so that all that changes is the patterns' doing.
ONLY_PATTERNS = "apply-patterns{fold=false}"


class Subject(NamedTuple):
    pipeline: str
    lowering: str
    """Passes that give a meaning to ops that have none."""
    load: tuple[str, ...]
    include_dirs: tuple[str, ...]
    only: tuple[str, ...]
    patterns: PatternSet
    """Those that were given as objects."""
    extensions: tuple[Request, ...]
    dialects: tuple[str, ...]
    """Those that Python describes, which a worker may have to load on demand."""
    key: str
    """It tells one campaign from another, on a worker that serves several."""
    lifted_guards: frozenset[str] = frozenset()

    def flags(self) -> list[str]:
        """For `shapetools check` to check the same."""
        rules = [rule for rule in self.patterns if isinstance(rule, Rule)]
        files = dict.fromkeys([*self.load, *(rule.origin.rpartition(":")[0] for rule in rules)])
        names = self.only or (() if self.load else [rule.name for rule in rules])
        return [
            *flags_for(self.extensions),
            *(f"--load={file}" for file in files),
            *(f"-I={folder}" for folder in self.include_dirs),
            *([f"--only={','.join(names)}"] if names else []),
            *([f"--pass-pipeline={self.pipeline}"] if self.pipeline != ONLY_PATTERNS else []),
            *([f"--lower-with={self.lowering}"] if self.lowering else []),
            *(f"--lift-guard={name}" for name in sorted(self.lifted_guards)),
        ]
