import shutil
import subprocess

import pytest

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch import TreeMismatchError, compile_patched, make_patch, make_series
from shapetools.toolchain import find_cxx_compiler, find_tool, header_directories
from shapetools.translate.translated import Helper, Root, Translated

ODS = "mlir/include/mlir/Dialect/Toy/IR/ToyOps.td"
SOURCE = "mlir/lib/Dialect/Toy/IR/ToyOps.cpp"
DRR = "mlir/lib/Dialect/Toy/IR/ToyCanonicalization.td"
CMAKE = "mlir/lib/Dialect/Toy/IR/CMakeLists.txt"
TEST = "mlir/test/Dialect/Toy/canonicalize.mlir"
CHUNK = "// CHECK-LABEL: func @old(\nfunc.func @old() {\n  return\n}\n"

FILES = {
    "mlir/include/mlir/Dialect/Toy/IR/CMakeLists.txt": "add_mlir_dialect(ToyOps toy)\n",
    "mlir/include/mlir/Dialect/Toy/IR/Toy.h": """\
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Dialect/Toy/IR/ToyOpsDialect.h.inc"
#define GET_OP_CLASSES
#include "mlir/Dialect/Toy/IR/ToyOps.h.inc"
""",
    ODS: """\
include "mlir/IR/OpBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::mlir::toy";
}

class Toy_Op<string mnemonic> : Op<Toy_Dialect, mnemonic> {
  let arguments = (ins AnyType:$input);
  let results = (outs AnyType:$output);
}
class Toy_TidyOp<string mnemonic> : Toy_Op<mnemonic> {
  let hasCanonicalizer = 1;
}

def Toy_NegOp : Toy_TidyOp<"neg"> {
  let description = [{ Not yet: } let hasCanonicalizeMethod = 1; }];
  let hasFolder = 1;
}

def Toy_AbsOp : Toy_TidyOp<"abs">;

def Toy_CopyOp : Toy_Op<"copy">;

def Toy_SignOp : Toy_Op<"sign"> {
  let hasCanonicalizeMethod = 1;
  let hasFolder = 1;
}
""",
    SOURCE: """\
#include "mlir/Dialect/Toy/IR/Toy.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::toy;

static bool isWide(Value value) { return value.getType().isInteger(64); }

namespace {
#include "ToyCanonicalization.inc"
} // namespace

void ToyDialect::initialize() {}

static bool   isShared(Operation *op) { return !op->hasOneUse(); }

/// Only one pattern asks.
static bool isLonely(Operation *op) { return !isShared(op); }

namespace {
/// Drops a lonely negation.
struct DropNeg : OpRewritePattern<NegOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(NegOp op, PatternRewriter &) const override {
    return success(isLonely(op) && op->hasAttr("}"));
  }
};

template <typename OpTy>
struct Tidy : OpRewritePattern<OpTy> {
  using OpRewritePattern<OpTy>::OpRewritePattern;
  LogicalResult matchAndRewrite(OpTy op, PatternRewriter &) const override {
    return success(isShared(op));
  }
};
} // namespace

void NegOp::getCanonicalizationPatterns(RewritePatternSet &set,
                                        MLIRContext *ctx) {
  set.add<Tidy<NegOp>, DropNeg, NegOfNeg>(ctx);
}

OpFoldResult NegOp::fold(FoldAdaptor) { return getInput(); }

void toy::AbsOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                             MLIRContext *context) {
  patterns.add<Tidy<AbsOp>>(context);
}

LogicalResult SignOp::canonicalize(SignOp op, PatternRewriter &rewriter) {
  return failure();
}

#define NO_FOLDER(OP) OpFoldResult OP::fold(FoldAdaptor) { return {}; }
NO_FOLDER(SignOp)

#define GET_OP_CLASSES
#include "mlir/Dialect/Toy/IR/ToyOps.cpp.inc"
""",
    DRR: """\
include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Toy/IR/ToyOps.td"

def IsWide : Constraint<CPred<"isWide($0)">>;

// neg(neg(x)) -> x
def NegOfNeg : Pat<(Toy_NegOp (Toy_NegOp $x)), (replaceWithValue $x), [(IsWide $x)]>;
""",
    CMAKE: """\
set(LLVM_TARGET_DEFINITIONS ToyCanonicalization.td)
mlir_tablegen(ToyCanonicalization.inc -gen-rewriters)

add_mlir_dialect_library(MLIRToyDialect
  ToyOps.cpp

  LINK_LIBS PUBLIC
  MLIRIR
  )
""",
    "mlir/lib/Dialect/Base/IR/Base.cpp": "void BaseDialect::initialize() {}\n",
    "mlir/lib/Dialect/Base/IR/CMakeLists.txt": "add_mlir_library(MLIRBaseDialect Base.cpp)\n",
    "mlir/lib/Dialect/Top/IR/Top.cpp": "void TopDialect::initialize() {}\n",
    "mlir/lib/Dialect/Top/IR/CMakeLists.txt": (
        "add_mlir_library(MLIRTopDialect Top.cpp LINK_LIBS PUBLIC MLIRToyDialect)\n"
    ),
    TEST: f"// RUN: mlir-opt %s -split-input-file -canonicalize | FileCheck %s\n\n{CHUNK[:-1]}",
}


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    root = tmp_path / "llvm-project"
    for path, text in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def rule(symbol, *mnemonics, body="", **fields):
    """A folder if its name starts as a function's does."""
    classes = [f"{mnemonic.title()}Op" for mnemonic in mnemonics]
    is_template = len(classes) > 1
    op = "OpTy" if is_template else f"toy::{classes[0]}"
    code = "template <typename OpTy>\n" * is_template
    if symbol[0].islower():
        code += f"static OpFoldResult {symbol}({op} op, typename {op}::FoldAdaptor adaptor)"
        code += f" {{ {body} return {{}}; }}"
    else:
        code += f"""struct {symbol} : OpRewritePattern<{op}> {{
            using OpRewritePattern<{op}>::OpRewritePattern;
            LogicalResult matchAndRewrite({op} op, PatternRewriter &) const override {{
            {body} return failure(); }} }};"""
    td_file = ODS.removeprefix("mlir/include/")
    roots = [
        Root(f"toy.{mnemonic}", name, "mlir::toy", f"Toy_{name}", td_file, symbol)
        for mnemonic, name in zip(mnemonics, classes, strict=True)
    ]
    if is_template:
        roots = [root._replace(instance=f"{symbol}<toy::{root.cpp_class}>") for root in roots]
    kind = "folder" if symbol[0].islower() else "pattern"
    translated = Translated(symbol.lower(), kind, symbol, "", roots, (), code, [], [], [])
    return translated._replace(**fields)


