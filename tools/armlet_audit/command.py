"""Finds what would crash an Arm binary on a given core or Android ABI.

Reports each function that holds a newer or privileged instruction and is not guarded at run time, a wrong float ABI
and, for Android, use of x18 and 64-bit LOAD segments aligned below 16 KB. Exits with 1 after a finding, and with 2 if a
file cannot be audited.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .elf import Elf, read_elves
from .guards import AllowList
from .llvm import AuditError
from .packages import is_package, unpack
from .rules import ADVICE, Auditor, Finding, float_findings
from .targets import ABIS, CORES, Target, target_named


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    files = "ELF object, archive, library or program; or an .apk or .aar, which needs no --core or --abi"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--core", choices=CORES, metavar="CORE", help=f"the oldest core to run on: {', '.join(CORES)}")
    target.add_argument("--abi", choices=ABIS, help="an Android ABI")
    parser.add_argument("--float-abi", choices=("hard", "softfp"), help="of AArch32 files; by default they must agree")
    parser.add_argument("--allow", type=Path, action="append", default=[], metavar="LIST", help="guarded functions")
    parser.add_argument("--llvm", default="", metavar="DIR", help="the folder of LLVM's tools, if not on PATH")
    options = parser.parse_args()
    packages = [path for path in options.files if is_package(path)]
    if not options.core and not options.abi and packages != options.files:
        parser.error("one of the arguments --core --abi is required, unless every file is an .apk or .aar")
    if (options.abi or packages) and options.float_abi == "hard":
        parser.error("no Android ABI is hard-float")
    return options


class Report:
    """Gathers the findings of every file, and prints them."""

    def __init__(self, options: argparse.Namespace, allowed: AllowList) -> None:
        self.options = options
        self.auditor = Auditor(options.llvm, allowed)
        self.findings: list[Finding] = []
        self.android_elves: list[Elf] = []
        self.other_elves: list[Elf] = []
        self.target_names: set[str] = set()
        self.is_complete = True

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """A file that cannot be audited does not stop the others."""
        try:
            yield
        except (OSError, AuditError) as error:
            print(f"armlet-audit: cannot audit {name}: {getattr(error, 'strerror', error)}", file=sys.stderr)
            self.is_complete = False

    def add_file(self, path: Path, name: str, target: Target) -> None:
        elves = read_elves(self.options.llvm, path, name)
        (self.android_elves if target.is_android else self.other_elves).extend(elves)
        self.target_names.add(target.name)
        self.findings += self.auditor.audit(path, elves, target)

    def add_package(self, package: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            libraries = unpack(package, Path(folder))
            chosen = [library for library in libraries if self.is_chosen(library.abi)]
            if libraries and not chosen:
                present = ", ".join(sorted({library.abi for library in libraries}))
                raise AuditError(f"it has no library for {self.options.abi or self.options.core}, only for {present}")
            for library in chosen:
                with self.attempt(library.name):
                    self.add_file(library.path, library.name, self.target_of_folder(library.abi))

    def is_chosen(self, abi: str) -> bool:
        if self.options.core:
            return any(machine in CORES[self.options.core] for machine in ABIS.get(abi, ()))
        return self.options.abi in (None, abi)

    def target_of_folder(self, abi: str) -> Target:
        """A core raises the baseline of a package's folder, whose other rules stay."""
        if abi not in ABIS:
            raise AuditError(f"there are no rules for the ABI {abi}. Choose another folder with --abi")
        if not self.options.core:
            return target_named(abi)
        baseline = {machine: CORES[self.options.core][machine] for machine in ABIS[abi]}
        return Target(f"{abi} on {self.options.core}", baseline, is_android=True)

    def finish(self) -> int:
        """Prints the report, and returns the exit status."""
        findings = sorted(self.findings, key=lambda finding: finding.urgency)
        findings += float_findings(self.android_elves, "softfp")
        findings += float_findings(self.other_elves, self.options.float_abi)
        for finding in findings:
            print(finding.text)
        for kind in dict.fromkeys(finding.kind for finding in findings):
            print(f"\n{ADVICE[kind]}")
        for entry, place in self.auditor.allowed.unused.items():
            print(f"armlet-audit: {place}: `{entry}` matches no function that needs it", file=sys.stderr)
        if not self.is_complete:
            return 2
        verdict = f"\n{len(findings)} finding(s)" if findings else "No findings"
        targets = ", ".join(sorted(self.target_names)) or "any ABI"
        print(f"{verdict} in {len(self.android_elves + self.other_elves)} ELF file(s) for {targets}.")
        return 1 if findings else 0


def main() -> int:
    options = parse_arguments()
    try:
        report = Report(options, AllowList(options.allow))
    except (OSError, AuditError) as error:
        print(f"armlet-audit: cannot read the allow-list: {error}", file=sys.stderr)
        return 2
    for path in options.files:
        with report.attempt(str(path)):
            if is_package(path):
                report.add_package(path)
            else:
                report.add_file(path, str(path), target_named(options.abi or options.core))
    return report.finish()
