"""The kinds of file that the audit reads, the ones that it refuses, and the rules that are not about instructions."""

from support import A32, A64, AUDIT, LSE, AuditCase

PI4 = ("--core", "cortex-a72")


class Files(AuditCase):
    def test_an_archive_member_is_named_even_beside_one_of_the_same_name(self):
        for folder, body in ("one", "ret"), ("two", LSE):
            (self.folder / folder).mkdir()
            self.assemble(f"{folder}/same.o", {folder: body})
        for name, flags in ("lib (1).a", "qc"), ("thin.a", "qcT"):
            self.tool("llvm-ar", flags, name, self.assemble("empty.o", {}), "one/same.o", "two/same.o")
            output = self.audit(*PI4, name, status=1)
            self.assertIn("same.o): LSE instruction in two:", output)
            self.assertIn("1 finding(s) in 3 ELF file(s)", output)

    def test_an_empty_archive_is_no_finding(self):
        for name, content in ("empty.a", b"!<arch>\n"), ("thin.a", b"!<thin>\n"):
            (self.folder / name).write_bytes(content)
            self.assertIn("No findings in 0 ELF file(s) for cortex-a72", self.audit(*PI4, name, status=0))

    def test_the_command_runs_through_a_link(self):
        (self.folder / "link").symlink_to(AUDIT)
        self.tool("./link", *PI4, self.assemble("a.o", {"f": "ret"}))

    def test_a_program_is_audited(self):
        self.tool(f"{A64}-gcc", self.assemble("main.o", {"main": LSE}), "-o", "program")
        self.assertIn("program: LSE instruction in main:", self.audit(*PI4, "program", status=1))

    def test_stripped_code_does_not_shelter_behind_the_symbol_before_it(self):
        self.link("a.so", "--strip-all", self.assemble("a.o", {"checked": LSE, "local": LSE}, hidden=["local"]))
        (self.folder / "allow").write_text("checked")
        output = self.audit(*PI4, "--allow", "allow", "a.so", status=1)
        self.assertIn("LSE instruction in unnamed code", output)
        self.assertIn("before it is stripped", output)
        self.assertNotIn("in checked", output)

    def test_what_cannot_be_audited_is_an_error_and_never_a_pass(self):
        good = (self.folder / self.assemble("good.o", {"f": "ret"})).read_bytes()
        contents = {"empty": b"", "text": b"INPUT(libc.so.6)\n", "cut.o": good[:200], "cut.a": b"!<arch>\ngood.o/"}
        for name, content in contents.items():
            (self.folder / name).write_bytes(content)
        (self.folder / "folder").mkdir()
        self.compile("bitcode.o", "int f() { return 1; }", "-flto")
        self.tool(f"{A64}-gcc", "-xc", "-c", "-flto", "-", "-o", "gimple.o", source="int f(void) { return 1; }")
        self.tool("llvm-ar", "qc", "mixed.a", "good.o", "bitcode.o")
        self.tool("llvm-strip", self.assemble("thumb.o", {"f": "bx lr"}, "thumb"))
        self.tool("llvm-objcopy", "--strip-sections", self.link("a.so", "good.o"), "bare.so")
        self.tool("llvm-objcopy", "--only-keep-debug", "a.so", "a.debug")
        reasons = {
            "missing": "No such file",
            "folder": "Is a directory",
            "empty": "not an ELF",
            "text": "not an ELF",
            "cut.o": "llvm-readelf says",
            "cut.a": "llvm-readelf says",
            "bitcode.o": "LTO",
            "gimple.o": "LTO",
            "mixed.a": "a member that is not ELF",
            "thumb.o": "stripped",
            "bare.so": "no sections",
            "a.debug": "(no section with instructions|says)",
        }
        output = self.audit(*PI4, *reasons, self.assemble("last.o", {"last": LSE}), status=2)
        for name, reason in reasons.items():
            self.assertRegex(output, f"cannot audit {name}: .*{reason}")
        self.assertIn("LSE instruction in last", output)

    def test_a_missing_tool_or_target_is_explained(self):
        self.assemble("a.o", {"f": "ret"})
        self.assertIn("Install LLVM", self.audit(*PI4, "--llvm", "nowhere", "a.o", status=2))
        self.assertIn("--core --abi is required", self.audit("a.o", status=2))
        self.assertIn("cortex-a72", self.audit("--core", "pi4", "a.o", status=2))

    def test_code_for_another_machine_is_a_finding(self):
        self.assemble("a64.o", {"f": "ret"})
        self.compile("x86.o", "int x;", target="x86_64-linux-android21")
        self.assertIn("code for AArch64, not for ARM", self.audit("--abi", "armeabi-v7a", "a64.o", status=1))
        self.assertIn("X86-64, not for AArch64", self.audit(*PI4, "x86.o", status=1))
        self.audit("--abi", "x86_64", "x86.o", status=0)


