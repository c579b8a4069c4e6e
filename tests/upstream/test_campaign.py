"""benchmarks/campaign.py finds a fault, and goes on where it was stopped."""

import sys

from support.helpers import ROOT, run

TESTS = """// RUN: mlir-opt %s -canonicalize
func.func @through_a_byte(%n: index) -> index {
  %byte = arith.index_cast %n : index to i8
  %r = arith.index_cast %byte : i8 to index
  return %r : index
}"""


def test_a_campaign_is_resumed(tmp_path):
    folder = tmp_path / "test" / "Dialect" / "Arith"
    folder.mkdir(parents=True)
    (folder / "canonicalize.mlir").write_text(TESTS)
    command = [sys.executable, ROOT / "benchmarks" / "campaign.py", "test", "state"]
    command += ["--only", "canonicalize.arith", "--programs=3", "--seeds", "1"]
    first, second = run(*command, cwd=tmp_path), run(*command, "2", cwd=tmp_path)
    assert first.stderr == "1 of 1: canonicalize.arith.1.0.check\n"
    assert second.stderr == "1 of 1: canonicalize.arith.2.0.check\n"
    assert "wrong-value in IndexCastOfIndexCast (it has a guard)" in second.stdout
    assert (tmp_path / "state/findings/wrong-value-in-IndexCastOfIndexCast.mlir").exists()
