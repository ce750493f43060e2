"""The toolchain files find the NDK, set the ABI and platform, and give libraries that Android can load."""

import re
import tempfile
import unittest
from pathlib import Path

from stand_in import HERE, ROOT, TOOLCHAIN_FILE, make_ndk, run

MACROS = {"arm64-v8a": "__aarch64__", "armeabi-v7a": "__thumb2__ && __ARM_NEON", "x86_64": "__x86_64__"}


class Toolchains(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.ndk = make_ndk(self.folder / "android ndk")

    def configure(self, *options, abi="arm64-v8a", api=21, **arguments):
        toolchain = f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/toolchains/android-{abi}.cmake"
        expected = f"-DEXPECTED={MACROS[abi]} && __ANDROID_API__ == {api}"
        command = "cmake", "-GNinja", "-S", HERE / "app", "-B", self.folder / abi, toolchain, expected
        return " ".join(run(*command, *options, **arguments).split())

    def build_and_audit(self, abi, succeeds=True):
        run("cmake", "--build", self.folder / abi)
        return run(ROOT / "tools/armlet-audit", "--abi", abi, self.folder / abi / "libapp.so", succeeds=succeeds)

    def ndk_chosen_by(self, *options, **variables):
        self.configure(*options, "-UANDROID_NDK", **variables)
        return re.search("ANDROID_NDK:PATH=(.*)", (self.folder / "arm64-v8a/CMakeCache.txt").read_text())[1]

    def test_each_abi_reaches_try_compile_and_gets_16_kb_pages(self):
        for abi in MACROS:
            self.configure(f"-DANDROID_NDK={self.ndk}", abi=abi)
            self.build_and_audit(abi)

    def test_the_ndks_file_alone_gives_4_kb_pages(self):
        self.configure(f"-DCMAKE_TOOLCHAIN_FILE={self.ndk / TOOLCHAIN_FILE}", "-DANDROID_ABI=arm64-v8a", api=16)
        self.assertIn("aligned to 4096 bytes", self.build_and_audit("arm64-v8a", succeeds=False))

    def test_a_stray_hard_float_flag_has_no_effect(self):
        self.configure("-DCMAKE_C_FLAGS=-mfloat-abi=hard", abi="armeabi-v7a", ANDROID_NDK_HOME=self.ndk)
        self.build_and_audit("armeabi-v7a")

    def test_the_users_platform_and_linker_flags_are_kept(self):
        flags = "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--defsym=marker=0"
        self.configure("-DANDROID_PLATFORM=android-29", flags, api=29, ANDROID_NDK_HOME=self.ndk)
        self.build_and_audit("arm64-v8a")
        self.assertIn("marker", run("llvm-nm", self.folder / "arm64-v8a/libapp.so"))

    def test_each_usual_variable_finds_the_ndk(self):
        sdk = self.folder / "sdk"
        make_ndk(sdk / "ndk/27.9.1", "27.9.1")
        newest = str(make_ndk(sdk / "ndk/27.10.1", "27.10.1-beta1"))
        for name in "ANDROID_HOME", "ANDROID_SDK_ROOT":
            self.assertEqual(self.ndk_chosen_by(**{name: sdk}), newest)
        for name in "ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK":
            self.assertEqual(self.ndk_chosen_by("--fresh", ANDROID_HOME=sdk, **{name: f"{self.ndk}/"}), str(self.ndk))

    def test_a_build_keeps_its_ndk_when_the_environment_changes(self):
        self.configure(ANDROID_NDK_HOME=self.ndk)
        self.configure(ANDROID_NDK_HOME="/gone")
        self.build_and_audit("arm64-v8a")

    def test_a_missing_wrong_or_old_ndk_is_explained(self):
        old = make_ndk(self.folder / "old", "22.1.7171670")
        self.assertIn("No Android NDK was found. Set ANDROID_NDK_HOME", self.configure(succeeds=False))
        self.assertIn("not an Android NDK", self.configure(succeeds=False, ANDROID_NDK_HOME=self.folder))
        self.assertIn("needs NDK r23 or later, but this is r22", self.configure(succeeds=False, ANDROID_NDK_HOME=old))

    def test_another_abi_is_refused(self):
        output = self.configure("-DANDROID_ABI=x86", succeeds=False, ANDROID_NDK_HOME=self.ndk)
        self.assertIn("ANDROID_ABI is x86, but this toolchain file is for arm64-v8a", output)
