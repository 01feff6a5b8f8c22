#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "placement/model/selector.hpp"
#include "placement/plugin/mask_index.hpp"
#include "placement/plugin/row_mask.hpp"
#include "placement/plugin/symbol.hpp"

// Labels and selectors over symbols, so that matching compares no text.
namespace placement {

// An object's labels, with interned keys and values.
class LabelSet {
 public:
  struct Label {
    Symbol key, value;
    bool operator==(const Label&) const = default;
  };

  LabelSet() = default;
  LabelSet(const Labels& labels, const Interner& interner);

  // The label's value, or no symbol.
  [[nodiscard]] SymbolId Find(SymbolId key) const {
    for (const Label& label : labels_) {
      if (label.key == key) return label.value;
    }
    return {};
  }
  void Set(const Symbol& key, const Symbol& value);
  [[nodiscard]] std::span<const Label> all() const { return labels_; }  // By key.
  [[nodiscard]] Labels ToLabels() const;
  bool operator==(const LabelSet&) const = default;

 private:
  std::vector<Label> labels_;
};

// A label selector with interned keys and values. Labels must meet all of its clauses, so a
// selector without any matches everything.
class Selector {
 public:
  struct Clause {
    Symbol key;
    Operator op = Operator::kIn;
    std::vector<Symbol> values;  // Distinct.
    std::int64_t bound = 0;      // The number that kGt and kLt compare with.
    bool operator==(const Clause&) const = default;
  };

  Selector() = default;
  Selector(const LabelSelector& selector, const Interner& interner);
  Selector(const Labels& equal_to, const Interner& interner);
  Selector(std::span<const Requirement> requirements, const Interner& interner);

  void Add(const Requirement& requirement, const Interner& interner);

  [[nodiscard]] bool empty() const { return clauses_.empty(); }
  [[nodiscard]] std::span<const Clause> clauses() const { return clauses_; }
  [[nodiscard]] bool Matches(const LabelSet& labels) const;
  // Those of `rows` that match.
  [[nodiscard]] RowMask Select(const LabelIndex& labels, RowMask rows) const;
  bool operator==(const Selector&) const = default;

 private:
  std::vector<Clause> clauses_;
};

}  // namespace placement
