"""What is being checked, in a form that can be sent to another machine."""

from typing import NamedTuple

from shapetools.passes.extensions import Request, flags_for
from shapetools.rewrite.rules import PatternSet, Rule

# Without upstream's folders, so that every change is made by the patterns under test.
ONLY_PATTERNS = "apply-patterns{fold=false}"


class Configuration(NamedTuple):
    pipeline: str
    lowering: str
    """Passes that give a meaning to ops that have none."""
    load: tuple[str, ...]
    include_dirs: tuple[str, ...]
    only: tuple[str, ...]
    patterns: PatternSet
    """The patterns that were given as objects."""
    extensions: tuple[Request, ...]
    dialects: tuple[str, ...]
    """The dialects that are described in Python, which a worker may have to load on demand."""
    key: str
    """Identifies the campaign, in a process that serves several."""
    lifted_guards: frozenset[str] = frozenset()
    tool: str = ""
    """The command of a program like mlir-opt, which runs the passes in place of this process."""

    def flags(self) -> list[str]:
        """The flags that give `shapetools check` this configuration."""
        rules = [rule for rule in self.patterns if isinstance(rule, Rule)]
        files = dict.fromkeys([*self.load, *(rule.origin.rpartition(":")[0] for rule in rules)])
        names = self.only or (() if self.load else [rule.name for rule in rules])
        flags = list(flags_for(self.extensions))
        flags += [f"--load={file}" for file in files]
        flags += [f"-I={folder}" for folder in self.include_dirs]
        if names:
            flags.append(f"--only={','.join(names)}")
        if self.tool:
            flags.append(f"--tool={self.tool}")
        if self.pipeline and self.pipeline != ONLY_PATTERNS:
            flags.append(f"--pass-pipeline={self.pipeline}")
        if self.lowering:
            flags.append(f"--lower-with={self.lowering}")
        return flags + [f"--lift-guard={name}" for name in sorted(self.lifted_guards)]
