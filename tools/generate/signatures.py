"""Prints cc/ops/signatures.txt: the operator signatures of the installed PyTorch.

    tools/python tools/generate/signatures.py > cc/ops/signatures.txt

cc/ops/signature.h describes the notation. What PyTorch's table leaves out, each operator states
beside its implementation.
"""

import re
from collections.abc import Iterator
from typing import Any

import torch
import torchvision  # noqa: F401  Registers the torchvision:: operators.

NAMESPACES = {"aten", "prepacked", "prim", "quantized", "torchvision"}

# Training, other devices and the compiler's own nodes, none of which a saved model calls.
NEVER_SAVED = re.compile(
    r"_backward|_foreach|_fused_[ams]|_amp_|_jvp|cud(nn|a_)|cufft|miopen|mkldnn|mps_|_mps|nnpack"
    r"|triton|_test_[^s]|_test_string|_thnn|_cslt|_sparse_|_validate_|_sobol|_nested_get|_jagged"
    r"|_flash_|_efficient_|_functional|int4|sym_con|onednn|_dual|_fw_primal|_batch_dim|_rref|rpc_"
    r"|prim::(Autograd|Bail|Broadcast|Chunk|Const|Diff|Fallback|Fus|Guard|MKL|MM|Static|TensorExpr"
    r"|TypeCheck|Var|oneDNN|profile|Requires|Reduction|AddStat|TimePoint|IfThenElse|PythonOp)"
)
FOREIGN_TYPE = re.compile(r"Storage|Stream|RRef|Await|WorkerInfo")
# Only their callers know their results' types: files name `EnumValue.int` for every enum.
TYPED_BY_CALLER = {"prim::tolist", "prim::EnumValue.int"}
NAMED_DIMENSIONS = re.compile(r"(?i)names|dimname")


def type_text(type_: Any) -> str:
    text = str(type_).replace("Generator", "Any").replace("QScheme", "int")
    return text.replace("AnyClassType", "Any")


def literal(value: Any) -> str:
    if not isinstance(value, str):
        return repr(value)
    return '"' + re.sub(r"[^\w -]", lambda match: f"\\x{ord(match[0]):02x}", value) + '"'


def is_generic(type_: Any) -> bool:
    return re.search(r"\b(t|t1|t2|tVal|Any)\b|Dict|List\[Tensor", str(type_)) is not None


def mark(schema: Any, index: int) -> str:
    argument = schema.arguments[index]
    alias = argument.alias_info
    if alias and alias.is_write:
        return "!"
    if not re.search(r"Tensor|List|Dict|Any|__torch__|\bt(1|2|Val)?\b", str(argument.type)):
        return ""
    first = schema.arguments[0]
    writes_container = first.alias_info and first.alias_info.is_write and "[" in str(first.type)
    if writes_container:
        return "^"
    # Operators on containers hand elements from their arguments to their results.
    on_containers = is_generic(argument.type) and "List[Tensor" not in str(argument.type)
    passes_elements = on_containers and any(is_generic(r.type) for r in schema.returns)
    return "&" if alias or passes_elements else ""


def parameters(schema: Any) -> Iterator[str]:
    keyword_only = False
    for index, argument in enumerate(schema.arguments):
        if argument.kwarg_only and not keyword_only:
            keyword_only = True
            yield "*"
        default = f" = {literal(argument.default_value)}" if argument.has_default_value() else ""
        yield f"{argument.name}: {type_text(argument.type)}{mark(schema, index)}{default}"
    if "...)" in str(schema):
        yield "..."


def is_random(schema: Any) -> bool:
    tags = torch._C._get_operation_overload(schema.name, schema.overload_name)[2]
    return torch.Tag.nondeterministic_seeded in tags


def line(schema: Any) -> str:
    name = schema.name + (f".{schema.overload_name}" if schema.overload_name else "")
    results = ", ".join(type_text(result.type) for result in schema.returns) or "()"
    suffix = " #random" if is_random(schema) else ""
    results = "Any" if name in TYPED_BY_CALLER else results
    return f"{name}({', '.join(parameters(schema))}) -> {results}{suffix}"


def main() -> None:
    print(f"# Written by tools/generate/signatures.py from PyTorch {torch.__version__}.")
    names = {schema.name for schema in torch._C._jit_get_all_schemas()}
    for name in sorted(names):
        if name.split("::")[0] not in NAMESPACES or NEVER_SAVED.search(name):
            continue
        # PyTorch's order is kept: source code means the first overload that fits.
        for schema in torch._C._jit_get_schemas_for_operator(name):
            named = NAMED_DIMENSIONS.search(schema.overload_name) or any(
                a.name in ("dim", "dim0", "dims", "names") and "str" in str(a.type)
                for a in schema.arguments
            )
            if not named and not FOREIGN_TYPE.search(str(schema)):
                print(line(schema))


if __name__ == "__main__":
    main()
