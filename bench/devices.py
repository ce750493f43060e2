"""A device that runs shell commands and takes files: an Android phone over adb, or a Linux board over ssh."""

import os
import platform
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from builds import output_of

ADB_ADVICE = {
    "unauthorized": "is unauthorised: unlock it and accept the USB debugging prompt",
    "no permissions": "cannot be opened by this user: check the udev rules and the plugdev group",
    "offline": "is offline: reconnect it",
}
ANDROID_ABIS = ("arm64-v8a", "armeabi-v7a", "x86_64")


class Device(ABC):
    shell: list[str]  # runs the command that follows it on the device
    temporary_folder: str

    @abstractmethod
    def toolchain(self) -> str | None:
        """The file of toolchains/ that builds for the device, or None if this machine's own programs suit it."""

    @abstractmethod
    def push(self, file: Path, destination: str) -> None: ...

    def read(self, command: str) -> str:
        return output_of([*self.shell, command])

    def run(self, command: str) -> None:
        """Shows the command's output as it comes."""
        subprocess.run([*self.shell, command], stdin=subprocess.DEVNULL, check=False)


class Adb(Device):
    temporary_folder = "/data/local/tmp"

    def __init__(self, serial: str | None, abi: str | None) -> None:
        """Without an ABI, it takes the device's primary one."""
        states = dict(line.split("\t", 1) for line in output_of(["adb", "devices"]).splitlines() if "\t" in line)
        serial = serial or os.environ.get("ANDROID_SERIAL")
        if not states:
            sys.exit("adb sees no device: connect one, and turn on USB debugging")
        if not serial and len(states) > 1:
            sys.exit(f"adb sees several devices ({', '.join(states)}): name one, as in --adb {next(iter(states))}")
        serial = serial or next(iter(states))
        if serial not in states:
            sys.exit(f"adb sees no device {serial}, only {', '.join(states)}")
        if (state := states[serial]) != "device":
            advice = (text for start, text in ADB_ADVICE.items() if state.startswith(start))
            sys.exit(f"the device {serial} {next(advice, f'is not ready: its state is {state}')}")
        self.adb = ["adb", "-s", serial]
        self.shell = [*self.adb, "shell"]
        self.abi = abi

    def toolchain(self) -> str:
        supported = self.read("getprop ro.product.cpu.abilist").strip().split(",")
        abi = self.abi or supported[0]
        if abi not in supported:
            sys.exit(f"the device runs only {', '.join(supported)}, not {abi}")
        if abi not in ANDROID_ABIS:
            sys.exit(f"the device's ABI is {abi}, but armlet builds for {', '.join(ANDROID_ABIS)}")
        return f"android-{abi}"

    def push(self, file: Path, destination: str) -> None:
        output_of([*self.adb, "push", file.resolve(), destination])


class Ssh(Device):
    temporary_folder = "/tmp"

    def __init__(self, destination: str, config: Path | None) -> None:
        options = ["-oBatchMode=yes", "-oConnectTimeout=15", *([f"-F{config}"] if config else [])]
        self.shell = ["ssh", *options, "--", destination]
        # A Raspberry Pi may run a 32-bit system on a 64-bit kernel, which uname alone does not show.
        command = [*self.shell, "uname -sm && getconf LONG_BIT"]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
        if "Permission denied" in done.stderr:
            sys.exit(f"{destination} has not authorised your key: run ssh-copy-id {destination}")
        if "Host key verification failed" in done.stderr:
            sys.exit(f"the host key of {destination} is unknown or has changed: check it with ssh {destination}")
        if done.returncode:
            sys.exit(f"{done.stderr}no Linux device answers at {destination}")
        self.system, self.machine, self.bits = done.stdout.split()[-3:]

    def toolchain(self) -> str | None:
        if self.system == "Linux" and self.machine in ("aarch64", "armv8l", "armv7l"):
            return "aarch64-linux-gnu" if self.bits == "64" else "arm-linux-gnueabihf"
        if (self.system, self.machine) != ("Linux", platform.machine()):
            sys.exit(f"the device is {self.system} on {self.machine}, for which there is no toolchain file")
        return None

    def push(self, file: Path, destination: str) -> None:
        with file.open("rb") as content:
            if subprocess.run([*self.shell, f"cat >{shlex.quote(destination)}"], stdin=content, check=False).returncode:
                sys.exit(f"cannot copy {file.name} to the device")
