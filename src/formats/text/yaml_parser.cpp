#include "src/formats/text/yaml_parser.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <exception>
#include <new>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/text/yaml_source.hpp"

namespace placement::io {
namespace {

std::string_view View(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

// Decimal numbers only. YAML's versions disagree on 010, so it stays text and no count accepts it.
bool IsNumber(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  if (text.find_first_of("0123456789.") != 0) return false;
  if (text.size() > 1 && text[0] == '0' && text[1] != '.') return false;
  double ignored = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, ignored).ptr == end;
}

// YAML 1.1's booleans, as Kubernetes reads them.
Type TypeOfPlain(std::string_view text) {
  if (IsAnyOf(text, {"", "~", "null", "Null", "NULL"})) return Type::kNull;
  if (IsAnyOf(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"})) {
    return Type::kTrue;
  }
  if (IsAnyOf(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"})) {
    return Type::kFalse;
  }
  return IsNumber(text) ? Type::kNumber : Type::kString;
}

// How many lists and objects lie within each other, at most.
int HeightOf(const Tree& tree, Tree::Index root) {
  if (tree[root].type < Type::kArray) return 0;
  int below = 0;
  for (Tree::Index at = root + 1; at < root + tree[root].span; at += tree[at].span) {
    below = std::max(below, HeightOf(tree, at));
  }
  return below + 1;
}

std::string_view ExplainStray(char letter) {
  if (letter == '\t') return "a tab is out of place; indent with spaces";
  if (letter == '`') return "a ` is out of place; remove any Markdown fence, or quote the text";
  return "text cannot start with @ or %; quote it";
}

constexpr const char* kOddSpace = "invalid YAML: this line has a no-break space; type a plain one";

}  // namespace

class YamlParser::Impl {
 public:
  explicit Impl(ReadBytes read) : source_(std::move(read)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input(&parser_, &Impl::OnRead, this);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  [[nodiscard]] yaml_event_type_t type() const { return event_.type; }
  [[nodiscard]] std::uint32_t line() const { return LineOf(event_.start_mark); }

  bool NextDocument() {
    anchors_.clear();
    anchor_bytes_ = 0;
    StartObject();
    do {
      Advance();
      if (type() == YAML_STREAM_END_EVENT || type() == YAML_NO_EVENT) return false;
    } while (type() != YAML_DOCUMENT_START_EVENT);
    CheckDirectives();
    Advance();
    return true;
  }

  bool NextItem() {
    StartObject();
    Advance();
    return type() != YAML_SEQUENCE_END_EVENT;
  }

  void ReadValue(Tree& tree, int depth) {
    if (type() == YAML_ALIAS_EVENT) return ExpandAlias(tree, depth);
    CountValues(1);
    const Tree::Index root = tree.size();
    const std::string anchor(Anchor());
    if (type() == YAML_SCALAR_EVENT) {
      AddScalar(tree);
    } else if (depth == kMaxNesting) {
      Fail(TooDeep());
    } else if (type() == YAML_MAPPING_START_EVENT) {
      ReadMembers("", tree, depth);
    } else {
      tree.Add(Type::kArray);
      for (Advance(); type() != YAML_SEQUENCE_END_EVENT; Advance()) ReadValue(tree, depth + 1);
      tree.Close(root);
    }
    if (!anchor.empty()) Remember(anchor, Value(tree, root));
  }

  bool ReadMembers(std::string_view stop_key, Tree& tree, int depth) {
    const Tree::Index object = tree.Add(Type::kObject);
    Tree merged;
    bool stopped = false;
    for (Advance(); type() != YAML_MAPPING_END_EVENT; Advance()) {
      if (type() != YAML_SCALAR_EVENT) {
        Fail("a key must be plain text; if this is a template, render it first");
      }
      const std::string key(ScalarText());
      const bool merges = key == "<<" && OnPlainScalar();
      if (OnPlainScalar() && key.find(kNoBreakSpace) != std::string::npos) Fail(kOddSpace);
      Advance();
      stopped = !stop_key.empty() && key == stop_key && type() == YAML_SEQUENCE_START_EVENT;
      if (stopped) break;
      if (merges) {
        ReadMergeSource(merged, depth + 1);
      } else {
        tree.SetKey(key);
        ReadValue(tree, depth + 1);
      }
    }
    tree.Close(object);
    if (merged.size() > 0) Merge(merged, tree, object);
    return stopped;
  }

 private:
  struct Anchored {
    Tree tree;
    int height = 0;
  };

  static std::uint32_t LineOf(const yaml_mark_t& mark) {
    return static_cast<std::uint32_t>(mark.line + 1);
  }

  // No exception may cross libyaml's frames, so Advance throws it instead.
  static int OnRead(void* data, unsigned char* buffer, std::size_t size, std::size_t* size_read) {
    Impl& self = *static_cast<Impl*>(data);
    try {
      if (self.source_.bytes_read() - self.object_start_ > kMaxObjectBytes) {
        self.Fail(fmt::format("an object is larger than {} MiB", kMaxObjectBytes >> 20));
      }
      self.CheckDirectives();
      self.source_.ForgetLinesBefore(self.last_line_);
      *size_read = self.source_.Read(reinterpret_cast<char*>(buffer), size);
      return 1;
    } catch (...) {
      self.read_error_ = std::current_exception();
      return 0;
    }
  }

  [[noreturn]] void Fail(std::string message) const {
    throw InputError(last_line_, std::move(message));
  }

  void Advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) {
      last_line_ = line();
      return;
    }
    if (read_error_) std::rethrow_exception(read_error_);
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      throw InputError(0, fmt::format("not UTF-8 or UTF-16 text: {} at byte {}; save it as UTF-8",
                                      parser_.problem, parser_.problem_offset));
    }
    FailSyntax();
  }

