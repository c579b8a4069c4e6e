"""The stock pipelines, stage by stage."""

from typing import Literal, get_args

from shapetools.errors import UsageError, suggestion
from shapetools.runtime.gpu.chips import DEFAULT_CHIP, ptx_version_for
from shapetools.runtime.pipeline import Pipeline

Target = Literal["cpu", "gpu", "gpu-emulated"]

_EXPOSE = [
    "runtime-check-unknown-regions",
    "runtime-limit-inlining",
    "inline{default-pipeline=}",
    "symbol-dce",
    "runtime-check-static-extents",
    "runtime-check-error-results",
    "runtime-expose-entry",
]
_PREPARE = [
    "runtime-lower-tosa",
    "runtime-decompose-ops",
    "runtime-check-extents",
    "runtime-expand-tensor-ops",
]
# Most checks are duplicates, and merging them costs less than proving them. For the same reason,
# the costly patterns wait until `cse` has merged most of the ops that they would analyze.
_SIMPLIFY = [
    "cse",
    "runtime-merge-checks",
    "shape-canonicalize{warn=false costly-patterns=false}",
    "cse",
    "shape-canonicalize",
]
_TO_LINALG = ["runtime-prepare-elementwise", "convert-elementwise-to-linalg"]
_BUFFERIZE = (
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map}"
)
_KERNELS = ["linalg-generalize-named-ops", "runtime-make-kernels", "runtime-inline-math"]
_TO_SCALARS = [
    "runtime-avoid-faulty-lowerings",
    "convert-vector-to-scf",
    "runtime-lower-expansions",
    "memref-expand",
    "expand-strided-metadata",
    "lower-affine",
    "runtime-count-parallel-loops",
    "convert-complex-to-standard",
    "runtime-expand-float-tests",
    "arith-expand{include-bf16}",
    "runtime-widen-integers",
]
_GPU_REDUCTIONS = ["linalg-generalize-named-ops", "runtime-tile-products", "runtime-map-reductions"]
_OUTLINE = [
    "runtime-map-to-gpu",
    "gpu-launch-sink-index-computations",
    "gpu-kernel-outlining",
    "runtime-merge-kernels",
    "runtime-legalize-kernels",
    "runtime-prepare-libdevice-calls",
    "runtime-track-host-accesses",
]
_TO_LLVM = [
    "runtime-report-failures",
    "runtime-call-libm",
    "convert-math-to-funcs",
    "runtime-restore-stack",
    "convert-scf-to-cf",
    "convert-vector-to-llvm{force-32bit-vector-indices=false}",
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-libm",  # For the functions that have no LLVM intrinsic.
    "convert-to-llvm",
    "reconcile-unrealized-casts",
]


def default_pipeline(
    target: Target = "cpu", *, opt_level: int = 2, chip: str = DEFAULT_CHIP
) -> Pipeline:
    """The stages that `compile` runs. Level 0 leaves out the optimizing passes."""
    check_options(target, opt_level)

    def optimizing(*passes: str) -> list[str]:
        return list(passes) if opt_level else []

    def on_cpu(*passes: str) -> list[str]:
        return list(passes) if target == "cpu" else []

    tidy = optimizing("runtime-canonicalize", "cse")
    stages = {
        "prepare": [
            *_EXPOSE,
            "runtime-legalize-stablehlo"
            if opt_level
            else "runtime-legalize-stablehlo{simplify=false}",
            *_PREPARE,
        ],
        "simplify": optimizing(*_SIMPLIFY),
        "lower-shapes": [
            "shape-lower" if opt_level else "shape-lower{cleanup=false}",
            *optimizing(*tidy, "runtime-merge-checks"),
        ],
        "fuse": optimizing(
            *_TO_LINALG,
            "linalg-generalize-named-ops",
            "runtime-fuse",
            "cse",
            *on_cpu("runtime-transpose-operands"),
            "runtime-reuse-buffers",
        ),
        "bufferize": [
            "runtime-check-unknown-tensor-ops",
            "runtime-lower-affine",
            "runtime-widen-loops",
            "runtime-lower-vector-ops",
            *_TO_LINALG,
            "runtime-prepare-bufferization",
            "runtime-keep-destinations",
            "runtime-protect-shared-outputs",
            "runtime-copy-for-partial-transfers",
            _BUFFERIZE,
            "runtime-release-destinations",
            *optimizing(*tidy, "runtime-merge-checks"),
            "runtime-break-casts",
            "expand-realloc",
            *optimizing(*on_cpu("runtime-promote-buffers")),
            "runtime-free-buffers",
            "convert-bufferization-to-memref",
        ],
    }
    if target == "cpu":
        stages["cpu"] = [
            "runtime-refuse-gpu-ops",
            "runtime-copy-with-loops",
            *optimizing(*_KERNELS),
            "convert-linalg-to-loops",
            *_TO_SCALARS,
            *optimizing(*tidy, "runtime-outline-loops", "runtime-annotate-loops"),
        ]
        return Pipeline(stages | {"llvm": [*_TO_LLVM, "runtime-link"]})
    stages["gpu"] = [
        "runtime-outline-launches",
        "runtime-lower-gpu-ops",
        f"runtime-check-launches{{chip={chip}}}",
        "runtime-drop-memory-spaces",
        "runtime-copy-on-device",
        *optimizing(*_GPU_REDUCTIONS),
        "convert-linalg-to-parallel-loops",
        "scf-forall-to-parallel",
        *_TO_SCALARS,
        *tidy,
        *_OUTLINE,
    ]
    kernels = _to_ptx(chip) if target == "gpu" else ["runtime-emulate-kernels"]
    stages["llvm"] = [
        "runtime-call-kernels",
        *kernels,
        *_TO_LLVM,
        "runtime-define-launches",
        "runtime-link",
    ]
    return Pipeline(stages)


def check_options(target: object, opt_level: object, threads: object = None) -> None:
    if target not in get_args(Target):
        hint = suggestion(str(target), get_args(Target)) or f"; there are {get_args(Target)}"
        raise UsageError(f"there is no target {target!r}{hint}")
    if not isinstance(opt_level, int) or opt_level not in range(4):
        raise UsageError(f"the optimization level is 0, 1, 2 or 3, not {opt_level!r}")
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise UsageError(f"the number of threads is at least 1, not {threads!r}")


def _to_ptx(chip: str) -> list[str]:
    return [
        f"nvvm-attach-target{{chip={chip} features=+ptx{ptx_version_for(chip)}}}",
        "gpu.module(convert-scf-to-cf,convert-vector-to-llvm{force-32bit-vector-indices=false})",
        "gpu.module(convert-gpu-to-nvvm)",
        "gpu.module(convert-math-to-llvm,reconcile-unrealized-casts)",
        "runtime-compile-kernels",
    ]