class FloatAbi(AuditCase):
    def setUp(self):
        super().setUp()
        callee = "float half(float x) { return x / 2; }"
        caller = "float half(float);\nfloat quarter(float x) { return half(half(x)); }"
        for name, source, abi in ("hard.o", callee, "hard"), ("soft.o", caller, "softfp"):
            self.compile(name, source, "-march=armv7-a", f"-mfloat-abi={abi}", target=A32)

    def test_files_must_agree(self):
        self.assemble("neutral.o", {"f": "bx lr"}, "arm")
        self.audit(*PI4, "hard.o", "neutral.o", self.link("hard.so", "hard.o"), status=0)
        self.audit(*PI4, "soft.o", "neutral.o", self.link("soft.so", "soft.o"), status=0)
        output = self.audit(*PI4, "hard.o", "soft.o", "soft.so", status=1)
        self.assertIn("hard.o: the float ABI is hard, but that of soft.o is softfp", output)

    def test_the_target_decides(self):
        self.audit("--abi", "armeabi-v7a", "soft.o", status=0)
        self.assertIn("hard.o: the float ABI is hard", self.audit("--abi", "armeabi-v7a", "hard.o", status=1))
        self.assertIn("soft.o: the float ABI is softfp", self.audit(*PI4, "--float-abi", "hard", "soft.o", status=1))

    def test_a_mixed_link_is_found_in_either_order(self):
        for order in ("soft.o", "hard.o"), ("hard.o", "soft.o"):
            self.link("mixed.so", "-zmax-page-size=16384", *order)
            self.assertIn("get wrong values", self.audit("--abi", "armeabi-v7a", "mixed.so", status=1))


class Android(AuditCase):
    def test_x18_is_reserved_on_android_alone(self):
        self.assemble("a.o", {"wide": "mov x18, x0", "narrow": "add w0, w18, w1", "base": "ldr x0, [x18]"})
        self.audit(*PI4, "a.o", status=0)
        output = self.audit("--abi", "arm64-v8a", "a.o", status=1)
        for name in "wide", "narrow", "base":
            self.assertIn(f"use of x18 in {name}:", output)

    def test_what_only_looks_like_a_use_of_x18_passes(self):
        self.assemble("a.o", {"x18": "mov x0, #0x18\nb .", "__unw_getcontext": "stp x18, x19, [x0, #144]"})
        source = "void g();\nvoid f() { g(); g(); }"
        self.compile("shadow.o", source, "-fsanitize=shadow-call-stack", target="aarch64-linux-android21")
        self.tool("sh", "-c", "llvm-objdump -d shadow.o | grep -w x18")
        self.audit("--abi", "arm64-v8a", "a.o", "shadow.o", status=0)

    def test_64_bit_load_segments_must_suit_16_kb_pages(self):
        for abi, target in ("arm64-v8a", A64), ("x86_64", "x86_64-linux"):
            self.compile("a.o", "int f() { return 1; }", target=target)
            output = self.audit("--abi", abi, self.link("small.so", "-zmax-page-size=4096", "a.o"), status=1)
            self.assertIn("aligned to 4096 bytes", output)
            self.audit("--abi", abi, self.link("large.so", "-zmax-page-size=16384", "a.o"), status=0)

    def test_32_bit_load_segments_may_suit_4_kb_pages(self):
        for abi, target in ("armeabi-v7a", "armv7a-linux-androideabi"), ("x86", "i686-linux-android"):
            self.compile("a.o", "int f() { return 1; }", target=target)
            self.audit("--abi", abi, self.link("small.so", "-zmax-page-size=4096", "a.o"), status=0)


class AllowList(AuditCase):
    FUNCTIONS = ("plain", "fast::run(", "int fast::twice<int>(", "slow(")

    def setUp(self):
        super().setUp()
        source = """
            #define BODY { return __sync_add_and_fetch(p, 1); }
            extern "C" int plain(int* p) BODY
            namespace fast {
            enum Tag {};
            int run(int* p) BODY
            template <class T> T twice(T* p) BODY
            template int twice(int*);
            }
            int slow(int* p, fast::Tag) BODY"""
        self.compile("a.o", source, "-march=armv8.1-a")

    def allow(self, content, status=1):
        (self.folder / "allow.txt").write_bytes(content)
        return self.audit(*PI4, "--allow", "allow.txt", "a.o", status=status)

    def test_each_way_of_naming_a_function_allows_it_and_no_other(self):
        cases = {
            b"plain": ["plain"],
            b"pla": [],
            b"fast::run": ["fast::run("],
            b"fast::run(int*)": ["fast::run("],
            b"_ZN4fast3runEPi": ["fast::run("],
            b"fast::twice": ["int fast::twice<int>("],
            b"fast::*": ["fast::run(", "int fast::twice<int>("],
            b"# plain": [],
        }
        for entry, expected in cases.items():
            output = self.allow(entry)
            self.assertEqual([name for name in self.FUNCTIONS if f" in {name}" not in output], expected, entry)

    def test_a_list_from_a_windows_editor_with_comments_is_read(self):
        self.allow(b"\xef\xbb\xbfplain\r\n\r\n# Ren\xe9 checks these\r\n\tfast::*  # behind cpuinfo\r\nslow ", status=0)

    def test_an_entry_that_allows_nothing_is_pointed_out(self):
        self.assertIn("allow.txt:2: `plian` matches no function", self.allow(b"slow\nplian\n"))

    def test_an_unreadable_list_is_an_error(self):
        self.assertIn("Save it as UTF-8", self.allow("plain".encode("utf-16"), status=2))
        self.assertIn("cannot read the allow-list", self.audit(*PI4, "--allow", "missing", "a.o", status=2))
