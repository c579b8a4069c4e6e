"""The steps of `shapetools ship`: translate, check, compile, compare, test, and make a patch."""

import difflib
from collections.abc import Callable, Sequence
from pathlib import Path

from shapetools.check import tasks
from shapetools.check.api import check_keeping_results, check_positive, configuration_of, doubts_of
from shapetools.check.cases import RunResult
from shapetools.check.examples import chunks_of, read_example
from shapetools.check.findings import CheckResult
from shapetools.check.worker import Worker
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.filecheck import with_check_lines
from shapetools.ir.parser import prepare, read_file
from shapetools.passes.extensions import PASS_PLUGIN, flags_for, requests
from shapetools.prove.api import SECONDS, prove_checked, settings_of
from shapetools.prove.results import ProofResult
from shapetools.prove.solvers import has_solvers
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.ship import in_python
from shapetools.ship.cases import Case, example_cases, mutation_cases
from shapetools.ship.delivery import PLUGIN_SOURCE, check_destination, deliver
from shapetools.ship.patch import Patch, TreeMismatchError, compile_patched, make_patch, make_series
from shapetools.ship.regressions import is_alike, names_in, notes_on_existing_tests
from shapetools.ship.stock import PLUGIN, SEPARATOR, Failure, StockOpt
from shapetools.ship.translation import ShipOptions, translated
from shapetools.system.cxx import build_library, compiler_for
from shapetools.system.processes import scratch_folder

_MAX_DIFFERENCES = 3
_SECONDS_TO_PROVE = 1.0


def ship(options: ShipOptions, output: Path, say: Callable[[str], None]) -> None:
    """Nothing is written unless every step succeeds."""
    if output.exists() and not output.is_dir():
        raise UsageError(f"'{output}' is no folder")
    if options.llvm_project and output.resolve().is_relative_to(options.llvm_project.resolve()):
        raise UsageError("the output would be inside the llvm-project, which is never changed")
    with scratch_folder() as scratch:
        shipment = _Shipment(options, output, scratch, say)
        try:
            shipment.check()
            shipment.build_and_test()
            shipment.deliver()
        finally:
            tasks.release(shipment.configuration)