def patched(tree, *rules):
    return make_patch(tree, rules, {}).files


def git(tree, *arguments):
    return subprocess.run(["git", *arguments], cwd=tree, check=True, capture_output=True).stdout


def test_git_am_takes_it(tree, tmp_path):
    git(tree, "init")
    git(tree, "config", "user.name", "Téster, A")
    git(tree, "config", "user.email", "tester@example.com")
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Start")
    docstring = "copy(%x) → %x\n---\ndiff --git a/x b/x\nFrom 0 Mon Sep 17 00:00:00 2001\nlast"
    copy = rule("ForwardTheInputOfEveryCopy", "copy", docstring=docstring)
    patch = make_patch(tree, [copy], {copy.name: CHUNK}, "The verdict: passed.")
    assert git(tree, "status", "--porcelain") == b""

    (tmp_path / "mail").write_text(patch.text)
    git(tree, "am", tmp_path / "mail")
    assert {path: (tree / path).read_text() for path in patch.files} == patch.files
    author, title, *body = git(tree, "log", "-1", "--format=%an%n%s%n%b").decode().splitlines()
    assert author == "Téster, A"
    assert title == "[mlir][toy] Add the ForwardTheInputOfEveryCopy canonicalization"
    assert docstring in "\n".join(line.strip() for line in body)
    assert list(filter(None, body))[-2:] == ["The verdict: passed.", "Assisted-by: shapetools"]
    assert git(tree, "format-patch", "-1").decode().strip() == patch.file_name


