#!/usr/bin/env python3
"""Times the library, torch.compile and a plain copy on shapes that are drawn from a seed.

All three run on one stream, in turn, between the same events, and after the cache was cleared.
It needs a GPU, nvcc and PyTorch. Tune on some seeds, and report on others.
"""

import argparse
import concurrent.futures
import contextlib
import ctypes
import math
import multiprocessing
import os
import pathlib
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any, NamedTuple

import torch  # type: ignore
from torch._inductor.runtime.benchmarking import benchmarker  # type: ignore

TYPES = {"f64": torch.float64, "f32": torch.float32, "u8": torch.uint8}
ARRAY_BYTES = 500_000_000
SAMPLES = 9


class Tensor(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("element_bytes", ctypes.c_int64),
                ("rank", ctypes.c_int64), ("extents", ctypes.c_int64 * 7),
                ("strides", ctypes.c_int64 * 7)]


def described(tensor: Any) -> Any:
    return ctypes.byref(Tensor(tensor.data_ptr(), tensor.element_size(), tensor.dim(),
                               tuple(tensor.shape), tensor.stride()))


class Trial(NamedTuple):
    """`reference` and the library's `function` both write the first of the `tensors`."""

    shape: str
    function: str
    reference: Callable[..., Any]
    tensors: list[Any]
    passes: int  # over an array


def drawn_extents(draw: random.Random, rank: int, dtype: Any) -> list[int]:
    weights = [draw.uniform(0.4, 1.6) for _ in range(rank)]
    elements = ARRAY_BYTES / dtype.itemsize
    extents = [max(2, round(elements ** (weight / sum(weights)))) for weight in weights]
    longest = extents.index(max(extents))
    extents[longest] = round(extents[longest] * elements / math.prod(extents))
    return extents


def filled(extents: list[int], dtype: Any) -> Any:
    return torch.randint(0, 200, extents, dtype=torch.uint8, device="cuda").to(dtype)


def permutation(draw: random.Random, dtype: Any) -> Trial:
    extents = drawn_extents(draw, draw.randint(2, 7), dtype)
    order = list(range(len(extents)))
    while order == sorted(order):
        draw.shuffle(order)
    source = filled(extents, dtype).permute(order)
    tensors = [filled(list(source.shape), dtype), source]
    return Trial(f"{extents} to {order}", "copy", lambda to, x: to.copy_(x), tensors, 2)


def stencil(draw: random.Random, dtype: Any) -> Trial:
    def reference(to: Any, u: Any) -> None:
        low, mid, high = slice(None, -2), slice(1, -1), slice(2, None)
        to.copy_(0.375 * u[mid, mid, mid] + 0.0625 * u[low, mid, mid] + 0.125 * u[high, mid, mid]
                 + 0.15625 * u[mid, low, mid] + 0.1875 * u[mid, high, mid]
                 + 0.03125 * u[mid, mid, low] + 0.25 * u[mid, mid, high])

    extents = [draw.randint(400, 600) for _ in range(3)]
    tensors = [filled(extents, dtype), filled([extent + 2 for extent in extents], dtype)]
    return Trial(str(extents), "stencil", reference, tensors, 2)


def crossed(draw: random.Random, dtype: Any) -> list[Any]:
    extents = drawn_extents(draw, 2, dtype)
    return [filled(extents, dtype), filled(extents[::-1], dtype).t()]


def axpby(draw: random.Random, dtype: Any) -> Trial:
    pair = crossed(draw, dtype)
    return Trial(str(list(pair[0].shape)), "axpby", lambda y, x: y.copy_(2.75 * x + 0.375 * y),
                 pair, 3)


def dot(draw: random.Random, dtype: Any) -> Trial:
    pair = crossed(draw, dtype)
    return Trial(str(list(pair[0].shape)), "dot", lambda to, x, y: to.copy_((x * y).sum()),
                 [filled([], torch.float64), *pair], 2)


KINDS = {kind.__name__: kind for kind in (permutation, stencil, axpby, dot)}


def median_seconds(runs: list[Callable[[], Any]]) -> list[float]:
    cache = torch.empty(1 << 28, dtype=torch.uint8, device="cuda")
    samples: list[list[float]] = [[] for _ in runs]
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(SAMPLES):
        for run, own in zip(runs, samples):
            for _ in range(4):  # The GPU is then still busy when the host has started the run.
                cache.zero_()
            start.record()
            run()
            stop.record()
            stop.synchronize()
            own.append(start.elapsed_time(stop) / 1e3)
    return [statistics.median(own) for own in samples]


class Job(NamedTuple):
    kind: str
    type_name: str
    seed: int
    number: int
    compiles: bool


