"""What the benchmark scripts share: building for a target, and running on a modelled core."""

import argparse
import hashlib
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CYCLEMETER = PROJECT / "bench" / "cyclemeter" / "cyclemeter"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "armlet"
WITHOUT_EXTRAS = ("-DARMLET_BUILD_EXAMPLES=OFF", "-DARMLET_BUILD_TOOLS=OFF", "-DARMLET_INSTALL=OFF")
JOBS = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)


def regex(text: str) -> re.Pattern[str]:
    """An argparse type."""
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def output_of(command: Sequence[str | Path]) -> str:
    """Exits with all that the command printed if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not installed, or not on the PATH")
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}failed with status {done.returncode}: {shlex.join(map(str, command))}")
    return done.stdout


def build(target: str, toolchain: Path | None, settings: Sequence[str], source: Path = PROJECT) -> Path:
    """Builds a target with a toolchain file, or else for this machine, and returns the build folder."""
    key = hashlib.sha256(repr((source, settings)).encode()).hexdigest()[:12]
    folder = CACHE / "builds" / f"{target}-{toolchain.stem if toolchain else 'host'}-{key}"
    cross = [f"--toolchain={toolchain}"] if toolchain else []
    output_of(["cmake", "-S", source, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", *cross, *settings])
    output_of(["cmake", "--build", folder, "--target", target, f"-j{JOBS}"])
    return folder


def toolchain_file(name: str) -> Path:
    return PROJECT / "toolchains" / f"{name}.cmake"


def toolchain_of_core(core: str) -> Path:
    return toolchain_file("arm-linux-gnueabihf" if core.endswith("-32") else "aarch64-linux-gnu")


def run_on_model(core: str, program: Path, arguments: Sequence[str]) -> str:
    return output_of([CYCLEMETER, core, program, *arguments])
