"""Lays out a stand-in for the NDK, on this machine's clang and cross toolchains."""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
# The triple whose glibc takes the place of Bionic for each ABI.
TRIPLES = {"arm64-v8a": "aarch64-linux-gnu", "armeabi-v7a": "arm-linux-gnueabi", "x86_64": "x86_64-linux-gnu"}
TOOLS = "toolchains/llvm/prebuilt/linux-x86_64/bin"
TOOLCHAIN_FILE = "build/cmake/android.toolchain.cmake"


def make_ndk(ndk, revision="23.2.8568313"):
    tools, sysroot = ndk / TOOLS, (ndk / TOOLS).parent / "sysroot"
    tools.mkdir(parents=True)
    (ndk / TOOLCHAIN_FILE).parent.mkdir(parents=True)
    shutil.copy(HERE / "ndk/android.toolchain.cmake", ndk / TOOLCHAIN_FILE)
    (ndk / "source.properties").write_text(f"Pkg.Desc = Android NDK\nPkg.Revision = {revision}\n")
    for compiler in "clang", "clang++":
        shutil.copy(HERE / "ndk/clang", tools / compiler)
    for tool in "ar", "cxxfilt", "objdump", "readelf":
        (tools / f"llvm-{tool}").symlink_to(shutil.which(f"llvm-{tool}"))
    shutil.copytree(HERE / "ndk/include", sysroot / "usr/include")
    for triple in TRIPLES.values():
        (sysroot / "usr/lib" / triple).mkdir(parents=True)
        (sysroot / "usr/lib" / triple / "liblog.a").write_text("!<arch>\n")
    return ndk


def run(*command, succeeds=True, **variables):
    """Returns the output of a command that sees no Android variable but these."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANDROID")} | variables
    result = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    assert (result.returncode == 0) == succeeds, f"{command} exited with {result.returncode}:\n{result.stdout}"
    return result.stdout
