import codecs
import cProfile
import pstats
import subprocess

import pytest

from shapetools.cli.check_lines import run
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.filecheck import with_check_lines
from shapetools.toolchain import find_tool
from support.helpers import UPSTREAM_TESTS, needs_upstream_tests

SCALE = """\
// Adding zero does nothing.
func.func @scale(%image: tensor<?xi32>, %factor: i32) -> (i32, i1) {
  %zero = arith.constant 0 : i32
  %0 = arith.constant 1 : index
  %1 = arith.addi %0, %0 : index
  %pixel = tensor.extract %image[%1] : tensor<?xi32>
  %same = arith.addi %factor, %zero : i32
  %square = arith.muli %factor, %factor : i32
  %2 = arith.subi %pixel, %same : i32
  %3 = arith.cmpi slt, %2, %square : i32
  return %2, %3 : i32, i1
}
"""
RUN = "// RUN: mlir-opt %s --canonicalize | FileCheck %s\n\n"


def opt(source, *flags):
    command = [find_tool("mlir-opt"), "--allow-unregistered-dialect", "--split-input-file", *flags]
    return subprocess.run(command, input=source, text=True, capture_output=True).stdout


@pytest.fixture
def accepts(tmp_path):
    def accepts(test, output, *flags):
        checks = tmp_path / "checks"
        checks.write_text(test)
        command = [find_tool("FileCheck"), checks, "--enable-var-scope", *flags]
        done = subprocess.run(command, input=output, text=True, capture_output=True)
        assert done.returncode < 2, done.stderr
        return done.returncode == 0

    return accepts


@pytest.fixture
def checked(accepts):
    def checked(source, *flags):
        output = opt(source, *flags)
        test = with_check_lines(source, output)
        assert accepts(test, opt(test, *flags)), test
        assert with_check_lines(test, output) == test
        return test

    return checked


def test_style_and_names(checked):
    comment, function = SCALE.split("\n", 1)
    assert checked(SCALE, "--canonicalize") == (
        f"{comment}\n"
        "// CHECK-LABEL: func @scale(\n"
        "//  CHECK-SAME:     %[[IMAGE:.+]]: tensor<?xi32>, %[[FACTOR:.+]]: i32) -> (i32, i1) {\n"
        "//  CHECK-NEXT:   %[[C2:.+]] = arith.constant 2 : index\n"
        "//  CHECK-NEXT:   %[[EXTRACTED:.+]] = tensor.extract %[[IMAGE]][%[[C2]]] : tensor<?xi32>\n"
        "//  CHECK-NEXT:   %[[SQUARE:.+]] = arith.muli %[[FACTOR]], %[[FACTOR]] : i32\n"
        "//  CHECK-NEXT:   %[[SUBI:.+]] = arith.subi %[[EXTRACTED]], %[[FACTOR]] : i32\n"
        "//  CHECK-NEXT:   %[[CMPI:.+]] = arith.cmpi slt, %[[SUBI]], %[[SQUARE]] : i32\n"
        "//  CHECK-NEXT:   return %[[SUBI]], %[[CMPI]] : i32, i1{{$}}\n"
        "//  CHECK-NEXT: }\n"
        f"{function}"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    return", '    "extra.op"() : () -> ()\n    return'),
        ("    %0 = arith.muli %arg1, %arg1 : i32\n", ""),
        ("constant 2", "constant 20"),
        ("%extracted, %arg1", "%arg1, %extracted"),
        ("slt", "sle"),
        (": i32, i1\n", ": i32, i16\n"),
        ("@scale", "@scale_twice"),
    ],
)
def test_a_change_is_caught(accepts, old, new):
    output = opt(SCALE, "--canonicalize")
    assert old in output
    assert not accepts(with_check_lines(SCALE, output), output.replace(old, new))


STRUCTURES = """\
func.func @loops(%n: index, %start: i32, %flag: i1, %unused: tensor<?x?xf32>, %last: f32) -> i32 {
  %pair:2 = "some.pair"() : () -> (index, index)
  %total = scf.for %i = %pair#0 to %n step %pair#1 iter_args(%sum = %start) -> i32 {
    %doubled = arith.addi %sum, %sum : i32
    scf.yield %doubled : i32
  }
  scf.for %j = %pair#0 to %n step %pair#1 {
    %cast = arith.index_cast %j : index to i32
  }
  cf.cond_br %flag, ^exit(%total : i32), ^exit(%start : i32)
^exit(%answer: i32):
  return %answer : i32
}
func.func private @loop(i32)

// -----

func.func @loops(%buffer: memref<4xf32, affine_map<(d0) -> (d0 * 2)>>) {
  "some.use"() {map = affine_map<(d0) -> (d0 + 1)>} : () -> ()
  return
}

// -----

module {
  module @inner attributes {some.flag} {
    func.func @loops() {
      return
    }
  }
  module {
    %global = "some.value"() : () -> i32
    "some.graph"() ({
      "some.use"(%later, %global) : (i32, i32) -> ()
      %later = "some.value"() : () -> i32
    }) : () -> ()
  }
}
"""


