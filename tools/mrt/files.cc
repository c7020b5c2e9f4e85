#include "tools/mrt/files.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>

#include "cc/base/platform.h"

namespace mrt::cli {
namespace {

namespace fs = std::filesystem;

fs::path PathOf(const std::string& input) { return input == "-" ? "/dev/stdin" : input; }

fs::file_status StatusOf(const fs::path& path) {
  std::error_code unreadable;
  return fs::status(path, unreadable);
}

std::string ReadToEnd(std::FILE* stream, const std::string& name) {
  MRT_REQUIRE(stream, kIo, "cannot open ", name, ": ", std::strerror(errno));
  const int64_t limit = PhysicalMemoryBytes() / 4;  // Growing takes up to three times the size.
  std::string bytes;
  char buffer[1 << 16];
  while (const size_t size = std::fread(buffer, 1, sizeof buffer, stream)) {
    MRT_REQUIRE(std::ssize(bytes) < limit, kLimitExceeded, name, " has over ", limit, " bytes");
    bytes.append(buffer, size);
  }
  MRT_REQUIRE(std::ferror(stream) == 0, kIo, "cannot read ", name, ": ", std::strerror(errno));
  return bytes;
}

Bytes ReadPipe(const std::string& path) {
  if (path == "-") return Bytes::CopyOf(ReadToEnd(stdin, "standard input"));
  const std::unique_ptr<std::FILE, Releaser<std::fclose>> pipe(std::fopen(path.c_str(), "rb"));
  return Bytes::CopyOf(ReadToEnd(pipe.get(), path));
}

struct PartialFile {
  std::string path;
  const PartialFile* next;
};
const PartialFile* partial_files;

void RemovePartialFiles(int signal) {
  for (const PartialFile* file = partial_files; file; file = file->next) unlink(file->path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

Bytes ReadBytes(const std::string& path) {
  if (path != "-" && !fs::is_fifo(StatusOf(path))) return MapFile(path);
  static std::map<std::string, Bytes> pipes;
  if (!pipes.contains(path)) pipes.emplace(path, ReadPipe(path));
  return pipes[path];
}

Source OpenSource(const std::string& path) {
  auto* bytes = new Bytes(ReadBytes(path));
  const auto release = [](void* owner) { delete static_cast<Bytes*>(owner); };
  mrt_source* source;
  Check(mrt_source_borrow_memory(bytes->data(), bytes->size(), release, bytes, &source));
  return Source(source);
}

bool IsFile(const std::string& path) { return fs::exists(StatusOf(path)); }

std::string ExtensionOf(const std::string& path) {
  const std::string name = fs::path(path).filename();
  std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  for (char& letter : extension) letter = std::tolower(static_cast<unsigned char>(letter));
  return extension;
}

bool WouldReplace(const std::string& output, const std::string& input) {
  std::error_code absent;
  return fs::is_regular_file(StatusOf(output)) && fs::equivalent(output, PathOf(input), absent);
}

void CleanUpOnSignals(const std::string& output) {
  // The name that WriteFile tries first. It is never freed: a signal may come during the exit.
  std::error_code absent;
  const fs::path target = fs::canonical(output, absent);
  partial_files = new PartialFile{
      Concat(absent ? output : target.string(), ".partial-", getpid(), "-0"), partial_files};
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU}) {
    // What the parent chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, RemovePartialFiles) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, and says why.
}

}  // namespace mrt::cli
