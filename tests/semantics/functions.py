"""Makes small functions, and holds what the interpreter gives for them against NumPy arrays."""

import numpy as np

import shapetools
from shapetools.check.comparison import THOROUGH, compare
from shapetools.semantics.floats import is_same
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.json_values import as_argument
from shapetools.semantics.types import ShapedType, element_of
from shapetools.semantics.values import Complex, Inexact, Special, Tensor, refuel

UNDEFINED = Termination.UNDEFINED


def function(parameters, *ops, before=""):
    """Each op is its text and its type, and is returned."""
    body = "\n".join(f"%r{at} = {text}" for at, (text, _) in enumerate(ops))
    names, types = ", ".join(f"%r{at}" for at in range(len(ops))), ", ".join(t for _, t in ops)
    return f"""func.func @main({parameters}) -> ({types}) {{ {before}
      {body}
      return {names} : {types} }}"""


def pairs(numbers, dtype):
    """Two arrays that hold each pair of the numbers."""
    return [one.ravel() for one in np.meshgrid(*[np.array(numbers, dtype)] * 2)]


def _number(number, type):
    if isinstance(number, Special):
        return number
    if hasattr(type, "part"):
        return Complex(_number(number.real, type.part), _number(number.imag, type.part))
    return type.wrap(int(number)) if hasattr(type, "wrap") else type.round(number)


def _value(data, type):
    array = np.asarray(data, dtype=object)
    numbers = [_number(one, element_of(type)) for one in array.flat]
    if isinstance(type, ShapedType):
        return as_argument(Tensor(array.shape, numbers), type)
    return numbers[0]


def interpreted(text, *calls, is_target=False):
    """For the arguments of each call, the results or `UNDEFINED`."""
    module = shapetools.parse(text)
    refuel(2_000_000)
    with module.context:
        interpreter = Interpreter(module, is_target=is_target)
        types, _ = interpreter.signature("main")
        return [interpreter.run("main", list(map(_value, one, types))) for one in calls]


def allows(ours, theirs):
    """`theirs` is an array or a number. A `Special` allows only itself."""
    if isinstance(ours, Tensor):
        theirs = np.asarray(theirs, dtype=object)
        return ours.shape == theirs.shape and all(map(allows, ours.elements, theirs.flat))
    if isinstance(ours, Special) or isinstance(theirs, Special):
        return ours is theirs
    if isinstance(ours, Complex):
        return allows(ours.re, theirs.real) and allows(ours.im, theirs.imag)
    if isinstance(ours, Inexact):
        return ours.low <= theirs <= ours.high
    if isinstance(theirs, bool | np.bool_):
        return ours == -int(theirs)
    return ours == theirs if isinstance(ours, int) else is_same(ours, float(theirs))


def assert_gives(text, arguments, *expected):
    """Both as the original of a rewrite, and as what a rewrite has made."""
    (original,) = interpreted(text, arguments)
    if expected[0] is UNDEFINED:
        assert original is UNDEFINED
        return
    assert original is not UNDEFINED
    for ours, theirs in zip(original, expected, strict=True):
        assert allows(ours, theirs), f"{getattr(ours, 'flat', ours)} is not {theirs}"
    assert is_right(text, text, calls=4)


def assert_agrees_with_compiled_code(text, *calls):
    """Where the interpreter gives a number, which must be so for most elements of each result."""
    program = shapetools.compile(shapetools.parse(text), opt_level=0)
    results = {}
    for arguments, outcome in zip(calls, interpreted(text, *calls), strict=True):
        assert outcome is not UNDEFINED
        compiled = program(*arguments)
        compiled = compiled if len(outcome) > 1 else [compiled]
        for at, (ours, theirs) in enumerate(zip(outcome, compiled, strict=True)):
            ours = ours.elements if isinstance(ours, Tensor) else [ours]
            results.setdefault(at, []).extend(zip(ours, np.ravel(theirs).tolist(), strict=True))
    for at, elements in results.items():
        numbers = [pair for pair in elements if not isinstance(pair[0], Special)]
        assert len(numbers) > len(elements) / 3, f"%r{at} is mostly poison or unknown"
        assert not [pair for pair in numbers if not allows(*pair)], f"%r{at} differs"


def is_right(before, after, calls=THOROUGH.calls):
    """Whether one function may be rewritten to the other."""
    old, effort = shapetools.parse(before), THOROUGH._replace(calls=calls)
    with old.context:
        new = shapetools.parse(after, context=old.context)
        comparison = compare(old, new, before, effort)
    assert "no semantics" not in comparison.obstacle
    assert calls < THOROUGH.calls or not comparison.obstacle
    return comparison.fault is None
