"""rewrite_pdl.py NAME SIZE: PDL bytecode, run through the official bindings."""

from mlir import ir, rewrite
from rewrite_official import measure

PATTERNS = {
    "chain": """
pdl.pattern : benefit(1) {
  %type = type
  %lhs = operand
  %rhs = operand
  %add = operation "arith.addi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %add {
    %sub = operation "arith.subi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %add with %sub
  }
}""",
    "shape": """
pdl.pattern : benefit(1) {
  %data_type = type
  %shape_type = type
  %x = operand
  %s = operand
  %reshape = operation "tensor.reshape"(%x, %s : !pdl.value, !pdl.value) -> (%data_type : !pdl.type)
  %r = result 0 of %reshape
  %shape_of = operation "shape.shape_of"(%r : !pdl.value) -> (%shape_type : !pdl.type)
  rewrite %shape_of {
    replace %shape_of with (%s : !pdl.value)
  }
}""",
}


def frozen_patterns(name):
    module = ir.Module.parse(PATTERNS[name])  # PDLModule does not keep it alive.
    return rewrite.PDLModule(module).freeze()


if __name__ == "__main__":
    measure(frozen_patterns)
