#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>

#include "tools/mrt/inputs.h"
#include "tools/mrt/labels.h"
#include "tools/mrt/load.h"
#include "tools/mrt/page.h"
#include "tools/mrt/profile.h"
#include "tools/mrt/report.h"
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

std::vector<Value> ChooseArguments(const Model& model, const BenchFlags& flags) {
  return !flags.synthetic.dims.empty() || flags.synthetic.none
             ? MakeSyntheticArguments(flags.synthetic)
             : ReadOrFindArguments(model, flags);
}

// The name comes last, since it may be long.
void PrintCost(const Json& entry, const std::string& number, const std::string& name) {
  PrintItem(Concat(Pad(Fixed(entry["ms"], 3), 10), Pad(number, 8), Pad(Percent(entry["share"]), 8),
                   Pad(Rate(entry), 9), "  ", name));
}

void PrintProfile(const Json& report, const BenchFlags& flags) {
  constexpr size_t kMostLayers = 40;
  if (flags.profile || !flags.graph) {
    PrintLine("\n        ms   count   share  GFLOP/s  operator");
    for (const Json& entry : report["profile"])
      PrintCost(entry, entry["count"].dump(), entry["operator"]);
    const Json& layers = report["layers"];
    PrintLine("\n        ms   count   share  GFLOP/s  layer");
    for (size_t i = 0; i < std::min(layers.size(), kMostLayers); ++i) {
      PrintCost(layers[i], layers[i]["count"].dump(),
                Concat(LayerLabel(layers[i]), "  ", layers[i]["shapes"].get<std::string>()));
    }
    if (layers.size() > kMostLayers)
      PrintLine(Concat("and ", layers.size() - kMostLayers, " faster layers, which --json lists"));
  }
  if (!flags.graph) return;
  PrintLine("\n        ms    step   share  GFLOP/s  layer: operator");
  for (const Json& step : report["steps"])
    PrintCost(step, step["step"].dump(), Concat(LayerLabel(step), ": ", CallText(step)));
}

void PrintTimings(const Json& report, const BenchFlags& flags) {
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
  if (report.contains("profile")) PrintProfile(report, flags);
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
  if (flags.profile || flags.graph || !flags.trace.empty() || !flags.page.empty()) {
    const Profile profile(session, flags.method, arguments, flags.iterations);
    report["profile"] = profile.ByOperator();
    report["layers"] = profile.ByLayer();
    if (flags.graph) report["steps"] = profile.Steps();
    if (!flags.trace.empty()) profile.WriteTrace(flags.trace);
    if (!flags.page.empty())
      WritePage(flags.page, Concat(flags.load.model, ": ", flags.method), report, profile);
  }
  flags.json ? PrintLine(Dump(report)) : PrintTimings(report, flags);
}

}  // namespace mrt::cli
