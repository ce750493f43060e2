"""An .apk or .aar is audited folder by folder, each by the rules of its ABI."""

import random
import zipfile

from support import LSE, AuditCase

TARGETS = {
    "arm64-v8a": "aarch64-linux-android21",
    "armeabi-v7a": "thumbv7a-linux-androideabi21",
    "x86": "i686-linux-android21",
    "x86_64": "x86_64-linux-android21",
}


class Packages(AuditCase):
    def library(self, abi, page=16384):
        self.compile("a.o", "double f(double x) { return x * 0.1; }", target=TARGETS[abi])
        return self.link(f"{abi}-{page}.so", "--strip-all", f"-zmax-page-size={page}", "a.o")

    def assembled(self, name, body, mode):
        return self.link(name, "--strip-all", self.assemble("a.o", {"f": body}, mode))

    def pack(self, name, members):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as package:
            package.writestr("AndroidManifest.xml", "<manifest/>")
            for member, file in members.items():
                package.write(self.folder / file, member)
        return name

    def test_a_sound_package_passes(self):
        for name, folder in ("my app.apk", "lib/"), ("a.aar", "jni/"), ("B.AAR", "prefab/modules/b/libs/android."):
            self.pack(name, {f"{folder}{abi}/libf.so": self.library(abi) for abi in TARGETS})
            output = self.audit(name, status=0)
            self.assertIn("No findings in 4 ELF file(s) for arm64-v8a, armeabi-v7a, x86, x86_64", output)

    def test_a_package_without_native_code_passes(self):
        self.assertIn("No findings in 0 ELF file(s)", self.audit(self.pack("a.apk", {}), status=0))

    def test_each_folder_has_the_rules_of_its_abi(self):
        members = {f"lib/{abi}/libsmall.so": self.library(abi, page=4096) for abi in TARGETS}
        members["lib/arm64-v8a/libnew.so"] = self.assembled("new64.so", f"{LSE}\nmov x18, x0\nret", "a64")
        members["lib/armeabi-v7a/libnew.so"] = self.assembled("new32.so", "vfma.f32 q0, q1, q2\nbx lr", "thumb")
        members["lib/armeabi-v7a/libstray.so"] = self.library("arm64-v8a")
        self.compile("hard.o", "float f(float x) { return x; }", target="armv7a-linux-gnueabihf")
        members["lib/armeabi-v7a/libhard.so"] = self.link("hard.so", "--strip-all", "hard.o")
        output = self.audit(self.pack("a.apk", members), status=1)
        expected = [
            "arm64-v8a/libsmall.so): a LOAD segment is aligned to 4096",
            "x86_64/libsmall.so): a LOAD segment is aligned to 4096",
            "arm64-v8a/libnew.so): LSE instruction in f",
            "arm64-v8a/libnew.so): use of x18 in f",
            "armeabi-v7a/libnew.so): VFPv4 instruction in f",
            "armeabi-v7a/libstray.so): code for AArch64, not for ARM",
            "armeabi-v7a/libhard.so): the float ABI is hard",
        ]
        for finding in expected:
            self.assertIn(f"a.apk(lib/{finding}", output)
        self.assertIn(f"{len(expected)} finding(s) in 8 ELF file(s)", output)

    def test_an_abi_chooses_a_folder_and_a_core_raises_its_baseline(self):
        members = {"lib/arm64-v8a/liba.so": self.assembled("a.so", f"{LSE}\nmov x18, x0\nret", "a64")}
        self.pack("a.apk", members | {"lib/x86/liba.so": self.library("x86")})
        self.assertIn("No findings in 1 ELF file(s) for x86", self.audit("--abi", "x86", "a.apk", status=0))
        output = self.audit("--core", "cortex-a55", "a.apk", status=1)
        self.assertIn("use of x18", output)
        self.assertIn("1 finding(s) in 1 ELF file(s) for arm64-v8a on cortex-a55", output)
        self.assertIn(
            "no library for x86_64, only for arm64-v8a, x86", self.audit("--abi", "x86_64", "a.apk", status=2)
        )

    def test_a_library_that_cannot_be_audited_is_named_and_stops_no_other(self):
        (self.folder / "text").write_text("not a library")
        members = {"lib/mips/liba.so": "text", "lib/x86/liba.so": "text"}
        members["lib/x86_64/liba.so"] = self.library("x86_64", page=4096)
        output = self.audit(self.pack("a.apk", members), status=2)
        self.assertIn("cannot audit a.apk(lib/mips/liba.so): there are no rules for the ABI mips", output)
        self.assertIn("cannot audit a.apk(lib/x86/liba.so): it is not an ELF", output)
        self.assertIn("aligned to 4096", output)

    def test_a_damaged_package_gets_one_message(self):
        members = {f"lib/{abi}/liba.so": self.library(abi, page=4096) for abi in ("arm64-v8a", "x86_64")}
        whole = (self.folder / self.pack("a.apk", members)).read_bytes()
        last = whole.index(b"lib/x86_64/liba.so")
        entry = whole.rindex(b"PK\x01\x02")
        rng = random.Random(1)

        def overwritten(place, content):
            return whole[:place] + content + whole[place + len(content) :]

        damages = {
            "empty": b"",
            "a web page": b"<html>404</html>",
            "cut": whole[: len(whole) // 2],
            "encrypted": overwritten(entry + 8, b"\x01"),
            "an unknown compression": overwritten(entry + 10, b"\x63"),
            "a name that differs from the directory's": overwritten(entry + 46, b"bin"),
            **{f"noise at {offset}": overwritten(last + offset, rng.randbytes(8)) for offset in range(0, 400, 80)},
        }
        for damage, content in damages.items():
            with self.subTest(damage):
                (self.folder / "bad.apk").write_bytes(content)
                [message] = self.audit("bad.apk", status=2).splitlines()
                self.assertIn("cannot audit bad.apk: the package cannot be unpacked", message)
