#include "src/remote/kube/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "src/formats/text/limits.hpp"

namespace placement::kube {

Result<std::string> ReadSmallFile(const std::string& path) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  std::string text;
  std::array<char, 4096> buffer{};
  while (file != nullptr && std::ferror(file.get()) == 0) {
    if (text.size() > io::kMaxObjectBytes) {
      return Status::Invalid("", fmt::format("is larger than {} MiB", io::kMaxObjectBytes >> 20));
    }
    if (std::feof(file.get()) != 0) return text;
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
  }
  return Status::Invalid("", "cannot be read: " + std::generic_category().message(errno));
}

Result<std::string> CleanToken(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (text.empty()) return Status::Invalid("", "holds no token");
  if (std::ranges::any_of(text, [](char letter) { return letter <= ' ' || letter > '~'; })) {
    return Status::Invalid("", "must hold the token alone, as one word in ASCII");
  }
  return std::string(text);
}

io::Value AsMapping(io::Value value) {
  if (value.present() && value.type() != io::Type::kObject) value.Fail("expected an object");
  return value;
}

io::Value AsSequence(io::Value value) {
  if (value.present() && value.type() != io::Type::kArray) value.Fail("expected a list");
  return value;
}

bool AsFlag(io::Value value) {
  if (value.type() > io::Type::kTrue) value.Fail("expected true or false");
  return value.Bool();
}

}  // namespace placement::kube
