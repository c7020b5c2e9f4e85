#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cc/base/text.h"
#include "mrt.h"
#include "tools/mrt/files.h"
#include "tools/mrt/flags.h"
#include "tools/mrt/results.h"

namespace mrt::cli {
namespace {

enum ExitStatus : uint8_t { kDone, kRefused, kWrongUsage };

constexpr const char* kSourceHelp = "Use the file's TorchScript source, not its bytecode";

// A flag that may be given many times, each with NAME=VALUE.
void AddPairs(CLI::App& command, const char* flag, std::vector<std::string>& pairs,
              const char* help) {
  command.add_option(flag, pairs, help)
      ->allow_extra_args(false)
      ->check([](const std::string& pair) {
        return pair.find('=') == std::string::npos ? "lacks its =" : "";
      });
}

void AddLoadFlags(CLI::App& command, LoadFlags& flags) {
  command
      .add_option("MODEL,--model", flags.model,
                  "A .pt2, .ptl, .ff, .pt, .mge or .mrt model, whatever its extension")
      ->required();
  command.add_flag("--source", flags.source, kSourceHelp);
  command.add_flag("--eval", flags.eval, "As after eval(): no dropout, and running statistics");
  command
      .add_option("--keep-attribute", flags.kept_attributes,
                  "Let apps set this attribute without compiling again")
      ->allow_extra_args(false);
  command.add_option("--limit", flags.limits, "Set one, as NAME=NUMBER")
      ->delimiter('=')
      ->allow_extra_args(false)
      ->check(
          CLI::IsMember(std::vector<std::string>(std::begin(kLimitNames), std::end(kLimitNames)))
              .application_index(0));
  command.add_flag("--verify-checksums", flags.verify_checksums,
                   "Read all weights, and refuse damaged ones");
  command
      .add_option("--check-operators", flags.operator_check,
                  "Where a missing operator fails the load")
      ->check(CLI::IsMember({"forward", "everything", "when-reached"}))
      ->capture_default_str();
  command
      .add_option("--disable-pass", flags.disabled_passes, "Switch these optimisations off, or all")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void AddPictureFlags(CLI::App& command, PictureFlags& flags) {
  const char* group = "Pictures (become float32 [1, 3, height, width], from 0 to 1)";
  command.add_option("--resize", flags.resize, "Scale to WIDTHxHEIGHT, or the shorter side to N")
      ->group(group);
  command.add_option("--crop", flags.crop, "Then keep the central WIDTHxHEIGHT, or NxN")
      ->group(group);
  command.add_option("--mean", flags.mean, "Subtract this, or R,G,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(group);
  command.add_option("--std", flags.deviation, "Then divide by this, or R,G,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(group);
  command.add_flag("--gray", flags.gray, "One channel, not three")->group(group);
}

void AddCallFlags(CLI::App& command, CallFlags& flags) {
  AddLoadFlags(command, flags.load);
  command.allow_extras()->footer(
      "Each further word is an argument: a JSON literal, or a .pt, .npy, .npz, JSON, PNG, JPEG,\n"
      "BMP or WAV file. NAME=FILE gives one by its name, and the file - is standard input.");
  CLI::Option* file = command.add_option("--inputs", flags.inputs_file,
                                         "All arguments, as torch.save of their tuple or as .npz");
  command
      .add_option("--bundled-input,--use_bundled_input", flags.bundled_input,
                  "Use this one of the model's own inputs, from 0")
      ->excludes(file);
  command.add_option("--method", flags.method, "The method to call")->capture_default_str();
  command.add_option("--threads", flags.threads, "By default, one for each fast core")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--timeout", flags.load.timeout,
                  "Stop the load, or a call, after this many seconds")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--seed", flags.seed, "For random operators");
  command.add_flag("--half-precision", flags.load.half_precision,
                   "Compute in 16-bit floats, on ARMv8.2 and later");
  AddPictureFlags(command, flags.picture);
}

// As a declared positional, a literal would have its brackets and commas taken apart.
void TakeInputs(const CLI::App& command, CallFlags& flags) {
  bool literal = false;
  for (const std::string& word : command.remaining()) {
    if (word == "--" && !std::exchange(literal, true)) continue;
    if (word.starts_with("--") && !literal) throw CLI::ExtrasError({word});
    flags.inputs.push_back(word);
  }
  if (!flags.inputs.empty() && (!flags.inputs_file.empty() || flags.bundled_input >= 0)) {
    throw CLI::ExcludesError("An argument", "--inputs and --bundled-input");
  }
}

// For each flag that writes a file, before any work is done.
void ProtectFiles(const char* flag, const std::string& output,
                  const std::vector<std::string>& inputs) {
  if (output.empty()) return;
  for (const std::string& input : inputs) {
    if (WouldReplace(output, input))
      throw CLI::ValidationError(
          flag, Printable(Concat("would overwrite the input ", input, "; choose another name")));
  }
  CleanUpOnSignals(output);
}

// Which part of a word is a file depends on the model's parameters, so every choice is listed.
std::vector<std::string> FilesRead(const CallFlags& flags, const std::string& labels = "") {
  std::vector<std::string> paths = {flags.load.model, flags.inputs_file, labels};
  for (const std::string& word : flags.inputs) {
    for (size_t start = 0; start < word.size(); ++start) {
      if (start == 0 || word[start - 1] == '=') paths.push_back(word.substr(start));
    }
  }
  return paths;
}

void AddRun(CLI::App& app, RunFlags& flags) {
  CLI::App& run = *app.add_subcommand("run", "Call a method and show its result");
  run.callback([&] {
    TakeInputs(run, flags);
    ProtectFiles("--output", flags.output, FilesRead(flags, flags.labels));
    Run(flags);
  });
  AddCallFlags(run, flags);
  run.add_option("--output", flags.output,
                 "Save the result, as .pt, .npy or .json, in place of showing it")
      ->check([](const std::string& name) {
        return NamesForeignFormat(name) ? "a result is saved as .pt, .npy or .json" : "";
      });
  run.add_option("--top", flags.top, "Show a classifier's best N classes")
      ->check(CLI::Range(1, INT_MAX));
  run.add_option("--labels", flags.labels, "Name the classes from a text file, one on each line");
}

void AddBench(CLI::App& app, BenchFlags& flags) {
  CLI::App& bench = *app.add_subcommand("bench", "Time the load and the calls");
  bench.callback([&] {
    TakeInputs(bench, flags);
    ProtectFiles("--trace", flags.trace, FilesRead(flags));
    ProtectFiles("--report", flags.page, FilesRead(flags));
    Bench(flags);
  });
  AddCallFlags(bench, flags);
  bench.add_option("--warmup", flags.warmup, "Untimed calls after the first")
      ->check(CLI::Range(0, INT_MAX))
      ->capture_default_str();
  bench.add_option("--iter", flags.iterations, "Timed calls")
      ->check(CLI::Range(1, 100'000'000))
      ->capture_default_str();
  bench.add_flag("--profile", flags.profile, "Also give the time by operator and by layer");
  bench.add_flag("--graph", flags.graph, "Also list each step, with its layer, shapes and time");
  bench.add_option("--trace", flags.trace, "Write the operators' times as a Chrome trace");
  bench.add_option("--report", flags.page, "Write times and memory as charts, in one HTML file");
  bench.add_flag("--json", flags.json, "Print one JSON object");

  const char* group = "As in speed_benchmark_torch";
  SyntheticInputFlags& synthetic = flags.synthetic;
  bench.add_option("--input_dims", synthetic.dims, "Inputs of ones, such as 1,3,224,224;1,10")
      ->group(group);
  bench.add_option("--input_type", synthetic.types, "float, uint8_t or int64, for each")
      ->group(group);
  bench
      .add_option("--input_memory_format", synthetic.memory_formats,
                  "contiguous_format or channels_last, for each")
      ->group(group);
  bench.add_option("--pytext_len", synthetic.text_length, "Append this length as an int64 tensor")
      ->group(group);
  bench.add_flag("--no_inputs", synthetic.none, "Call with no arguments")->group(group);
  bench.add_flag("--print_output", flags.print_output, "Show the result first")->group(group);
  bench.add_flag("--report_pep", flags.report_pep, "Print a PyTorchObserver line for each call")
      ->group(group);
  bench.add_flag("--use_caching_allocator", "Has no effect: memory is always reused")->group(group);
  bench.add_flag("--vulkan", flags.vulkan, "Is refused: mrt runs on the CPU")->group(group);
}

void AddCompare(CLI::App& app, CompareFlags& flags) {
  CLI::App& compare =
      *app.add_subcommand("compare", "Run two files of one network, and give each layer's error");
  compare.callback([&] {
    TakeInputs(compare, flags);
    Compare(flags);
  });
  AddCallFlags(compare, flags);
  compare.add_option("OTHER", flags.candidate, "The model to compare with the first")->required();
  compare.add_option("--tolerance", flags.tolerance, "The relative error above which they diverge")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  compare.add_flag("--json", flags.json, "Print one JSON object");
}

void AddInfo(CLI::App& app, InfoFlags& flags) {
  CLI::App& info =
      *app.add_subcommand("info", "Describe a model file")->callback([&] { Info(flags); });
  AddLoadFlags(info, flags.load);
  CLI::Option* json = info.add_flag("--json", flags.json, "Print one JSON object");
  info.add_option("--graph", flags.graph, "Print this method as it runs, after optimisation")
      ->excludes(json);
}

void AddOps(CLI::App& app, OpsFlags& flags) {
  CLI::App& ops = *app.add_subcommand("ops", "List the operators that models use")->callback([&] {
    ProtectFiles("--output", flags.output, flags.models);
    Ops(flags);
  });
  ops.add_option("MODEL,--model", flags.models, "Model files")->required();
  ops.add_option("--output", flags.output, "Also write them all as a sorted YAML list");
  ops.add_flag("--source", flags.source, kSourceHelp);
}

void AddConvert(CLI::App& app, ConvertFlags& flags) {
  CLI::App& convert = *app.add_subcommand("convert", "Write a model as a .mrt or a .mge file");
  convert.callback([&] {
    ProtectFiles("--output", flags.output, {flags.load.model, flags.inputs_file});
    Convert(flags);
  });
  AddLoadFlags(convert, flags.load);
  convert.add_option("--output", flags.output, "The file to write; its extension names the format")
      ->required()
      ->check([](const std::string& name) {
        const std::string extension = ExtensionOf(name);
        return extension == ".mrt" || extension == ".mge" ? "" : "must end in .mrt or .mge";
      });
  convert.add_option("--inputs", flags.inputs_file,
                     "For .mge: example arguments, as torch.save of their tuple");
  std::vector<std::string> details(std::begin(kDetailNames), std::end(kDetailNames));
  details.emplace_back("all");
  convert.add_option("--strip", flags.stripped, "Leave these out")
      ->check(CLI::IsMember(details))
      ->delimiter(',')
      ->allow_extra_args(false);
  convert.add_option("--weights", flags.weights, "Round the weights of layers to this type")
      ->check(CLI::IsMember(
          std::vector<std::string>(std::begin(kWeightNames), std::end(kWeightNames))));
  convert
      .add_option("--keep-layers", flags.kept_layers, "Do not round the modules that match PATTERN")
      ->allow_extra_args(false);
  convert.add_flag("--prefer-size", flags.prefer_size,
                   "Never store a weight both packed and plain");
  AddPairs(convert, "--metadata", flags.metadata, "Store KEY=VALUE");
  AddPairs(convert, "--output-alias", flags.output_aliases, "For .mge: add the name ALIAS=OUTPUT");
  convert.add_flag("--json", flags.json, "Print the report as one JSON object");
}

int Main(int argc, char** argv) {
  // `bazel run` starts a program elsewhere, but its user means paths from where they stand.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY"))
    std::filesystem::current_path(folder);

  CLI::App app("Runs torch.export, PyTorch Mobile, TorchScript and MegEngine models.", "mrt");
  app.set_version_flag("--version", mrt_version());
  app.require_subcommand(1);
  RunFlags run;
  BenchFlags bench;
  CompareFlags compare;
  InfoFlags info;
  OpsFlags ops;
  ConvertFlags convert;
  AddRun(app, run);
  AddBench(app, bench);
  AddCompare(app, compare);
  AddInfo(app, info);
  AddOps(app, ops);
  AddConvert(app, convert);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongUsage;
  }
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return kDone;
}

}  // namespace
}  // namespace mrt::cli

int main(int argc, char** argv) {
  try {
    return mrt::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mrt: %s\n", mrt::Printable(error.what()).c_str());
    return mrt::cli::kRefused;
  }
}
