from shapetools import ShapetoolsError, register_pass


@register_pass("refuse-division")
def refuse_division(op):
    if "arith.divsi" in str(op):
        raise ShapetoolsError("there is a division")
