"""Prints the public interface of the installed shapetools, as JSON.

Inputs/interface.json is what it prints under commit b96b1be.
"""

import argparse
import contextlib
import dataclasses
import enum
import importlib
import inspect
import json
import re
import subprocess
import sys
from unittest import mock

PACKAGES = ["shapetools", "shapetools.patterns", "shapetools.pdl"]
COMMANDS = ["check", "ship", "check-lines", "run", "compile", "doctor"]


def parameters_of(function):
    def default(value):
        is_plain = isinstance(value, int | float | str | tuple | list | enum.Enum | None)
        return repr(value) if is_plain else f"<{type(value).__name__}>"

    return [
        f"{one.kind.name.lower()} {one.name}"
        + f"={default(one.default)}" * (one.default is not one.empty)
        for one in inspect.signature(function).parameters.values()
    ]


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("shapetools")


def members_of(kind):
    own = [base for base in kind.__mro__ if is_ours(base)]
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    is_special = re.compile(r"__(call|iter|len|contains|getitem|enter|exit|r?(or|add|sub|mul))__")
    return sorted(name for name in names if name[0] != "_" or is_special.fullmatch(name))


def python_names():
    found = {}
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            found[path] = parameters_of(value) if inspect.isfunction(value) else []
            if inspect.isclass(value) and is_ours(value):
                if inspect.isfunction(value.__init__) or hasattr(value, "_fields"):
                    found[path] = parameters_of(value)
                for member in members_of(value):
                    method = getattr(value, member, None)
                    is_python = inspect.isfunction(method) or inspect.ismethod(method)
                    found[f"{path}.{member}"] = parameters_of(method) if is_python else []
                found |= {f"{path} is a {base.__name__}": [] for base in error_bases(value)}
            elif type(value).__name__ == "PatternSet":
                found |= {f"{path} has {rule}": [] for rule in value.names}
    return found


def error_bases(kind):
    return [base for base in kind.__mro__[1:] if issubclass(base, Exception)]


@dataclasses.dataclass
class Parsing(Exception):
    parser: argparse.ArgumentParser


def parser_of(command):
    def stop(parser, *arguments):
        raise Parsing(parser)

    module = importlib.import_module(f"shapetools.cli.{command.replace('-', '_')}")
    with contextlib.ExitStack() as stack:
        for method in ("parse_args", "parse_intermixed_args", "parse_known_args"):
            stack.enter_context(mock.patch.object(argparse.ArgumentParser, method, stop))
        try:
            module.run([])
        except Parsing as parsing:
            return parsing.parser
    raise AssertionError(f"{command} has no parser")


def flags():
    found = {}
    for command in COMMANDS:
        positions = iter(range(100))
        for action in parser_of(command)._actions:
            for name in action.option_strings or [f"argument {next(positions)}"]:
                path = f"{command} {name}"
                found[path] = f"nargs={action.nargs} default={action.default!r}"
                found[f"{path} is optional"] = not action.required
                found |= {f"{path}={choice}": True for choice in action.choices or ()}
    return {path: value for path, value in found.items() if value}


def opt_flags():
    """Its own, and its own passes with their options. The rest are those of mlir-opt."""
    from shapetools.passes.loader import load_plugins
    from shapetools.passes.registry import registered

    command = [sys.executable, "-m", "shapetools", "opt", "--help"]
    usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    own = usage.rpartition("shapetools options:")[2]
    listed = re.findall(r"^  (--?[\w-]+)([= ]<)?", own, re.MULTILINE)
    found = {f"opt {flag}": "takes a value" if value else "takes none" for flag, value in listed}
    load_plugins()
    importlib.import_module("shapetools.runtime.registration")
    for name in registered:
        found[f"pass {name}"] = True
        described = re.search(rf"^ {{6}}--{name} .*\n((?: {{8}}.*\n)*)", usage, re.MULTILINE)
        for option, kind, text in re.findall(r"--([\w-]+)\[?=<(.*?)>\]? +- (.*)", described[1]):
            default = re.search(r"\(default: (.*)\)$", text)
            found[f"pass {name} {option}"] = f"default={default and default[1]}"
            found |= {f"pass {name} {option}=<{one}>": True for one in kind.split("|")}
    return found


def stages():
    import shapetools

    return {f"stage {name}": True for name in shapetools.default_pipeline("cpu").stages}


if __name__ == "__main__":
    entries = (python_names() | flags() | opt_flags() | stages()).items()
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries)
    print("{\n" + ",\n".join(lines) + "\n}")
