"""The private memory of a process that runs a model through libmrt.so.

    memory.py LIBRARY MODEL INPUTS

Prints one line of JSON, and then keeps the model until its standard input ends.
"""

import ctypes
import json
import re
import sys
from pathlib import Path

Handle = ctypes.c_void_p


def anonymous_bytes() -> int:
    ctypes.CDLL(None).malloc_trim(0)
    return 1024 * int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def unshared_bytes(model: str) -> int:
    """The pages of the file that are in this process alone."""
    for mapping in re.split(r"\n(?=[0-9a-f]+-)", Path("/proc/self/smaps").read_text()):
        if mapping.partition("\n")[0].endswith(model):
            return 1024 * sum(map(int, re.findall(r"Private_(?:Clean|Dirty):\s*(\d+)", mapping)))
    raise LookupError(f"{model} is not mapped")


def main(library: str, model_file: str, inputs_file: str) -> None:
    mrt = ctypes.CDLL(library)
    mrt.mrt_last_error.restype = ctypes.c_char_p

    def new(function: str, *arguments: object) -> Handle:
        handle = Handle()
        if mrt[f"mrt_{function}"](*arguments, ctypes.byref(handle)) != 0:
            raise RuntimeError(mrt.mrt_last_error())
        return handle

    inputs = new("value_load", new("source_open_path", inputs_file.encode()))
    count = ctypes.c_size_t()
    mrt.mrt_value_count(inputs, ctypes.byref(count))
    items = [new("value_item", inputs, ctypes.c_size_t(i)) for i in range(count.value)]

    readings = [anonymous_bytes()]
    model = new("model_load", new("source_open_path", model_file.encode()), None)
    for _ in range(2):
        session = new("session_new", model, 1)
        arguments = (Handle * len(items))(*items)
        mrt.mrt_value_release(new("session_call", session, b"forward", arguments, count))
        mrt.mrt_session_trim(session)  # Activations are not weights.
        readings.append(anonymous_bytes())
    report = {
        "first_session": readings[1] - readings[0],
        "second_session": readings[2] - readings[1],
        "unshared": unshared_bytes(model_file),
    }
    print(json.dumps(report), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
