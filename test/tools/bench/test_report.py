import json

from support import BENCH, PROGRAM, Case, cells

REPORT = BENCH / "report"
OURS, PEER = "gemm/s/packed/f32/armlet", "gemm/s/packed/f32/eigen"


def run(name, nanoseconds):
    rates = {"GFLOP/s": 8000 / nanoseconds, "GB/s": 1000 / nanoseconds}
    return {"run_name": f"{name}/manual_time", "real_time": nanoseconds, "time_unit": "ns", **rates}


class Report(Case):
    def write(self, name, *runs, **context):
        (self.folder / name).write_text(json.dumps({"context": context, "benchmarks": runs}))

    def test_reads_what_armlet_bench_writes(self):
        shapes = ["--gemm=4x4x4", "--norm=1x4x4", "--benchmark_filter=(packed|nchw)/f32/armlet"]
        self.output(PROGRAM, *shapes, "--once", "--benchmark_repetitions=2", "--benchmark_out=run.json")
        table = cells(self.output(REPORT, "run.json"))
        for name in ("gemm/4x4x4/packed/f32/armlet", "norm/1x4x4/nchw/f32/armlet"):
            self.assertGreater(float(table[name][0]), 0)
            self.assertIn(name, (self.folder / "run.svg").read_text())

    def test_sets_a_peer_beside_armlets_median(self):
        spread = {**run(OURS, 1), "aggregate_name": "stddev"}
        self.write("a.json", run(OURS, 900), run(OURS, 1000), run(OURS, 9000), spread, run(PEER, 4000))
        table = cells(self.output(REPORT, "a.json"))
        self.assertEqual(table[OURS], ["1.000", "8.00", "1.00", ""])
        self.assertEqual(table[PEER], ["4.000", "2.00", "0.25", "0.25x"])

    def test_compares_two_runs_and_marks_a_modelled_one(self):
        self.write("a.json", run(OURS, 3000), run(PEER, 4000))
        self.write("b.json", run(OURS, 2000), modelled_core="a72")
        table = cells(self.output(REPORT, "a.json", "b.json", "--chart", "both.svg"))
        self.assertEqual(table[OURS], ["3.000", "2.000", "1.50x"])
        self.assertEqual(table[PEER], ["4.000", "", ""])
        self.assertIn("modelled a72", (self.folder / "both.svg").read_text())

    def test_refuses_bad_input(self):
        self.assert_refused("No such file", REPORT, "absent.json")
        for text in ("", "[]", '{"context": {}, "benchmarks": [{}]}'):
            (self.folder / "bad.json").write_text(text)
            self.assert_refused("not the JSON output", REPORT, "bad.json")
        self.write("failed.json", {**run(OURS, 1), "error_occurred": True, "error_message": "wrong result"})
        self.assert_refused(f"{OURS} failed: wrong result", REPORT, "failed.json")
        self.write("a.json", run(OURS, 1000))
        self.assert_refused("no benchmark matches", REPORT, "a.json", "--filter", "norm")
        self.assert_refused("cannot write", REPORT, "a.json", "--chart", "absent/chart.svg")
        self.assertEqual(list(self.folder.glob("*.svg")), [])
