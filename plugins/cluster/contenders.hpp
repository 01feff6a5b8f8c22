#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <functional>
#include <type_traits>

namespace placement {

// Moves to the front some items that include the `count` with the highest keys and all that tie
// with those, and returns how many they are. It is usually not many more, and costs two passes that
// the processor predicts well, where a partial sort would mispredict each time that it finds a
// better.
template <typename Items, typename KeyOf>
std::size_t GatherContenders(Items& items, std::size_t count, const KeyOf& key_of) {
  const std::size_t runs = 2 * count;
  if (count == 0 || items.size() < 4 * runs) return items.size();
  // Each run's highest key is some item's, so `count` items reach the count-th highest of those.
  boost::container::small_vector<std::decay_t<decltype(key_of(items[0]))>, 128> highest;
  const std::size_t length = items.size() / runs;
  for (std::size_t first = 0; first < runs * length; first += length) {
    auto key = key_of(items[first]);
    for (std::size_t i = first + 1; i < first + length; ++i) key = std::max(key, key_of(items[i]));
    highest.push_back(key);
  }
  const auto bar = highest.begin() + static_cast<std::ptrdiff_t>(count - 1);
  std::nth_element(highest.begin(), bar, highest.end(), std::greater<>());
  std::size_t gathered = 0;
  for (const auto least = *bar; auto& item : items) {
    if (key_of(item) >= least) std::swap(item, items[gathered++]);
  }
  return gathered;
}

}  // namespace placement