def test_without_an_author(tree):
    patch = make_patch(tree, [rule("New", "copy")], {})
    assert "From: shapetools <" in patch.text and "--reset-author" in patch.notes[-1]


def test_an_existing_list_grows_and_old_code_keeps_its_format(tree):
    files = patched(tree, rule("New", "neg", "abs"))
    assert list(files) == [SOURCE]
    source = files[SOURCE]
    assert "set.add<Tidy<NegOp>, DropNeg, NegOfNeg, New<NegOp>>(ctx);" in source
    assert "patterns.add<New<AbsOp>, Tidy<AbsOp>>(context);" in source
    assert "static bool   isShared" in source
    assert source.index("struct Tidy") < source.index("struct New") < source.index("void NegOp")


def test_a_first_canonicalizer(tree):
    files = patched(tree, rule("New", "copy", "sign"))
    assert 'Toy_Op<"copy"> {\n  let hasCanonicalizer = 1;\n}\n' in files[ODS]
    assert "let hasFolder = 1;\n  let hasCanonicalizer = 1;\n" in files[ODS]
    assert "  results.add(canonicalize);\n  results.add<New<SignOp>>(context);" in files[SOURCE]
    assert "{\n  results.add<New<CopyOp>>(context);\n}" in files[SOURCE]


def test_replacing_a_struct_takes_its_place_and_name(tree):
    source = patched(tree, rule("DropNeg", "neg", replaces=("DropNeg",)))[SOURCE]
    assert "lonely" not in source.lower() and "Only one" not in source
    assert "static bool   isShared" in source
    assert "namespace {\nstruct DropNeg : OpRewritePattern<NegOp> {" in source
    assert "set.add<Tidy<NegOp>, DropNeg, NegOfNeg>(ctx);" in source


def test_the_message_says_what_is_replaced(tree):
    patch = make_patch(tree, [rule("DropNeg", "neg", replaces=("DropNeg", "NegOfNeg"))], {})
    assert "DropNeg canonicalizes toy.neg, in place of its old version, NegOfNeg." in patch.text


def test_replacing_a_template(tree):
    one = patched(tree, rule("New", "neg", replaces=("Tidy<toy.abs>",)))[SOURCE]
    assert "struct Tidy" in one and "Tidy<NegOp>" in one and "Tidy<AbsOp>" not in one
    assert "Tidy" not in patched(tree, rule("New", "neg", replaces=("Tidy",)))[SOURCE]


def test_replacing_a_declarative_pattern(tree):
    files = patched(tree, rule("New", "neg", replaces=("NegOfNeg",)))
    assert files[DRR] == FILES[DRR].partition("\ndef IsWide")[0]
    assert "isWide" not in files[SOURCE] and "NegOfNeg" not in files[SOURCE]


def test_replacing_a_folder_or_a_method_by_a_pattern(tree):
    files = patched(tree, rule("New", "sign", replaces=("fold<toy.neg>", "canonicalize<toy.sign>")))
    assert "NegOp::fold" not in files[SOURCE] and "canonicalize(" not in files[SOURCE]
    assert "(canonicalize)" not in files[SOURCE]
    assert files[ODS].count("hasFolder") == 1 and "\n  let hasCanonicalizeMethod" not in files[ODS]


def test_folders(tree):
    files = patched(tree, rule("first", "neg", "copy"), rule("second", "neg"))
    assert 'Toy_Op<"copy"> {\n  let hasFolder = 1;\n}' in files[ODS]
    assert "  return first<CopyOp>(*this, adaptor);\n" in files[SOURCE]
    assert (
        "OpFoldResult NegOp::fold(FoldAdaptor adaptor) {\n"
        "  if (OpFoldResult folded = first<NegOp>(*this, adaptor))\n    return folded;\n"
        "  if (OpFoldResult folded = second(*this, adaptor))\n    return folded;\n"
        "  return getInput();\n}\n"
    ) in files[SOURCE]
    files = patched(tree, rule("only", "neg", replaces=True))
    assert "return only(*this, adaptor);" in files[SOURCE] and "getInput" not in files[SOURCE]


