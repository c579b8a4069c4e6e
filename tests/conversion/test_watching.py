"""The listener, and the debugging aids."""

import io
from collections import Counter

from mlir.dialects import arith, complex, math, scf

from shapetools import conversion_pattern, debug_rewrites, parse
from support.helpers import names_in, ops_in
from support.pairs import SUM, add, both_ways, convert, failure_of, pair_types, target_without

NESTED = """func.func @f(%z: complex<f32>, %c: i1, %x: f32) -> complex<f32> {
  scf.if %c {
    scf.execute_region {
      %unused = math.sin %x : f32
      scf.yield
    }
  }
  %kept = arith.negf %x : f32
  %exp = complex.exp %z : complex<f32>
  %sum = complex.add %exp, %z : complex<f32>
  return %sum : complex<f32>
}"""


@conversion_pattern(scf.IfOp)
def drop(op, adaptor, type_converter, rewriter):
    rewriter.erase(op)


@conversion_pattern(complex.AddOp, one_to_n=True, benefit=3)
def wasteful(op, adaptor, type_converter, rewriter):
    arith.mulf(*adaptor.lhs)
    return rewriter.decline("it is Tuesday")


def convert_nested(module, run=convert, **options):
    return run(
        module,
        add | drop | wasteful,
        pair_types(materializations=True),
        target_without(complex.AddOp, scf.IfOp),
        **options,
    )


@both_ways
def test_a_listener_is_notified_of_every_change(rollback):
    module, events = parse(NESTED), []
    before = Counter(names_in(module))
    convert_nested(module, listener=events.append, allow_rollback=rollback)

    def notified(kind):
        return Counter(event.name for event in events if event.kind == kind and event.name)

    assert before + notified("inserted") - notified("erased") == Counter(names_in(module))
    assert notified("erased") == Counter(
        [
            "scf.if",
            "scf.execute_region",
            "math.sin",
            "scf.yield",
            "scf.yield",
            "complex.add",
            "func.return",
        ]
    )
    assert notified("replaced") == Counter(["complex.add", "func.return"])
    assert notified("modified").keys() >= {"func.func", "arith.negf", "complex.exp"}
    assert [event.kind for event in events if event.name is None].count("erased") == 3
    assert [
        event.op for event in events if (event.kind, event.name) == ("inserted", "arith.addf")
    ] == ops_in(module, "arith.addf")
    assert all(event.op is None for event in events if event.name in ("scf.if", "complex.add"))


@both_ways
def test_a_listener_is_not_notified_after_a_failure_and_may_cause_one(rollback):
    events = []
    failure_of(SUM, (), listener=events.append, allow_rollback=rollback)
    assert events == []
    message = failure_of(SUM, listener=lambda event: 1 / 0, allow_rollback=rollback)
    assert "listener '<lambda>'" in message and "ZeroDivisionError" in message


@both_ways
def test_trace_why_and_statistics(rollback):
    output = io.StringIO()
    with debug_rewrites(
        trace=True, why=["wasteful", "ReturnOpTypeConversion"], verify=True, file=output
    ) as statistics:
        convert_nested(NESTED, allow_rollback=rollback)
    lines = output.getvalue().splitlines()
    step = lines[lines.index("[3] add on 'complex.add' at <text>:10:10") :]
    assert sum(line.startswith("+") and "arith.addf" in line for line in step) == 2
    assert any(line.startswith("-") and "complex.add" in line for line in step)
    assert "<text>:10:10: wasteful on 'complex.add' declined: it is Tuesday" in lines
    assert "<text>:11:3: ReturnOpTypeConversion on 'func.return' applied" in lines
    assert "__" not in output.getvalue()
    assert (statistics["wasteful"][:2], statistics["add"][:2]) == ((1, 0), (1, 1))


def test_a_rollback_shows_in_the_trace():
    @conversion_pattern(complex.AddOp, one_to_n=True, benefit=2)
    def astray(op, adaptor, type_converter, rewriter):
        return [[math.sin(part) for part in adaptor.lhs]]

    output = io.StringIO()
    with debug_rewrites(trace=True, file=output):
        convert(SUM, astray | add)
    _, rolled_back, after = output.getvalue().partition(
        "astray on 'complex.add' at <text>:2:10 was rolled back"
    )
    assert rolled_back and after.startswith(": of its work, 'math.sin' is not marked legal")
    assert "= math.sin" not in after and "- %0 = complex.add" in after


def test_a_pattern_can_be_disabled_and_a_conversion_cannot_be_stopped_half_way():
    with debug_rewrites(disable="add"):
        assert "there is no pattern" in failure_of(SUM)
    with debug_rewrites(stop_after=1):
        assert "complex" not in str(convert(SUM))
