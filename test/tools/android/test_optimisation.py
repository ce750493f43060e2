"""The kernels are optimised in a Release build, although the flags of NDK r23c to r25.0 have no -O."""

import json
import re
from pathlib import Path

import test_library
from stand_in import HERE, ROOT, TOOLCHAIN_FILE, run


class Optimisation(test_library.StandInCase):
    def levels(self, *options, toolchain=None):
        """The -O that counts for the library, its cpuinfo, and each of the parent's files."""
        build = self.folder / ("ours" if toolchain else "gradle")
        toolchain = f"-DCMAKE_TOOLCHAIN_FILE={toolchain or self.ndk / TOOLCHAIN_FILE}"
        usual = "-DANDROID_ABI=arm64-v8a", "-DANDROID_PLATFORM=android-21", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        # The folder is used again, which saves finding the compilers, so each setting starts from its default.
        defaults = "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS=", "-DCMAKE_CXX_FLAGS_RELEASE=", "-DPARENT_OPTIONS="
        command = "cmake", "-GNinja", "-S", HERE / "parent", "-B", build, toolchain, *usual, *self.sources
        run(*command, *defaults, *options, ANDROID_NDK_HOME=self.ndk)

        levels = {}
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source = Path(entry["file"])
            part = source.stem if source.parent == build else {".cpp": "library", ".c": "cpuinfo"}[source.suffix]
            levels.setdefault(part, set()).add(["none", *re.findall(r" (-O\w*)", entry["command"])][-1])
        return {part: " ".join(sorted(found)) for part, found in levels.items()}

    def assert_kernels_get(self, level, *options):
        levels = self.levels(*options)
        self.assertEqual((levels["library"], levels["header_only"]), (level, level), options)

    def test_our_toolchain_file_optimises_the_whole_build(self):
        levels = self.levels(toolchain=ROOT / "toolchains/android-arm64-v8a.cmake")
        self.assertEqual(levels, dict.fromkeys(("library", "cpuinfo", "header_only", "caller"), "-O3"))

    def test_with_the_ndks_file_only_what_holds_armlets_code_is_changed(self):
        self.assertEqual(self.levels(), {"library": "-O3", "cpuinfo": "-O3", "header_only": "-O3", "caller": "none"})

    def test_the_users_level_is_kept(self):
        for setting in "CMAKE_CXX_FLAGS", "CMAKE_CXX_FLAGS_RELEASE", "PARENT_OPTIONS":
            self.assert_kernels_get("-Os", f"-D{setting}=-Os")
        self.assert_kernels_get("-Os", "-DPARENT_OPTIONS=$<$<CONFIG:Release>:-Os>")

    def test_a_level_for_another_configuration_does_not_count(self):
        self.assert_kernels_get("-O3", "-DPARENT_OPTIONS=$<$<CONFIG:Debug>:-O1>")

    def test_other_configurations_keep_their_levels(self):
        for configuration, level in {"Debug": "none", "MinSizeRel": "-Os", "RelWithDebInfo": "-O2"}.items():
            self.assert_kernels_get(level, f"-DCMAKE_BUILD_TYPE={configuration}")
