import csv
import json

from support import BENCH, CACHE, PROGRAM, Case


class ArmletBench(Case):
    def run_once(self, *arguments):
        document = json.loads(self.output(PROGRAM, "--once", "--benchmark_format=json", *arguments))
        self.context = document["context"]
        return {run["name"].removesuffix("/iterations:1/manual_time"): run for run in document["benchmarks"]}

    def test_times_a_given_shape_in_every_type_and_layout(self):
        runs = self.run_once("--gemm=5x7x9", "--norm=2x3x11", "--threads=2")
        for kind, width in {"f32": 4, "f16": 2, "bf16": 2}.items():
            for weights in ("packed", "per_call"):
                run = runs[f"gemm/5x7x9/{weights}/{kind}/armlet"]
                self.assertAlmostEqual(run["GFLOP/s"] * run["real_time"], 2 * 5 * 7 * 9, places=3)
                self.assertAlmostEqual(run["GB/s"] * run["real_time"], (5 * 9 + 9 * 7 + 5 * 7) * width, places=3)
                self.assertIn(run["label"], self.context["armlet_dispatch"])
            for layout, channels in {"nchw": 3, "nhwc": 3, "nc4hw4": 4, "nc8hw8": 8}.items():
                run = runs[f"norm/2x3x11/{layout}/{kind}/armlet"]
                self.assertAlmostEqual(run["GB/s"] * run["real_time"], 2 * 2 * channels * 11 * width, places=3)
        self.assertEqual(self.context["armlet_threads"], "2")

    def test_times_the_peers(self):
        self.environment["LD_LIBRARY_PATH"] = str(next(CACHE.glob("bench/usr/lib/*/openblas-serial")))
        runs = self.run_once("--gemm=5x7x9", "--benchmark_filter=packed/f32")
        self.assertLessEqual({"openblas", "eigen", "xnnpack"}, {name.split("/")[-1] for name in runs})

    def test_has_the_scoreboards_layers(self):
        listed = self.output(PROGRAM, "--benchmark_list_tests")
        for operation in ("gemm", "norm"):
            for row in csv.DictReader((BENCH / "scoreboard" / f"{operation}-shapes.csv").read_text().splitlines()):
                self.assertIn(f"{operation}/{row['name']}/{row.get('weights', 'nchw')}/f32/armlet/", listed)

    def test_times_whole_networks_and_convolutions_beside_xnnpack(self):
        runs = self.run_once("--benchmark_filter=^(network/.*/f32|conv/.*(b8_depthwise|late)/)")
        for row in csv.DictReader((BENCH / "scoreboard/network-shapes.csv").read_text().splitlines()):
            self.assertIn(f"network/{row['name']}/f32/armlet", runs)
        run = runs["conv/resnet_late/f32/xnnpack"]
        self.assertAlmostEqual(run["GFLOP/s"] * run["real_time"] / (2 * 7 * 7 * 9 * 256 * 256), 1)
        self.assertIn("conv/mobilenet_v2_b8_depthwise/bf16/armlet", runs)

    def test_times_a_pool_beside_the_calling_thread(self):
        runs = self.run_once("--benchmark_filter=threads/square_16")
        self.assertEqual(list(runs), ["threads/square_16/caller", "threads/square_16/caller+pool_of_2"])

    def test_every_pattern_is_right_and_has_its_base(self):
        runs = self.run_once("--patterns", "--benchmark_filter=/(small|one_row)/")
        self.assertLessEqual({name.partition("+")[0] for name in runs}, set(runs))
        changes = {name.partition("+")[2] for name in runs}
        self.assertLessEqual({"c_abi", "dlpack", "cblas_sgemm", "header_only", "convert_to_f32"}, changes)

    def test_huge_problems_are_only_on_request(self):
        for name in ("1024_cubed", "1080p_frame"):
            self.assertNotIn(name, self.output(PROGRAM, "--patterns", "--benchmark_list_tests"))
            self.assertIn(name, self.output(PROGRAM, "--huge", "--benchmark_list_tests"))

    def test_refuses_bad_arguments(self):
        for shape in ("", "1x2", "1x2x", "1x2x3x4", "0x2x3", "-1x2x3", "axbxc", "1x2x99999999999999999999999"):
            self.assert_refused("three positive sizes", PROGRAM, f"--gemm={shape}")
        self.assert_refused("at most", PROGRAM, "--gemm=100000x100000x1")
        self.assert_refused("at most", PROGRAM, "--norm=2000x2000x2000")
        self.assert_refused("from 1 to 1024", PROGRAM, "--threads=0")
        self.assert_refused("unknown option", PROGRAM, "--fast")
        self.assert_refused("Failed to match", PROGRAM, "--benchmark_filter=nothing")
