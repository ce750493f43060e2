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

    def scoreboard(self, cycles, shapes):
        (self.folder / "gemm-shapes.csv").write_text("name,m,n,k,weights\na,1,1,1,packed\nb,2,2,2,packed\n")
        (self.folder / "norm-shapes.csv").write_text("name,batch,channels,spatial\n")
        peers = [("a", "slow", 9000), ("a", "fast", 2000), ("b", "fast", 8000)]
        lines = [f"gemm,a72,f32,packed,{shape},{peer},{time}\n" for shape, peer, time in peers]
        (self.folder / "peers.csv").write_text("op,core,type,mode,shape,peer,cycles\n" + "".join(lines))
        chosen = ["--data", self.folder, "--core", "a72", "--type", "f32|f16", "--shape", shapes]
        return self.run_script("scoreboard/scoreboard", lambda *_: f"ns={cycles} err=0", *chosen)

    def test_the_headline_is_the_geometric_mean_over_the_best_peer(self):
        status, output = self.scoreboard(1000, "a|b")
        self.assertEqual(status, 0)
        self.assertIn("2.00x  fast in f32", output)
        self.assertIn("gemm f32 4.00x (worst 2.00x, 100% of goal)", output)
        (self.folder / "scoreboard.txt").write_text(output)
        self.output(BENCH / "headline-chart", "scoreboard.txt", "chart.svg")
        for words in (">4.00<", "Modelled", "Cortex-A72"):
            self.assertIn(words, (self.folder / "chart.svg").read_text())

    def test_the_scoreboard_fails_below_its_goal(self):
        status, output = self.scoreboard(4000, "a")
        self.assertEqual(status, 1)
        self.assertIn("gemm f32 0.50x (worst 0.50x, 25% of goal)", output)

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
