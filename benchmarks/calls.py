"""calls.py [MODEL_DIR]: the time of one call of compiled code, as JSON.

Of a model it takes the best of 10 calls on its second case, as `run_stock.py` does. Without one,
it takes the mean of 100,000 calls of a trivial function.
"""

import json
import os
import sys
import time
import timeit
from pathlib import Path

import numpy as np

from shapetools import compile

TRIVIAL = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.negf %x : tensor<?xf32>
  return %r : tensor<?xf32>
}"""


def trivial() -> dict[str, float]:
    program, x = compile(TRIVIAL), np.ones(4, np.float32)
    return {"seconds": timeit.timeit(lambda: program(x), number=100_000) / 100_000}


def model(folder: Path) -> dict[str, float]:
    os.environ["SHAPETOOLS_CACHE_MB"] = "0"
    start = time.perf_counter()
    program = compile(folder / "model.mlir")
    compiling = time.perf_counter() - start
    case = np.load(folder / "case1.npz")
    inputs = [case[key] for key in sorted(case) if key.startswith("in")]
    seconds = min(timeit.repeat(lambda: program(*inputs), number=1, repeat=10))
    return {"compile": compiling, "seconds": seconds}


if __name__ == "__main__":
    print(json.dumps(model(Path(sys.argv[1])) if sys.argv[1:] else trivial()))
