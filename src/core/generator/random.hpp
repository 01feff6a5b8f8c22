#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

namespace placement::generator {

// Random numbers that depend on the seed alone, which the standard distributions do not promise.
// The generator is SplitMix64. Draw once in a call's arguments: their order is up to the compiler.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t Bits() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // REQUIRES: 0 <= low <= high. Both ends are included.
  template <typename Integer>
  Integer Between(Integer low, Integer high) {
    return low + static_cast<Integer>(Bits() % (static_cast<std::uint64_t>(high - low) + 1));
  }

  bool Percent(int chance) { return Between(0, 99) < chance; }

  // REQUIRES: `choices` is not empty.
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return std::data(choices)[Index(choices.size())];
  }
  template <typename T>
  const T& OneOf(const std::vector<T>& choices) {
    return choices[Index(choices.size())];
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[Index(left)]);
    }
  }

 private:
  std::size_t Index(std::size_t size) { return Between<std::size_t>(0, size - 1); }

  std::uint64_t state_;
};

}  // namespace placement::generator
