"""Runs the SGEMM part of one of netlib's testers with armlet preloaded.

usage: netlib.py TESTER PRELOAD [EMULATOR...]
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Each tester's input file, the function that it calls, and the verdicts that it must reach.
TESTERS = {
    "xblat3s": ("sblat3.in", "sgemm_", ["TESTS OF ERROR-EXITS", "COMPUTATIONAL TESTS"]),
    "xscblat3": ("sin3", "cblas_sgemm", ["TESTS OF ERROR-EXITS", "COLUMN-MAJOR COMP", "ROW-MAJOR +COMP"]),
}

tester, preload, emulator = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
if not tester.exists():
    sys.exit(f"{tester.name} is missing: install libblas-test and configure again")
input_name, function, verdicts = TESTERS[tester.name]
settings = re.sub(r"(?im)^((?:cblas_)?s(?!gemm)\w+ +)T ", r"\1F ", (tester.parent / input_name).read_text())

with tempfile.TemporaryDirectory() as folder:
    loader = [
        f"LD_PRELOAD={preload}",
        f"LD_LIBRARY_PATH={tester.parent}:{tester.parent.parent}",
        "LD_DEBUG=bindings",
        f"LD_DEBUG_OUTPUT={folder}/bindings",
    ]
    launcher = [*emulator, *(f for setting in loader for f in ("-E", setting))] if emulator else ["env", *loader]
    # In a sanitized build the tester is not sanitized, so ASan's runtime is not the first library.
    environment = {**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    report = subprocess.check_output([*launcher, tester], input=settings, text=True, cwd=folder, env=environment)
    report += "".join(path.read_text() for path in Path(folder).glob("*.out"))
    bindings = "".join(path.read_text() for path in Path(folder).glob("bindings*"))

print(report)
if not re.search(rf"{tester.name} .* to \S*libarmlet_blas.* `{function}'", bindings):
    sys.exit(f"{function} did not come from armlet")
# The testers exit with 0 whatever they find.
if "***" in report or not all(re.search(f"(?i)sgemm +PASSED THE {verdict}", report) for verdict in verdicts):
    sys.exit("the tester did not pass SGEMM")