class Worker:
    """One of the processes that compile at the same time, and take turns at the GPU."""

    library: ctypes.CDLL
    gpu: Any

    @classmethod
    def start(cls, library: str, gpu: Any) -> None:
        cls.library, cls.gpu = ctypes.CDLL(library), gpu
        cls.library.library_stream.restype = ctypes.c_void_p
        torch.cuda.set_stream(torch.cuda.ExternalStream(cls.library.library_stream()))
        time_variant = benchmarker.benchmark_gpu

        def in_turn(*arguments: Any, **options: Any) -> Any:
            with gpu:
                return time_variant(*arguments, **options)

        benchmarker.benchmark_gpu = in_turn

    @classmethod
    def rates(cls, job: Job) -> tuple[str, dict[str, float]]:
        """The shape, and the speeds in GB/s."""
        draw = random.Random(f"{job.seed} {job.kind} {job.type_name} {job.number}")
        with cls.gpu:
            torch.cuda.empty_cache()
            trial = KINDS[job.kind](draw, TYPES[job.type_name])
            expected = trial.tensors[0].clone()
            torch.cuda.synchronize()
        reference = trial.reference
        if job.compiles:
            torch.compiler.reset()
            reference = torch.compile(reference, dynamic=False, mode="max-autotune-no-cudagraphs")
        with contextlib.nullcontext() if job.compiles else cls.gpu:
            reference(expected, *trial.tensors[1:])
            torch.cuda.synchronize()

        arguments = [described(each) for each in trial.tensors]
        function = getattr(cls.library, "library_" + trial.function)
        runs = {"the library": lambda: function(*arguments)}
        if job.compiles:
            runs["torch.compile"] = lambda: reference(*trial.tensors)
        with cls.gpu:
            function(*arguments)
            if trial.function == "dot":
                torch.testing.assert_close(trial.tensors[0], expected, rtol=1e-4, atol=0)
            elif not torch.equal(trial.tensors[0], expected):  # These results are exact.
                raise AssertionError(f"{job.kind} of {trial.shape} is wrong")
            source = trial.tensors[-1]
            if trial.function in ("axpby", "dot"):
                alike = described(source.t().view(source.shape))
                runs["one layout"] = lambda: function(*arguments[:-1], alike)
            size = min(each.nbytes for each in trial.tensors if each.dim() > 0)
            dense = filled([2, size // 256 * 256], torch.uint8)
            runs["a copy"] = lambda: dense[0].copy_(dense[1])
            seconds = median_seconds(list(runs.values()))
        return trial.shape, {name: (2 if name == "a copy" else trial.passes) * size / time / 1e9
                             for name, time in zip(runs, seconds)}


def build_library(prefix: pathlib.Path, folder: str) -> str:
    if prefix.is_file():
        return str(prefix.resolve())
    built = f"{folder}/shape-trials.so"
    subprocess.run(
        ["nvcc", "-std=c++20", "-O3", "-arch=native", "--extended-lambda", "--shared",
         "--expt-relaxed-constexpr", "-Xcompiler=-fopenmp,-fPIC", f"-I{prefix}/include",
         pathlib.Path(__file__).with_suffix(".cu"), *prefix.glob("lib*/libportbench_portable.a"),
         "-o", built], check=True)
    return built


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=pathlib.Path,
                        help="where portbench is installed, or shape-trials.cu as a shared library")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--permutations", type=int, default=60, help="shapes for each type")
    parser.add_argument("--shapes", type=int, default=4, help="for each other kind and type")
    parser.add_argument("--compiled", type=int, default=60,
                        help="so many shapes of each kind and type also go to torch.compile")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--workers", type=int, default=12, help="each needs 5 GB on the GPU")
    options = parser.parse_args()
    jobs = [Job(kind, name, options.seed, number, number < options.compiled)
            for kind in KINDS for name in options.types if name != "u8" or kind == "permutation"
            for number in range(options.permutations if kind == "permutation" else options.shapes)]
    jobs.sort(key=lambda job: not job.compiles)
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    ratios: dict[str, list[float]] = {}
    processes = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, concurrent.futures.ProcessPoolExecutor(
            options.workers, processes, Worker.start,
            (build_library(options.prefix, folder), processes.RLock())) as workers:
        print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
        started = {workers.submit(Worker.rates, job): job for job in jobs}
        for finished in concurrent.futures.as_completed(started):
            title = "{} {}".format(*started[finished])
            shape, rates = finished.result()
            print(f"  {title} {shape}:", "; ".join(f"{name} {rate:.0f}" for name, rate
                                                   in rates.items()), "GB/s", flush=True)
            own = rates.pop("the library")
            for peer, rate in rates.items():
                ratios.setdefault(f"{title} over {peer}", []).append(own / rate)
    for title, found in sorted(ratios.items()):
        print(f"{title}, {len(found)} shapes: {statistics.geometric_mean(found):.2f} as a "
              f"geometric mean, and {min(found):.2f} at worst")


if __name__ == "__main__":
    main()
