#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace placement {

// A copy-on-write value: copies share it until one of them writes. It starts empty. A snapshot is a
// tree of these, so that a change copies only the path to what it touches.
template <typename T>
class Cow {
 public:
  Cow() = default;
  explicit Cow(T value) : box_(new Box{.value = std::move(value)}) {}
  Cow(const Cow& other) : box_(other.box_) {
    if (box_ != nullptr) box_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Cow(Cow&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Cow& operator=(Cow other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Cow() {
    if (box_ != nullptr && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) Destroy();
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }
  [[nodiscard]] const T* get() const { return box_ == nullptr ? nullptr : &box_->value; }

  // The value, or a default one if there is none.
  [[nodiscard]] const T& OrDefault() const {
    static const T kDefault{};
    return box_ == nullptr ? kDefault : box_->value;
  }

  // The value for writing: made if there is none, and copied first if it is shared.
  T& Write() {
    if (box_ == nullptr || box_->owners.load(std::memory_order_acquire) != 1) Unshare();
    return box_->value;
  }

 private:
  struct Box {
    std::atomic<std::uint32_t> owners = 1;
    T value{};
  };

  [[gnu::noinline]] void Destroy() { delete box_; }
  [[gnu::noinline]] void Unshare() {
    Cow own;
    own.box_ = box_ == nullptr ? new Box{} : new Box{.value = box_->value};
    std::swap(box_, own.box_);
  }

  Box* box_ = nullptr;
};

// A copy-on-write array, stored in chunks of kChunk elements. Copying the array copies only the
// list of chunks, and a write copies at most one chunk.
template <typename T, std::size_t kChunk>
class CowVector {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  const T& operator[](std::size_t index) const {
    return (*(index < kChunk ? first_ : rest_[index / kChunk - 1]))[index % kChunk];
  }

  // Grows to hold `index` if need be.
  T& Write(std::size_t index) {
    if (size_ == 0) first_.Write();
    while (rest_.size() < index / kChunk) rest_.emplace_back().Write();
    if (index >= size_) size_ = index + 1;
    return (index < kChunk ? first_ : rest_[index / kChunk - 1]).Write()[index % kChunk];
  }

 private:
  using Chunk = std::array<T, kChunk>;

  Cow<Chunk> first_;  // Apart, so that a short array is one pointer away.
  std::vector<Cow<Chunk>> rest_;
  std::size_t size_ = 0;
};

}  // namespace placement