class _Shipment:
    def __init__(
        self, options: ShipOptions, output: Path, folder: Path, say: Callable[[str], None]
    ) -> None:
        self._options, self._output, self._folder, self._say = options, output, folder, say
        found = translated(options)
        self._name, self._rules, converter, self._translation, self._own_folders = found
        self._files = found.files
        self._stock = StockOpt(
            options.installation,
            folder,
            flags_for(one for one in requests if one.flag != PASS_PLUGIN),
        )
        # Report a missing compiler now, and not after the long check.
        compiler_for(options.installation)
        self._source = self._files.source()
        self._write(f"{self._files.stem}.cpp", self._source)
        self._write(PLUGIN_SOURCE, self._files.plugin())
        self._write("CMakeLists.txt", self._files.cmake(self._own_folders))
        self._write("lit.cfg.py", self._stock.lit_configuration())
        self._test_name = f"{self._name.replace('_', '-')}.mlir"
        self._checked = CheckResult()
        self._claims: dict[str, str] = {}
        if options.llvm_project:
            self._patches(options.llvm_project, {})
        check_destination(output, self._made(), self._test_name)
        say(f"translated {', '.join(rule.name for rule in self._rules)}")

        in_python.register(self._rules, converter)
        converts = any(rule.kind == CONVERSION for rule in self._rules)
        pipeline = f"{in_python.PASS}{{fold=false}}" if converts else None
        self.configuration = configuration_of(self._rules, pipeline)
        self._results: list[RunResult] = []

    def check(self) -> None:
        options = self._options
        check_positive(programs=options.programs)
        examples = [read_example(one, None) for one in options.examples]
        result, starts, mutations = check_keeping_results(
            self.configuration, examples, options.seed, options.programs, options.jobs
        )
        if result.was_interrupted:
            raise KeyboardInterrupt
        unchecked = [rule.name for rule in self._rules if rule.name in result.unchecked]
        problem = ""
        if result.findings:
            problem = f"check has {len(result.findings)} finding(s)"
        elif unchecked:
            problem = f"{', '.join(unchecked)} never fired; give an --example on which it does"
        if problem and not options.force:
            self._say(str(result))
            raise ShapetoolsError(f"{problem}, so nothing was written; --force ships all the same")
        self._say(f"checked {result.programs} programs: {problem or 'no finding'}")
        self._checked = result
        self._say(f"verdict: {result.verdict}")
        if result.verdict == "inconclusive":
            self._say(f"warning: {doubts_of(result)}")
        self._results = [one for one in (*starts, *mutations) if not one.fault]
        self._prove(result, starts, mutations)

    def _prove(self, checked: CheckResult, starts: list[RunResult], rest: list[RunResult]) -> None:
        if not has_solvers():
            self._say("note: nothing is proved, as the extra `prove` is not installed")
            return
        # The time is shared out, so that a file of many rules is shipped as soon as one of few.
        settings = settings_of(max(SECONDS / len(self._rules), _SECONDS_TO_PROVE))
        result = prove_checked(
            self.configuration, checked, starts, rest, settings, self._options.jobs
        )
        proofs = {rule.name: result.rules[rule.name] for rule in self._rules}
        refuted = [name for name, proof in proofs.items() if proof.counterexample]
        if refuted and not self._options.force:
            self._say(str(ProofResult({name: proofs[name] for name in refuted})))
            raise ShapetoolsError(
                f"prove has refuted {', '.join(refuted)}, so nothing was written;"
                " --force ships all the same"
            )
        for name, proof in proofs.items():
            self._say(f"{name}: {proof.verdict}")
            self._claims[name] = f" The verdict of `shapetools prove` on {name}: {proof.verdict}."
            self._claims[name] += "" if proof.verdict == "unknown" else f" {proof.claim}"

    def build_and_test(self) -> None:
        self._build()
        examples = list(example_cases(self._example_chunks(), self._rules))
        programs = [*(case.text for case in examples), *(result.text for result in self._results)]
        # Without upstream's folders, as Python skips those that are known to be wrong.
        pass_options = "" if "createOrFold" in self._source else "fold=false"
        expected = self._in_python(programs, pass_options)
        self._compare(expected, pass_options)

        added = mutation_cases(self.configuration, examples, self._results, self._rules, self._say)
        cases = [*examples, *added]
        self._test(cases)
        if self._options.llvm_project:
            self._patch(self._options.llvm_project, cases)

    def deliver(self) -> None:
        output, files = self._output, self._made()
        stale = deliver(output, files)
        self._say(f"wrote {output}: {', '.join(files)}")
        if stale:
            self._say(f"note: left from an earlier run, and not tested now: {', '.join(stale)}")

    def _made(self) -> dict[str, bytes]:
        paths = sorted(path for path in self._folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self._folder)): path.read_bytes() for path in paths}

    def _write(self, name: str, text: str) -> Path:
        path = self._folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
        return path

    def _build(self) -> None:
        installation = self._options.installation
        # As one translation unit, since most of the time goes into the headers.
        flags = ["-include", f"../{self._files.stem}.cpp"]
        flags += [f"-I{one}" for one in self._own_folders]
        build_library(installation, self._folder / PLUGIN_SOURCE, self._folder / PLUGIN, flags)
        self._say(f"compiled it against MLIR {installation.version}")

    def _example_chunks(self) -> list[str]:
        texts = (prepare(read_file(str(path)), str(path)) for path in self._options.examples)
        return [chunk for text in texts for chunk in chunks_of(text.decode(errors="replace"))]

    def _in_python(self, programs: Sequence[str], pass_options: str) -> dict[str, str]:
        """The output for each program that parses, and on which the rules do not fail."""
        calls = [(text, f"{in_python.PASS}{{{pass_options}}}") for text in programs]
        outputs = tasks.in_sandbox(self.configuration, Worker.rewritten, calls)
        return {text: one for text, one in zip(programs, outputs, strict=True) if one is not None}

    def _compare(self, expected: dict[str, str], pass_options: str) -> None:
        """The differential test: the C++ must print what the Python has printed."""
        found = dict(zip(expected, self._stock.outputs(list(expected), pass_options), strict=True))
        differing = sorted((text for text in expected if found[text] != expected[text]), key=len)
        if differing and not pass_options:
            ours = self._in_python(differing, "rules=false")
            pairs = zip(differing, self._stock.folded(differing), strict=True)
            faulty = {text for text, one in pairs if text in ours and not is_alike(ours[text], one)}
            if faulty:
                reason = "upstream's folders go wrong on them"
                self._say(f"note: {len(faulty)} program(s) are left out, as {reason}")
            differing = [text for text in differing if text not in faulty]
            expected = {text: one for text, one in expected.items() if text not in faulty}
        if differing:
            for text in differing[:_MAX_DIFFERENCES]:
                (alone,) = self._stock.outputs([text], pass_options)  # For its own message.
                self._say(f"on this program:\n{text.strip()}\n{_difference(expected[text], alone)}")
            raise ShapetoolsError(
                f"C++ and Python differ on {len(differing)} of {len(expected)} programs"
            )
        stock = self._options.installation.tool("mlir-opt")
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
        self._write(name, f"{self._stock.run_line(checked, self._output.resolve())}\n{checked}")
        self._say(f"its lit test of {len(expected)} cases passes there")

    def _patches(self, tree: Path, tests: dict[str, str]) -> list[Patch]:
        def evidence(*names: str) -> str:
            claims = "".join(self._claims.get(name, "") for name in names)
            return _evidence(self._checked, names) + claims if self._checked.programs else ""

        rules, names = self._translation.rules, [rule.name for rule in self._rules]
        if self._options.series:
            return make_series(tree, rules, tests, {name: evidence(name) for name in names})
        return [make_patch(tree, rules, tests, evidence(*names))]

    def _patch(self, tree: Path, cases: list[Case]) -> None:
        tests = {rule.name: self._test_for_upstream(rule, cases) for rule in self._rules}
        patches, installation = self._patches(tree, tests), self._options.installation
        for patch in patches:
            self._write(patch.file_name, patch.text)
        what = "the series" if self._options.series else "the patch"
        try:
            compile_patched(
                tree,
                patches[-1],
                compiler_for(installation),
                list(installation.include_dirs),
                installation.tool("mlir-tblgen"),
            )
            self._say(f"{what} changes {len(patches[-1].files)} files, and they compile")
        except TreeMismatchError as error:
            reason = str(error).splitlines()[0].rstrip(":")
            self._say(f"note: {what} is not known to compile: {reason}")
        notes = dict.fromkeys(note for patch in patches for note in patch.notes)
        existing = {x: text for patch in patches[::-1] for x, text in patch.existing_tests.items()}
        for note in (*notes, *notes_on_existing_tests(self._stock, existing)):
            self._say(f"note: {note}")

    def _test_for_upstream(self, rule: Rule, cases: list[Case]) -> str:
        """Upstream tests all canonicalizations together, so the CHECK lines are made again."""
        cases = [case for case in cases if case.rule == rule.name]
        texts = [case.text for case in cases]
        outputs = self._stock.outputs(texts, "canonicalize"), self._stock.canonicalized(texts)
        usable, needless = {}, []
        for case, new, old in zip(cases, *outputs, strict=True):
            # Stock MLIR may fail on a case only if that is what the rule repairs.
            if isinstance(new, str) and (isinstance(old, str) or rule.replaces):
                is_needless = case.fires and is_alike(old, new)
                if case.is_example or rule.replaces or not is_needless:
                    usable[case.text] = new
                    needless += [case.text] if is_needless else []
        if needless:
            names = names_in(needless)
            self._say(f"note: these tests of '{rule.name}' already pass without it: {names}")
        return _with_checks(usable) if usable else ""


def _evidence(result: CheckResult, names: Sequence[str]) -> str:
    """The verdict, for a reviewer."""
    sentences = [
        f"The verdict of `shapetools check` on {result.programs} programs: {result.verdict}."
    ]
    for name in names:
        counts = result.coverage[name]
        remark = f" ({counts.shortfall})" if counts.shortfall else ""
        sentences.append(f"Values were compared on {counts.executed} of them for {name}{remark}.")
    sentences += [
        f"It has a finding of the kind {one.kind} in {one.pattern}." for one in result.findings
    ]
    return " ".join(sentences)


def _with_checks(outputs: dict[str, str]) -> str:
    return with_check_lines(f"\n{SEPARATOR}\n".join(outputs), SEPARATOR.join(outputs.values()))


def _difference(expected: str, found: str | Failure) -> str:
    if isinstance(found, Failure):
        return f"Python rewrites it, and in C++: {found.message}"
    lines = difflib.unified_diff(
        expected.splitlines(), found.splitlines(), "Python", "C++", lineterm=""
    )
    return "\n".join(lines)