def test_structures(checked):
    test = checked(STRUCTURES)
    for expected in [
        "%[[N:[^:]+]]: index,\n",
        "%[[PAIR:.+]]:2 =",
        "scf.for %[[I:.+]] = %[[PAIR]]#0 to %[[N]] step %[[PAIR]]#1 iter_args(%[[SUM:.+]] =",
        "%[[CAST:.+]] = arith.index_cast %[[J]] :",
        "^[[BB1]](%[[ANSWER:.+]]: i32):\n",
        "// CHECK-LABEL: func private @loop(i32){{$}}\nfunc.func private @loop(i32)",
        "CHECK: #[[$MAP:.+]] = affine_map",
        "{map = #[[$MAP1]]}",
        "    // CHECK-LABEL: func @loops() {\n",
    ]:
        assert expected in test


@pytest.mark.parametrize("flag", ["--mlir-print-op-generic", "--mlir-print-debuginfo"])
def test_other_forms(accepts, flag):
    test = with_check_lines(STRUCTURES, opt(STRUCTURES, flag))
    assert accepts(test, opt(test, flag)), test
    assert "%[[ANSWER:.+]]" in test or "debuginfo" in flag


def test_text_stays_text(checked, accepts):
    source = r"""func.func @f() {
  "a.b"() {c = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>, d = "%0 {{x}} {[[y]] ^bb1"} : () -> ()
  "a.b"() {c = "CHECK: no", d = "RUN: false", e = "OTHER-NOT\3A x END. // not a comment"} : () -> ()
  return
}
"""
    test = checked(source)
    assert opt(test) == opt(source)
    assert "RUN:" not in test and "END." not in test
    assert not accepts(test, opt(source).replace("%0", "%1"))
    assert not accepts(test, opt(source).replace("{{x}}", "x"))


def test_a_complex_constant_keeps_its_name(checked):
    source = "func.func @f() {\n  %i = arith.constant dense<(0.0, 1.0)> : tensor<complex<f32>>\n"
    assert "%[[I:.+]] = arith.constant" in checked(source + "  return\n}\n")


def test_only_this_prefix_is_replaced():
    source = """\
// COM: CHECK: is explained here
// CHECK-LABEL: stale
// OTHER: stays
// NOT-CHECK: stays
func.func @f() { // CHECK-SAME: stale
  // CHECK-COUNT-2: stale
  return // kept
}
"""
    test = with_check_lines(source, opt(source))
    assert "stale" not in test
    assert test.count("stays") == 2 and "explained" in test and "return // kept" in test
    assert "// OTHER-LABEL: func @f() {" in with_check_lines(test, opt(source), "OTHER")


def test_functions_that_come_and_go(checked, accepts):
    source = (
        "func.func private @dead()\nfunc.func @a() {\n  return\n}\nfunc.func @b() {\n  return\n}\n"
    )
    test = checked(source, "--symbol-dce")
    assert not accepts(test, opt(source))
    reordered = opt("func.func private @new()\nfunc.func private @b()\nfunc.func private @a()")
    assert accepts(with_check_lines(source, reordered), reordered)


def test_expected_diagnostics_keep_their_ops():
    source = """\
// expected-error @+2 {{at the function}}
// CHECK: stale
func.func @f() {
  return
}
"""
    test = with_check_lines(source, opt(source))
    assert "// expected-error @+1 {{at the function}}\nfunc.func" in test


def test_an_unknown_dialect_still_gives_argument_names(accepts):
    source = "my.func @f(%width: i32) {\n  %r = my.twice %width\n}\n"
    output = "module {\n  my.func @f(%arg0: i32) {\n    %0 = my.twice %arg0\n  }\n}\n"
    test = with_check_lines(source, output)
    assert "%[[TWICE:.+]] = my.twice %[[WIDTH]]" in test and accepts(test, output)


def test_no_output_is_an_error():
    with pytest.raises(ShapetoolsError, match="printed nothing"):
        with_check_lines(SCALE, "\n")


