#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace placement::kube {

// Owns a file descriptor.
class Descriptor {
 public:
  // Takes the result of a system call, and throws if that failed.
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category());
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

}  // namespace placement::kube
