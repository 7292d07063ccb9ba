#!/usr/bin/env python3
"""Measures the gate and bisect on real changes to a small solver, beside two peers.

Each line of output counts the alarms in one kind of trial. For unchanged code they are false.
Standard error shows each trial as it ends.
"""

import argparse
import functools
import json
import pathlib
import random
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Callable

PROJECT = pathlib.Path(__file__).resolve().parent / "trial-project"
VARIANTS: dict[str, list[str]] = {
    "base": [],
    "unchanged": [],
    "slower": ["-DSWEEPS=11"],
    "bursts": ["-DRESTART_EVERY=50"],
    # Half of the whole program's time goes to starting it, so two more sweeps make it 10% slower.
    "slower program": ["-DSWEEPS=12"],
}
COMPILE = ["c++", "-O2", "-shared", "-fPIC", "-o", "libsolver.so"]
THRESHOLD = 0.05

Word = str | pathlib.Path


def run(*words: Word, folder: pathlib.Path | None = None, codes: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in codes:
        sys.exit(f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class Trials:
    def __init__(self, options: argparse.Namespace, scratch: pathlib.Path) -> None:
        self.options = options
        self.scratch = scratch
        self.portbench = options.prefix.resolve() / "bin" / "portbench"

    def build(self) -> None:
        built = self.scratch / "built"
        run("cmake", "-S", PROJECT, "-B", built, f"-DCMAKE_PREFIX_PATH={self.portbench.parents[1]}")
        if self.options.project:
            run("cmake", "--build", built, "--target", "suite")
            return
        run("cmake", "--build", built, "--parallel")
        for name, flags in VARIANTS.items():
            folder = self.folder(name)
            folder.mkdir()
            run(*COMPILE, *flags, PROJECT / "solver.cpp", folder=folder)
            for program in ("command", "gbench", "portbench"):
                shutil.copy(built / program, folder)

    def folder(self, variant: str) -> pathlib.Path:
        """All are equally long, as the trees of two revisions are."""
        return self.scratch / str(list(VARIANTS).index(variant))

    def gate(self, harness: str, base: pathlib.Path, new: pathlib.Path, *more: str) -> str:
        driver = new if harness == "portbench" else self.portbench
        verdicts = json.loads(
            run(
                driver,
                "gate",
                "--harness",
                harness,
                "--baseline",
                base,
                "--candidate",
                new,
                "--format",
                "json",
                *more,
                codes=(0, 1),
            )
        )
        found = {case["verdict"] for case in verdicts["cases"]}
        if "slower" in found:
            return "alarm"
        return "inconclusive" if "inconclusive" in found else "passed"

    def compare_py(self, base: pathlib.Path, new: pathlib.Path) -> str:
        """With the 9 repetitions that its U test asks for. An alarm needs that test and 5%."""
        dump = self.scratch / "compare.json"
        run(
            self.options.python,
            self.options.compare_py,
            "--dump_to_json",
            dump,
            "benchmarks",
            base,
            new,
            "--benchmark_repetitions=9",
            "--benchmark_min_time=0.05",
        )
        rows = json.loads(dump.read_text())
        differs = any(row["utest"] and row["utest"]["time_pvalue"] < 0.05 for row in rows)
        mean = next(row for row in rows if row["aggregate_name"] == "mean")
        return "alarm" if differs and mean["measurements"][0]["time"] > THRESHOLD else "passed"

    def hyperfine(self, base: pathlib.Path, new: pathlib.Path) -> str:
        """An alarm needs means that differ by 5%, and by two standard errors."""
        dump, runs = self.scratch / "hyperfine.json", 50
        run(
            "hyperfine",
            "--shell=none",
            "--warmup=3",
            f"--runs={runs}",
            "--export-json",
            dump,
            base,
            new,
        )
        old, now = json.loads(dump.read_text())["results"]
        error = ((old["stddev"] ** 2 + now["stddev"] ** 2) / runs) ** 0.5
        is_slower = now["mean"] - old["mean"] > max(THRESHOLD * old["mean"], 2 * error)
        return "alarm" if is_slower else "passed"

    def new_repository(self) -> tuple[pathlib.Path, list[str]]:
        """Its folder, and the start of a git command there."""
        repository = pathlib.Path(tempfile.mkdtemp(dir=self.scratch))
        git = [
            "git",
            "-C",
            str(repository),
            "-c",
            "user.name=trials",
            "-c",
            "user.email=trials@example.com",
        ]
        run(*git, "init")
        return repository, git

    def project(self, percent: int) -> str:
        """Three programs of 20 cases each, of which a random one does that much more work."""
        repository, git = self.new_repository()
        settings = {
            "base": "HEAD",
            "build": f"for k in 0 1 2; do cp '{self.scratch}/built/suite' suite$k; done",
            "programs": [{"run": f"./suite{k}", "harness": "gbench"} for k in range(3)],
        }
        (repository / "portbench.json").write_text(json.dumps(settings))
        for k in range(3):
            (repository / f"suite{k}.slower").write_text("0 0")
        run(*git, "add", ".")
        run(*git, "commit", "--message", "The base")
        program, case = random.randrange(3), random.randrange(20)
        (repository / f"suite{program}.slower").write_text(f"{case} {percent}\n")
        flags: list[Word] = ["--format", "json", "--builds", self.scratch / "builds"]
        found = json.loads(run(self.portbench, "gate", *flags, folder=repository, codes=(0, 1, 5)))
        slower = [each["id"] for each in found["cases"] if each["verdict"] == "slower"]
        if slower:
            is_right = percent > 0 and slower == [f"./suite{program}:smooth/{case}"]
            return "caught" if is_right else "false alarm"
        return "exit 0" if found["passed"] else "exit 5"

    def bisect(self) -> str:
        """64 commits after the good one, of which a random one adds a sweep."""
        repository, git = self.new_repository()
        shutil.copy(PROJECT / "solver.hpp", repository)
        source, culprit, commits = (PROJECT / "solver.cpp").read_text(), random.randint(1, 64), []
        for number in range(65):
            text = source.replace("SWEEPS 10", "SWEEPS 11") if number >= culprit else source
            (repository / "solver.cpp").write_text(f"{text}// Revision {number}\n")
            run(*git, "add", ".")
            run(*git, "commit", "--message", f"Revision {number}")
            commits.append(run(*git, "rev-parse", "HEAD").strip())
        build = f"{' '.join(COMPILE)} solver.cpp && cp '{self.folder('base')}/gbench' ."
        found = json.loads(
            run(
                self.portbench,
                "bisect",
                commits[0],
                "HEAD",
                "--harness",
                "gbench",
                "--build",
                build,
                "--program",
                "./gbench",
                "--format",
                "json",
                "--builds",
                self.scratch / "builds",
                folder=repository,
                codes=(0, 1, 5),
            )
        )
        if found["culprit"] is None:
            return str(found["status"])
        return "right" if found["culprit"] == commits[culprit] else "WRONG"

    def tool_on(self, tool: str, variant: str) -> str:
        program = {"compare.py": "gbench", "hyperfine": "command"}.get(tool, tool)
        if (program, variant) == ("command", "slower"):
            variant = "slower program"
        base, new = self.folder("base") / program, self.folder(variant) / program
        if tool == "compare.py":
            return self.compare_py(base, new)
        if tool == "hyperfine":
            return self.hyperfine(base, new)
        return self.gate(tool, base, new, *(["--backend", "serial"] if tool == "portbench" else []))


def tally(title: str, count: int, trial: Callable[[], str]) -> None:
    outcomes, seconds = [], []
    for _ in range(count):
        started = time.monotonic()
        outcomes.append(trial())
        seconds.append(time.monotonic() - started)
        print(f"  {title}: {outcomes[-1]} in {seconds[-1]:.1f} s", file=sys.stderr)
    if count > 0:
        counts = ", ".join(f"{outcomes.count(kind)} {kind}" for kind in sorted(set(outcomes)))
        print(
            f"{title}: {counts}; {sum(seconds) / count:.1f} s each, {max(seconds):.1f} s at most",
            flush=True,
        )


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=pathlib.Path, help="where portbench is installed")
    parser.add_argument(
        "--tools",
        default="gbench,command,portbench",
        help="harnesses, and the peers hyperfine and compare.py",
    )
    for name, count in (("unchanged", 200), ("slower", 40), ("bursts", 40), ("bisections", 20)):
        parser.add_argument(f"--{name}", type=int, default=count, help="how many of these trials")
    parser.add_argument(
        "--load", type=int, nargs="?", const=1, default=0, help="busy processes to run meanwhile"
    )
    parser.add_argument(
        "--project",
        type=int,
        nargs="+",
        metavar="PERCENT",
        help="gate a project of 60 cases instead, with one case slower by each of these",
    )
    parser.add_argument("--compare-py", help="the path of Google Benchmark's compare.py")
    parser.add_argument(
        "--python", default=sys.executable, help="one that has scipy, for compare.py"
    )
    parser.add_argument(
        "--suite",
        nargs=2,
        type=pathlib.Path,
        metavar=("BASE", "NEW"),
        help="gate two builds of another project's Google Benchmark suite instead",
    )
    parser.add_argument("--filter", default=".", help="of that suite's benchmarks")
    parser.add_argument("--gates", type=int, default=1, help="how many gates of a suite or project")
    return parser.parse_args()


def run_trials(trials: Trials, options: argparse.Namespace) -> None:
    if options.project:
        for percent in options.project:
            tally(f"{percent}% slower", options.gates, functools.partial(trials.project, percent))
        return
    if options.suite:
        tally(
            "the suite",
            options.gates,
            lambda: trials.gate(
                "gbench", options.suite[0], options.suite[1], "--filter", options.filter
            ),
        )
        return
    for tool in str(options.tools).replace(",", " ").split():
        for variant in ("unchanged", "slower", "bursts"):
            tally(
                f"{tool}, {variant}",
                getattr(options, variant),
                functools.partial(trials.tool_on, tool, variant),
            )
    tally("bisect", options.bisections, trials.bisect)


def main() -> None:
    options = read_options()
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(options, pathlib.Path(scratch))
        if not options.suite:
            trials.build()
        busy = [sys.executable, "-c", "while True: pass"]
        loads = [subprocess.Popen(busy) for _ in range(options.load)]
        try:
            run_trials(trials, options)
        finally:
            for load in loads:
                load.kill()


if __name__ == "__main__":
    main()
