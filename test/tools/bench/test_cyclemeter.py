from pathlib import Path

from support import BENCH, Case

CYCLEMETER = BENCH / "cyclemeter" / "cyclemeter"


class Cyclemeter(Case):
    def test_gives_a_known_loop_its_known_cycles(self):
        self.output("aarch64-linux-gnu-g++", "-O1", Path(__file__).with_name("known_loop.cpp"), "-o", "loop")
        # Arm's optimisation guides: 128-bit FMAs in a cycle, and cycles from one to the next on one accumulator.
        for core, (rate, latency) in {"a72": (1, 3), "a76": (2, 2), "v1": (4, 2)}.items():
            with self.subTest(core):
                cycles = [float(line) for line in self.output(CYCLEMETER, core, "./loop").split()]
                self.assertEqual(cycles, [16 / rate, 16 * latency])

    def test_refuses_an_unknown_core(self):
        self.assert_refused("usage", CYCLEMETER, "a99", "./loop")
