"""Writes an AAR and its POM, and refuses any library that Android could not load."""

import argparse
import json
import struct
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

MACHINES = {"arm64-v8a": 183, "armeabi-v7a": 40, "x86": 3, "x86_64": 62}
SYSTEM_LIBRARIES = {"libc.so", "libdl.so", "liblog.so", "libm.so", "libz.so"}
STAND_IN_LIBRARIES = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libgcc_s.so.1",
    "libm.so.6",
    "libz.so.1",
}
PAGE_SIZE = 16384
API_LEVEL, NDK_RELEASE = 21, 27
PT_LOAD, PT_DYNAMIC, PT_NOTE = 1, 2, 4
DT_NEEDED, DT_STRTAB = 1, 5

MANIFEST = """\
<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}">
  <uses-sdk android:minSdkVersion="21" />
</manifest>
"""

POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrt</groupId>
  <artifactId>{artifact}</artifactId>
  <version>{version}</version>
  <packaging>aar</packaging>
  <description>Runs PyTorch Mobile and TorchScript models on the CPU</description>
  <dependencies>
{dependencies}  </dependencies>
</project>
"""

DEPENDENCY = """\
    <dependency>
      <groupId>mrt</groupId>
      <artifactId>{artifact}</artifactId>
      <version>{version}</version>
      <type>aar</type>
    </dependency>
"""


@dataclass
class Segment:
    type: int
    offset: int
    address: int
    size: int
    alignment: int


class Elf:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_wide = data[4] == 2
        # The layouts leave out the fields that are not needed.
        header, segment = (
            ("<18xH12xQ14xHH", "<I4xQQ8xQ8xQ") if self.is_wide else ("<18xH8xI10xHH", "<III4xI8xI")
        )
        self.machine, start, size, count = struct.unpack_from(header, data)
        self.segments = [
            Segment(*struct.unpack_from(segment, data, start + i * size)) for i in range(count)
        ]

    def contents(self, type_: int) -> bytes:
        return b"".join(self.data[s.offset :][: s.size] for s in self.segments if s.type == type_)

    def needed(self) -> set[str]:
        tags = list(struct.iter_unpack("<qQ" if self.is_wide else "<iI", self.contents(PT_DYNAMIC)))
        address = dict(tags)[DT_STRTAB]
        home = [s for s in self.segments if s.type == PT_LOAD and s.address <= address][-1]
        names = self.data[address - home.address + home.offset :]
        return {names[at : names.index(0, at)].decode() for tag, at in tags if tag == DT_NEEDED}


def find_faults(abi: str, data: bytes, is_stand_in: bool) -> list[str]:
    if not data.startswith(b"\x7fELF"):
        return ["it is not an ELF file"]
    elf = Elf(data)
    allowed = STAND_IN_LIBRARIES if is_stand_in else SYSTEM_LIBRARIES
    faults = [f"it needs {name}" for name in sorted(elf.needed() - allowed)]
    if not is_stand_in and b"Android\0" not in elf.contents(PT_NOTE):
        faults.append("it was not linked by the NDK")
    if elf.machine != MACHINES[abi]:
        faults.append("it is for another CPU")
    if any(s.alignment < PAGE_SIZE for s in elf.segments if s.type == PT_LOAD):
        faults.append("it is not aligned for 16 KB pages")
    return faults


def prefab(
    version: str, header: Path, libtorch: Path, libraries: dict[str, bytes]
) -> dict[str, bytes]:
    """The modules mrt::mrt and mrt::libtorch, for an app's own C and C++."""
    records: dict[str, object] = {
        "prefab.json": {"schema_version": 2, "name": "mrt", "version": version, "dependencies": []},
        "modules/mrt/module.json": {"library_name": "libmrt_jni", "export_libraries": []},
        "modules/libtorch/module.json": {"export_libraries": [":mrt"]},
    }
    files = {"modules/mrt/include/mrt.h": header.read_bytes()}
    for path in sorted(libtorch.rglob("*.h")):
        files[f"modules/libtorch/include/{path.relative_to(libtorch)}"] = path.read_bytes()
    for abi, library in libraries.items():
        folder = f"modules/mrt/libs/android.{abi}"
        files[f"{folder}/libmrt_jni.so"] = library
        # Its C++ library is hidden inside, so an app may use any.
        records[f"{folder}/abi.json"] = {
            "abi": abi,
            "api": API_LEVEL,
            "ndk": NDK_RELEASE,
            "stl": "none",
            "static": False,
        }
    files |= {name: json.dumps(record).encode() for name, record in records.items()}
    return {f"prefab/{name}": data for name, data in files.items()}


def write_zip(path: str, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("artifact")
    parser.add_argument("version")
    parser.add_argument("stem", help="the path of each output, before its ending")
    parser.add_argument("--classes", type=Path, required=True)
    parser.add_argument("--legal", type=Path, nargs="+", default=[])
    parser.add_argument("--keep-rules", type=Path)
    parser.add_argument("--needs", metavar="ARTIFACT", action="append", default=[])
    parser.add_argument("--headers", type=Path, nargs=2, metavar=("MRT_H", "LIBTORCH"))
    parser.add_argument(
        "--library", nargs=3, metavar=("ABI", "STRIPPED", "SYMBOLS"), action="append", default=[]
    )
    parser.add_argument("--stand-in", action="store_true", help="the libraries are for glibc")
    flags = parser.parse_args()

    files = {
        "AndroidManifest.xml": MANIFEST.format(package=flags.artifact.replace("-", ".")).encode(),
        "R.txt": b"",
        "classes.jar": flags.classes.read_bytes(),
        **{f"META-INF/{path.name}": path.read_bytes() for path in flags.legal},
    }
    if flags.keep_rules:
        files["proguard.txt"] = flags.keep_rules.read_bytes()
    libraries, symbols = {}, {}
    for abi, stripped, whole in flags.library:
        libraries[abi] = files[f"jni/{abi}/libmrt_jni.so"] = Path(stripped).read_bytes()
        symbols[f"{abi}/libmrt_jni.so"] = Path(whole).read_bytes()
        if faults := find_faults(abi, libraries[abi], flags.stand_in):
            sys.exit(f"{stripped} is no library for Android's {abi}: {'; '.join(faults)}.")
    if flags.headers:
        header, libtorch = flags.headers
        files |= prefab(flags.version, header, libtorch, libraries)
        write_zip(f"{flags.stem}-symbols.zip", symbols)

    write_zip(f"{flags.stem}.aar", files)
    needs = "".join(DEPENDENCY.format(artifact=name, version=flags.version) for name in flags.needs)
    Path(f"{flags.stem}.pom").write_text(
        POM.format(artifact=flags.artifact, version=flags.version, dependencies=needs)
    )


if __name__ == "__main__":
    main()