def test_a_folder_that_is_alone_is_the_body_of_fold(tree):
    helper = Helper("twice", "static int twice(int n) { return 2 * n; }")
    fields = {"method": "twice(1);\nreturn {};", "helpers": [helper]}
    source = patched(tree, rule("only", "neg", replaces=True, **fields))[SOURCE]
    assert "2 * n; }\n\nOpFoldResult NegOp::fold(FoldAdaptor adaptor) {\n  twice(1);" in source
    assert "only" not in source
    assert "folded = first(*this" in patched(tree, rule("first", "neg", **fields))[SOURCE]


def test_clashing_names(tree):
    helper = Helper("isShared", "static bool isShared(Value value) { return true; }")
    body = 'op->hasAttr("isShared"); isShared(op.getInput());'
    rules = [rule(name, "abs", helpers=[helper], body=body) for name in ("Tidy", "NegOfNeg")]
    patch = make_patch(tree, rules, {})
    source = patch.files[SOURCE]
    assert "add<NegOfNeg2, Tidy2, Tidy<AbsOp>>" in source and "struct Tidy2" in source
    assert source.count("static bool isShared2(") == 1 and source.count(" isShared2(op.") == 2
    assert source.count('"isShared"') == 2 and "Tidy2" in "".join(patch.notes)


def test_dependencies(tree):
    includes = ["mlir/IR/Matchers.h", "mlir/Dialect/Base/IR/Base.h", "mlir/IR/Builders.h"]
    built = ["base::BaseDialect", "toy::ToyDialect", "top::TopDialect", "far::FarDialect"]
    patch = make_patch(tree, [rule("New", "abs", includes=includes, built_dialects=built)], {})
    assert [line.split('"')[1] for line in patch.files[SOURCE].splitlines()[:5]] == [
        "mlir/Dialect/Toy/IR/Toy.h",
        "mlir/Dialect/Base/IR/Base.h",
        "mlir/IR/Builders.h",
        "mlir/IR/Matchers.h",
        "mlir/IR/PatternMatch.h",
    ]
    assert '  let dependentDialects = ["base::BaseDialect"];\n}' in patch.files[ODS]
    assert "PUBLIC\n  MLIRBaseDialect\n  MLIRIR\n  )" in patch.files[CMAKE]
    notes = "\n".join(patch.notes)
    assert "MLIRTopDialect, which itself depends on" in notes and 'add "far::FarDialect"' in notes


def test_the_test_fits_the_run_line(tree):
    def files(test):
        return make_patch(tree, [rule("New", "abs")], {"new": test}).files

    two = f"{CHUNK}\n// -----\n\n{CHUNK}"
    second, third = CHUNK.replace("@old", "@old_2"), CHUNK.replace("@old", "@old_3")
    assert files(two)[TEST] == f"{FILES[TEST]}\n\n// -----\n\n{second}\n// -----\n\n{third}"
    own_file = TEST.replace("canonicalize", "canonicalize-new")
    unregistered = CHUNK.replace("return", '"some.op"() : () -> ()')
    assert "-allow-unregistered-dialect" in files(unregistered)[own_file]

    unsplit = FILES[TEST].replace(" -split-input-file", "")
    (tree / TEST).write_text(unsplit)
    assert files(two)[TEST] == f"{unsplit}\n\n{second}\n{third}"
    assert own_file in files(f"// CHECK: #[[$MAP:.+]] = affine_map<() -> ()>\n{CHUNK}")
    (tree / TEST).write_text(unsplit.replace("-canonicalize", "-canonicalize -cse"))
    assert own_file in files(CHUNK)
    (tree / TEST).unlink()
    assert files(CHUNK)[TEST].endswith(f"-split-input-file | FileCheck %s\n\n{CHUNK}")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (rule("New", "neg", kind="conversion pattern"), "is a conversion pattern"),
        (rule("New", "missing"), "has no `def Toy_MissingOp`"),
        (rule("New", "neg", replaces=("Gone",)), "replaces 'Gone', which no"),
        (rule("New", "neg", replaces=("fold<arith.addi>",)), "is no op of the dialect"),
        (rule("new", "sign"), "a macro or a generator"),
    ],
)
def test_refusals(tree, wrong, message):
    with pytest.raises(ShapetoolsError, match=message):
        patched(tree, wrong)


