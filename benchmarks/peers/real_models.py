"""The peers' side of real_sizes.py. It needs torch, torch-mlir, transformers and IREE.

`export MODEL FOLDER` writes the model, with seeded random weights, and a case with its output.
`torch MODEL FOLDER` and `iree MODEL FOLDER` time one call for each line of standard input.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def resnet18() -> tuple[Any, list[Any], list[dict[int, Any]]]:
    """The batch, the height and the width are dynamic."""
    import torch
    from torch import nn

    def convolution(channels: int, filters: int, window: int, stride: int) -> list[Any]:
        layer = nn.Conv2d(channels, filters, window, stride, window // 2, bias=False)
        return [layer, nn.BatchNorm2d(filters)]

    class Block(nn.Module):
        def __init__(self, channels: int, filters: int) -> None:
            super().__init__()
            stride = filters // channels
            first = convolution(channels, filters, 3, stride)
            self.body = nn.Sequential(*first, nn.ReLU(), *convolution(filters, filters, 3, 1))
            self.skip = nn.Sequential(*(convolution(channels, filters, 1, 2) if stride > 1 else ()))

        def forward(self, x: Any) -> Any:
            return torch.relu(self.body(x) + self.skip(x))

    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = *convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    model = nn.Sequential(*stem, *map(Block, widths, widths[1:]), *head)
    return model, [torch.randn(2, 3, 224, 224)], [dict.fromkeys((0, 2, 3), torch.export.Dim.AUTO)]


def gpt2() -> tuple[Any, list[Any], list[dict[int, Any]]]:
    """Two layers of width 768, on one sequence of dynamic length."""
    import torch
    from transformers import GPT2Config, GPT2Model

    class Hidden(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            small = {"n_layer": 2, "vocab_size": 1024, "bos_token_id": 0, "eos_token_id": 0}
            config = GPT2Config(**small, use_cache=False, attn_implementation="eager")
            self.model = GPT2Model(config)

        def forward(self, ids: Any, mask: Any) -> Any:
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    inputs = [torch.randint(0, 1024, (1, 128)), torch.ones(1, 128, dtype=torch.long)]
    return Hidden(), inputs, [{1: torch.export.Dim("length", max=1024)}] * 2


def made(name: str) -> tuple[Any, list[Any], list[dict[int, Any]]]:
    import torch

    torch.manual_seed(0)
    model, inputs, dynamic = {"resnet18": resnet18, "gpt2": gpt2}[name]()
    return model.eval().requires_grad_(False), inputs, dynamic


def export(name: str, folder: Path) -> None:
    import torch
    from torch_mlir import fx

    model, inputs, dynamic = made(name)
    program = torch.export.export(model, tuple(inputs), dynamic_shapes=tuple(dynamic))
    module = fx.export_and_import(program, output_type="linalg-on-tensors")
    (folder / f"{name}.mlir").write_text(str(module))
    inputs = [one[:1] for one in inputs]
    case = {f"in{at}": one.numpy() for at, one in enumerate(inputs)}
    np.savez(folder / f"{name}.npz", **case, out0=model(*inputs).numpy())


def with_torch(name: str, folder: Path, inputs: list[Any], threads: int) -> Callable[[], Any]:
    import torch

    torch.set_num_threads(threads)
    model, tensors = made(name)[0], list(map(torch.from_numpy, inputs))
    return torch.inference_mode()(lambda: model(*tensors).numpy())


def with_iree(name: str, folder: Path, inputs: list[Any], threads: int) -> Callable[[], Any]:
    from iree import runtime

    runtime.flags.parse_flags(f"--task_topology_group_count={threads}")
    driver = "local-sync" if threads == 1 else "local-task"
    module = runtime.load_vm_flatbuffer_file(str(folder / f"{name}.vmfb"), driver=driver)
    return lambda: module.main(*inputs).to_host()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["export", "torch", "iree"])
    parser.add_argument("model", choices=["resnet18", "gpt2"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    flags = parser.parse_args()
    if flags.what == "export":
        export(flags.model, flags.folder)
        return
    case = np.load(flags.folder / f"{flags.model}.npz")
    inputs = [case[key] for key in case if key.startswith("in")]
    prepare = with_torch if flags.what == "torch" else with_iree
    call = prepare(flags.model, flags.folder, inputs, flags.threads)
    np.testing.assert_allclose(call(), case["out0"], rtol=1e-3, atol=1e-4)
    for _ in sys.stdin:
        start = time.perf_counter()
        call()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
