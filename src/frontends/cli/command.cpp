#include "src/frontends/cli/command.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "placement/text.hpp"

namespace placement::cli {
namespace {

[[noreturn]] void FailToWrite() {
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace

void Tell(std::string_view label, std::string_view text) {
  fmt::print(stderr, "{}: {}\n", label, io::Printable(text));
}

void TellAll(std::string_view label, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) Tell(label, text);
}

int Refuse(const Status& status) {
  Tell("error", status.ToString());
  return status.code() == Status::Code::kCancelled ? kInterrupted : kBadInput;
}

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) FailToWrite();
}

void FlushOutput() {
  if (std::fflush(stdout) != 0) FailToWrite();
}

}  // namespace placement::cli
