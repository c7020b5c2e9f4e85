"""The generators follow additions to mrt.h, and refuse a header that breaks the ABI."""

import re
import unittest
from pathlib import Path

from tools.generate import abi, header, python, swift
from tools.generate.bindings import ABI, HEADER, PYTHON, SWIFT, render

ADDITIONS = """
typedef struct mrt_widget mrt_widget;
typedef MRT_ENUM(mrt_shade){MRT_SHADE_DARK = 0, /* Nearly black. */
                            MRT_SHADE_DEFAULT = 1} mrt_shade;
typedef mrt_status (*mrt_tick_callback)(void* user_data, double share);
MRT_API mrt_status mrt_widget_new(const mrt_model* model, mrt_shade shade, mrt_widget** widget);
MRT_API mrt_status mrt_widget_run(
    mrt_widget* widget, mrt_tick_callback tick, void* user_data, uint32_t* ticks);
MRT_API void mrt_widget_release(mrt_widget* widget);
"""


class BindingsTest(unittest.TestCase):
    def test_committed_files_are_fresh(self) -> None:
        for path, text in render(header.parse(HEADER.read_text())).items():
            self.assertEqual(text, path.read_text(), "run python3 -m tools.generate.bindings")

    def test_java_and_swift_reach_every_function(self) -> None:
        def words(*files: Path) -> set[str]:
            return {word for file in files for word in re.findall(r"\w+", file.read_text())}

        # What is left has a form of the language's own, serves only another function, or is
        # for the tools on a desktop.
        functions = {function.name for function in header.parse(HEADER.read_text()).functions}
        self.assertEqual(
            functions - words(*Path("java/src/mrt").iterdir(), Path("java/jni/support.cc")),
            {
                *("mrt_abi_version", "mrt_dtype_name", "mrt_fail", "mrt_source_copy_memory"),
                *("mrt_source_open_descriptor", "mrt_tensor_copy_on_write", "mrt_value_find"),
                "mrt_compare_runs",
            },
        )
        methods = set(re.findall(r"func (\w+)", SWIFT.read_text()))
        self.assertEqual(
            methods - words(*set(SWIFT.parent.glob("*.swift")) - {SWIFT}),
            {"compareRuns", "openDescriptor", "setKeepStrides", "tensorView"},
        )

    def test_python_reaches_every_function(self) -> None:
        files = [*PYTHON.glob("*.py"), *PYTHON.with_name("native").iterdir()]
        text = "".join(file.read_text() for file in files).replace("_native.", "mrt_")
        functions = {function.name for function in header.parse(HEADER.read_text()).functions}
        unused = functions - set(re.findall(r"\w+", text))
        self.assertEqual(
            {name for name in unused if not name.endswith("_release")},
            {
                *("mrt_abi_version", "mrt_session_set_profiler", "mrt_source_open_descriptor"),
                *("mrt_tensor_new", "mrt_value_find"),
            },
        )

    def test_additions_need_no_edit(self) -> None:
        grown = header.parse(HEADER.read_text() + ADDITIONS)
        added = set(abi.render(grown, ABI.read_text()).splitlines())
        self.assertEqual(len(added - set(ABI.read_text().splitlines())), 6)
        code = swift.render(grown)
        self.assertIn("  /// Nearly black.\n  case dark = 0\n  case `default` = 1\n", code)
        self.assertIn("static func new(model: ModelHandle?, shade: Shade) throws", code)
        self.assertIn("userData: UnsafeMutableRawPointer?) throws -> UInt32", code)
        self.assertIn('    DARK = 0\n    """Nearly black."""\n', python.render_enums(grown))
        stub = python.render_stub(grown)
        self.assertIn("def widget_new(model: Model, shade: int, /) -> Widget: ...", stub)
        self.assertIn("tick: Callable[..., object] | None, /) -> int: ...", stub)
        self.assertIn("KeepCallback(given[0], given[1]);", python.render_extension(grown))

    def test_changes_are_refused(self) -> None:
        for old, new, lost in [
            ("MRT_ERROR_IO = 2", "MRT_ERROR_IO = 99", "MRT_ERROR_IO = 2"),
            ("mrt_session_trim(", "mrt_session_shrink(", "mrt_session_trim"),
            ("uint64_t seed", "uint32_t seed", "mrt_session_set_seed"),
            ("MRT_ERROR_IO = 2", "MRT_ERROR_IO", "needs a decimal number"),
            ("#undef MRT_ENUM", "struct mrt_open { int a; };", "unknown style"),
        ]:
            with self.subTest(new), self.assertRaisesRegex(ValueError, lost):
                abi.render(header.parse(HEADER.read_text().replace(old, new)), ABI.read_text())
