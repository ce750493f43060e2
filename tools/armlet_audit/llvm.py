"""Runs LLVM's tools, and turns any complaint of theirs into the reason why a file cannot be audited."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class AuditError(Exception):
    """The reason why a file cannot be audited."""


def llvm(folder: str, tool: str, *arguments: str) -> Iterator[str]:
    """Yields the tool's output line by line, since a framework's disassembly takes gigabytes."""
    command = [str(Path(folder, f"llvm-{tool}")), *arguments]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, errors="replace")
        except OSError as error:
            raise AuditError(f"cannot run {command[0]}: {error.strerror}. Install LLVM, or give --llvm") from error
        with process:
            yield from process.stdout or ()
        errors.seek(0)
        complaints = re.findall(r"(?:error|warning): (?:'.*?': )?(.*)", errors.read())
        if process.returncode or complaints:
            raise AuditError(f"llvm-{tool} says: {complaints[0] if complaints else f'status {process.returncode}'}")
