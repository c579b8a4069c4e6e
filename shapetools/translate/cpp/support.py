"""Finds the functions of support.inc and the headers that printed code needs."""

import functools
import re
from pathlib import Path

from shapetools.translate.translated import Helper

_WORDS = {
    "llvm/ADT/DenseSet.h": "DenseSet",
    "llvm/ADT/DynamicAPInt.h": "DynamicAPInt",
    "llvm/ADT/MapVector.h": "MapVector",
    "llvm/ADT/Sequence.h": "seq",
    "llvm/ADT/SetVector.h": "SetVector",
    "llvm/ADT/SmallVectorExtras.h": "filter_to_vector map_to_vector",
    "llvm/Support/FormatVariadic.h": "formatv",
    "llvm/Support/InterleavedRange.h": "interleaved_array",
    "mlir/Dialect/Shape/IR/Shape.h": "ShapeType SizeType ValueShapeType WitnessType"
    " getExtentTensorType isExtentTensorType",
    "mlir/Dialect/Utils/IndexingUtils.h": "computeStrides",
    "mlir/Dialect/Utils/ReshapeOpsUtils.h": "ReassociationIndices getReassociationIndicesAttribute",
    "mlir/Dialect/Utils/StaticValueUtils.h": "getConstantIntValue isConstantIntValue"
    " getAsOpFoldResult",
    "mlir/IR/Dominance.h": "DominanceInfo",
    "mlir/IR/IRMapping.h": "IRMapping",
    "mlir/IR/Matchers.h": "matchPattern",
    "mlir/IR/SymbolTable.h": "SymbolTable",
    "mlir/Interfaces/DestinationStyleOpInterface.h": "DestinationStyleOpInterface",
    "mlir/Support/DebugStringHelper.h": "debugString",
}
_HEADERS = {word: header for header, words in _WORDS.items() for word in words.split()}


def _words_in(code: str) -> list[str]:
    return re.findall(r"\w+\(?", re.sub(r'"[^"]*"|//.*', "", code))


@functools.cache
def support_code() -> dict[str, str]:
    """By name, each after those that it uses."""
    text = Path(__file__).with_name("support.inc").read_text(encoding="utf-8")
    found = {}
    for paragraph in text.strip().split("\n\n")[1:]:
        words = [one for one in _words_in(paragraph) if one != "decltype("]
        name = words[2] if words[0] == "namespace" else next(x for x in words if x.endswith("("))
        found[name.rstrip("(")] = paragraph
    return found


def support_for(words: set[str], for_jit: bool) -> tuple[list[Helper], set[str]]:
    """With the headers that the words and those functions need."""
    words, needed = set(words), []
    for name, code in reversed(support_code().items()):
        if name in words:
            words |= {word.rstrip("(") for word in _words_in(code)}
            kept = code if for_jit else re.sub(r" *SHAPETOOLS_REQUIRE\([^;]*;\n", "", code)
            needed.append(Helper(name, kept))
    return needed[::-1], {_HEADERS[word] for word in words & _HEADERS.keys()}
