from mlir import ir
from mlir.dialects import linalg

from shapetools import pattern


@pattern(linalg.GenericOp)
def dedupe_generic_inputs(op, rewriter):
    """Passes an input only once if it is read twice through the same map."""
    maps = list(op.indexing_maps)
    inputs, input_maps, positions, seen = [], [], [], {}
    for value, indexing_map in zip(op.inputs, maps, strict=False):
        key = (value, indexing_map)
        if key not in seen:
            seen[key] = len(inputs)
            inputs.append(value)
            input_maps.append(indexing_map)
        positions.append(seen[key])
    if len(inputs) == len(op.inputs):
        return rewriter.decline("the inputs are distinct")

    generic = linalg.GenericOp(
        [result.type for result in op.results],
        inputs,
        op.outputs,
        ir.ArrayAttr.get(input_maps + maps[len(op.inputs) :]),
        op.iterator_types,
    )
    old_body = op.region.blocks[0]
    old_types = [arg.type for arg in old_body.arguments]
    types = [old_types[positions.index(i)] for i in range(len(inputs))] + old_types[
        len(positions) :
    ]
    body = generic.region.blocks.append(*types)
    arguments = list(body.arguments)
    rewriter.merge_blocks(
        old_body, body, [arguments[i] for i in positions] + arguments[len(inputs) :]
    )
    return generic
