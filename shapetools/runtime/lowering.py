"""Takes a copy of the user's IR through a pipeline."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from mlir import ir

import shapetools.runtime.registration  # noqa: F401  Registers the `runtime-*` passes.
from shapetools.bridge import native
from shapetools.dialects.shape_rules import runtime_checks, shape_rules
from shapetools.errors import PlacedError, UsageError
from shapetools.ir.contexts import is_foreign, new_context
from shapetools.ir.dialects import own_dialects
from shapetools.ir.edits import refusal
from shapetools.ir.parser import Readable, content_of, parse, parse_content, parse_generic
from shapetools.ir.syntax import GENERIC
from shapetools.passes.loader import has_other_plugins, load_plugins, loaded_patterns
from shapetools.passes.pipelines import parse_pipeline, run_pipeline
from shapetools.passes.registry import registered
from shapetools.rewrite.monitor import current_monitor
from shapetools.rewrite.rules import Patterns, PatternSet, Rule
from shapetools.runtime.cpu.targets import set_cpu
from shapetools.runtime.passes.entry import select_entry
from shapetools.runtime.pipeline import Pipeline
from shapetools.runtime.signature import find_entry
from shapetools.system.caches import package_folders
from shapetools.system.progress import Progress
from shapetools.upstream.guards import (
    guarding_stock_passes,
    has_added_guards,
    lifted_guards,
    list_guards,
)

Source: TypeAlias = ir.Module | Readable


class Input(NamedTuple):
    """The user's IR as bytes, which `parse` makes into a module in a context of its own."""

    content: bytes
    name: str
    allows_unregistered: bool
    parse: Callable[[], ir.Module]


def input_of(source: Source | Input) -> Input:
    if isinstance(source, Input):
        return source
    if isinstance(source, ir.Module | ir.Operation | ir.OpView):
        try:
            source.operation.verify()
        except ir.MLIRError as error:
            raise refusal(source.operation, f"the IR does not verify: {error}") from None
        text, allows = (
            GENERIC.apply_to(source.operation),
            source.context.allow_unregistered_dialects,
        )
        return Input(
            text,
            "<text>",
            allows,
            lambda: parse_generic(text, "<text>", new_context(), allow_unregistered=allows),
        )
    (data, name), allows = content_of(source), is_foreign(source)
    if isinstance(source, str):  # `parse` has a hint for a path that is given as a str.
        return Input(data, name, allows, lambda: parse(source, context=new_context()))
    return Input(data, name, allows, lambda: parse_content(data, name, new_context(), None, allows))


def lower(
    module: ir.Module,
    entry: str,
    pipeline: Pipeline,
    rules: PatternSet,
    cpu: str | None,
    progress: Progress,
) -> None:
    if not isinstance(pipeline, Pipeline):
        raise UsageError(f"expected a Pipeline, but got {type(pipeline).__name__}")
    with module.context, module.operation.location:
        select_entry(module.operation, find_entry(module.operation, entry))
        set_cpu(module.operation, cpu)
        for passes in pipeline.stages.values():
            for text in passes:
                parse_pipeline(text, module.operation)
        for stage, passes in pipeline.stages.items():
            with guarding_stock_passes():
                native.hook_guards(module.context)  # An earlier stage may have loaded a dialect.
                _run_stage(module, stage, passes, rules, progress)


def runs_users_code(pipeline: Pipeline, rules: PatternSet) -> bool:
    """Whether anything but shapetools itself has a say in what a stock pipeline does."""
    if rules or current_monitor() or has_added_guards() or has_other_plugins():
        return True
    words = re.findall(r"[\w-]+", str(pipeline))
    origins = [registered[word].origin for word in words if word in registered]
    origins += [rule.callback.origin for rule in shape_rules.values()]
    origins += [check.origin for check in runtime_checks.values()]
    own = tuple(f"{folder}{os.sep}" for folder in package_folders())
    return not all(origin.startswith(own) for origin in (*origins, *own_dialects.values()))


def rules_of(patterns: Patterns | None) -> PatternSet:
    """`patterns` may be an iterator, which can be read only once."""
    return loaded_patterns() if patterns is None else PatternSet(patterns)


def _run_stage(
    module: ir.Module, stage: str, passes: tuple[str, ...], rules: PatternSet, progress: Progress
) -> None:
    original = module.operation.clone(ip=False)
    for count, text in enumerate(passes, 1):
        progress.show(f"{stage}: {text}")
        try:
            run_pipeline(module, text, patterns=rules)
        except PlacedError as error:
            error.message = f"stage '{stage}' failed in '{text}': {error.message}"
            error.notes.append(_write_reproducer(original, passes[:count], rules))
            raise


def _write_reproducer(module: ir.Operation, passes: tuple[str, ...], rules: PatternSet) -> str:
    """Writes a reproducer in upstream's format, and returns a note on how to replay it."""
    pipeline = ir.StringAttr.get(f"builtin.module({','.join(passes)})")
    options = f"pipeline: {pipeline}, disable_threading: true, verify_each: true"
    text = module.get_asm(enable_debug_info=True, print_generic_op_form=True)
    text += f"\n{{-#\n  external_resources: {{ mlir_reproducer: {{ {options} }} }}\n#-}}\n"
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="shapetools-reproducer-", suffix=".mlir", delete=False, encoding="utf-8"
        ) as file:
            file.write(text)
    except OSError as error:
        return f"note: no reproducer could be written: {error.strerror}"
    command = ["shapetools", "opt", "--run-reproducer", file.name, "--guard-stock-passes"]
    command += [f"--lift-guard={name}" for name in sorted(lifted_guards.get())]
    if module.context.allow_unregistered_dialects:
        command.append("--allow-unregistered-dialect")
    for path in _users_files(pipeline.value, rules):
        command += ["--load", path]
    return f"note: to replay it, run: {shlex.join(command)}"


def _users_files(pipeline: str, rules: PatternSet) -> list[str]:
    """The files that define the user's patterns, guards and passes. Plug-ins are left out."""
    origins = [rule.origin for rule in rules if isinstance(rule, Rule)]
    origins += [guard.origin for guard in list_guards() if not guard._is_built_in]
    origins += [
        registered[name].origin
        for name in re.findall(r"[\w-]+", pipeline)
        if name in registered and not name.startswith("runtime-")
    ]
    paths = (origin.rpartition(":")[0] for origin in origins)
    plugins = tuple(
        folder + os.sep for plugin in load_plugins() for folder in getattr(plugin, "__path__", ())
    )
    return [
        path
        for path in dict.fromkeys(paths)
        if os.path.isfile(path) and not path.startswith(plugins)
    ]
