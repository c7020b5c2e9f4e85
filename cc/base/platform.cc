#include "cc/base/platform.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#else
#include <sched.h>
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace mrt {
namespace {

void CheckSystemCall(bool succeeded, const char* action, std::string_view subject) {
  MRT_REQUIRE(succeeded, kIo, "cannot ", action, " ", subject, ": ", std::strerror(errno));
}

class File {
 public:
  File(const std::string& path, int flags, mode_t mode = 0)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  File(const File&) = delete;
  ~File() {
    if (is_open()) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

uint64_t RegularFileSize(int descriptor, std::string_view name) {
  struct stat status;
  CheckSystemCall(fstat(descriptor, &status) == 0, "read", name);
  MRT_REQUIRE(S_ISREG(status.st_mode), kIo, name,
              S_ISDIR(status.st_mode) ? " is a folder, not a file" : " is not a regular file");
  return status.st_size;
}

int64_t WriteAll(const File& file, const std::string& name, FunctionRef<void(ByteSink)> produce) {
  CheckSystemCall(file.is_open(), "write", name);
  int64_t size = 0;
  produce([&](std::string_view bytes) {
    size += std::ssize(bytes);
    while (!bytes.empty()) {
      const ssize_t written = write(file.descriptor(), bytes.data(), bytes.size());
      CheckSystemCall(written >= 0 || errno == EINTR, "write", name);
      bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
  });
  return size;
}

// Only root may give a file away, and some file systems have no modes. The file then stays as
// private as it was made, or at least gives the old group's rights to no other group.
void CopyPermissions(const struct stat& old, const File& file) {
  const bool same_group =
      fchown(file.descriptor(), geteuid() == 0 ? old.st_uid : -1, old.st_gid) == 0;
  fchmod(file.descriptor(), old.st_mode & (same_group ? 0777 : 0707));
}

}  // namespace

Bytes MapFile(const std::string& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);  // Opening a pipe must not wait for its writer.
  CheckSystemCall(file.is_open(), "open", path);
  return MapFileRange(file.descriptor(), 0, RegularFileSize(file.descriptor(), path));
}

Bytes MapFileRange(int descriptor, uint64_t offset, uint64_t size) {
  // Touching a mapped page past the end of the file would raise SIGBUS.
  const uint64_t file_size = RegularFileSize(descriptor, "the descriptor");
  MRT_CHECK(offset <= file_size && size <= file_size - offset, size, " bytes at offset ", offset,
            " do not lie inside the file of ", file_size, " bytes");
  if (size == 0) return {};

  const uint64_t lead = offset % sysconf(_SC_PAGESIZE);
  MRT_REQUIRE(size + lead <= PTRDIFF_MAX, kLimitExceeded, "the file exceeds the address space");
  const auto length = static_cast<size_t>(size + lead);
  void* mapping = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor, offset - lead);
  CheckSystemCall(mapping != MAP_FAILED, "map", "the file");
  return {static_cast<const char*>(mapping) + lead,
          static_cast<size_t>(size),
          {mapping, [length](void* start) { munmap(start, length); }}};
}

int64_t WriteFile(const std::string& path, FunctionRef<void(ByteSink)> produce) {
  struct stat old;
  const bool replacing = stat(path.c_str(), &old) == 0;
  // Renaming over a device, a pipe or a link would replace it instead of writing to it.
  if (replacing && !S_ISREG(old.st_mode)) return WriteAll(File(path, O_WRONLY), path, produce);
  char resolved[PATH_MAX];
  const char* target = realpath(path.c_str(), resolved) ? resolved : path.c_str();

  // The command knows the first of these names, and removes that file on a signal.
  for (int attempt = 0;; ++attempt) {
    const std::string partial = Concat(target, ".partial-", getpid(), "-", attempt);
    const File file(partial, O_WRONLY | O_CREAT | O_EXCL, replacing ? 0600 : 0666);
    if (!file.is_open() && errno == EEXIST) continue;
    try {
      const int64_t size = WriteAll(file, path, produce);
      if (replacing) CopyPermissions(old, file);
      CheckSystemCall(fsync(file.descriptor()) == 0, "write", path);
      CheckSystemCall(std::rename(partial.c_str(), target) == 0, "replace", path);
      return size;
    } catch (...) {
      unlink(partial.c_str());
      throw;
    }
  }
}

int64_t PhysicalMemoryBytes() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

#ifdef __APPLE__
namespace {

int SystemNumber(const char* name) {
  int number = 0;
  size_t size = sizeof number;
  sysctlbyname(name, &number, &size, nullptr, 0);
  return number;
}

}  // namespace

// Systems before iOS 15, and Intel Macs, have no levels of performance.
int FastCoreCount() {
  const int fast = SystemNumber("hw.perflevel0.physicalcpu");
  return fast > 0 ? fast : std::max(SystemNumber("hw.physicalcpu") / 2, 1);
}

// Apple's systems place threads as they see fit.
int CurrentCore() { return -1; }
void KeepOffCore(pthread_t, int, int) {}

Arm64Features DetectArm64Features() {
  return {.dot_product = SystemNumber("hw.optional.arm.FEAT_DotProd") != 0,
          .half_floats = SystemNumber("hw.optional.arm.FEAT_FP16") != 0,
          .byte_matrices = SystemNumber("hw.optional.arm.FEAT_I8MM") != 0};
}
#else
namespace {

// Zero where the kernel does not tell.
uint64_t NumberOfCore(int core, const char* name) {
  const File file(Concat("/sys/devices/system/cpu/cpu", core, "/", name), O_RDONLY);
  char text[24] = {};
  const bool is_told = file.is_open() && read(file.descriptor(), text, sizeof text - 1) > 0;
  return is_told ? std::strtoull(text, nullptr, 0) : 0;
}

// The kernels of Kryo 485 and Kirin 980 are older than the flag for it.
[[maybe_unused]] bool HidesDotProduct() {
  constexpr int kCores = 8;
  constexpr uint64_t kMakerAndPart = 0xff00fff0, kKryo485Gold = 0x51008040, kKirin980 = 0x4800d400;
  for (int core = 0; core < kCores; ++core) {
    const uint64_t design = NumberOfCore(core, "regs/identification/midr_el1") & kMakerAndPart;
    if (design == kKryo485Gold || design == kKirin980) return true;
  }
  return false;
}

}  // namespace

int FastCoreCount() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  int all = 0, slow = 0;
  uint64_t least = UINT64_MAX, most = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    const uint64_t capacity = NumberOfCore(core, "cpu_capacity");
    ++all;
    slow = capacity < least ? 1 : slow + (capacity == least ? 1 : 0);
    least = std::min(least, capacity);
    most = std::max(most, capacity);
  }
  // On some CPUs even the slowest cluster is of big cores.
  return 3 * least < 2 * most ? all - slow : all;
}