def test_another_folder_is_refused(tree):
    with pytest.raises(ShapetoolsError, match=r"is not an llvm-project.*folder above"):
        patched(tree / "mlir", rule("New", "neg"))


def test_it_compiles(tree):
    inner = Helper("inner", "static bool inner() { return true; }")
    outer = Helper("outer", "static bool outer() { return inner(); }")
    rules = [
        rule("Late", "neg", "copy", "sign", helpers=[inner, outer], body="outer();"),
        rule("Early", "neg", replaces=("DropNeg", "NegOfNeg"), helpers=[inner], body="inner();"),
        rule("folder", "neg", "copy"),
    ]
    tools = (find_cxx_compiler(), header_directories(), find_tool("mlir-tblgen"))
    compile_patched(tree, make_patch(tree, rules, {}), *tools)
    assert {path: (tree / path).read_text() for path in FILES} == FILES
    assert sum(path.is_file() for path in tree.rglob("*")) == len(FILES)


def test_a_failure_to_compile_blames_the_patch_or_the_tree(tree):
    def compiler(forbidden):
        script = f'for last; do :; done; ! grep -H {forbidden} "$last" >&2'
        return ["sh", "-c", script, "sh"], [], shutil.which("true")

    patch = make_patch(tree, [rule("New", "neg", body="mistake();")], {})
    with pytest.raises(ShapetoolsError, match=r"(?s)^with the patch.*mistake\(\);"):
        compile_patched(tree, patch, *compiler("mistake"))
    with pytest.raises(TreeMismatchError, match="even without the patch"):
        compile_patched(tree, patch, *compiler("isLonely"))


def test_the_title_names_what_is_replaced_and_long_prose_is_wrapped(tree):
    successor = rule("Better", "neg", replaces=("NegOfNeg",), docstring="Very " * 20 + "long.")
    head = make_patch(tree, [successor], {}).text.partition("\n---\n")[0]
    assert "[PATCH] [mlir][toy] Replace NegOfNeg with Better" in head
    assert max(map(len, head.partition("\nSubject:\n")[2].splitlines())) <= 72


def test_tests_of_other_dialects_that_may_change_are_named(tree):
    folder = tree / "mlir/test/Dialect/Other"
    folder.mkdir()
    (folder / "tiling.mlir").write_text("// RUN: mlir-opt -tile -canonicalize\n// CHECK: toy.copy")
    (folder / "plain.mlir").write_text("// RUN: mlir-opt -tile\n// CHECK: toy.copy")
    notes = make_patch(tree, [rule("Forward", "copy")], {}).notes
    assert any(note.endswith("check-mlir: mlir/test/Dialect/Other/tiling.mlir") for note in notes)


def test_git_am_takes_a_series(tree, tmp_path):
    git(tree, "init")
    git(tree, "config", "user.name", "Tester")
    git(tree, "config", "user.email", "tester@example.com")
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Start")
    rules = [rule("First", "copy"), rule("Second", "copy"), rule("Third", "neg")]
    series = make_series(tree, rules, {"first": CHUNK}, {"second": "Of the second alone."})
    assert [one.file_name[:5] for one in series] == ["0001-", "0002-", "0003-"]
    assert ["Of the second" in one.text for one in series] == [False, True, False]
    for number, patch in enumerate(series, start=1):
        assert f"[PATCH {number}/3]" in patch.text
        (tmp_path / "mail").write_text(patch.text)
        git(tree, "am", tmp_path / "mail")
        assert {path: (tree / path).read_text() for path in patch.files} == patch.files
    assert all(f"struct {one.symbol}" in "".join(series[-1].files.values()) for one in rules)
