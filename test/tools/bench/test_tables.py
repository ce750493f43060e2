"""The arithmetic of the scoreboard, the headline chart and the table of patterns, on chosen timings."""

import contextlib
import io
import json
import runpy
import sys
from unittest import mock

from support import BENCH, PROGRAM, Case, cells

sys.path.insert(0, str(BENCH))
import builds
import limits


class Tables(Case):
    def run_script(self, script, model, *arguments):
        """Runs a script with `model` in place of the build and the cycle model. Returns its status and output."""
        (self.folder / "probe").write_text(repr(arguments))
        with (
            mock.patch.multiple(builds, build=lambda *_: self.folder, run_on_model=model, CACHE=self.folder),
            mock.patch.object(sys, "argv", [script, *map(str, arguments)]),
            contextlib.redirect_stdout(io.StringIO()) as output,
        ):
            return runpy.run_path(str(BENCH / script))["main"](), output.getvalue()

    def scoreboard(self, cycles, shapes, types="f32|f16"):
        (self.folder / "gemm-shapes.csv").write_text("name,m,n,k,weights\na,1,1,1,packed\nb,2,2,2,packed\n")
        peers = [("a", "slow", 9000), ("a", "fast", 2000), ("b", "fast", 8000)]
        lines = [f"gemm,a72,f32,packed,{shape},{peer},{time}\n" for shape, peer, time in peers]
        (self.folder / "peers.csv").write_text("op,core,type,mode,shape,peer,cycles\n" + "".join(lines))
        chosen = ["--data", self.folder, "--op", "gemm", "--core", "a72", "--type", types, "--shape", shapes]
        return self.run_script("scoreboard/scoreboard", lambda *_: f"ns={cycles} err=0", *chosen)

    def test_the_headline_is_the_geometric_mean_over_the_best_peer(self):
        status, output = self.scoreboard(1000, "a|b")
        self.assertEqual(status, 0)
        self.assertIn("2.00x  fast in f32", output)
        self.assertIn("gemm f32 4.00x of 1.05x (worst 2.00x)", output)
        (self.folder / "scoreboard.txt").write_text(output)
        self.output(BENCH / "headline-chart", "scoreboard.txt", "chart.svg")
        for words in (">4.00<", "Modelled", "Cortex-A72"):
            self.assertIn(words, (self.folder / "chart.svg").read_text())

    def test_each_type_has_its_own_mark(self):
        self.assertEqual(self.scoreboard(1800, "a", "f32")[0], 0)
        status, output = self.scoreboard(1800, "a", "f16")
        self.assertEqual(status, 1)
        self.assertIn("gemm f16 1.11x of 1.25x (worst 1.11x)", output)

    def test_one_row_below_the_floor_fails_a_good_mean(self):
        status, output = self.scoreboard(2500, "a|b", "f32")
        self.assertEqual(status, 1)
        self.assertIn("gemm f32 1.60x of 1.05x (worst 0.80x)", output)

    def test_every_listed_row_has_a_peer_and_every_operation_a_panel(self):
        _, output = self.run_script("scoreboard/scoreboard", lambda *_: "ns=1000000", "--op", ".*")
        rows = output.splitlines()[1:-2]
        self.assertEqual([row for row in rows if row.endswith("%")], [])
        charted = runpy.run_path(str(BENCH / "headline-chart"))["read"](output)
        self.assertEqual(list(charted), ["gemm", "norm", "rownorm", "conv", "qgemm", "network"])

    def test_a_limit_is_the_longer_of_the_arithmetic_and_the_traffic(self):
        layers = self.folder / "layers.csv"
        layers.write_text("op,channels,kernel,stride,groups\nupsample,3,,2,\nconv,32,5,2,1\nnorm,32,,,\n")
        # The A72 does 4 float or 8 int8 multiply-adds in a cycle, and moves 8 bytes from its L2 cache.
        for op, kind, size, cycles in [
            ("gemm", "f32", (64, 64, 64), 64**3 / 4),
            ("gemm", "f16", (1, 256, 256), (256 * 256 + 2 * 256) * 2 / 8),
            ("rownorm", "f32", (10, 100), 3 * 1000 / 4),
            ("qgemm", "q8", (8, 8, 64), 4096 / 8 + 3 * 64 / 4),
            ("qgemm", "q4", (8, 8, 64), 4096 / 8 + (3 * 128 + 128) / 4),
            ("conv", "f32", (8, 8, 16, 16, 3, 1, 1), 64 * 16 * 16 * 9 / 4 / 4),
            ("conv", "f32", (7, 7, 16, 16, 3, 2, 1), 16 * 16 * 16 * 9 / 4),
            ("network", "f32", (8, "zeros", layers), 64 * 32 * 3 * 25 / 4 + 3 * 64 * 32 / 4),
        ]:
            with self.subTest(op=op, kind=kind, size=size):
                self.assertEqual(limits.limit(op, limits.CORES["a72"], kind, size), cycles)

    def test_the_headline_needs_a_scoreboard(self):
        self.assert_refused("no scoreboard row", BENCH / "headline-chart", "/dev/null", "chart.svg")

    def test_a_pattern_costs_its_time_for_the_same_work_as_the_plain_call(self):
        nanoseconds = {"packed": 1000, "packed+batched": 3300, "packed+beta": 2000}

        def model(_core, _program, arguments):
            output = self.output(PROGRAM, *arguments)
            if "--benchmark_list_tests" in arguments:
                return output
            runs = json.loads(output)["benchmarks"]
            for run in runs:
                time = nanoseconds[run["name"].split("/")[4]]
                run.update({"GFLOP/s": run["GFLOP/s"] * run["real_time"] / time, "real_time": time})
            return json.dumps({"benchmarks": runs})

        _, output = self.run_script("patterns", model, "a72", "--filter", "gemm/f32/small/packed.(beta|batched)")
        table = cells(output)
        self.assertEqual([table[row] for row in ("packed", "+ batched", "+ beta")], [["1000"], ["1.10"], ["**2.00**"]])
