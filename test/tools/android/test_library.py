"""armlet itself, built for the Android and Apple triples."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from stand_in import ROOT, TOOLCHAIN_FILE, TOOLS, TRIPLES, make_ndk, run

AUDIT = ROOT / "tools/armlet-audit"
CORES = {"arm64-v8a": ["cortex-a53", "max"], "armeabi-v7a": ["cortex-a8", "max"]}
# What armlet may take from Bionic. Its libc.map.txt has each of these by API 21.
API_21 = {
    *("fclose", "fgetc", "fopen", "free", "getauxval", "getenv", "malloc", "sched_getcpu", "snprintf", "vsnprintf"),
    *("memcmp", "memcpy", "memmove", "memset", "strchr", "strlen", "strncmp", "strstr", "strtoul"),
}


class StandInCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.ndk = make_ndk(cls.folder / "ndk")
        # An NDK has neither dependency, so the build fetches them. Debian's copies stand in for the downloads.
        shutil.copytree("/usr/include/fp16", cls.folder / "fp16/include/fp16")
        shutil.copy("/usr/include/fp16.h", cls.folder / "fp16/include")
        cls.sources = [
            f"-DFETCHCONTENT_SOURCE_DIR_FP16={cls.folder}/fp16",
            f"-DFETCHCONTENT_SOURCE_DIR_CPUINFO={os.environ['CPUINFO_SOURCE']}",
        ]


class BuildAndroid(StandInCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.tree = cls.folder / "app tree"
        cls.output = cls.build_android("--output", cls.tree)
        cls.libraries = {abi: cls.tree / "jniLibs" / abi / "libarmlet.so" for abi in TRIPLES}

    @classmethod
    def build_android(cls, *arguments, succeeds=True):
        return run(
            ROOT / "scripts/build-android", *arguments, *cls.sources, succeeds=succeeds, ANDROID_NDK_HOME=cls.ndk
        )

    def test_each_abi_has_one_audited_library_that_exports_the_c_abi_alone(self):
        self.assertEqual(set(self.tree.glob("jniLibs/*/*")), set(self.libraries.values()))
        header = (ROOT / "include/armlet/armlet.h").read_text()
        for abi, library in self.libraries.items():
            self.assertIn(f"No findings in 1 ELF file(s) for {abi}", self.output)
            exports = run("llvm-nm", "-D", "--defined-only", "-j", library).split()
            self.assertCountEqual(exports, re.findall(r"ARMLET_EXPORT .*\b(armlet_\w+)\(", header))
            dynamic = run("llvm-readelf", "-d", library)
            self.assertIn("soname: [libarmlet.so]", dynamic)
            self.assertNotRegex(dynamic, r"c\+\+|cpuinfo")

    def test_x18_is_unused_and_the_newer_kernels_are_there(self):
        code = run("llvm-objdump", "-d", "--mattr=+v8.6a,+fp16fml", self.libraries["arm64-v8a"])
        self.assertEqual(re.findall(r".*\b[xw]18\b.*", code), [])
        self.assertEqual(set(re.findall(r"\t(bfdot|bfmmla|fmlal)\t", code)), {"bfdot", "bfmmla", "fmlal"})

    def test_every_segment_suits_16_kb_pages(self):
        for library in self.libraries.values():
            self.assertEqual(set(re.findall(r"LOAD .* (\w+)\n", run("llvm-readelf", "-l", library))), {"0x4000"})

    def test_the_c_abi_works_on_old_and_new_cores(self):
        for abi, triple in TRIPLES.items():
            program, library = self.folder / abi, self.libraries[abi]
            source = ROOT / "test/library/adapters/c_abi_test.c"
            run(f"{triple}-gcc", "-std=c99", "-I", self.tree / "include", source, library, "-lm", "-o", program)
            qemu = "qemu-" + triple.split("-")[0], "-L", f"/usr/{triple}", "-cpu"
            for launcher in [(*qemu, core) for core in CORES.get(abi, [])] or [()]:
                self.assertIn(" 0 failed", run(*launcher, program, LD_LIBRARY_PATH=library.parent))

    def test_the_tree_has_every_header_that_cpp_needs(self):
        compiler, header = self.ndk / TOOLS / "clang++", self.tree / "include/armlet/armlet.hpp"
        flags = "--target=aarch64-linux-android21", "-std=c++17", "-DARMLET_COMPILED=1", "-I", self.tree / "include"
        headers = run(compiler, *flags, "-c", "-fsyntax-only", "-H", header)
        self.assertIn(f"{self.tree}/include/fp16/fp16.h", headers)
        self.assertNotIn("/usr/include/fp16", headers)

    def test_a_failed_audit_leaves_no_tree(self):
        planted = self.folder / "planted.h"
        planted.write_text('__attribute__((constructor)) static void planted(void) { __asm__(".inst 0xb8e10000"); }')
        options = f"-DCMAKE_C_FLAGS=-include {planted}", "-DARMLET_NO_NEON=ON"
        output = self.build_android("--output", self.folder / "bad", "arm64-v8a", *options, succeeds=False)
        self.assertIn("LSE instruction in planted", output)
        self.assertFalse((self.folder / "bad").exists())


class OtherBuilds(StandInCase):
    def test_a_bad_argument_is_explained(self):
        self.assertIn("unknown argument mips", run(ROOT / "scripts/build-android", "mips", succeeds=False))

    def test_a_missing_wrong_or_old_ndk_gets_one_message(self):
        old = make_ndk(self.folder / "old", "22.1.7171670")
        for options, words in [
            ([], "No Android NDK was found"),
            ([f"-DANDROID_NDK={self.folder}"], "not an Android NDK"),
            ([f"-DANDROID_NDK={old}"], "needs NDK r23"),
        ]:
            output = run(ROOT / "scripts/build-android", *options, succeeds=False)
            self.assertIn(words, output)
            self.assertEqual(output.count("Error"), 1, output)

    def test_a_preset_does_not_blame_ninja_for_a_missing_ndk(self):
        for abi in TRIPLES:
            output = run("cmake", "-S", ROOT, "-B", self.folder / abi, "--preset", f"android-{abi}", succeeds=False)
            self.assertIn("No Android NDK was found", output)
            self.assertNotIn("Ninja", output)

    def test_gradles_plain_use_of_the_ndk_gives_softfp_objects_that_need_only_api_21(self):
        build = self.folder / "gradle"
        gradle = f"-DCMAKE_TOOLCHAIN_FILE={self.ndk / TOOLCHAIN_FILE}", "-DANDROID_ABI=armeabi-v7a"
        gradle += "-DANDROID_PLATFORM=android-21", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_SYSTEM_NAME=Android"
        only_the_library = (f"-DARMLET_BUILD_{part}=OFF" for part in ("TESTS", "BENCHMARKS", "EXAMPLES"))
        run("cmake", "-GNinja", "-S", ROOT, "-B", build, *gradle, *only_the_library, *self.sources)
        run("cmake", "--build", build)
        objects = [path for path in build.rglob("*.o") if "CompilerId" not in str(path)]
        self.assertIn(f"No findings in {len(objects)} ELF", run(AUDIT, "--abi", "armeabi-v7a", *objects))
        self.assertNotIn("ABI_VFP_args", run("llvm-readelf", "-A", *objects))

        imports = set(run("llvm-nm", "-u", "-j", build / "libarmlet.a").split())
        ours = re.compile(r"_ZN\w*6armlet|cpuinfo_|__aeabi_|_GLOBAL_OFFSET_TABLE_|.*\.o:")
        self.assertEqual({name for name in imports if not ours.match(name)} - API_21, set())

    def test_the_kernels_leave_x18_alone_on_apple(self):
        compiler = self.ndk / TOOLS / "clang++"
        for source in (ROOT / "kernels").rglob("*.cpp"):
            flags = "-std=c++17", "-O2", "-DARMLET_BUILDING=1", "-o", self.folder / f"{source.stem}.o"
            # glibc's headers have their own meaning for this macro of Apple's.
            run(compiler, "--target=aarch64-apple-ios13", "-U__nonnull", "-c", *flags, source)
        code = run("llvm-objdump", "-d", "--mattr=+v8.6a,+fp16fml", *self.folder.glob("*.o"))
        self.assertTrue("mach-o arm64" in code and "\tldadd" in code and "\tbfdot" in code)
        self.assertEqual(re.findall(r".*\b[xw]18\b.*", code), [])