int CurrentCore() { return sched_getcpu(); }

void KeepOffCore(pthread_t thread, int core, int needed) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  CPU_CLR(core, &cores);
  if (CPU_COUNT(&cores) < needed) return;
#ifdef __ANDROID__
  sched_setaffinity(pthread_gettid_np(thread), sizeof cores, &cores);
#else
  pthread_setaffinity_np(thread, sizeof cores, &cores);
#endif
}

Arm64Features DetectArm64Features() {
#ifdef __aarch64__
  constexpr uint64_t kHwcap2I8mm = 1 << 13;  // Headers before Linux 5.6 lack it.
  const bool half_floats = (getauxval(AT_HWCAP) & HWCAP_ASIMDHP) != 0;
  return {.dot_product =
              (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 || (half_floats && HidesDotProduct()),
          .half_floats = half_floats,
          .byte_matrices = (getauxval(AT_HWCAP2) & kHwcap2I8mm) != 0};
#else
  return {};
#endif
}
#endif

void ExpectWrites([[maybe_unused]] void* data, [[maybe_unused]] size_t size) {
#ifdef __linux__
  constexpr int kPopulateWrite = 23;  // Kernels before 5.14 refuse it, which does no harm.
  constexpr size_t kLeast = 64 << 10;
  const size_t lead = reinterpret_cast<uintptr_t>(data) % sysconf(_SC_PAGESIZE);
  if (size >= kLeast) madvise(static_cast<char*>(data) - lead, lead + size, kPopulateWrite);
#endif
}

}  // namespace mrt
