"""Reads StableHLO's attributes, which are opaque text to our MLIR."""

import re
from collections import defaultdict
from typing import NamedTuple

from mlir import ir


def integers(attribute: ir.Attribute | None) -> list[int]:
    """The integers of a dense array, or of the dense tensor that older versions use instead."""
    if attribute is None:
        return []
    if isinstance(attribute, ir.DenseElementsAttr):
        return [int(attribute[at]) for at in range(len(attribute))]
    return [int(number) for number in attribute]


def enum_case(attribute: ir.Attribute | None) -> str:
    """The case's name: "GE" for #stablehlo<comparison_direction GE>."""
    return str(attribute).removesuffix(">").rpartition(" ")[2]


def parameters(attribute: ir.Attribute | None) -> dict[str, list[int]]:
    """The fields of, say, #stablehlo.gather<offset_dims = [1]>. An omitted field is []."""
    found = re.findall(r"(\w+)\s*=\s*(\[[^\]]*\]|-?\d+)", str(attribute))
    numbers = {name: [int(one) for one in re.findall(r"-?\d+", text)] for name, text in found}
    return defaultdict(list, numbers)


class Layout(NamedTuple):
    """The axis of each role, in an operand or the result of a convolution."""

    outer: int
    """The batch, or in the kernel the output features."""
    feature: int
    spatial: list[int]


def convolution_layouts(attribute: ir.Attribute) -> list[Layout]:
    """The layouts of the input, kernel and result, from [b, 0, f]x[0, i, o]->[b, 0, f]."""
    if raw := parameters(attribute):
        return [
            Layout(raw[outer][0], raw[feature][0], raw[f"{side}_spatial_dimensions"])
            for side, outer, feature in [
                ("input", "input_batch_dimension", "input_feature_dimension"),
                ("kernel", "kernel_output_feature_dimension", "kernel_input_feature_dimension"),
                ("output", "output_batch_dimension", "output_feature_dimension"),
            ]
        ]
    layouts = []
    lists = re.findall(r"\[(.*?)\]", str(attribute))
    for text, (outer, feature) in zip(lists, [("b", "f"), ("o", "i"), ("b", "f")], strict=True):
        roles = text.replace(",", " ").split()
        spatial = [roles.index(str(number)) for number in range(len(roles) - 2)]
        layouts.append(Layout(roles.index(outer), roles.index(feature), spatial))
    return layouts
