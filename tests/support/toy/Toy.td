// A small dialect of integers, as a user would define their own.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
  let hasConstantMaterializer = 1;
}

class Toy_Op<string mnemonic, list<Trait> traits = []>
    : Op<Toy_Dialect, mnemonic, !listconcat([Pure], traits)> {
  let results = (outs I32:$result);
}

def Toy_ConstantOp : Toy_Op<"constant", [ConstantLike]> {
  let arguments = (ins I32Attr:$value);
  let assemblyFormat = "$value attr-dict";
  let hasFolder = 1;
}

def Toy_SumOp : Toy_Op<"sum", [Commutative]> {
  let summary = "The sum of all terms. It folds if they are constants";
  let arguments = (ins Variadic<I32>:$terms);
  let assemblyFormat = "`(` $terms `)` attr-dict";
  let hasFolder = 1;
}

def Toy_ScaleOp : Toy_Op<"scale"> {
  let summary = "A product. It folds if the factor is 1, and two in a row merge";
  let arguments = (ins I32:$input, I32Attr:$factor);
  let assemblyFormat = "$input `by` $factor attr-dict";
  let hasFolder = 1;
  let hasCanonicalizer = 1;
}
