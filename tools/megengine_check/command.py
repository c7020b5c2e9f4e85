"""The mrt command, for a Python that has NumPy but no PyTorch."""

import io
import pickle
import subprocess
import tempfile
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
DTYPES = {"Float": "f4", "Half": "f2", "Int": "i4", "Short": "i2", "Char": "i1", "Byte": "u1"}
DTYPES |= {"Bool": "?"}


class RefusedError(Exception):
    pass


class ResultReader(pickle.Unpickler):
    """Reads the row-major tensors that `mrt run` saves."""

    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            self.records = {
                name.partition("/")[2]: archive.read(name) for name in archive.namelist()
            }
        super().__init__(io.BytesIO(self.records["data.pkl"]))

    def find_class(self, module: str, name: str) -> Any:
        if name.endswith("Storage"):
            return DTYPES[name.removesuffix("Storage")]
        return {"OrderedDict": OrderedDict, "_rebuild_tensor_v2": self.rebuild}[name]

    def persistent_load(self, key: Any) -> Array:
        return np.frombuffer(self.records[f"data/{key[2]}"], key[1])

    @staticmethod
    def rebuild(storage: Array, offset: int, shape: tuple[int, ...], *_: Any) -> Array:
        return storage[offset : offset + int(np.prod(shape))].reshape(shape)


class Command:
    def __init__(self, executable: Path) -> None:
        self.executable = executable

    def __call__(self, *words: Any) -> str:
        done = subprocess.run([self.executable, *map(str, words)], capture_output=True, text=True)
        if done.returncode == 1:
            raise RefusedError(done.stderr.strip())
        done.check_returncode()
        return done.stdout

    def run(self, model: Path, inputs: dict[str, Array]) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            words = []
            for n, (name, array) in enumerate(inputs.items()):
                np.save(f"{folder}/{n}.npy", array)
                words.append(f"{name}={folder}/{n}.npy")
            self("run", model, *words, "--output", f"{folder}/result.pt")
            result = ResultReader(Path(folder, "result.pt")).load()
        return list(result) if isinstance(result, tuple) else [result]
