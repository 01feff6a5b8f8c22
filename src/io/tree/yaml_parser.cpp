#include "src/io/tree/yaml_parser.hpp"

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

#include "src/io/input_error.hpp"
#include "src/io/limits.hpp"
#include "src/io/tree/value.hpp"
#include "src/io/wording.hpp"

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

}  // namespace

class YamlParser::Impl {
 public:
  explicit Impl(ReadBytes read) : read_(std::move(read)) {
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
    Advance();
    return true;
  }

  bool NextItem() {
    StartObject();
    Advance();
    return type() != YAML_SEQUENCE_END_EVENT;
  }

  void ReadValue(Tree& tree, int depth) {
    if (type() == YAML_ALIAS_EVENT) return ExpandAlias(tree);
    const Tree::Index root = tree.size();
    const std::string anchor(Anchor());
    if (type() == YAML_SCALAR_EVENT) {
      tree.Add(ScalarType(), ScalarText());
    } else if (depth == kMaxNesting) {
      Fail(fmt::format("nested more than {} levels deep", kMaxNesting));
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
      const bool merges = key == "<<" && event_.data.scalar.plain_implicit != 0;
      Advance();
      stopped = !stop_key.empty() && key == stop_key && type() == YAML_SEQUENCE_START_EVENT;
      if (stopped) break;
      if (!merges) tree.SetKey(key);
      ReadValue(merges ? merged : tree, depth + 1);
    }
    tree.Close(object);
    if (merged.size() > 0) Merge(merged, tree, object);
    return stopped;
  }

 private:
  static std::uint32_t LineOf(const yaml_mark_t& mark) {
    return static_cast<std::uint32_t>(mark.line + 1);
  }

  // No exception may cross libyaml's frames, so Advance throws it instead.
  static int OnRead(void* data, unsigned char* buffer, std::size_t size, std::size_t* size_read) {
    Impl& self = *static_cast<Impl*>(data);
    try {
      if (self.bytes_read_ - self.object_start_ > kMaxObjectBytes) {
        self.Fail(fmt::format("an object is larger than {} MiB", kMaxObjectBytes >> 20));
      }
      *size_read = self.read_(reinterpret_cast<char*>(buffer), size);
      self.bytes_read_ += *size_read;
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
      throw InputError(0, fmt::format("not UTF-8 or UTF-16 text: {} at byte {}", parser_.problem,
                                      parser_.problem_offset));
    }
    std::string message = fmt::format("invalid YAML: {}", parser_.problem);
    if (parser_.context != nullptr) {
      message += fmt::format(" {} from line {}", parser_.context, LineOf(parser_.context_mark));
    }
    if (message.find("cannot start any token") != std::string::npos) {
      message =
          "invalid YAML: a tab, @, % or ` is out of place; indent with spaces, and quote such text";
    }
    throw InputError(LineOf(parser_.problem_mark), message);
  }

  void StartObject() {
    object_start_ = bytes_read_;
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

  [[nodiscard]] Type ScalarType() const {
    const bool typed = event_.data.scalar.plain_implicit != 0 ||
                       IsAnyOf(View(event_.data.scalar.tag),
                               {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG});
    return typed ? TypeOfPlain(ScalarText()) : Type::kString;
  }

  // A copy, because the items of a list are gone by the time that a later one refers to them.
  void Remember(const std::string& anchor, Value value) {
    constexpr std::size_t kOverhead = 512;  // Of an entry in anchors_, roughly.
    Tree copy;
    value.CopyTo(copy);
    Tree& kept = anchors_[anchor];
    anchor_bytes_ += copy.bytes() + (kept.size() == 0 ? kOverhead + anchor.size() : 0);
    anchor_bytes_ -= kept.bytes();
    kept = std::move(copy);
    if (anchor_bytes_ > kMaxAnchorBytes) {
      Fail(fmt::format("the anchors of one document hold more than {} MiB", kMaxAnchorBytes >> 20));
    }
  }

  void ExpandAlias(Tree& tree) {
    const std::string name(View(event_.data.alias.anchor));
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      Fail(fmt::format("the alias {} has no anchor before it in its document", Quote(name)));
    }
    object_alias_bytes_ += anchor->second.bytes();
    alias_bytes_ += anchor->second.bytes();
    if (object_alias_bytes_ > kMaxAliasBytes ||
        alias_bytes_ > kMaxAliasBytes + kMaxAliasRatio * bytes_read_) {
      Fail(fmt::format("aliases expand to more than {} MiB", kMaxAliasBytes >> 20));
    }
    tree.AddCopy(anchor->second, 0);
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

  ReadBytes read_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_error_;
  std::uint32_t last_line_ = 1;
  std::unordered_map<std::string, Tree> anchors_;
  std::size_t bytes_read_ = 0;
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
