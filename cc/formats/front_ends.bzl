"""The formats that a build can choose among."""

# By the name that mrt_selection knows, in the order in which they are offered a file.
# buildifier: disable=unsorted-dict-items
FRONT_ENDS = {
    "mrt": "kMrtFrontEnd",
    "pt2": "kPt2FrontEnd",
    "bytecode": "kBytecodeFrontEnd",
    "flatbuffer": "kFlatbufferFrontEnd",
    "torchscript": "kTorchScriptFrontEnd",
    "megengine": "kMegEngineFrontEnd",
}

def front_ends_define(formats):
    """Returns a define of MRT_FRONT_ENDS, the addresses of those formats' front ends."""
    return "MRT_FRONT_ENDS=" + ",".join(
        ["&" + symbol for name, symbol in FRONT_ENDS.items() if name in formats],
    )
