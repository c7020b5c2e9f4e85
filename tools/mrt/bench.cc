#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>

#include "tools/mrt/inputs.h"
#include "tools/mrt/load.h"
#include "tools/mrt/page.h"
#include "tools/mrt/profile.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

double Milliseconds(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

int64_t PeakResidentBytes() {
#ifdef __APPLE__
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
#else
  // Linux's getrusage counts the parent's memory too, from before the exec.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
#endif
}

// With no input named, a model that carries its own is timed on the first of those.
std::vector<Value> ChooseArguments(const Model& model, const BenchFlags& flags) {
  if (!flags.synthetic.dims.empty() || flags.synthetic.none)
    return MakeSyntheticArguments(flags.synthetic);
  CallFlags call = flags;
  const bool named =
      !flags.inputs.empty() || !flags.inputs_file.empty() || flags.bundled_input >= 0;
  if (!named && flags.method == "forward" && HasMethod(model, "get_all_bundled_inputs"))
    call.bundled_input = 0;
  return ReadArguments(model, call);
}

void PrintTimings(const Json& report) {
  const auto row = [&](const char* label, const char* key, double unit, const char* unit_name) {
    PrintLine(Concat(Pad(label, -14), Pad(Fixed(report[key].get<double>() / unit, 3), 10), " ",
                     unit_name));
  };
  row("load", "load_ms", 1, "ms");
  row("first run", "first_run_ms", 1, "ms");
  row("median", "median_ms", 1, "ms");
  row("fastest", "min_ms", 1, "ms");
  row("slowest", "max_ms", 1, "ms");
  row("peak resident", "peak_rss_bytes", 1e6, "MB");
  row("peak tensors", "peak_tensor_bytes", 1e6, "MB");
  if (report.contains("profile")) {
    PrintLine("\n        ms   count  operator");
    for (const Json& entry : report["profile"]) {
      PrintLine(Concat(Pad(Fixed(entry["ms"], 3), 10), Pad(entry["count"].dump(), 8), "  ",
                       entry["operator"].get<std::string>()));
    }
  }
  const double mean = report["mean_ms"];
  PrintLine(Concat("\nMicroseconds per iter: ", Fixed(mean * 1e3, 1),
                   ". Iters per second: ", Fixed(1e3 / mean, 2)));
}

}  // namespace

void Bench(const BenchFlags& flags) {
  MRT_REQUIRE(!flags.vulkan, kUnsupported, "mrt runs on the CPU alone; leave out --vulkan");
  Model model;
  Session session;
  const double load_ms = Milliseconds([&] {
    model = LoadModel(flags.load);
    session = NewSession(model, flags);
  });
  const std::vector<Value> arguments = ChooseArguments(model, flags);
  const auto time_call = [&] {
    return Milliseconds([&] { Call(session, flags.method, arguments); });
  };
  const double first_run_ms = time_call();
  if (flags.print_output) PrintLine(Show(Call(session, flags.method, arguments)));

  for (int i = 0; i < flags.warmup; ++i) time_call();
  const int64_t allocations = Statistic(session, MRT_STATISTIC_SYSTEM_ALLOCATIONS);
  std::vector<double> times(flags.iterations);
  std::generate(times.begin(), times.end(), time_call);
  for (size_t i = 0; flags.report_pep && i < times.size(); ++i) {
    const Json entry = {{"type", "NET"},
                        {"unit", "us"},
                        {"metric", "latency"},
                        {"value", Fixed(times[i] * 1e3, 1)}};
    PrintLine("PyTorchObserver " + Dump(entry, -1));
  }

  std::sort(times.begin(), times.end());
  Json report = {{"load_ms", load_ms},
                 {"first_run_ms", first_run_ms},
                 {"median_ms", (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2},
                 {"mean_ms", std::accumulate(times.begin(), times.end(), 0.0) / times.size()},
                 {"min_ms", times.front()},
                 {"max_ms", times.back()},
                 {"iterations", flags.iterations},
                 {"peak_rss_bytes", PeakResidentBytes()},
                 {"peak_tensor_bytes", Statistic(session, MRT_STATISTIC_PEAK_LIVE_BYTES)},
                 {"timed_system_allocations",
                  Statistic(session, MRT_STATISTIC_SYSTEM_ALLOCATIONS) - allocations}};
  // In calls of its own, so that the times above are without its cost.
  if (flags.profile || !flags.trace.empty() || !flags.page.empty()) {
    const Profile profile(session, flags.method, arguments, flags.iterations);
    report["profile"] = profile.ByOperator();
    if (!flags.trace.empty()) profile.WriteTrace(flags.trace);
    if (!flags.page.empty())
      WritePage(flags.page, Concat(flags.load.model, ": ", flags.method), report, profile);
  }
  flags.json ? PrintLine(Dump(report)) : PrintTimings(report);
}

}  // namespace mrt::cli
