"""The support functions and the headers that a piece of C++ needs."""

import functools
import re
from pathlib import Path

from shapetools.translate.code import without_text
from shapetools.translate.translated import Helper

_HEADERS = {
    "DestinationStyleOpInterface": "mlir/Interfaces/DestinationStyleOpInterface.h",
    "DominanceInfo": "mlir/IR/Dominance.h",
    "DynamicAPInt": "llvm/ADT/DynamicAPInt.h",
    "IRMapping": "mlir/IR/IRMapping.h",
    "OpConversionPattern": "mlir/Transforms/DialectConversion.h",
    "SetVector": "llvm/ADT/SetVector.h",
    "SymbolTable": "mlir/IR/SymbolTable.h",
    "TypeConverter": "mlir/Transforms/DialectConversion.h",
    "filter_to_vector": "llvm/ADT/SmallVectorExtras.h",
    "formatv": "llvm/Support/FormatVariadic.h",
    "getTypeConverter": "mlir/Transforms/DialectConversion.h",
    "isPure": "mlir/Interfaces/SideEffectInterfaces.h",
    "matchPattern": "mlir/IR/Matchers.h",
    "seq": "llvm/ADT/Sequence.h",
    "verify": "mlir/IR/Verifier.h",
    **dict.fromkeys(
        ["ShapeType", "SizeType", "ValueShapeType", "WitnessType"], "mlir/Dialect/Shape/IR/Shape.h"
    ),
    **dict.fromkeys(["getExtentTensorType", "isExtentTensorType"], "mlir/Dialect/Shape/IR/Shape.h"),
}


@functools.cache
def support_code() -> dict[str, str]:
    """By name, each after those that it uses."""
    text = Path(__file__).with_name("support.inc").read_text()
    paragraphs = text.strip().split("\n\n")[1:]
    named = re.compile(r"\b(?!decltype)(\w+)\(|struct (\w+)")
    return {"".join(named.findall(without_text(one))[0]): one for one in paragraphs}


def words_in(*pieces: str) -> set[str]:
    return set(re.findall(r"\w+", without_text("\n".join(pieces))))


def support_for(pieces: list[str], for_jit: bool) -> list[Helper]:
    words, needed = words_in(*pieces), []
    for name, code in reversed(support_code().items()):
        if name in words:
            words |= words_in(code)
            kept = code if for_jit else re.sub(r" *SHAPETOOLS_REQUIRE\([^;]*;\n", "", code)
            needed.append(Helper(name, kept))
    return needed[::-1]


def headers_for(pieces: list[str]) -> set[str]:
    return {_HEADERS[word] for word in words_in(*pieces) & _HEADERS.keys()}
