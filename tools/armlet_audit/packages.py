"""Takes the native libraries out of an Android package: an .apk or an .aar, both of which are ZIP files."""

from __future__ import annotations

import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from .llvm import AuditError

# An .apk has lib/<abi>/. An .aar has jni/<abi>/ and, for other native code to link, Prefab's folders.
LIBRARY = re.compile(r"(?:lib/|jni/|prefab/modules/[^/]+/libs/android\.)([^/]+)/[^/]+\.(?:so|a)")
# What zipfile raises for a damaged or encrypted file.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Library(NamedTuple):
    name: str
    abi: str
    path: Path


def is_package(path: Path) -> bool:
    return path.suffix.lower() in (".apk", ".aar")


def unpack(package: Path, folder: Path) -> list[Library]:
    """Unpacks every library before any is audited, so that damage anywhere gives one message and no half report."""
    libraries: list[Library] = []
    with package.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    archive.open(member).close()  # checks the directory, where a damaged name would hide a library
                    if match := LIBRARY.fullmatch(member.filename):
                        path = folder / str(len(libraries))  # a name in a package is not fit to be a path
                        with archive.open(member) as source, path.open("wb") as copy:
                            shutil.copyfileobj(source, copy)
                        libraries.append(Library(f"{package}({member.filename})", match[1], path))
        except DAMAGE as error:
            reason = str(error) or "it ends too soon"
            raise AuditError(f"the package cannot be unpacked ({reason}). Build or download it again") from error
    return libraries
