"""Writes an AAR and its POM, and refuses any library that Android could not load."""

import argparse
import struct
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

MACHINES = {"arm64-v8a": 183, "armeabi-v7a": 40, "x86_64": 62}
SYSTEM_LIBRARIES = {"libc.so", "libdl.so", "liblog.so", "libm.so", "libz.so"}
PAGE_SIZE = 16384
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


def find_faults(abi: str, data: bytes) -> list[str]:
    if not data.startswith(b"\x7fELF"):
        return ["it is not an ELF file"]
    elf = Elf(data)
    faults = [f"it needs {name}" for name in sorted(elf.needed() - SYSTEM_LIBRARIES)]
    if b"Android\0" not in elf.contents(PT_NOTE):
        faults.append("it was not linked by the NDK")
    if elf.machine != MACHINES[abi]:
        faults.append("it is for another CPU")
    if any(s.alignment < PAGE_SIZE for s in elf.segments if s.type == PT_LOAD):
        faults.append("it is not aligned for 16 KB pages")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("artifact")
    parser.add_argument("version")
    parser.add_argument("aar", type=Path)
    parser.add_argument("pom", type=Path)
    parser.add_argument("--classes", type=Path, required=True)
    parser.add_argument("--keep-rules", type=Path)
    parser.add_argument("--needs", metavar="ARTIFACT", action="append", default=[])
    parser.add_argument("--library", nargs=2, metavar=("ABI", "FILE"), action="append", default=[])
    flags = parser.parse_args()

    files = {
        "AndroidManifest.xml": MANIFEST.format(package=flags.artifact.replace("-", ".")).encode(),
        "R.txt": b"",
        "classes.jar": flags.classes.read_bytes(),
    }
    if flags.keep_rules:
        files["proguard.txt"] = flags.keep_rules.read_bytes()
    for abi, path in flags.library:
        data = files[f"jni/{abi}/{Path(path).name}"] = Path(path).read_bytes()
        if faults := find_faults(abi, data):
            sys.exit(f"{path} is no library for Android's {abi}: {'; '.join(faults)}.")

    with zipfile.ZipFile(flags.aar, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    needs = "".join(DEPENDENCY.format(artifact=name, version=flags.version) for name in flags.needs)
    flags.pom.write_text(
        POM.format(artifact=flags.artifact, version=flags.version, dependencies=needs)
    )


if __name__ == "__main__":
    main()
