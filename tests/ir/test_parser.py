import io

import pytest
from mlir import ir

from shapetools import ParseError, parse
from support.helpers import ADD, opt

COMMENTED = "// größe\n" + ADD
SAVED_AS = {
    "bom": COMMENTED.encode("utf-8-sig"),
    "crlf": COMMENTED.replace("\n", "\r\n").encode(),
    "cr": COMMENTED.replace("\n", "\r").encode(),
    "latin-1": COMMENTED.encode("latin-1"),
    "utf-16": COMMENTED.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + COMMENTED).encode("utf-16-be"),
    "utf-16-unmarked": COMMENTED.encode("utf-16-le"),
    "utf-32": COMMENTED.encode("utf-32"),
}


def regions(depth):
    return "func.func @f(%c: i1) {\n" + "scf.if %c {\n" * depth + "}\n" * depth + "return\n}"


def aliases(depth):
    chain = "".join(f"!t{level + 1} = tuple<!t{level}>\n" for level in range(depth))
    return f"!t0 = i1\n{chain}func.func private @f(!t{depth})"


NESTED = {
    "regions": regions,
    "types": lambda depth: f"func.func private @f({'tuple<' * depth}{'>' * depth})",
    "function types": lambda depth: f"func.func private @f({'() -> (' * depth}{')' * depth})",
    "attributes": lambda depth: f"module attributes {{a.b = {'[' * depth}{']' * depth}}} {{}}",
    "negations": lambda depth: (
        f"module attributes {{a.b = affine_map<(d) -> ({'- ' * depth}d)>}} {{}}"
    ),
    "aliases": aliases,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form, tmp_path):
    path = tmp_path / "input.mlir"
    path.write_bytes(SAVED_AS[form])
    assert str(parse(path)) == str(parse(ADD))
    assert opt(stdin=SAVED_AS[form]).stdout.decode().strip() == str(parse(ADD)).strip()


def test_text_with_a_byte_order_mark():
    assert str(parse("\ufeff" + ADD)) == str(parse(ADD))


def test_bytecode_and_a_given_context():
    bytecode = io.BytesIO()
    parse(ADD).operation.write_bytecode(bytecode)
    context = ir.Context()
    module = parse(bytecode.getvalue(), context=context)
    assert (str(module), module.context) == (str(parse(ADD)), context)
    with context:
        assert parse(ADD).context is context


def test_a_syntax_error_shows_the_line(tmp_path):
    path = tmp_path / "input.mlir"
    path.write_bytes(ADD.replace("%product, %b", "%product %b").encode("utf-16"))
    with pytest.raises(ParseError) as raised:
        parse(path)
    assert str(raised.value).splitlines() == [
        f"{path}:3:29: error: expected ','",
        "  %sum = arith.addi %product %b : i32",
        "                            ^",
    ]


def test_what_cannot_be_read(tmp_path):
    with pytest.raises(ParseError, match=r"missing\.mlir: error: cannot read"):
        parse(tmp_path / "missing.mlir")
    with pytest.raises(ParseError, match=r"pass a pathlib\.Path"):
        parse("model.mlir")
    with pytest.raises(ParseError, match="it starts as utf-16"):
        parse(ADD.encode("utf-16")[:-1])


@pytest.mark.parametrize("kind", NESTED)
def test_nesting_is_limited(kind):
    assert str(parse(NESTED[kind](1000)))
    with pytest.raises(ParseError, match=r"<text>:\d+:\d+: error: nesting exceeds .* 1024"):
        parse(NESTED[kind](50_000))


def as_bytecode(text):
    """By the bindings' own parser, which has no limit."""
    file = io.BytesIO()
    ir.Module.parse(text, ir.Context()).operation.write_bytecode(file)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["regions", "types", "function types", "attributes", "aliases"])
def test_bytecode_has_the_same_limit(kind):
    assert str(parse(as_bytecode(NESTED[kind](1000))))
    with pytest.raises(ParseError, match=r"<text>: error: nesting exceeds .* 1024"):
        parse(as_bytecode(NESTED[kind](1100)))


def test_opt_refuses_bytecode_that_nests_too_deep():
    result = opt(stdin=as_bytecode(regions(1100)))
    assert result.returncode == 1 and b"nesting exceeds" in result.stderr


def test_what_only_looks_nested():
    brackets = "{(<[" * 2000
    sets = "".join(f"#s{n} = affine_set<(d) : (d <= {n}, d >= 0)>\n" for n in range(2000))
    assert str(parse(f'// {brackets}\n{sets}module attributes {{a.b = "\\"{brackets}"}} {{}}'))
