#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "placement/model/request.hpp"
#include "src/io/tree/value.hpp"

// Decoders turn an Object into model values. They know nothing of files or threads, and throw
// InputError with a field relative to the object.
namespace placement::io {

inline constexpr std::string_view kOwnGroup = "placement";

// The type that a list such as NodeList gives to items that have none.
struct ListType {
  std::string api_version;
  std::string kind;  // The list's own.

  // Takes what `envelope`, which is all or part of the list's members, says.
  void Learn(Value envelope);
  [[nodiscard]] bool known() const { return !api_version.empty() && !kind.empty(); }
};

// One Kubernetes-style object. Valid while its tree and its list's type are.
class Object {
 public:
  // Throws unless `root` is an object whose type is known.
  explicit Object(Value root, const ListType& list = {});

  [[nodiscard]] Value root() const { return root_; }
  [[nodiscard]] Value metadata() const { return metadata_; }
  [[nodiscard]] Value spec() const { return root_["spec"]; }
  [[nodiscard]] Value status() const { return root_["status"]; }

  [[nodiscard]] std::string_view api_version() const { return api_version_; }
  [[nodiscard]] std::string_view group() const { return group_; }  // Empty for the core group.
  [[nodiscard]] std::string_view kind() const { return kind_; }
  [[nodiscard]] bool Is(std::string_view group, std::string_view kind) const {
    return kind_ == kind && group_ == group;
  }

  [[nodiscard]] std::string Name() const { return metadata_["name"].Required().String(); }
  [[nodiscard]] std::string Namespace() const;  // "default" if it gives none.

  // Adds it to `tree` as a root that needs no list to give it a type.
  Tree::Index CopyTo(Tree& tree) const;

 private:
  Value root_;
  Value metadata_;
  std::string_view api_version_;
  std::string_view group_;
  std::string_view kind_;
};

// Calls `visit` on `value` or, if that is a list, on each object in it. Errors name the object.
void ForEachObject(Value value, const ListType& list,
                   const std::function<void(const Object&)>& visit);

// "Pod shop/web".
[[nodiscard]] std::string Describe(const ObjectRef& ref);
[[nodiscard]] std::string Describe(const Object& object);

// Counts objects by kind, for a note on what was passed over.
class KindCounts {
 public:
  void Add(std::string_view api_version, std::string_view kind);
  void Add(const KindCounts& other);

  [[nodiscard]] std::size_t total() const;
  // "2 Service, 1 Ingress.networking.k8s.io".
  [[nodiscard]] std::string ToString() const;

 private:
  std::map<std::string, std::size_t> counts_;
};

}  // namespace placement::io
