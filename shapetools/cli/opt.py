"""`shapetools opt`. LLVM's own parser reads the flags, so they are exactly mlir-opt's."""

import contextlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.ir.dialects import additions
from shapetools.ir.parser import prepare, read_file, syntax_of
from shapetools.ir.syntax import GENERIC, Printing, Syntax
from shapetools.passes.apply_patterns import native_by_default
from shapetools.passes.extensions import FLAGS, Request, requests
from shapetools.passes.loader import has_other_plugins, load_all, load_plugins, providing
from shapetools.passes.opt import run_opt
from shapetools.passes.opt_by_chunk import printing_for, run_opt_by_chunk
from shapetools.passes.registry import registered
from shapetools.rewrite.monitor import debug_rewrites
from shapetools.rewrite.rules import defined_names, upstream_folders, upstream_patterns
from shapetools.rewrite.statistics import Statistics
from shapetools.system.output import write_file
from shapetools.system.scopes import assigned
from shapetools.upstream.guards import guarding_stock_passes, lift_guards, list_guards

_OVERVIEW = (
    "mlir-opt, with Python inside. Its own flags are at the end, under 'shapetools options'\n"
)
_DEBUG_FLAGS = [
    ("trace", "Print each application of a pattern or folder as a diff", ""),
    ("why", "Print where this pattern is tried, and why it declines", "name"),
    ("pattern-statistics", "Print how often each pattern was tried and applied, and its time", ""),
    (
        "verify-rewrites",
        "Verify after each application, and find edits that bypass the rewriter",
        "",
    ),
    ("stop-after", "Apply nothing more after this many applications", "number"),
    ("disable-pattern", "Turn off these patterns or folders, Python's or upstream's", "names"),
    ("fold-remarks", "Emit a remark where an upstream folder gives the wrong type", ""),
]
# These are needed before LLVM's parser can run.
_EARLY_FLAGS = [
    ("load-dialect-plugin", "Load the dialects of a C++ plugin", "file"),
    ("irdl-file", "Load the dialects that an IRDL file defines", "file"),
    ("load-pass-plugin", "Load the passes of a C++ plugin", "file"),
    ("load", "Load rules, natives and passes from a .py, .pdll or PDL file, or a module", "source"),
    ("I", "Look here too for what PDLL includes", "folder"),
]
_FLAGS = [
    *_EARLY_FLAGS,
    ("only", "Of the loaded patterns and folders, run only these", "names"),
    ("native", "Compile the Python patterns and folders that can be translated to C++", ""),
    ("list-patterns", "Print the name of every pattern and folder, and exit", ""),
    ("list-guards", "Print the guards on upstream's faulty rules, and exit", ""),
    ("lift-guard", "Turn off these guards, or those on these rules", "names"),
    ("guard-stock-passes", "Have the guards hold inside stock passes too, as in compile", ""),
    ("print-shapes", "Print the symbolic shapes, and what each check requires, as comments", ""),
    ("syntax-from", "Have this mlir-opt of another project read the input and print", "command"),
    ("emit-text", "Print text, though the input is another project's bytecode", ""),
    *_DEBUG_FLAGS,
]
_STOCK_FLAGS = re.compile(
    r"o|split-input-file|irdl-file|load-\w+-plugin|verify-\w+|allow-\S+|emit-\S+|mlir-\S+"
)


def run(arguments: list[str]) -> int:
    # A pattern's print() then comes out in order with the IR and the diagnostics.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # Passes must be registered before the flags are read, since each pass is a flag.
    if _may_need_plugins(arguments):
        load_plugins()
    early = {name: _values_of(name, kind, arguments) for name, _, kind in _EARLY_FLAGS}
    for flag in FLAGS:
        for path in early[flag]:
            Request(flag, path).load()
    loaded, idle = load_all(early["load"], early["I"], _count_additions)
    for source in idle:
        lacks = "has no @pattern, @fold or PatternSet at its top level, and adds no pass or native"
        print(f"shapetools: warning: '{source}' {lacks}", file=sys.stderr)
    flags = _parse_flags(arguments)
    for name, values in early.items():
        if flags.get(name, []) != values:
            raise UsageError(f"--{name} cannot come from a response file")
    if "only" in flags:
        try:
            loaded = loaded.only(*_names(flags["only"]))
        except UsageError as error:
            raise UsageError(f"--only picks from what --load brought in, and {error}") from None
    if "list-patterns" in flags:
        upstream = upstream_patterns() | upstream_folders()
        print(*sorted(defined_names), *upstream.names, sep="\n")
        return 0
    lifting = lift_guards(*_names(flags.get("lift-guard", [])))
    if "list-guards" in flags:
        with lifting:
            print(*list_guards(), sep="\n")
        return 0

    (destination,) = flags["o"]
    annotates = "print-shapes" in flags
    with (
        providing(loaded),
        lifting,
        guarding_stock_passes() if "guard-stock-passes" in flags else contextlib.nullcontext(),
        assigned(native_by_default, "native" in flags),
        _debugging(flags) as statistics,
    ):
        content, name = _read_input(flags.get("input"))
        syntax = syntax_of(content, name, flags.get("syntax-from", [None])[-1] if name else None)
        try:
            if syntax is None and not annotates:
                result = run_opt(content, name, to_standard_output=destination == "-")
                output, succeeded = result or b"", result is not None
            else:
                as_text = annotates or "emit-text" in flags or _is_terminal(destination)
                printing = printing_for(content, as_text=as_text)
                show = _printer(syntax, printing, annotates)
                output, succeeded = run_opt_by_chunk(content, name, syntax, printing, show)
        finally:
            if "pattern-statistics" in flags:
                print(statistics, file=sys.stderr)
    if destination == "-":
        sys.stdout.buffer.write(output)
        sys.stdout.flush()
    elif succeeded:
        write_file(destination, output)
    return 0 if succeeded else 1


