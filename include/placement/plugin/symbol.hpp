#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace placement {

namespace detail {
struct SymbolData {
  std::atomic<std::uint32_t> owners;
  std::string text;
};
}  // namespace detail

// An interned string that something else keeps alive. Within one cache and its snapshots, equal
// texts have equal ids. Their order is arbitrary, so it must never show in a decision.
class SymbolId {
 public:
  SymbolId() = default;  // No string at all, which differs from the empty one.

  explicit operator bool() const { return data_ != nullptr; }
  // REQUIRES: *this.
  [[nodiscard]] const std::string& text() const { return data_->text; }
  [[nodiscard]] std::size_t hash() const { return reinterpret_cast<std::uintptr_t>(data_); }

  friend bool operator==(SymbolId, SymbolId) = default;
  friend std::strong_ordering operator<=>(SymbolId left, SymbolId right) {
    return left.hash() <=> right.hash();
  }

 protected:
  detail::SymbolData* data_ = nullptr;
};

// A SymbolId that keeps its string alive.
class Symbol : public SymbolId {
 public:
  Symbol() = default;
  Symbol(const Symbol& other) : SymbolId(other) {
    if (data_ != nullptr) data_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Symbol(Symbol&& other) noexcept { std::swap(data_, other.data_); }
  Symbol& operator=(Symbol other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Symbol() {
    if (data_ != nullptr) Release();
  }

 private:
  friend class SymbolTable;
  explicit Symbol(std::string_view text);
  void Release();
};

// Turns text into symbols. Safe to call from any thread. Symbols that nothing holds any more are
// dropped as new ones come in. Only the cache implements it.
class Interner {
 public:
  [[nodiscard]] virtual Symbol Intern(std::string_view text) const = 0;

  // Interned once, because every request needs them.
  [[nodiscard]] const Symbol& cpu() const { return cpu_; }
  [[nodiscard]] const Symbol& memory() const { return memory_; }
  [[nodiscard]] const Symbol& pods() const { return pods_; }

 protected:
  ~Interner() = default;

  Symbol cpu_, memory_, pods_;
};

}  // namespace placement
