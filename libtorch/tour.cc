// Builds against LibTorch as well as against these headers, and must print the same: tour.txt.
#include <torch/csrc/jit/mobile/import.h>
#include <torch/script.h>

#include <fstream>
#include <iostream>
#include <thread>

namespace {

template <typename T>
void Show(const char* label, const T& value) {
  std::cout << label << ": " << value << "\n";
}

// Rounded, since kernels may differ in their last bits.
void Show(const char* label, const at::Tensor& tensor) {
  std::cout << label << ": " << tensor.scalar_type() << tensor.sizes() << tensor.strides();
  const at::Tensor rounded = (tensor.to(torch::kFloat64) * 100).round().contiguous() + 0.0;
  for (int64_t i = 0; i < rounded.numel(); ++i)
    std::cout << " " << rounded.data_ptr<double>()[i] / 100;
  std::cout << "\n";
}

template <typename Action>
void ShowFailure(const char* label, Action action) {
  try {
    action();
    Show(label, "succeeds");
  } catch (const c10::Error&) {
    Show(label, "throws c10::Error");
  }
}

void Tensors() {
  float pixels[] = {1, 2, 3, 4, 5, 6};
  const at::Tensor grid = torch::from_blob(pixels, {2, 3}, at::kFloat);
  Show("permute", grid.permute({1, 0}));
  Show("is_contiguous", grid.permute({1, 0}).is_contiguous());
  Show("view", grid.view({1, -1}).squeeze());
  Show("softmax", torch::softmax(grid, 1));
  Show("arithmetic", (1 - torch::exp(grid / 4) * 2).clamp(-5, 0));
  Show("argmax", grid.argmax(1));
  Show("topk", std::get<1>(grid.flatten().topk(2)));
  Show("max", std::get<0>(grid.max(0)));
  Show("sum", grid.sum(1, true).cpu());
  Show("slice", grid.slice(1, 1).unsqueeze(0).clone());
  Show("cat", torch::cat({grid, torch::ones({1, 3})}).to(torch::kLong));
  Show("tensor", torch::tensor({1, 2}) > 1);
  Show("item", grid[1][2].item<float>());
  grid[0][1] = 7;
  grid.select(1, 2).mul_(2);
  Show("written", c10::ArrayRef<float>(pixels));
  Show("accessor", grid.accessor<float, 2>()[1][2]);
  Show("strides", torch::from_blob(pixels, {2}, {3}));
  bool is_deleted = false;
  torch::from_blob(pixels, {6}, [&](void*) { is_deleted = true; });
  Show("deleter", is_deleted);
  ShowFailure("another dtype", [&] { grid.data_ptr<int64_t>(); });
  ShowFailure("another size", [&] { grid.view({7}); });
}

void Values(torch::jit::mobile::Module& module) {
  const auto echo = [&](const at::IValue& value) { return module.run_method("echo", value); };
  Show("int", echo(3).toInt());
  Show("double", echo(0.5).toDouble());
  Show("bool", echo(true).toBool());
  Show("none", echo(at::IValue()).isNone());
  Show("string", echo("text").toString()->string());
  Show("tuple", echo(c10::ivalue::Tuple::create(1, "two")).toTuple()->elements()[1].toStringRef());
  Show("list", echo(c10::List<int64_t>({4, 5})).toList().get(1).toInt());
  const std::vector<at::Tensor> tensors = {torch::zeros({2}), torch::full({1}, 3)};
  const at::IValue listed = echo(at::TensorList(tensors));
  Show("isTensorList", listed.isTensorList());
  Show("tensors", listed.toTensorList().get(1));
  c10::Dict<std::string, double> dict;
  dict.insert("b", 1.5);
  dict.insert("a", 2);
  for (const auto& entry : echo(dict).toGenericDict())
    Show(entry.key().toStringRef().c_str(), entry.value().toDouble());
  Show("contains", echo(dict).toGenericDict().contains("c"));
  Show("printed", echo(std::make_tuple(1, 2.5, "x")));
  ShowFailure("another kind", [&] { echo(1).toTensor(); });
}

void Lite(const std::string& folder) {
  torch::jit::ExtraFilesMap files = {{"model_name", ""}, {"absent", "as before"}};
  torch::jit::mobile::Module module;
  module = torch::jit::_load_for_mobile(folder + "/stateless.ptl", c10::nullopt, files);
  Show("extra file", files["model_name"]);
  Show("absent file", files["absent"]);
  Show("find_method", module.find_method("absent").has_value());
  ShowFailure("get_method", [&] { module.get_method("absent"); });
  ShowFailure("no file", [&] { torch::jit::_load_for_mobile(folder + "/absent.ptl"); });
  Values(module);

  std::ifstream stream(folder + "/convnet.ptl", std::ios::binary);
  module = torch::jit::_load_for_mobile(stream);
  const at::Tensor picture = torch::arange(192, at::kFloat).view({1, 3, 8, 8}).sin();
  at::Tensor results[2];
  std::thread other([&] {
    const c10::InferenceMode guard;
    results[0] = module.forward({picture}).toTensor();
  });
  results[1] = module.get_method("forward")({picture}).toTensor();
  other.join();
  Show("from a stream", results[0]);
  Show("side by side", results[0].equal(results[1]));
}

void Full(const std::string& folder) {
  torch::jit::script::Module module = torch::jit::load(folder + "/settings.pt");
  Show("is_training", module.is_training());
  module.setattr("name", "loud");
  module.eval();
  Show("after eval", module.is_training());
  Show("attr", module.attr("name").toStringRef());
  Show("hasattr", module.hasattr("absent"));
  Show("eval", module.forward({torch::tensor({1.0, 2.0})}).toTensor());
}

}  // namespace

int main(int argc, char** argv) {
  const c10::InferenceMode guard;
  const std::string folder = argc > 1 ? argv[1] : ".";
  Tensors();
  Lite(folder);
  Full(folder);
}
