#include "tools/mrt/page.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "cc/base/platform.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

using Step = Profile::Step;

constexpr const char* kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.4rem; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem; }
dd { margin: 0; font-size: 1.3rem; }
dt, th, small { opacity: .7; font-weight: normal; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; text-align: right; vertical-align: top; white-space: nowrap; }
tr { border-bottom: 1px solid #8883; }
th:first-child, td:first-child { text-align: left; white-space: normal; overflow-wrap: anywhere; }
.bar { width: 25%; }
.bar div { height: 1.2em; background: #3b82c4; }
.chart { display: flex; height: 10rem; border-block: 1px solid #8886; }
.chart div { flex: 1; display: flex; align-items: end; }
.chart div:hover { background: #8884; }
.chart i { flex: 1; background: #3b82c4; }
.axis { display: flex; justify-content: space-between; }
</style>
)";

// For any text from a model or a path, in an element or in a quoted attribute.
std::string Html(std::string_view text) {
  std::string escaped;
  for (const char letter : Printable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += is_special ? Concat("&#", int{letter}, ";") : std::string(1, letter);
  }
  return escaped;
}

std::string Percent(double part, double whole) {
  return Fixed(whole > 0 ? 100 * part / whole : 0, 1) + "%";
}

std::string Summary(const Json& timings) {
  const auto figure = [&](const char* label, const char* key, double unit, const char* unit_name) {
    return Concat("<div><dt>", label, "<dd>", Fixed(timings[key].get<double>() / unit, 2), " ",
                  unit_name, "</div>\n");
  };
  return Concat("<dl>\n", figure("Median call", "median_ms", 1, "ms"),
                figure("Load", "load_ms", 1, "ms"), figure("First call", "first_run_ms", 1, "ms"),
                figure("Peak of tensors", "peak_tensor_bytes", 1e6, "MB"),
                figure("Peak resident", "peak_rss_bytes", 1e6, "MB"), "</dl>\n");
}

struct TimeRow {
  std::string html;
  std::string number;
  double ms;
};

// The slowest row comes first.
std::string TimeTable(const char* heading, const char* number_heading,
                      const std::vector<TimeRow>& rows, double total_ms) {
  std::string html = Concat("<h2>", heading, "</h2>\n<table>\n<tr><th>Operator<th>", number_heading,
                            "<th>ms<th>Share<th>\n");
  for (const TimeRow& row : rows) {
    html += Concat("<tr><td>", row.html, "<td>", row.number, "<td>", Fixed(row.ms, 3), "<td>",
                   Percent(row.ms, total_ms),
                   "<td class=bar><div style=\"width:", Percent(row.ms, rows[0].ms), "\"></div>\n");
  }
  return html + "</table>\n";
}

std::vector<TimeRow> OperatorRows(const Profile& profile) {
  std::vector<TimeRow> rows;
  for (const Json& entry : profile.ByOperator())
    rows.push_back(
        {Html(entry["operator"].get<std::string>()), entry["count"].dump(), entry["ms"]});
  return rows;
}

std::vector<TimeRow> SlowestStepRows(std::span<const Step> steps) {
  constexpr size_t kMostRows = 50;
  std::vector<size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](size_t i) { return steps[i].ms(); });
  order.resize(std::min(order.size(), kMostRows));
  std::vector<TimeRow> rows;
  rows.reserve(order.size());
  for (const size_t i : order) {
    rows.push_back({Concat(Html(steps[i].name), " <small>", Html(steps[i].arguments), "</small>"),
                    Concat(i + 1), steps[i].ms()});
  }
  return rows;
}

// A column for each step, or for the highest of each run of steps if there are too many.
std::string StepChart(const char* heading, const char* unit, std::span<const Step> steps,
                      double (Step::*height)() const) {
  constexpr size_t kMostColumns = 300;
  if (steps.empty()) return "";
  const size_t run = (steps.size() + kMostColumns - 1) / kMostColumns;
  const double top = (*std::ranges::max_element(steps, {}, height).*height)();
  std::string html = Concat("<h2>", heading, "</h2>\n<small>", Fixed(top, 3), " ", unit,
                            "</small>\n<div class=chart>\n");
  for (size_t first = 0; first < steps.size(); first += run) {
    const std::span<const Step> column = steps.subspan(first, std::min(run, steps.size() - first));
    const Step& step = *std::ranges::max_element(column, {}, height);
    const std::string tip =
        Concat("Step ", &step - steps.data() + 1, ": ", Fixed((step.*height)(), 3), " ", unit, "\n",
               step.name, "\n", step.arguments);
    html += Concat("<div title=\"", Html(tip),
                   "\"><i style=\"height:", Percent((step.*height)(), top), "\"></i></div>\n");
  }
  return Concat(html, "</div>\n<small class=axis><span>Step 1</span><span>",
                run > 1 ? Concat("Each column is the highest of ", run, " steps") : "",
                "</span><span>", steps.size(), "</span></small>\n");
}

}  // namespace

void WritePage(const std::string& path, const std::string& title, const Json& timings,
               const Profile& profile) {
  const std::vector<TimeRow> operators = OperatorRows(profile);
  double total_ms = 0;
  for (const TimeRow& row : operators) total_ms += row.ms;
  const std::string page =
      Concat(kPageHead, "<title>", Html(title), "</title>\n<h1>", Html(title), "</h1>\n",
             Summary(timings), TimeTable("Time by operator", "Count", operators, total_ms),
             StepChart("Time of each step", "ms", profile.steps(), &Step::ms),
             StepChart("Live tensors after each step", "MB", profile.steps(), &Step::megabytes),
             TimeTable("The slowest steps", "Step", SlowestStepRows(profile.steps()), total_ms));
  WriteFile(path, [&](ByteSink write) { write(page); });
}

}  // namespace mrt::cli
