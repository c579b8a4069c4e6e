"""First drafts, in everyday Python and without upstream's helpers, mean the same in C++."""

from pathlib import Path

from shapetools import PatternSet, apply_patterns, parse
from shapetools.check.examples import chunks_of
from shapetools.passes.loader import load_all
from support.helpers import SHAPETOOLS, run
from support.shipping import in_stock_opt

INPUTS = Path(__file__).with_name("Inputs")


def test_in_stock_mlir_opt(tmp_path):
    rules_in = {
        path: load_all([str(path)], [], lambda: 0).patterns for path in sorted(INPUTS.glob("*.py"))
    }
    imports = [f"from {path.stem} import {', '.join(one.names)}" for path, one in rules_in.items()]
    lines = ["import sys", f"sys.path.append({str(INPUTS)!r})", *imports]
    (tmp_path / "drafts.py").write_text("\n".join(lines))
    examples = [path.with_suffix(".mlir") for path in rules_in]
    texts = [text for path in examples for text in chunks_of(path.read_text())]
    # Drafts need not be right, so check's findings do not count.
    flags = [*(f"--example={path}" for path in examples), "--force", f"--programs={len(texts)}"]
    done = run(SHAPETOOLS, "ship", tmp_path / "drafts.py", *flags, "-o", tmp_path, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr

    rules, applied = PatternSet(rules_in.values()), set()
    for text in texts:
        module = parse(text)
        statistics = apply_patterns(module, rules, fold=False)
        applied |= {name for name in rules.names if statistics[name].applied}
        assert str(parse(in_stock_opt(tmp_path, text, "fold=false"))) == str(module)
    assert applied == set(rules.names)
