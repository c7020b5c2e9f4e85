// The shared library has a copy of libstdc++ to itself. That one's handler for uncaught exceptions,
// of which mrt has none, would bring a demangler of 40 KB along.
#include <cstdlib>

#ifdef __GLIBCXX__
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
namespace __gnu_cxx {
void __verbose_terminate_handler() { std::abort(); }
}  // namespace __gnu_cxx
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif
