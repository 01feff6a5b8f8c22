#include "src/frontends/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>
#include <utility>

#include "src/frontends/cli/command.hpp"

namespace placement::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1b[K";

// A signal handler can reach nothing else.
std::atomic<bool> interrupted = false;
std::atomic<bool> line_drawn = false;

void EraseLine() {
  if (line_drawn.exchange(false))
    std::ignore = write(STDERR_FILENO, kEraseLine.data(), kEraseLine.size());
}

void HandleSignalsWith(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void NoteInterrupt(int /*signal*/) { interrupted = true; }

void ExitOnInterrupt(int /*signal*/) {
  EraseLine();
  _exit(kInterrupted);
}

}  // namespace

Progress::Progress(std::string label, OnInterrupt on_interrupt)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_draw_(std::chrono::steady_clock::now() + 300ms) {
  HandleSignalsWith(on_interrupt == OnInterrupt::kExit ? ExitOnInterrupt : NoteInterrupt);
}

Progress::~Progress() {
  EraseLine();
  HandleSignalsWith(SIG_DFL);
}

bool Progress::Update(std::size_t done, std::size_t total) {
  if (on_terminal_ && std::chrono::steady_clock::now() >= next_draw_) {
    next_draw_ = std::chrono::steady_clock::now() + 100ms;
    line_drawn = true;
    fmt::print(stderr, "{}{}: {}{}", kEraseLine, label_, done,
               total == 0 ? "" : fmt::format(" of {} ({}%)", total, 100 * done / total));
  }
  return !interrupted;
}

}  // namespace placement::cli
