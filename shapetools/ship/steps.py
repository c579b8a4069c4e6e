"""The steps of `shapetools ship`: translate, check, compile, compare, test, and make a patch."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shapetools.check import tasks
from shapetools.check.campaign import subject_of, trials_of
from shapetools.check.examples import chunks_of
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.filecheck import with_check_lines
from shapetools.ir.parser import prepare, read_file
from shapetools.passes.extensions import PASS_PLUGIN, flags_for, requests
from shapetools.passes.loader import load_plugins, load_python
from shapetools.rewrite.rules import CONVERSION
from shapetools.ship import in_python
from shapetools.ship.cases import Case, example_cases, variation_cases
from shapetools.ship.delivery import PLUGIN_SOURCE, check_room, deliver
from shapetools.ship.files import Files
from shapetools.ship.patch import TreeMismatchError, compile_patched, make_patch
from shapetools.ship.selection import converter_in, rules_in
from shapetools.ship.stock import PLUGIN, SEPARATOR, Failure, StockOpt
from shapetools.system.cxx import build_library, compiler_for
from shapetools.system.installation import Installation
from shapetools.system.processes import scratch_folder
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate

_MOST_DIFFERENCES = 3


@dataclass
class Order:
    source: str
    patterns: list[str]
    examples: list[Path]
    output: Path
    installation: Installation
    include_dirs: list[Path]

    llvm_project: Path | None
    force: bool
    programs: int
    seed: int
    jobs: int | None


def ship(order: Order, say: Callable[[str], None]) -> None:
    """Nothing is written unless every step succeeds."""
    if order.output.exists() and not order.output.is_dir():
        raise UsageError(f"'{order.output}' is no folder")
    if order.llvm_project and order.output.resolve().is_relative_to(order.llvm_project.resolve()):
        raise UsageError("the output would be inside the llvm-project, which is never changed")
    with scratch_folder() as scratch:
        shipment = _Shipment(order, scratch, say)
        try:
            shipment.check()
            shipment.build_and_prove()
            shipment.deliver()
        finally:
            tasks.release(shipment.subject)


class _Shipment:
    def __init__(self, order: Order, folder: Path, say: Callable[[str], None]) -> None:
        self._order, self._folder, self._say = order, folder, say
        load_plugins()
        module = load_python(order.source)
        self._rules = rules_in(module, order.source, order.patterns)
        converter = converter_in(module, order.source, self._rules)
        self._own_folders = [*order.include_dirs, Path(module.__file__ or ".").resolve().parent]
        catalog = Catalog(order.installation, self._own_folders)
        self._translation = translate(self._rules, catalog, converter)
        self._own_folders = self._own_folders if catalog.own_files else []
        name = self._rules[0].name if len(self._rules) == 1 else module.__name__.split()[0]
        self._name, self._files = (
            name.rpartition(".")[2],
            Files(name.rpartition(".")[2], self._translation),
        )
        self._stock = StockOpt(
            order.installation,
            folder,
            flags_for(one for one in requests if one.flag != PASS_PLUGIN),
        )
        # What is missing is told before the check, and not after it.
        compiler_for(order.installation)
        self._source = self._files.source()
        self._write(f"{self._files.stem}.cpp", self._source)
        self._write(PLUGIN_SOURCE, self._files.plugin())
        self._write("CMakeLists.txt", self._files.cmake(self._own_folders))
        self._write("lit.cfg.py", self._stock.lit_configuration())
        self._test_name = f"{self._name.replace('_', '-')}.mlir"
        if order.llvm_project:
            make_patch(order.llvm_project, self._translation.rules, {})
        check_room(order.output, self._made(), self._test_name)
        say(f"translated {', '.join(rule.name for rule in self._rules)}")

        in_python.register(self._rules, converter)
        converts = any(rule.kind == CONVERSION for rule in self._rules)
        self.subject = subject_of(self._rules, f"{in_python.PASS}{{fold=false}}" * converts)
        self._trials: list[tasks.Trial] = []

    def check(self) -> None:
        order = self._order
        result, trials = trials_of(
            self.subject, order.examples, order.seed, order.programs, order.jobs
        )
        if result.was_interrupted:
            raise KeyboardInterrupt
        unchecked = [rule.name for rule in self._rules if rule.name in result.unchecked]
        problem = f"{', '.join(unchecked)} never fired; give an --example on which it does" * bool(
            unchecked
        )
        problem = f"check has {len(result.findings)} finding(s)" if result.findings else problem
        if problem and not order.force:
            self._say(str(result))
            raise ShapetoolsError(f"{problem}, so nothing was written; --force ships all the same")
        self._say(f"checked {result.programs} programs: {problem or 'no finding'}")
        self._trials = list({one.text: one for one in trials if not one.is_faulty}.values())

    def build_and_prove(self) -> None:
        self._build()
        examples = list(example_cases(self._example_chunks(), self._rules))
        programs = [*(case.text for case in examples), *(trial.text for trial in self._trials)]
        # Without upstream's folders, as Python passes over those that are known to be wrong.
        options = "" if "createOrFold" in self._source else "fold=false"
        expected = self._in_python(programs, options)
        self._compare(expected, options)

        usual = self._in_python(programs, "")
        # A variation that folds as well would test more than the rule.
        plain = {text: output for text, output in usual.items() if output == expected.get(text)}
        cases = [*examples, *variation_cases(self._trials, plain, self._rules)]
        self._test(cases)
        if self._order.llvm_project:
            self._patch(self._order.llvm_project, cases)

    def deliver(self) -> None:
        output, files = self._order.output, self._made()
        stale = deliver(output, files)
        self._say(f"wrote {output}: {', '.join(files)}")
        if stale:
            self._say(f"note: left from an earlier run, and not proved now: {', '.join(stale)}")

    def _made(self) -> dict[str, bytes]:
        paths = sorted(path for path in self._folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self._folder)): path.read_bytes() for path in paths}

    def _write(self, name: str, text: str) -> Path:
        (path := self._folder / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
        return path

    def _build(self) -> None:
        installation = self._order.installation
        # As one unit, since most of the time goes into the headers.
        flags = ["-include", f"../{self._files.stem}.cpp"]
        flags += [f"-I{one}" for one in self._own_folders]
        build_library(installation, self._folder / PLUGIN_SOURCE, self._folder / PLUGIN, flags)
        self._say(f"compiled it against MLIR {installation.version}")

    def _example_chunks(self) -> list[str]:
        texts = (prepare(read_file(str(path)), str(path)) for path in self._order.examples)
        return [chunk for text in texts for chunk in chunks_of(text.decode(errors="replace"))]

    def _in_python(self, programs: Sequence[str], options: str) -> dict[str, str]:
        """Of those that parse, and on which the rules do not fail."""
        outputs = tasks.rewritten(self.subject, programs, f"{in_python.PASS}{{{options}}}")
        return {text: one for text, one in zip(programs, outputs, strict=True) if one is not None}

    def _compare(self, expected: dict[str, str], options: str) -> None:
        found = dict(zip(expected, self._stock.outputs(list(expected), options), strict=True))
        if differing := sorted(
            (text for text in expected if found[text] != expected[text]), key=len
        ):
            for text in differing[:_MOST_DIFFERENCES]:
                (alone,) = self._stock.outputs([text], options)  # For its own message.
                self._say(f"on this program:\n{text.strip()}\n{_difference(expected[text], alone)}")
            raise ShapetoolsError(
                f"C++ and Python differ on {len(differing)} of {len(expected)} programs"
            )
        stock = self._order.installation.tool("mlir-opt")
        self._say(f"C++ in {stock} and Python agree on all {len(expected)} programs")

    def _test(self, cases: list[Case]) -> None:
        texts = [case.text for case in cases]
        expected = self._in_python(texts, "")
        found = dict(zip(expected, self._stock.outputs(list(expected)), strict=True))
        for text in [one for one in expected if found[one] != expected[one]]:
            self._say(f"note: a case is left out, as upstream's folders go wrong on it:\n{text}")
            del expected[text]
        if not expected:
            self._say("note: there is no case for a lit test")
            (self._folder / "lit.cfg.py").unlink()
            return
        checked, name = _with_checks(expected), self._test_name
        self._stock.run_lit(
            self._write(name, f"{self._stock.run_line(checked, self._folder)}\n{checked}")
        )
        self._write(
            name, f"{self._stock.run_line(checked, self._order.output.resolve())}\n{checked}"
        )
        self._say(f"its lit test of {len(expected)} cases passes there")

    def _patch(self, tree: Path, cases: list[Case]) -> None:
        """Upstream tests all canonicalizations together, so the CHECK lines are made again."""
        outputs, tests = self._stock.outputs([case.text for case in cases], "canonicalize"), {}
        for rule in self._rules:
            pairs = zip(cases, outputs, strict=True)
            usable = {
                case.text: one
                for case, one in pairs
                if case.rule == rule.name and isinstance(one, str)
            }
            tests[rule.name] = _with_checks(usable) if usable else ""
        patch, installation = (
            make_patch(tree, self._translation.rules, tests),
            self._order.installation,
        )
        self._write(patch.file_name, patch.text)
        try:
            compile_patched(
                tree,
                patch,
                compiler_for(installation),
                list(installation.include_dirs),
                installation.tool("mlir-tblgen"),
            )
            self._say(f"the patch changes {len(patch.files)} files, and they compile")
        except TreeMismatchError as error:
            reason = str(error).splitlines()[0].rstrip(":")
            self._say(f"note: the patch is not known to compile: {reason}")
        for note in patch.notes:
            self._say(f"note: {note}")


def _with_checks(outputs: dict[str, str]) -> str:
    return with_check_lines(f"\n{SEPARATOR}\n".join(outputs), SEPARATOR.join(outputs.values()))


def _difference(expected: str, found: str | Failure) -> str:
    if isinstance(found, Failure):
        return f"Python rewrites it, and in C++: {found.message}"
    lines = difflib.unified_diff(
        expected.splitlines(), found.splitlines(), "Python", "C++", lineterm=""
    )
    return "\n".join(lines)
