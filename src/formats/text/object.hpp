#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "placement/document.hpp"
#include "placement/model/request.hpp"
#include "placement/text.hpp"

namespace placement::io {

inline constexpr std::string_view kOwnGroup = "placement";

// Calls `visit` on `value` or, if that is a list, on each object in it. Errors name the object.
void ForEachObject(Value value, const ListType& list,
                   const std::function<void(const Object&)>& visit,
                   const std::function<void(const ListType&)>& on_empty_list = {});

// "Pod shop/web".
[[nodiscard]] std::string Describe(const Object& object);

// A hash of all that is in the value. Only compare it within one process.
[[nodiscard]] std::size_t HashOf(Value value);

// Counts objects by kind, for a note on what was passed over.
class KindCounts {
 public:
  void Add(std::string_view api_version, std::string_view kind);
  void Add(const KindCounts& other);

  [[nodiscard]] std::size_t total() const;
  // "2 Service, 1 Ingress.networking.k8s.io".
  [[nodiscard]] std::string ToString() const;
  // ", among them 2 Widget.example.com", for the first few kinds that are not Kubernetes' own.
  // Those may hold pods that nobody has counted. Empty if there are none.
  [[nodiscard]] std::string NameCustom() const;

 private:
  std::map<std::string, std::size_t> counts_;
};

// "policy" of "policy/v1", and nothing of "v1".
[[nodiscard]] inline std::string_view GroupOf(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace placement::io
