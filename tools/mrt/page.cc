#include "tools/mrt/page.h"

#include <algorithm>
#include <span>

#include "cc/base/platform.h"
#include "tools/mrt/labels.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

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

std::string Extent(double part, double whole) { return Percent(whole > 0 ? part / whole : 0); }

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

std::string WithNote(const std::string& name, const std::string& note) {
  return Concat(Html(name), " <small>", Html(note), "</small>");
}

std::string OperatorCell(const Json& entry) { return Html(entry["operator"].get<std::string>()); }
std::string LayerCell(const Json& entry) { return WithNote(LayerLabel(entry), entry["shapes"]); }
std::string StepCell(const Json& step) { return WithNote(LayerLabel(step), CallText(step)); }

// The slowest row comes first. `number` is the key of the second column.
std::string TimeTable(const char* heading, const char* columns, const Json& rows,
                      std::string (*name_cell)(const Json&), const char* number) {
  constexpr size_t kMostRows = 50;
  const size_t shown = std::min(rows.size(), kMostRows);
  std::string html = Concat("<h2>", heading, "</h2>\n<table>\n<tr><th>", columns,
                            "<th>ms<th>Share<th>GFLOP/s<th>\n");
  for (size_t i = 0; i < shown; ++i) {
    const Json& row = rows[i];
    html += Concat("<tr><td>", name_cell(row), "<td>", row[number].dump(), "<td>",
                   Fixed(row["ms"], 3), "<td>", Percent(row["share"]), "<td>", Rate(row),
                   "<td class=bar><div style=\"width:", Extent(row["ms"], rows[0]["ms"]),
                   "\"></div>\n");
  }
  html += "</table>\n";
  if (shown < rows.size())
    html += Concat("<small>And ", rows.size() - shown, " faster ones</small>\n");
  return html;
}

// A column for each step, or for the highest of each run of steps if there are too many.
std::string StepChart(const char* heading, const Json& steps, const char* key, double unit,
                      const char* unit_name) {
  constexpr size_t kMostColumns = 300;
  if (steps.empty()) return "";
  std::vector<double> heights;
  for (const Json& step : steps) heights.push_back(step[key].get<double>() / unit);
  const size_t run = (steps.size() + kMostColumns - 1) / kMostColumns;
  const double top = std::ranges::max(heights);
  std::string html = Concat("<h2>", heading, "</h2>\n<small>", Fixed(top, 3), " ", unit_name,
                            "</small>\n<div class=chart>\n");
  for (size_t first = 0; first < steps.size(); first += run) {
    const std::span column(&heights[first], std::min(run, steps.size() - first));
    const size_t at = first + (std::ranges::max_element(column) - column.begin());
    const std::string tip = Concat("Step ", at + 1, ": ", Fixed(heights[at], 3), " ", unit_name,
                                   "\n", LayerLabel(steps[at]), "\n", CallText(steps[at]));
    html += Concat("<div title=\"", Html(tip), "\"><i style=\"height:", Extent(heights[at], top),
                   "\"></i></div>\n");
  }
  return Concat(html, "</div>\n<small class=axis><span>Step 1</span><span>",
                run > 1 ? Concat("Each column is the highest of ", run, " steps") : "",
                "</span><span>", steps.size(), "</span></small>\n");
}

}  // namespace

void WritePage(const std::string& path, const std::string& title, const Json& timings,
               const Profile& profile) {
  const Json steps = profile.Steps();
  const std::string page = Concat(
      kPageHead, "<title>", Html(title), "</title>\n<h1>", Html(title), "</h1>\n", Summary(timings),
      TimeTable("Time by operator", "Operator<th>Count", timings["profile"], OperatorCell, "count"),
      StepChart("Time of each step", steps, "ms", 1, "ms"),
      StepChart("Live tensors after each step", steps, "live_bytes", 1e6, "MB"),
      TimeTable("Time by layer", "Layer<th>Steps", timings["layers"], LayerCell, "count"),
      TimeTable("The slowest steps", "Layer<th>Step", SlowestFirst(steps), StepCell, "step"));
  WriteFile(path, [&](ByteSink write) { write(page); });
}

}  // namespace mrt::cli
