#!/usr/bin/env python3
"""Times the commands that buy and accept a made-up cluster: scale-trials.py EXE [NODES [FOLDER]]

Each node has 8 GPUs and all the cases of `run procurement`, with the figures of the reference
results and some noise. Faults are planted in a few nodes. With FOLDER, the files stay.
"""

import copy
import json
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

RESULTS = pathlib.Path(__file__).parent.parent / "results"
GPUS = 8
ON_ALL_GPUS = {"copy", "mul", "add", "triad", "scale", "dot", "dot_self", "chain", "fma", "gemm"}
NOISE = random.Random(1)


def measured(case: Json, factor: float = 1) -> Json:
    """The case again, in about `factor` times its time."""
    if not case["seconds"]:
        return dict(case)
    factor *= NOISE.gauss(1, 0.005)
    times = {key: case["seconds"][key] * factor for key in ("median", "best", "low", "high")}
    return {**case, "seconds": {**case["seconds"], **times}}


def template() -> Json:
    """A node whose GPUs are the reference H200, and whose CPU is the reference EPYC."""
    gpu, cpu = (json.loads((RESULTS / f"procurement-{name}.json").read_text())
                for name in ("h200", "epyc-vm"))
    shared = [case for case in gpu["cases"] if case["default_impl"] and case["size"] != "1GiB"
              and (case["kernel"] in ON_ALL_GPUS or case["params"].get("memory") == "pinned")]
    gpu["cases"] += [{**case, "device": k} for k in range(1, GPUS) for case in shared]
    gpu["cases"] += cpu["cases"]
    gpu["machine"].update(cpu=cpu["machine"]["cpu"], gpus_on_bus=GPUS)
    gpu["run"]["together"] = True
    return {key: value for key, value in gpu.items() if key != "plateaus"}


def node(blank: Json, host: str) -> Json:
    machine = copy.deepcopy(blank["machine"])
    gpus = [{**machine["gpus"][0], "index": k, "uuid": f"GPU-{NOISE.getrandbits(128):032x}"}
            for k in range(GPUS)]
    cases: list[Json] = [{**measured(case), "host": host} for case in blank["cases"]]
    for case in cases:
        if case["device"] is not None:
            case["gpu_uuid"] = gpus[case["device"]]["uuid"]
    return {**blank, "machine": {**machine, "label": host, "host": host, "gpus": gpus},
            "cases": cases}


def slow_down(run: Json, device: int | None, kernel: str, factor: float) -> None:
    run["cases"] = [measured(case, factor) if (case["device"], case["kernel"]) == (device, kernel)
                    else case for case in run["cases"]]


def lose_a_gpu(run: Json) -> None:
    run["machine"]["gpus"].pop()
    run["cases"] = [case for case in run["cases"] if case["device"] != GPUS - 1]


FAULTS: list[Callable[[Json], object]] = [
    lambda run: slow_down(run, 3, "triad", 1.25),
    lambda run: slow_down(run, 5, "transfer", 2),
    lambda run: run["machine"]["gpus"][6].update(power_limit_watts=500),
    lambda run: run["machine"]["cpu"].update(memory_bytes=2**32, machine_memory_bytes=2**32),
    lambda run: run["cases"][60].update(status="wrong", reason="y is 3, expected 2", seconds=None),
    lose_a_gpu,
    lambda run: run.clear()]


def timed(what: str, *arguments: str | pathlib.Path) -> str:
    """Runs portbench, prints what that cost, and gives its output."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        child = subprocess.Popen([sys.argv[1], *arguments], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
        code = os.waitstatus_to_exitcode(status)
        print(f"{what}: {seconds:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB, exit code {code}")
        output.seek(0)
        return output.read()


def fleet_trial(nodes: int, scratch: pathlib.Path) -> bool:
    blank, fleet, spec = template(), scratch / "delivery", scratch / "spec.json"
    fleet.mkdir(parents=True)
    hosts = [f"gpu{k:04}" for k in range(1, nodes + 1)]
    faults = dict(zip(NOISE.sample(hosts, len(FAULTS)), FAULTS))
    (scratch / "bid.json").write_text(json.dumps(node(blank, "bid")))
    for host in hosts:
        run = node(blank, host)
        faults.get(host, len)(run)
        if run:
            (fleet / f"{host}.json").write_text(json.dumps(run))
    print(f"{nodes} nodes of {len(blank['cases'])} cases each")
    timed("spec", "spec", scratch / "bid.json", "--out", spec)
    verdict = json.loads(timed("accept", "accept", spec, fleet, "--format", "json", "--host-list",
                               f"gpu[0001-{nodes:04}]", "--out", scratch / "acceptance.html"))
    timed("report", "report", fleet, "--out", scratch / "report.html")
    named = [each["host"] for each in verdict["nodes"] if each["verdict"] != "passed"]
    print(verdict["heading"], "Planted:", *sorted(faults), "Named:", *named)
    return named == sorted(faults)


def compare_trial(count: int, scratch: pathlib.Path) -> None:
    blank, files = template(), [scratch / "base.json", scratch / "new.json"]
    for file in files:
        cases = [{**measured(blank["cases"][0]), "id": f"case/{k}"} for k in range(count)]
        file.write_text(json.dumps({**blank, "cases": cases}))
    timed(f"compare, {count} cases", "compare", *files)


def main() -> None:
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = pathlib.Path(sys.argv[3] if len(sys.argv) > 3 else temporary)
        is_right = fleet_trial(int(sys.argv[2]) if len(sys.argv) > 2 else 1000, scratch)
        compare_trial(10_000, scratch)
    sys.exit(0 if is_right else "the wrong nodes were named")


if __name__ == "__main__":
    main()
