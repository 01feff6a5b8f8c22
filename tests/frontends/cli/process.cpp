#include "tests/frontends/cli/process.hpp"

#include <fmt/format.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

pid_t Start(const TempFolder& folder, const std::string& err, const std::string& arguments) {
  std::string shell = "sh";
  std::string flag = "-c";
  std::string command = fmt::format("cd '{}' && exec '{}' >out 2>{} {}", folder.path(),
                                    PLACEMENT_BINARY, err, arguments);
  const std::array<char*, 4> argv = {shell.data(), flag.data(), command.data(), nullptr};
  pid_t child = 0;
  REQUIRE(posix_spawnp(&child, "sh", nullptr, nullptr, argv.data(), environ) == 0);
  return child;
}

int Await(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  REQUIRE(WIFEXITED(status));
  return WEXITSTATUS(status);
}

}  // namespace

Exit RunIn(const TempFolder& folder, const std::string& arguments) {
  const int status = Await(Start(folder, "err", arguments));
  return {status, folder.Read("out"), folder.Read("err")};
}

Exit InterruptIn(const TempFolder& folder, const std::string& arguments, const std::string& sign) {
  int screen = 0;
  int terminal = 0;
  REQUIRE(openpty(&screen, &terminal, nullptr, nullptr, nullptr) == 0);
  const pid_t child = Start(folder, ttyname(terminal), arguments);
  close(terminal);
  std::string shown;
  bool sent = false;
  std::array<char, 256> buffer{};
  for (ssize_t size = 0; (size = read(screen, buffer.data(), buffer.size())) > 0;) {
    shown.append(buffer.data(), static_cast<std::size_t>(size));
    if (!sent && shown.find(sign) != std::string::npos) sent = kill(child, SIGINT) == 0;
  }
  close(screen);
  const int status = Await(child);
  return {status, folder.Read("out"), shown};
}

}  // namespace placement::testing
