#!/usr/bin/env python3
"""Runs the manual's commands: check_manual.py EXECUTABLE [--update] [PAGE...]

In a `console` block, each line that starts with "$ " is run, in a fresh folder for each page, and
must succeed. Commands that need a GPU are left out. --update writes the new output into the page.

An `sh` block shows commands for the reader's own project or cluster, which cannot run here. Their
flags must be in the help. Links between pages must lead to a heading.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(console|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def output_of(command: str, folder: Path) -> str:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True,
                          capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"exit code {done.returncode} from: {command}\n{done.stdout}{done.stderr}")
    # The manual leaves out the lines that describe the machine.
    return re.sub(r"\AMachine  .*?\n\n", "", done.stdout, flags=re.DOTALL)


def rerun(block: str, folder: Path) -> str:
    text = ""
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command = step.partition("\n")[0]
        needs_gpu = "--backend cuda" in command
        text += f"$ {step}" if needs_gpu else f"$ {command}\n{output_of(command, folder)}"
    return text


def check_flags(block: str, folder: Path) -> None:
    for command, rest in re.findall(r"portbench (\w+)(.*)", block.replace("\\\n", " ")):
        known = re.findall(r"--[\w-]+", output_of(f"portbench {command} --help", folder))
        own = re.split(r" -- | # | \| ", re.sub(r"'[^']*'|\"[^\"]*\"", "", rest))[0]
        for flag in set(re.findall(r"--[\w-]+", own)) - set(known):
            sys.exit(f"portbench {command} has no {flag}")


def check_links(page: Path, text: str) -> None:
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / name if name else page
        if not target.exists():
            sys.exit(f"{page.name} links to {name}, which does not exist")
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        if anchor not in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]:
            sys.exit(f"{page.name} links to {name}#{anchor}, which is no heading")


def check_page(page: Path, executable: Path, update: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ["build", "results"]:
            (folder / part).mkdir()
        (folder / "build/portbench").symlink_to(executable)
        (folder / "examples").symlink_to(ROOT / "examples")
        for result in ROOT.glob("results/procurement-*.json"):
            (folder / "results" / result.name).symlink_to(result)

        def visit(block: re.Match[str]) -> str:
            if block[1] == "console":
                return f"```console\n{rerun(block[2], folder)}```"
            check_flags(block[2], folder)
            return block[0]

        text = BLOCK.sub(visit, page.read_text())
    check_links(page, BLOCK.sub("", text))
    if update:
        page.write_text(text)


def main() -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--update"]
    executable = Path(arguments[0]).resolve()
    os.environ["PATH"] = f"{executable.parent}:{os.environ['PATH']}"
    pages = [Path(name) for name in arguments[1:]] or [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    for page in sorted(pages):
        print(page.name, flush=True)
        check_page(page, executable, "--update" in sys.argv)


if __name__ == "__main__":
    main()
