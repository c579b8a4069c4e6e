"""Ranges built in one native and read in the next: the case of llvm-project issue 69888."""

import pytest
from mlir import ir

import shapetools.pdl
from shapetools import RewriteError, apply_patterns, load_pdl, parse, run_pipeline
from support.helpers import ops_in


def calls(types, count=1):
    names = ", ".join(f"%a{position}" for position in range(len(types)))
    parameters = ", ".join(f"%a{position}: {type}" for position, type in enumerate(types))
    call = f"call @slow({names}) {{kernel = @fast}} : ({', '.join(types)}) -> ()\n"
    return parse(
        f"func.func private @slow({', '.join(types)})\n"
        f"func.func @main({parameters}) {{\n{call * count} return\n}}"
    )


def size_behind(value):
    dim = value.owner.operands[0].owner
    return ir.BlockArgument(dim.source).arg_number, dim.index.owner.literal_value


@pytest.mark.parametrize("count", [0, 1, 1000])
def test_each_size_reaches_the_kernel(count):
    module = calls(["tensor<2x?xf32>"] * count)
    run_pipeline(module, "call-kernels")
    (call,) = ops_in(module, "func.call")
    assert call.callee.value == "fast" and len(call.operands) == 2 * count
    assert [size_behind(size) for size in call.operands[count:]] == [(at, 1) for at in range(count)]


def test_ten_thousand_applications():
    module = calls(["tensor<?x?xf32>", "tensor<3xf32>", "tensor<?xi8>"], 10_000)
    run_pipeline(module, "call-kernels")
    sizes = [
        [size_behind(size) for size in call.operands[3:]] for call in ops_in(module, "func.call")
    ]
    assert sizes == [[(0, 0), (0, 1), (2, 0)]] * 10_000
    assert len(ops_in(module, "func.func")) == 3


def test_only_indices_are_cast():
    patterns = load_pdl(
        """#include "shapetools/natives.pdll"
        Pattern {
          let call = op<func.call>(all: ValueRange) {kernel = name: Attr} -> (results: TypeRange);
          rewrite call with {
            let cast = convert_index_to_i32(all);
            let kernel = declare_function(call, name, types_of(cast), results);
            replace call with op<func.call>(cast) {callee = kernel};
          };
        }""",
        natives=shapetools.pdl,
    )
    module = calls(["f32", "index", "tensor<?xindex>", "i64", "index"])
    apply_patterns(module, patterns)
    (call,) = ops_in(module, "func.call")
    assert [str(value.type) for value in call.operands] == [
        "f32",
        "i32",
        "tensor<?xindex>",
        "i64",
        "i32",
    ]


def test_an_unranked_tensor_has_no_list_of_sizes():
    with pytest.raises(RewriteError, match=r"'get_tensor_sizes' .* sizes of a tensor<\*xf32>"):
        run_pipeline(calls(["tensor<*xf32>"]), "call-kernels")