  [[noreturn]] void FailSyntax() const {
    const std::uint32_t line = LineOf(parser_.problem_mark);
    const std::string_view problem = parser_.problem;
    if (problem.ends_with("cannot start any token")) {
      // The scanner has stopped at that character.
      const auto stray = static_cast<char>(*parser_.buffer.pointer);
      throw InputError(line, fmt::format("invalid YAML: {}", ExplainStray(stray)));
    }
    if (const std::uint32_t odd = source_.FindNoBreakSpace(last_line_, line); odd != 0) {
      throw InputError(odd, kOddSpace);
    }
    std::string message = fmt::format("invalid YAML: {}", problem);
    if (parser_.context != nullptr) {
      message += fmt::format(" {} from line {}", parser_.context, LineOf(parser_.context_mark));
    } else if (problem.ends_with("<document start>")) {
      message += "; put a line with --- between objects, or end the name of JSON Lines in .jsonl";
    }
    throw InputError(line, message);
  }

  // libyaml compares each with all before it, and gives no event until it has read them all.
  void CheckDirectives() const {
    constexpr std::ptrdiff_t kMost = 100;
    if (parser_.tag_directives.top - parser_.tag_directives.start <= kMost) return;
    Fail(fmt::format("a document has more than {} tag directives", kMost));
  }

  void CountValues(std::size_t added) {
    object_values_ += added;
    if (object_values_ > kMaxObjectValues) Fail(TooManyValues());
  }

  void CountCopy(std::size_t bytes) {
    object_alias_bytes_ += bytes;
    alias_bytes_ += bytes;
    if (object_alias_bytes_ > kMaxAliasBytes ||
        alias_bytes_ > kMaxAliasBytes + kMaxAliasRatio * source_.bytes_read()) {
      Fail(fmt::format("aliases and merge keys expand to more than {} MiB", kMaxAliasBytes >> 20));
    }
  }

  void StartObject() {
    object_start_ = source_.bytes_read();
    object_values_ = 0;
    object_alias_bytes_ = 0;
  }

  [[nodiscard]] std::string_view Anchor() const {
    if (type() == YAML_SCALAR_EVENT) return View(event_.data.scalar.anchor);
    if (type() == YAML_MAPPING_START_EVENT) return View(event_.data.mapping_start.anchor);
    return View(event_.data.sequence_start.anchor);
  }

  [[nodiscard]] std::string_view ScalarText() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  [[nodiscard]] bool OnPlainScalar() const { return event_.data.scalar.plain_implicit != 0; }

  void AddScalar(Tree& tree) const {
    std::string_view text = ScalarText();
    // They look like the spaces around a value, which are no part of it.
    while (OnPlainScalar() && text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    }
    while (OnPlainScalar() && text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    }
    const bool typed =
        OnPlainScalar() || IsAnyOf(View(event_.data.scalar.tag),
                                   {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG});
    tree.Add(typed ? TypeOfPlain(text) : Type::kString, text);
  }

