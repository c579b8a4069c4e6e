"""The spellings that benchmarks/upstream_calls.py counts."""

import runpy

from support.helpers import ROOT

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "upstream_calls.py"))
SAME, EQUIVALENT, MISSING = (BENCHMARK[name] for name in ("SAME", "EQUIVALENT", "MISSING"))


def test_each_spelling_becomes_its_call_or_the_equivalent_that_it_names(tmp_path):
    rules = BENCHMARK["rules_in"](tmp_path)
    found = BENCHMARK["outcomes"](rules)
    assert {call: one.detail for call, one in found.items() if one.kind == MISSING} == {}
    assert all(found[one.call].kind == SAME for one in rules if not one.equivalent)


def test_a_call_counts_by_its_rules_and_only_with_an_outcome():
    outcome = BENCHMARK["Outcome"]
    found = {"a": outcome(SAME, ""), "b": outcome(EQUIVALENT, ""), "unlisted": outcome(SAME, "")}
    assert list(BENCHMARK["report"]({"a": 5, "b": 2, "c": 1}, found)) == [
        "that very call: 62.5% (5 of 8), in 1 names",
        "an equivalent: 25.0% (2 of 8), in 1 names",
        "  b(2)",
        "neither: 12.5% (1 of 8), in 1 names",
        "  c(1)",
    ]
