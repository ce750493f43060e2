import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BENCH = Path(__file__).resolve().parents[3] / "bench"
BUILD = Path(os.environ["ARMLET_BENCH_BUILD"])
CACHE = Path(os.environ["ARMLET_CACHE"])
PROGRAM = BUILD / "armlet-bench"


class Case(unittest.TestCase):
    """Runs commands in a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ)

    def call(self, *command):
        command = list(map(str, command))
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)

    def output(self, *command):
        done = self.call(*command)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_refused(self, words, *command):
        done = self.call(*command)
        self.assertGreater(done.returncode, 0)
        self.assertIn(words, done.stderr)
        self.assertNotIn("Traceback", done.stderr)


def cells(table):
    """The rows of Markdown tables, by their first cell."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("|")]
    return {row[0]: row[1:] for row in rows}