def _count_additions() -> int:
    """Of all that a loaded file may bring in besides patterns."""
    return len(registered) + len(requests) + len(additions)


def _is_terminal(destination: str) -> bool:
    return destination == "-" and sys.stdout.isatty()


def _printer(
    syntax: Syntax | None, printing: Printing, annotates: bool
) -> Callable[[ir.Module], bytes]:
    if annotates and printing.as_bytecode:
        raise UsageError("--print-shapes writes comments, which bytecode cannot hold")
    if annotates and syntax and printing.enable_debug_info:
        raise UsageError("in another project's syntax, --print-shapes cannot print locations")

    def show(module: ir.Module) -> bytes:
        text = syntax.write(GENERIC.apply_to(module.operation), printing) if syntax else b""
        if not annotates:
            return text
        from shapetools.analysis.annotations import annotated
        from shapetools.analysis.listings import ForeignListing, OwnListing

        listing = ForeignListing(text, syntax) if syntax else OwnListing(module.operation)
        return annotated(listing).encode()

    return show


def _may_need_plugins(arguments: list[str]) -> bool:
    """Looking for plug-ins takes a quarter as long as all the rest of a short run."""
    for flag in (item for item in arguments if item.startswith(("-", "@")) and item != "-"):
        name = flag.lstrip("-").partition("=")[0]
        is_stock = native.is_pass_or_pipeline(name) or _STOCK_FLAGS.fullmatch(name)
        # Some stock passes run other passes by name.
        if not is_stock or "pipeline" in flag or "transform" in flag:
            return True
    return has_other_plugins()  # The input may be in the dialect of one.


def _values_of(name: str, kind: str, arguments: list[str]) -> list[str]:
    values = []
    rest = iter(arguments)
    for argument in rest:
        flag, equals, value = argument.partition("=")
        if argument == "--":
            break
        if flag in (f"-{name}", f"--{name}"):
            values.append(value if equals else next(rest, ""))
    if "" in values:
        needed = "a file or the name of a module" if name == "load" else f"a {kind}"
        raise UsageError(f"--{name} needs {needed}")
    return values


def _parse_flags(arguments: list[str]) -> dict[str, list[str]]:
    encoded = [os.fsencode(argument) for argument in arguments]
    try:
        return native.parse_opt_flags(encoded, _OVERVIEW, _FLAGS, ir.get_dialect_registry())
    except UsageError as error:
        message = str(error).replace("shapetools opt: ", "") or "the command line is wrong"
        raise UsageError(message) from None


def _names(values: list[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


def _debugging(flags: dict[str, list[str]]) -> AbstractContextManager[Statistics | None]:
    if not any(name in flags for name, _, _ in _DEBUG_FLAGS):
        return contextlib.nullcontext()
    stop_after = flags.get("stop-after", [None])[-1]
    if stop_after is not None and not stop_after.isdecimal():
        raise UsageError(f"--stop-after takes a number of applications, not '{stop_after}'")
    return debug_rewrites(
        trace="trace" in flags,
        why=_names(flags.get("why", [])),
        verify="verify-rewrites" in flags,
        stop_after=None if stop_after is None else int(stop_after),
        disable=_names(flags.get("disable-pattern", [])),
        fold_remarks="fold-remarks" in flags,
    )


def _read_input(paths: list[str] | None) -> tuple[bytes, str]:
    if paths is None:
        return b"", ""
    (path,) = paths
    if path != "-":
        return prepare(read_file(path), path), path
    if sys.stdin is None:
        raise ShapetoolsError("standard input is closed; name a file")
    if sys.stdin.isatty():
        print("(reading IR from standard input; end it with Ctrl-D)", file=sys.stderr)
    content = sys.stdin.buffer.read()
    # The IR has used up standard input, from which breakpoint() would read.
    with contextlib.suppress(OSError):
        sys.stdin = open("/dev/tty")  # noqa: SIM115
    return prepare(content, "<stdin>"), "<stdin>"
