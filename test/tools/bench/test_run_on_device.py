"""run-on-device against a real sshd on loopback, and a stand-in for adb. The device is this machine.

A stand-in for cmake records its arguments and hands over the program that this build has already made.
"""

import json
import os
import socket
import subprocess
from pathlib import Path

from support import BENCH, BUILD, CACHE, Case

RUN = BENCH / "run-on-device"
ONE_BENCHMARK = ["--", "--once", "--gemm=3x4x5", "--benchmark_filter=packed/f32/(armlet|none)"]

CMAKE = """
echo "$@" >>"$FOLDER/cmake.log"
[ "$1" != --build ] || { mkdir -p "$2/bench" && cp "$MANIFEST" "$2/bench/device-Release.json"; }
"""

# Like the adb of Android 5, it ends lines with CR LF and hides a command's exit status.
ADB = """
[ "$1" != devices ] || { printf "List of devices attached\\n$DEVICES\\n"; exit; }
[ "$1 $2" = "-s $SERIAL" ] || exit 1
case $3 in
  push) echo "${5##*/}" >>"$FOLDER/pushed.log" && cp "$4" "$5" ;;
  shell) sh -c "$4" | sed 's/$/\\r/' ;;
  *) exit 1 ;;
esac
"""


class DeviceCase(Case):
    def setUp(self):
        super().setUp()
        self.remote, self.tools = self.folder / "the device", self.folder / "tools"
        self.remote.mkdir()
        self.tools.mkdir()
        self.environment.pop("ANDROID_SERIAL", None)
        self.environment.update(PATH=f"{self.tools}:{os.environ['PATH']}", FOLDER=str(self.folder))
        self.environment.update(XDG_CACHE_HOME=str(self.folder), MANIFEST=str(next(BUILD.glob("device-*.json"))))
        self.tool("cmake", CMAKE)

    def tool(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def command(self, *arguments):
        return RUN, "--remote-folder", self.remote, *self.link, *arguments

    def configured(self):
        return (self.folder / "cmake.log").read_text().splitlines()[-2]

    def assert_ran_one_benchmark(self, file):
        (run,) = json.loads((self.folder / file).read_text())["benchmarks"]
        self.assertIn("gemm/3x4x5/packed/f32/armlet", run["name"])
        self.assertEqual(list(self.remote.iterdir()), [])

    def use_program(self, script):
        """Replaces both programs with a small one that runs a shell command."""
        source = f"#include <stdlib.h>\nint main(void) {{ return system({json.dumps(script)}) != 0; }}"
        (self.folder / "main.c").write_text(source)
        self.output("cc", "main.c", "-o", "program")
        programs = dict.fromkeys(("armlet-bench", "compiled_test"), str(self.folder / "program"))
        self.environment["MANIFEST"] = str(self.folder / "manifest")
        (self.folder / "manifest").write_text(json.dumps({"readelf": "readelf", "libraries": "", "programs": programs}))


class OverAdb(DeviceCase):
    def setUp(self):
        super().setUp()
        self.link = ["--adb"]
        self.environment.update(DEVICES="phone\tdevice\n", SERIAL="phone")
        self.tool("adb", ADB)
        self.tool("getprop", "echo arm64-v8a")

    def test_brings_back_the_json_and_cleans_up(self):
        self.output(*self.command("--output", "phone.json", *ONE_BENCHMARK))
        self.assert_ran_one_benchmark("phone.json")
        pushed = (self.folder / "pushed.log").read_text()
        self.assertIn("libstdc++.so.6", pushed)
        self.assertNotIn("libc.so", pushed)

    def test_builds_for_the_devices_abi(self):
        self.use_program("true")
        for abi in ("arm64-v8a", "armeabi-v7a", "x86_64"):
            self.tool("getprop", f"echo {abi}")
            self.output(*self.command())
            toolchain = BENCH.parent / "toolchains" / f"android-{abi}.cmake"
            self.assertIn(f"--toolchain={toolchain}", self.configured())
            self.assertTrue(toolchain.exists())
        self.tool("getprop", "echo riscv64")
        self.assert_refused("ABI is riscv64", *self.command())

    def test_a_64_bit_phone_runs_any_abi_that_it_lists(self):
        self.use_program("true")
        self.tool("getprop", "case $1 in *.abilist) echo arm64-v8a,armeabi-v7a,armeabi ;; *) echo arm64-v8a ;; esac")
        self.output(*self.command())
        self.assertIn("android-arm64-v8a.cmake", self.configured())
        self.output(*self.command("--abi", "armeabi-v7a"))
        self.assertIn("android-armeabi-v7a.cmake", self.configured())

    def test_refuses_an_abi_that_the_phone_cannot_run(self):
        self.assert_refused("runs only arm64-v8a, not armeabi-v7a", *self.command("--abi", "armeabi-v7a"))
        self.assert_refused("invalid choice", *self.command("--abi", "armeabi"))
        self.assertFalse((self.folder / "cmake.log").exists())

    def test_a_program_loads_the_copies_of_its_libraries(self):
        self.use_program("grep -o '/[^/]*/armlet-[0-9a-f]*/libinner.so' /proc/$PPID/maps >result.json")
        link = ["-Wl,--no-as-needed", "-L.", f"-Wl,-rpath,{self.folder}"]
        self.output("cc", "-shared", "-xc", "/dev/null", "-o", "libinner.so")
        self.output("cc", "-shared", "-xc", "/dev/null", "-o", "libouter.so", *link, "-linner")
        self.output("cc", "main.c", "-o", "program", *link, "-louter")
        self.output(*self.command())
        self.assertIn("/the device/", (self.folder / "armlet-bench.json").read_text())

        # Outside the RPATH, a library is found only if it is in the build folder.
        moved = (self.folder / "libinner.so").rename(self.folder / "moved")
        self.assert_refused("needs libinner.so", *self.command())
        moved.rename(next(self.folder.glob("armlet/builds/*")) / "libinner.so")
        self.output(*self.command())

    def test_pins_the_program(self):
        core = max(os.sched_getaffinity(0))
        self.use_program("grep Cpus_allowed_list /proc/self/status >result.json")
        self.output(*self.command("--cpu", core))
        self.assertEqual((self.folder / "armlet-bench.json").read_text().split()[1], str(core))
        self.assert_refused("core numbers", *self.command("--cpu", "big"))

    def test_brings_back_the_result_of_failing_tests(self):
        self.use_program("tr '\\0' ' ' </proc/$PPID/cmdline >result.json; false")
        self.assert_refused("compiled_test failed on the device with status 1", *self.command("--tests"))
        self.assertIn("./compiled_test --gtest_output=json:", (self.folder / "compiled_test.json").read_text())
        self.assertIn("-DARMLET_BUILD_TESTS=ON", self.configured())
        self.assertEqual(list(self.remote.iterdir()), [])

    def test_takes_one_of_several_by_its_serial(self):
        self.use_program("true")
        self.environment["DEVICES"] = "tablet\tunauthorized\nphone\tdevice\n"
        self.assert_refused("several devices (tablet, phone)", *self.command())
        self.assert_refused("no device watch", *self.command("watch"))
        self.output(*self.command("phone"))
        self.environment["ANDROID_SERIAL"] = "phone"
        self.output(*self.command())

    def test_explains_a_device_that_is_not_ready(self):
        for devices, words in {
            "": "no device",
            "phone\tunauthorized\n": "unauthorised",
            "phone\toffline\n": "offline",
            "phone\tno permissions (verify udev rules)\n": "check the udev rules",
            "phone\trecovery\n": "its state is recovery",
        }.items():
            self.environment["DEVICES"] = devices
            self.assert_refused(words, *self.command())
        self.assertFalse((self.folder / "cmake.log").exists())


class OverSsh(DeviceCase):
    def setUp(self):
        super().setUp()
        self.link = ["--ssh", "board", "--ssh-config", "ssh_config"]
        for key in ("host_key", "key"):
            self.make_key(key)
        (self.folder / "authorized_keys").write_text((self.folder / "key.pub").read_text())
        (self.folder / "known_hosts").write_text("board " + (self.folder / "host_key.pub").read_text())
        # The port stays bound until the test ends, so that it can never be another program's.
        reserved = self.enterContext(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        (self.folder / "ssh_config").write_text(f"""
            HostName 127.0.0.1
            Port {port}
            User tester
            HostKeyAlias board
            IdentityAgent none
            IdentityFile {self.folder}/key
            UserKnownHostsFile {self.folder}/known_hosts
        """)
        self.start_sshd(port)

    def make_key(self, name):
        (self.folder / name).unlink(missing_ok=True)
        self.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name)

    def start_sshd(self, port):
        (self.folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {self.folder}/host_key
            AuthorizedKeysFile {self.folder}/authorized_keys
            AuthenticationMethods publickey
            StrictModes no
            PidFile none
            SetEnv PATH={self.tools}:/usr/bin:/bin
        """)
        # nss_wrapper gives this sshd accounts of its own, so that the machine needs none for it.
        uid, gid = os.getuid(), os.getgid()
        accounts = f"tester:*:{uid}:{gid}::{self.folder}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n"
        (self.folder / "passwd").write_text(accounts)
        (self.folder / "group").write_text(f"tester:x:{gid}:\n")
        if uid == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        wrapper = {f"NSS_WRAPPER_{name.upper()}": str(self.folder / name) for name in ("passwd", "group")}
        command = [CACHE / "bench/usr/sbin/sshd", "-D", "-e", "-f", self.folder / "sshd_config"]
        environment = {"LD_PRELOAD": "libnss_wrapper.so", **wrapper}
        self.sshd = self.enterContext(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.sshd.terminate)
        self.assertIn("Server listening on 127.0.0.1", self.sshd.stderr.readline())

    def test_brings_back_the_json_and_cleans_up(self):
        self.output(*self.command(*ONE_BENCHMARK))
        self.assert_ran_one_benchmark("armlet-bench.json")

    def test_builds_for_the_devices_abi(self):
        self.use_program("true")
        for machine, bits, toolchain in [
            ("aarch64", 64, "aarch64-linux-gnu"),
            ("aarch64", 32, "arm-linux-gnueabihf"),
            ("armv7l", 32, "arm-linux-gnueabihf"),
        ]:
            self.tool("uname", f"echo Linux {machine}")
            self.tool("getconf", f"echo {bits}")
            self.output(*self.command())
            self.assertIn(f"toolchains/{toolchain}.cmake", self.configured())
        self.tool("uname", "echo Linux armv6l")
        self.assert_refused("Linux on armv6l", *self.command())

    def test_refuses_an_android_abi(self):
        self.assert_refused("--abi needs --adb", *self.command("--abi", "armeabi-v7a"))

    def test_explains_an_unauthorised_key(self):
        self.make_key("key")
        self.assert_refused("has not authorised your key", *self.command())

    def test_explains_an_unknown_host_key(self):
        (self.folder / "known_hosts").unlink()
        self.assert_refused("host key of board is unknown", *self.command())

    def test_explains_that_nothing_answers(self):
        self.sshd.terminate()
        self.sshd.wait()
        self.assert_refused("no Linux device answers at board", *self.command())