def test_command_with_several_prefixes(tmp_path, accepts, capsys):
    path = tmp_path / "test.mlir"
    path.write_text(
        "// RUN: mlir-opt %s --canonicalize \\\n"
        "// RUN:   | FileCheck %s --check-prefixes=FOLDED,BOTH\n"
        "// RUN: mlir-opt %s > %t\n"
        "// RUN: FileCheck --input-file %t --check-prefix PLAIN -check-prefix=BOTH %s\n"
        f"{SCALE}func.func private @same()\n"
    )
    assert run([str(path)]) == 0
    test = capsys.readouterr().out
    assert "BOTH-LABEL: func private @same()" in test and "LABEL" not in path.read_text()
    assert accepts(test, opt(test, "--canonicalize"), "--check-prefixes=FOLDED,BOTH")
    assert not accepts(test, opt(test), "--check-prefixes=FOLDED,BOTH")
    assert accepts(test, opt(test), "--check-prefixes=PLAIN,BOTH")


def test_command_keeps_line_ends_and_drops_a_byte_order_mark(tmp_path):
    path = tmp_path / "test.mlir"
    path.write_bytes(codecs.BOM_UTF8 + (RUN + SCALE).replace("\n", "\r\n").encode())
    run([str(path), "-i"])
    expected = with_check_lines(RUN + SCALE, opt(SCALE, "--canonicalize"))
    assert path.read_bytes() == expected.replace("\n", "\r\n").encode()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "has no RUN line"),
        ("// RUN: mlir-opt %s\n", "no RUN line pipes into"),
        ("// RUN: mlir-opt %s --no-such-pass | FileCheck %s\n", "(?s)line 1.*no-such-pass"),
        (RUN + "// RUN: mlir-opt %s | FileCheck %s\n", "share the prefix CHECK.*@scale"),
        ("// RUN: mlir-opt %s | FileCheck %s --implicit-check-not=module\n", "FileCheck rejects"),
    ],
)
def test_command_loses_nothing_on_an_error(tmp_path, lines, message):
    path = tmp_path / "test.mlir"
    path.write_text(text := f"{lines}// CHECK: old\n{SCALE}")
    with pytest.raises(ShapetoolsError, match=message):
        run([str(path), "-i"])
    assert path.read_text() == text


@pytest.mark.parametrize("name", ["linked/t.mlir", "linked.mlir", "linked/../real/t.mlir"])
def test_command_follows_links(tmp_path, name):
    path = tmp_path / "real" / "t.mlir"
    path.parent.mkdir()
    path.write_text(RUN + SCALE)
    (tmp_path / "linked").symlink_to(path.parent)
    (tmp_path / "linked.mlir").symlink_to(path)
    run([str(tmp_path / name), "-i"])
    assert "CHECK-LABEL" in path.read_text()


def test_command_needs_a_file():
    with pytest.raises(UsageError, match="needs a file"):
        run(["-"])


@needs_upstream_tests
def test_upstream_canonicalizations(tmp_path, accepts):
    result = tmp_path / "result.mlir"
    run([str(UPSTREAM_TESTS / "Dialect/Shape/canonicalize.mlir"), "-o", str(result)])
    test = result.read_text()
    assert accepts(test, opt(test, "--canonicalize"))
    assert not accepts(test, opt(test))


def test_a_very_long_line_is_checked_in_pieces_that_leave_no_gap(checked, accepts):
    numbers, arguments = ", ".join(map(str, range(100))), [f"%a{n}" for n in range(300)]
    source = f"""func.func @f() {{
      "some.op"() ({{
      ^bb0({", ".join(f"{name}: i1" for name in arguments)}):
        "some.use"({", ".join(arguments)}) {{n = array<i64: {numbers}>}}
            : ({", ".join(["i1"] * 300)}) -> ()
      }}) : () -> ()
      return
    }}"""
    test, output = checked(source), opt(source)
    assert max(len(line) for line in test.splitlines() if "CHECK" in line) < 250
    for number in range(30, 80):  # Wider than a piece.
        assert not accepts(test, output.replace(f" {number},", f" {number}, 7,"))
    assert not accepts(test, output.replace("%arg150, %arg151", "%arg151, %arg150"))


@pytest.mark.parametrize(
    "line", ["%v{n} = arith.constant dense<{n}> : tensor<i32>", "module {{}} // {n}"]
)
def test_the_work_grows_as_the_input_does(line):
    def calls(size):
        source = "\n".join(line.format(n=n) for n in range(size))
        with cProfile.Profile() as profile:
            with_check_lines(source, source)
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(800) < 4.2 * calls(200)
