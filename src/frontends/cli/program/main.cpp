// The `placement` binary: placement::Main with the built-in plugins, and our choice of allocator.

#include "placement/main.hpp"

#include <cstddef>
#include <memory>
#include <string_view>

#ifdef PLACEMENT_WITH_MIMALLOC
#include <mimalloc.h>
#include <sys/mman.h>
#endif

namespace {

// Asks the kernel for huge pages under the heap, as many hosts give unasked. A scan of half a
// million nodes then takes a third less time. mimalloc's own option would first draw on the host's
// reserved pages, and a container that has no allowance for those is killed when it touches one.
void PreferHugePages() {
#ifdef PLACEMENT_WITH_MIMALLOC
  constexpr std::size_t kBytes = std::size_t{8} << 30U;  // Of addresses. The heap may outgrow them.
  constexpr std::size_t kAlignment = std::size_t{64} << 20U;  // Of mimalloc's segments.
  std::size_t mapped = kBytes + kAlignment;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED || madvise(start, mapped, MADV_HUGEPAGE) != 0) return;
  mi_manage_os_memory(std::align(kAlignment, kBytes, start, mapped), kBytes, /*is_committed=*/true,
                      /*is_large=*/false, /*is_zero=*/true, /*numa_node=*/-1);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  // A huge page may be slow to come and is not given back, so only commands that run once ask.
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "place" || command == "whatif") PreferHugePages();
  return placement::Main(argc, argv);
}
