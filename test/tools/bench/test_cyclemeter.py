from pathlib import Path

from support import BENCH, Case

CYCLEMETER = BENCH / "cyclemeter" / "cyclemeter"


class Cyclemeter(Case):
    def setUp(self):
        super().setUp()
        self.output("aarch64-linux-gnu-g++", "-O1", Path(__file__).with_name("known_loop.cpp"), "-o", "loop")

    def assert_cycles_per_instruction(self, core, **expected):
        passes = dict(line.split() for line in self.output(CYCLEMETER, core, "./loop").splitlines())
        self.assertEqual({name: float(passes[name]) / 16 for name in expected}, expected, core)

    def test_gives_a_known_loop_its_known_cycles(self):
        # Arm's optimisation guides: 128-bit FMAs in a cycle, and cycles from one to the next on one accumulator.
        for core, (rate, latency) in {"a72": (1, 3), "a76": (2, 2), "v1": (4, 2)}.items():
            self.assert_cycles_per_instruction(core, fmla=1 / rate, fmla_chain=latency)

    def test_integer_arithmetic_runs_on_half_of_the_vector_pipes(self):
        self.assert_cycles_per_instruction("a76", mla=2, smlal=1, sadalp=1, sadalp_chain=1, scvtf=2)
        self.assert_cycles_per_instruction("v1", mla=0.5, smlal=0.5, sadalp=0.5, sadalp_chain=1, scvtf=1)

    def test_refuses_an_unknown_core(self):
        self.assert_refused("usage", CYCLEMETER, "a99", "./loop")
