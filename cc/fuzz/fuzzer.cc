// fuzzer --target=NAME [libFuzzer's flags] CORPUS
//
// An empty CORPUS folder is filled with the target's seeds. Run it from the root of the checkout.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "cc/fuzz/target.h"

namespace {

using mrt::fuzz::Target;

const Target* target = nullptr;

void Seed(const std::string& folder) {
  int number = 0;
  for (const std::string& seed : target->seeds())
    std::ofstream(mrt::Concat(folder, "/seed", number++), std::ios::binary) << seed;
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// libFuzzer passes over flags that start with two dashes.
int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string> words(*argv + 1, *argv + *argc);
  std::vector<const char*> names;
  for (const Target& candidate : mrt::fuzz::Targets()) {
    names.push_back(candidate.name);
    if (std::ranges::count(words, mrt::Concat("--target=", candidate.name)) > 0)
      target = &candidate;
  }
  if (!target) {
    std::puts(mrt::Join(names, "\n").c_str());
    std::exit(words == std::vector<std::string>{"--list"} ? 0 : 2);
  }
  if (std::filesystem::is_directory(words.back()) && std::filesystem::is_empty(words.back()))
    Seed(words.back());
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (target->shape == Target::kOffsets && size > 0 && random() % 8 != 0) {
    const size_t start = random() % size, length = std::min<size_t>(1 + random() % 8, size - start);
    LLVMFuzzerMutate(data + start, length, length);
    return size;
  }
  const size_t kept = target->shape == Target::kHeaded
                          ? std::string_view(reinterpret_cast<char*>(data), size).find('\n') + 1
                          : 0;
  return kept >= most ? size : kept + LLVMFuzzerMutate(data + kept, size - kept, most - kept);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mrt::fuzz::Run(*target, {reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // extern "C"
