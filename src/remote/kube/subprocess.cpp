#include "src/remote/kube/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <set>
#include <string_view>

#include "src/remote/kube/descriptor.hpp"

namespace placement::kube {
namespace {

constexpr std::size_t kMaxOutputBytes = std::size_t{1} << 20;

std::vector<char*> MergedEnvironment(std::vector<std::string>& overrides) {
  std::vector<char*> entries;
  std::set<std::string_view> names;
  const auto add = [&](char* entry) {
    const std::string_view text = entry;
    if (names.insert(text.substr(0, text.find('='))).second) entries.push_back(entry);
  };
  for (std::size_t i = overrides.size(); i > 0; --i) add(overrides[i - 1].data());
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  entries.push_back(nullptr);
  return entries;
}

// In a process group of its own, so that its children can be ended with it. Returns an errno.
int SpawnInGroup(std::vector<std::string>& command, std::vector<std::string>& environment,
                 int output, pid_t& child) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const std::vector<char*> entries = MergedEnvironment(environment);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);  // libcurl's sockets.
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error =
      posix_spawnp(&child, words[0], &files, &attributes, words.data(), entries.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// Waits up to `milliseconds` for output, and appends all that there is.
void DrainPipe(const Descriptor& pipe, int milliseconds, std::string& output) {
  std::array<char, 4096> buffer{};
  pollfd watched{.fd = pipe.get(), .events = POLLIN};
  while (output.size() <= kMaxOutputBytes && poll(&watched, 1, milliseconds) > 0) {
    const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
    if (size <= 0) return;
    output.append(buffer.data(), static_cast<std::size_t>(size));
    milliseconds = 0;
  }
}

}  // namespace

Result<std::string> OutputOfProgram(std::vector<std::string> command,
                                    std::vector<std::string> environment,
                                    std::chrono::milliseconds timeout,
                                    const std::stop_token& stop) {
  const auto failed = [](std::string why) {
    return Status::Of(Status::Code::kFailed, std::move(why));
  };
  const auto not_run = [](int error) {
    return Status::Of(error == ENOENT ? Status::Code::kNotImplemented : Status::Code::kFailed,
                      "cannot be run: " + std::generic_category().message(error));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return not_run(errno);
  // The program's exit marks the end, not the pipe's: it may leave an agent that holds that open.
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  pid_t child = 0;
  if (const int error = SpawnInGroup(command, environment, writer.get(), child)) {
    return not_run(error);
  }

  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const auto abandon = [&](Status why) {
    kill(-child, SIGKILL);
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return why;
  };
  std::string output;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stop.stop_requested()) return abandon(Status::Of(Status::Code::kCancelled, "cancelled"));
    if (output.size() > kMaxOutputBytes) return abandon(failed("printed more than 1 MiB"));
    if (std::chrono::steady_clock::now() > deadline) {
      return abandon(failed(fmt::format("did not end within {} ms", timeout.count())));
    }
    DrainPipe(reader, 10, output);
  }
  DrainPipe(reader, 0, output);
  if (WIFSIGNALED(status)) return failed(fmt::format("was ended by signal {}", WTERMSIG(status)));
  if (status != 0) return failed(fmt::format("exited with status {}", WEXITSTATUS(status)));
  return output;
}

}  // namespace placement::kube
