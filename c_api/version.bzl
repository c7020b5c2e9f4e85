"""The numbers that packages carry. A test compares the first with mrt_version()."""

VERSION = "0.2.0"

# The ABI only grows, so the number in the library's name stays.
SONAME = "libmrt.so.1"
