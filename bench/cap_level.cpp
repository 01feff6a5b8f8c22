// Hides the x86-64 levels above PLACEMENT_HIGHEST_LEVEL from a program, which then runs the same
// clones as on an older processor. Each clone's resolver calls libgcc's __cpu_indicator_init and
// then tests a level's bit; the linker's --wrap sends that call here.

// NOLINTBEGIN(readability-identifier-naming): libgcc and the linker give these their names.
extern "C" {

extern unsigned int __cpu_features2[];
int __real___cpu_indicator_init();

// It runs while the program is being relocated, so it can call no shared library.
int __wrap___cpu_indicator_init() {
  constexpr int kWordOfLevels = 2;  // Its lowest bits stand for x86-64-v2, v3 and v4.
  const int result = __real___cpu_indicator_init();
  for (int level = PLACEMENT_HIGHEST_LEVEL + 1; level <= 4; ++level)
    __cpu_features2[kWordOfLevels] &= ~(1U << (level - 2));
  return result;
}
}
// NOLINTEND(readability-identifier-naming)
