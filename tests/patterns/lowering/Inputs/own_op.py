from mlir.dialects import func

from shapetools import conversion_pattern


@conversion_pattern("my.use", one_to_n=True)
def lower_use(op, adaptor, type_converter, rewriter):
    return func.CallOp([], "use", adaptor[0])
