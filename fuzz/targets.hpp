#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

// Each target takes any bytes, and throws or crashes only if the code under it is at fault.
namespace placement::fuzz {

void FuzzQuantity(std::string_view input);
void FuzzSelector(std::string_view input);
void FuzzCel(std::string_view input);
void FuzzYaml(std::string_view input);
void FuzzDecoders(std::string_view input);
void FuzzWatch(std::string_view input);

inline void Require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error("does not hold: " + std::string(claim));
}

inline void RequireSame(std::string_view left, std::string_view right, std::string_view claim) {
  if (left == right) return;
  Require(false, std::string(claim).append("\n  ").append(left).append("\n  ").append(right));
}

}  // namespace placement::fuzz
