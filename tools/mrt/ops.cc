#include <algorithm>
#include <set>

#include "cc/base/platform.h"
#include "tools/mrt/files.h"
#include "tools/mrt/json.h"
#include "tools/mrt/load.h"

namespace mrt::cli {
namespace {

// A name from a file could be any text. JSON's strings are YAML's too.
std::string QuoteIfOdd(const std::string& name) {
  const auto is_word = [](char next) {
    return std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_';
  };
  const bool plain = std::all_of(name.begin(), name.end(), [&](char next) {
    return is_word(next) || next == ':' || next == '.';
  });
  const bool qualified = name.find("::") != std::string::npos || name.starts_with("__torch__.");
  return plain && qualified && is_word(name.front()) && is_word(name.back()) ? name : Dump(name);
}

void PrintByModule(const Value& file) {
  const std::vector<std::string> missing = file["missing_operators"].strings();
  std::string module;
  for (const Value& function : file["functions"].items()) {
    const std::string name = function["name"].AsString();
    const size_t dot = name.rfind('.');
    const std::optional<Value> error = function.Find("error");
    if (function["operators"].count() == 0 && !error) continue;
    if (std::exchange(module, name.substr(0, dot)) != name.substr(0, dot))
      PrintLine(QuoteIfOdd(module));
    PrintLine(Concat("  ", QuoteIfOdd(name).substr(QuoteIfOdd(name) == name ? dot + 1 : 0),
                     error ? ": cannot be read: " + Dump(error->AsString()) : ""));
    for (const std::string& op : function["operators"].strings()) {
      const bool lacked = std::find(missing.begin(), missing.end(), op) != missing.end();
      PrintLine(Concat("    ", QuoteIfOdd(op), lacked ? "  (not in this build)" : ""));
    }
  }
}

}  // namespace

void Ops(const OpsFlags& flags) {
  std::set<std::string> names;
  for (const std::string& path : flags.models) {
    const Value file = Inspect({.model = path, .source = flags.source});
    if (flags.models.size() > 1) PrintLine(Concat("# ", path));
    PrintByModule(file);
    for (const Value& op : file["operators"].items()) names.insert(op["name"].AsString());
  }
  if (flags.output.empty()) return;
  WriteFile(flags.output, [&](ByteSink write) {
    if (ExtensionOf(flags.output) == ".json") return write(Dump(names) + "\n");
    if (names.empty()) write("[]\n");
    for (const std::string& name : names) write(Concat("- ", QuoteIfOdd(name), "\n"));
  });
}

}  // namespace mrt::cli
