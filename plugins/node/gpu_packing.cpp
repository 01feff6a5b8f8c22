#include "builtin.hpp"
namespace placement {
void RegisterGpuPacking(Registry& /*registry*/) {}
}
