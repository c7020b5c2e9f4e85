// A plugin for qemu 7's user mode. It counts the arm64 instructions that the program's last
// mrt_session_call runs, and prints a line for each function: all of them, those on vectors, its
// name.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>
#include <string>

// Debian's qemu comes without its header.
extern "C" {
size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
const void* qemu_plugin_insn_data(const void* instruction);
const char* qemu_plugin_insn_symbol(const void* instruction);
uint64_t qemu_plugin_tb_vaddr(const void* block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translate)(uint64_t, void*));
void qemu_plugin_register_vcpu_tb_exec_cb(void* block, void (*run)(unsigned, void*), int flags,
                                          void* data);
void qemu_plugin_register_vcpu_tb_exec_inline(void* block, int operation, void* counter,
                                              uint64_t step);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*finish)(uint64_t, void*), void* data);
}

namespace {

struct Count {
  uint64_t all = 0;
  uint64_t vector = 0;
};

struct Block {
  std::string function;
  Count size;
  uint64_t runs = 0;
};

std::deque<Block> blocks;
std::map<std::string, uint64_t> entries;  // The first address that ran of each function.
std::map<std::string, Count> last_call;
bool is_in_call = false;

// By the top-level groups of the A64 encoding.
bool IsOnVectors(uint32_t word) {
  const auto bits = [&](int high, int low) { return word >> low & ((2U << (high - low)) - 1); };
  if (bits(28, 25) == 0b0111) return true;  // Arithmetic.
  if (bits(27, 25) != 0b110) return false;  // Not a load or a store of a vector register.
  const uint32_t kind = bits(29, 28), size = bits(31, 30);
  return kind == 0b00 || (kind == 0b10 && size == 0b10) || (kind == 0b11 && bits(23, 23) == 1);
}

void BeginCall(unsigned, void*) {
  for (Block& block : blocks) block.runs = 0;
  is_in_call = true;
}

// The caller releases the result first.
void EndCall(unsigned, void*) {
  if (!is_in_call) return;
  is_in_call = false;
  last_call.clear();
  for (const Block& block : blocks) {
    last_call[block.function].all += block.runs * block.size.all;
    last_call[block.function].vector += block.runs * block.size.vector;
  }
}

void Translate(uint64_t, void* translated) {
  const char* symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(translated, 0));
  Block& block = blocks.emplace_back(symbol && *symbol != 0 ? symbol : "a library");
  block.size.all = qemu_plugin_tb_n_insns(translated);
  for (size_t i = 0; i < block.size.all; ++i) {
    uint32_t word;
    std::memcpy(&word, qemu_plugin_insn_data(qemu_plugin_tb_get_insn(translated, i)), sizeof word);
    block.size.vector += IsOnVectors(word) ? 1 : 0;
  }
  constexpr int kAdd = 0, kNoRegisters = 0;
  qemu_plugin_register_vcpu_tb_exec_inline(translated, kAdd, &block.runs, 1);
  const uint64_t address = qemu_plugin_tb_vaddr(translated);
  if (entries.try_emplace(block.function, address).first->second != address) return;
  if (block.function == "mrt_session_call")
    qemu_plugin_register_vcpu_tb_exec_cb(translated, BeginCall, kNoRegisters, nullptr);
  if (block.function == "mrt_value_release")
    qemu_plugin_register_vcpu_tb_exec_cb(translated, EndCall, kNoRegisters, nullptr);
}

void Print(uint64_t, void*) {
  for (const auto& [function, count] : last_call) {
    if (count.all > 0)
      std::printf("counted %lu %lu %s\n", count.all, count.vector, function.c_str());
  }
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int qemu_plugin_version = 1;

int qemu_plugin_install(uint64_t id, const void*, int, char**) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, Translate);
  qemu_plugin_register_atexit_cb(id, Print, nullptr);
  return 0;
}
}
#pragma GCC visibility pop
