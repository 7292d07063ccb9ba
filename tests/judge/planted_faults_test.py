"""Plants faults in the input of every judging command: planted_faults_test.py EXECUTABLE [TRIALS]

Each trial makes sound input from its seed. Spoilt as life spoils it, that input must not give exit
code 0 under default settings. Changed harmlessly, it must keep its verdict. A further argument
repeats the trial of that seed alone.
"""

import collections
import concurrent.futures
import json
import pathlib
import random
import subprocess
import sys
import tempfile

import scenes

EXECUTABLE = pathlib.Path(sys.argv[1]).resolve()


def verdict_of(scene, folder):
    folder.mkdir()
    arguments = scene.write(folder) + ["--format", "json"]
    with open("/dev/full" if scene.disk_is_full else folder / ".out", "w") as out:
        code = subprocess.run([EXECUTABLE, *arguments], cwd=folder, stdout=out,
                              stderr=subprocess.DEVNULL, check=False).returncode
    text = "" if scene.disk_is_full else (folder / ".out").read_text()
    if not text:
        return code, None
    verdict = json.loads(text)
    # `export` shows the verdict of a stored health check, and exits with 0 itself.
    assert code == (0 if arguments[0] == "export" else verdict["exit_code"]), arguments
    return verdict["exit_code"], verdict["verdict"]


def trial(seed):
    """Gives the command, and what went wrong."""
    kinds = [kind for kind in scenes.KINDS for _ in range(kind.weight)]
    kind, turn = kinds[seed % len(kinds)], seed // len(kinds) + seed % len(kinds)
    faults, changes = ([name for name in dir(kind) if name.startswith(prefix)]
                       for prefix in ("spoil_", "change_"))
    fault, change = faults[turn % len(faults)], changes[turn % len(changes)]
    verdicts = {}
    with tempfile.TemporaryDirectory() as name:
        for steps in [(), (change,), (change, fault) if turn % 3 else (fault,)]:
            scene = kind(random.Random(seed))
            for step in steps:
                getattr(scene, step)()
            verdicts[steps] = verdict_of(scene, pathlib.Path(name, str(len(verdicts))))
    sound, changed, spoilt = verdicts.values()
    is_right = sound[0] == 0 and changed == sound and spoilt[0] in range(1, 6)
    return kind.__name__, None if is_right else f"seed {seed}, {kind.__name__}: {verdicts}"


seeds = map(int, sys.argv[3:]) if sys.argv[3:] else range(int([*sys.argv, 150][2]))
with concurrent.futures.ThreadPoolExecutor(2) as pool:
    outcomes = list(pool.map(trial, seeds))
print(dict(collections.Counter(kind for kind, _ in outcomes)))
problems = [problem for _, problem in outcomes if problem]
print(*problems, f"{len(problems)} of {len(outcomes)} trials went wrong", sep="\n")
sys.exit(1 if problems else 0)
