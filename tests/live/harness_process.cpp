#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>
#include <system_error>

#include "tests/live/harness.hpp"

namespace placement::testing {

Process::Process(std::vector<std::string> command, std::string output,
                 std::vector<std::string> environment)
    : output_(std::move(output)) {
  command.insert(command.begin(), environment.begin(), environment.end());
  command.insert(command.begin(), "/usr/bin/env");
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  // Unlike posix_spawn, fork lets the child ask to die with a test that crashes.
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(open(output_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  execv(words[0], words.data());
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

void Process::Signal(int signal) {
  if (running()) kill(id_, signal);
}

bool Process::running() {
  Reap(WNOHANG);
  return !status_;
}

int Process::Wait() {
  while (!status_) Reap(0);
  return *status_;
}

void Process::Reap(int flags) {
  int status = 0;
  if (status_ || waitpid(id_, &status, flags) != id_) return;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string Process::output() const {
  std::ifstream file(output_, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace placement::testing