  // A copy, because the items of a list are gone by the time that a later one refers to them.
  void Remember(const std::string& anchor, Value value) {
    constexpr std::size_t kOverhead = 512;  // Of an entry in anchors_, roughly.
    Tree copy;
    value.CopyTo(copy);
    auto& [kept, height] = anchors_[anchor];
    height = HeightOf(copy, 0);
    anchor_bytes_ += copy.bytes() + (kept.size() == 0 ? kOverhead + anchor.size() : 0);
    anchor_bytes_ -= kept.bytes();
    kept = std::move(copy);
    if (anchor_bytes_ > kMaxAnchorBytes) {
      Fail(fmt::format("the anchors of one document hold more than {} MiB", kMaxAnchorBytes >> 20));
    }
  }

  void ExpandAlias(Tree& tree, int depth) {
    const std::string name(View(event_.data.alias.anchor));
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      Fail(fmt::format("the alias {} has no anchor before it in its document", Quote(name)));
    }
    const auto& [value, height] = anchor->second;
    if (depth + height > kMaxNesting) Fail(TooDeep());
    CountCopy(value.bytes());
    CountValues(value.size());
    tree.AddCopy(value, 0);
  }

  // A source that is written out is copied once more for each << that it lies within.
  void ReadMergeSource(Tree& sources, int depth) {
    const bool counted = type() == YAML_ALIAS_EVENT;
    const std::size_t before = sources.bytes();
    ReadValue(sources, depth);
    if (!counted) CountCopy(sources.bytes() - before);
  }

  // The object's own members win, then those of earlier sources.
  void Merge(const Tree& sources, Tree& tree, Tree::Index object) const {
    std::unordered_set<std::string> keys;
    for (const Value member : Value(tree, object).Members()) keys.emplace(member.key());
    const auto take = [&](Value source) {
      if (source.type() != Type::kObject) Fail("<< takes a mapping or a list of mappings");
      for (const Value member : source.Members()) {
        if (!keys.emplace(member.key()).second) continue;
        tree.SetKey(member.key());
        member.CopyTo(tree);
      }
    };
    for (Tree::Index root = 0; root < sources.size(); root += sources[root].span) {
      const Value source(sources, root);
      if (source.type() != Type::kArray) {
        take(source);
        continue;
      }
      for (const Value item : source.Items()) take(item);
    }
    tree.Close(object);
  }

  YamlSource source_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_error_;
  std::uint32_t last_line_ = 1;
  std::unordered_map<std::string, Anchored> anchors_;
  std::size_t object_values_ = 0;
  std::size_t object_start_ = 0;
  std::size_t anchor_bytes_ = 0;
  std::size_t alias_bytes_ = 0;
  std::size_t object_alias_bytes_ = 0;
};

YamlParser::YamlParser(ReadBytes read) : impl_(std::make_unique<Impl>(std::move(read))) {}
YamlParser::~YamlParser() = default;

bool YamlParser::NextDocument() { return impl_->NextDocument(); }
bool YamlParser::NextItem() { return impl_->NextItem(); }
bool YamlParser::OnSequence() const { return impl_->type() == YAML_SEQUENCE_START_EVENT; }
bool YamlParser::OnMapping() const { return impl_->type() == YAML_MAPPING_START_EVENT; }
std::uint32_t YamlParser::line() const { return impl_->line(); }
void YamlParser::ReadValue(Tree& tree) { impl_->ReadValue(tree, 0); }

bool YamlParser::ReadMembersUntil(std::string_view stop_key, Tree& tree) {
  return impl_->ReadMembers(stop_key, tree, 0);
}

void ParseYaml(std::string_view text, Tree& tree) {
  YamlParser parser([&text](char* buffer, std::size_t size) {
    const std::size_t copied = text.copy(buffer, size);
    text.remove_prefix(copied);
    return copied;
  });
  tree.Clear();
  if (!parser.NextDocument()) {
    tree.Add(Type::kNull);
    return;
  }
  parser.ReadValue(tree);
  if (parser.NextDocument()) throw InputError(parser.line(), "expected one YAML document");
}

}  // namespace placement::io
