#pragma once

#if defined(__SANITIZE_THREAD__)
#define PLACEMENT_DETAIL_TSAN 1
#elif defined(__has_feature)
#define PLACEMENT_DETAIL_TSAN __has_feature(thread_sanitizer)
#else
#define PLACEMENT_DETAIL_TSAN 0
#endif

// Marks a free function of plain loops to be compiled for AVX-512, for AVX2 and for neither; the
// loader picks one. Such a function must not throw. ThreadSanitizer cannot start a program that has
// them. Define the macro as empty to build the portable code alone.
#ifndef PLACEMENT_VECTORIZED
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !PLACEMENT_DETAIL_TSAN
#define PLACEMENT_VECTORIZED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define PLACEMENT_VECTORIZED
#endif
#endif
