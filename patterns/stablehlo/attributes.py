"""The numbers in StableHLO's attributes, which are only text to this MLIR."""

import re
from collections import defaultdict
from typing import NamedTuple

from mlir import ir


def integers(attribute: ir.Attribute | None) -> list[int]:
    """Of an array, or of the dense tensor that older versions have in its place."""
    if attribute is None:
        return []
    if isinstance(attribute, ir.DenseElementsAttr):
        return [int(attribute[at]) for at in range(len(attribute))]
    return [int(number) for number in attribute]


def enum_case(attribute: ir.Attribute | None) -> str:
    """ "GE" for #stablehlo<comparison_direction GE>."""
    return str(attribute).removesuffix(">").rpartition(" ")[2]


def parameters(attribute: ir.Attribute | None) -> dict[str, list[int]]:
    """Of #stablehlo.gather<offset_dims = [1], index_vector_dim = 1>. What is left out is []."""
    found = re.findall(r"(\w+)\s*=\s*(\[[^\]]*\]|-?\d+)", str(attribute))
    numbers = {name: [int(one) for one in re.findall(r"-?\d+", text)] for name, text in found}
    return defaultdict(list, numbers)


class Layout(NamedTuple):
    """Where an operand or the result of a convolution has which dimension."""

    outer: int
    """The batch, or in the kernel the output features."""
    feature: int
    spatial: list[int]


def convolution_layouts(attribute: ir.Attribute) -> list[Layout]:
    """Of the input, the kernel and the result, from [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]."""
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
