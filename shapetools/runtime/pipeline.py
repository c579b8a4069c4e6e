"""`Pipeline`: named stages of passes, as a value."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, TypeAlias

from shapetools.errors import UsageError, suggestion

Passes: TypeAlias = str | Iterable[str]


class Pipeline:
    """Stages that run in order, each a list of passes as pipeline text. It is immutable."""

    def __init__(self, stages: Mapping[str, Passes]) -> None:
        self.stages: Mapping[str, tuple[str, ...]] = MappingProxyType(
            {name: _as_tuple(passes) for name, passes in stages.items()}
        )

    def replace(self, stage: str, passes: Passes) -> "Pipeline":
        """A copy in which `stage` runs `passes` instead."""
        return Pipeline({**self.stages, self._known(stage): passes})

    def extend(self, stage: str, passes: Passes) -> "Pipeline":
        """A copy that runs `passes` at the end of `stage`."""
        return self.replace(stage, self.stages[self._known(stage)] + _as_tuple(passes))

    def stop_after(self, stage: str) -> "Pipeline":
        """A copy without the stages that follow `stage`."""
        count = list(self.stages).index(self._known(stage)) + 1
        return Pipeline(dict(list(self.stages.items())[:count]))

    def __str__(self) -> str:
        return "\n".join(
            f"{name}:" + "".join(f"\n  {text}" for text in passes)
            for name, passes in self.stages.items()
        )

    def __repr__(self) -> str:
        return f"Pipeline({dict(self.stages)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and [*self.stages.items()] == [*other.stages.items()]

    def __hash__(self) -> int:
        return hash(tuple(self.stages.items()))

    def _known(self, stage: str) -> str:
        if stage not in self.stages:
            hint = suggestion(str(stage), self.stages) or f"; there are {', '.join(self.stages)}"
            raise UsageError(f"there is no stage {stage!r}{hint}")
        return stage


def _as_tuple(passes: Passes) -> tuple[str, ...]:
    is_single = isinstance(passes, str) or not isinstance(passes, Iterable)
    texts: tuple[Any, ...] = (passes,) if is_single else tuple(passes)
    for text in texts:
        if not isinstance(text, str):
            raise UsageError(
                f"a stage holds pipeline text, not {text!r}; name a pass with register_pass"
            )
    return tuple(text for text in texts if text.strip())
