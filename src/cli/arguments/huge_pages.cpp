#include "src/cli/arguments/huge_pages.hpp"

#ifdef PLACEMENT_WITH_MIMALLOC
#include <mimalloc.h>
#include <sys/mman.h>

#include <cstddef>
#include <memory>
#endif

namespace placement::cli {

// mimalloc's own option would first draw on the host's reserved pages, and a container that has no
// allowance for those is killed when it touches one.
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

}  // namespace placement::cli
