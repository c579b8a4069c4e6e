"""The rules of a Python file that are to be shipped, and its type converter."""

from types import ModuleType

from shapetools.conversion.types import TypeConverter
from shapetools.errors import UsageError, suggestion
from shapetools.rewrite.rules import CONVERSION, PatternSet, Rule


def rules_in(module: ModuleType, source: str, names: list[str]) -> list[Rule]:
    """The rules come in the same order as with `--load`."""
    found = PatternSet(
        item for item in vars(module).values() if isinstance(item, Rule | PatternSet)
    )
    rules = [rule for rule in found if isinstance(rule, Rule)]
    known = [rule.name for rule in rules]
    for name in set(names).difference(known):
        hint = suggestion(name, known)
        if known and not hint:
            hint = f"; it has {', '.join(known)}"
        raise UsageError(f"'{source}' has no pattern '{name}'{hint}")
    chosen = [rule for rule in rules if rule.name in names or not (names or rule.pdl)]
    if not chosen:
        raise UsageError(
            f"'{source}' has no @pattern, @fold or @conversion_pattern at its top level"
        )
    for rule in chosen:
        other = next(one for one in chosen if one.name == rule.name)
        if other is not rule:
            raise UsageError(
                f"two rules are named '{rule.name}': at {other.origin} and {rule.origin}"
            )
    return chosen


def converter_in(module: ModuleType, source: str, rules: list[Rule]) -> TypeConverter | None:
    conversions = [rule for rule in rules if rule.kind == CONVERSION]
    if not any(getattr(rule, "use_converter", False) for rule in conversions):
        return None
    found = {name: item for name, item in vars(module).items() if isinstance(item, TypeConverter)}
    if len(set(map(id, found.values()))) > 1:
        raise UsageError(
            f"'{source}' has the type converters {', '.join(found)}, and it is not known which goes"
            " with the patterns; import them and one converter into a file of their own"
        )
    return next(iter(found.values()), None)
