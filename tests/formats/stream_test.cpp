#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "placement/document.hpp"
#include "src/formats/text/json_marks.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/stream/splitter.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using testing::ForEachSeed;
using testing::Random;
using Json = nlohmann::ordered_json;

Json AsJson(io::Value value) {
  switch (value.type()) {
    case io::Type::kObject: {
      Json object = Json::object();
      for (const io::Value member : value.Members()) {
        object[std::string(member.key())] = AsJson(member);
      }
      return object;
    }
    case io::Type::kArray:
      return value.List(AsJson);
    case io::Type::kString:
      return value.String();
    case io::Type::kNumber:
      return Json::parse(value.Text());
    case io::Type::kNull:
      return nullptr;
    default:
      return value.Bool();
  }
}

// Feeds the text in pieces of 1 to `largest` bytes.
std::vector<Json> Split(const std::string& text, bool as_json, std::size_t largest,
                        Random& random) {
  std::size_t at = 0;
  const io::ReadBytes read = [&](char* buffer, std::size_t size) {
    const std::size_t piece = std::min(size, random.Between<std::size_t>(1, largest));
    const std::size_t copied = text.copy(buffer, piece, at);
    at += copied;
    return copied;
  };
  const auto splitter = as_json ? io::MakeJsonSplitter(read) : io::MakeYamlSplitter(read);
  io::Batch batch;
  while (splitter->Next(batch) != io::Splitter::Step::kEnd) {
  }
  io::JsonParser parser;
  std::vector<Json> objects;
  for (const io::Batch::Item& item : batch.items) {
    objects.push_back(AsJson(as_json
                                 ? parser.Parse(batch.json.substr(item.begin, item.json_size), 1)
                                 : io::Value(batch.trees, item.begin)));
  }
  return objects;
}

// Full of what could mislead a splitter that only follows quotes and brackets.
std::string AwkwardText(Random& random) {
  std::string text;
  for (int left = random.Between(0, 4); left > 0; --left) {
    text +=
        random.OneOf({"\"", "\\", "{", "}", "[", "]", ",", ":", "\n", "é", "items", "kind", " "});
  }
  return text;
}

Json RandomValue(Random& random, int depth) {
  const int choice = random.Between(0, depth > 0 ? 6 : 4);
  if (choice == 0) return nullptr;
  if (choice == 1) return random.Percent(50);
  if (choice == 2) return random.Between(0, 2000) - 1000;
  if (choice == 3) return random.Between(0, 100) / 8.0;
  if (choice == 4) return AwkwardText(random);
  Json parent = choice == 5 ? Json::array() : Json::object();
  for (int left = random.Between(0, 3); left > 0; --left) {
    const Json child = RandomValue(random, depth - 1);
    if (parent.is_array()) {
      parent.push_back(child);
    } else {
      parent[AwkwardText(random)] = child;
    }
  }
  return parent;
}

// An object, an array of objects, or a list with its kind before or after the items.
Json RandomDocument(Random& random) {
  const auto object = [&] {
    return Json{{"note", "items"}, {"spec", {{"items", RandomValue(random, 3)}}}};
  };
  const int shape = random.Between(0, 3);
  if (shape == 0) return object();
  Json items = Json::array();
  for (int left = random.Between(0, 4); left > 0; --left) items.push_back(object());
  if (shape == 1) return items;
  if (shape == 2) return {{"kind", "List"}, {"metadata", RandomValue(random, 2)}, {"items", items}};
  return {{"items", items}, {"kind", "List"}, {"metadata", RandomValue(random, 2)}};
}

std::vector<Json> ObjectsOfWholeParse(const std::string& document) {
  const Json whole = Json::parse(document);
  if (whole.is_array()) return whole.get<std::vector<Json>>();
  if (whole.contains("items")) return whole["items"].get<std::vector<Json>>();
  return {whole};
}

std::string NamesIn(const std::vector<Input>& inputs) {
  const Result<LoadedRequests> loaded = ReadRequests(inputs);
  if (!loaded.ok()) return ErrorOf(loaded);
  std::string names;
  for (const Request& request : loaded->requests) names += request.workload.name;
  return names;
}

std::string Utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide.append({letter, '\0'});
  return wide;
}

std::string YamlAsJson(const std::string& yaml) {
  io::Tree tree;
  io::ParseYaml(yaml, tree);
  return AsJson(io::Value(tree)).dump();
}

TEST_CASE("Splitting agrees with a whole parse wherever the chunks end", "[io]") {
  ForEachSeed(300, [](Random& random) {
    const bool as_json = random.Percent(70);
    std::string text;
    std::vector<Json> expected;
    for (int left = random.Between(1, 4); left > 0; --left) {
      const Json value = RandomDocument(random);
      const std::string document = value.dump(random.OneOf({-1, 0, 2}));
      text += document + (as_json ? random.OneOf({"", "\n", "\r\n\t "}) : "\n---\n");
      for (const Json& object : ObjectsOfWholeParse(document)) expected.push_back(object);
    }
    CAPTURE(text);
    const auto largest = random.OneOf<std::size_t>({1, 3, 17, 4096});
    CHECK(Json(Split(text, as_json, largest, random)).dump() == Json(expected).dump());
  });
}

TEST_CASE("Marks are found by blocks as they are byte by byte", "[io]") {
  ForEachSeed(300, [](Random& random) {
    std::string text;
    for (int left = random.Between(0, 300); left > 0; --left) {
      text += random.OneOf({"\\", "\\", "\"", "{", "}", "[", "]", ",", ":", "a", "é"});
    }
    CAPTURE(text);
    io::JsonMarks marks(text);
    bool separators = random.Percent(50);
    bool in_string = false;
    bool escaped = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::string_view wanted = separators ? "{}[],:" : "{}[]";
      if (text[at] == '"' && !escaped) in_string = !in_string;
      escaped = !escaped && text[at] == '\\';
      if (in_string || wanted.find(text[at]) == std::string_view::npos) continue;
      REQUIRE(marks.Next(separators) == at);
      separators = random.Percent(50);
    }
    CHECK(marks.Next(separators) == std::string_view::npos);
  });
}

TEST_CASE("Damaged JSON is refused exactly when a whole parse refuses it", "[io]") {
  ForEachSeed(500, [](Random& random) {
    const Json items = Json::array({{{"a", RandomValue(random, 2)}}, {{"b", 1}}});
    std::string text = Json{{"before", 1}, {"items", items}, {"after", 2}}.dump();
    const auto at = random.Between<std::size_t>(1, text.size() - 1);
    text.erase(at, random.Percent(50) ? 1 : std::string::npos);
    CAPTURE(text);
    if (Json::accept(text)) {
      CHECK(Json(Split(text, true, 5, random)).dump() == Json(ObjectsOfWholeParse(text)).dump());
    } else {
      CHECK_THROWS_AS(Split(text, true, 5, random), io::InputError);
    }
  });
}

TEST_CASE("Every form of a file gives the same objects", "[io]") {
  const std::string a = R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}})";
  const std::string b = R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"b"}})";
  const std::string bare = R"("items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}])";
  const std::string yaml =
      "# Source: chart\r\n---\r\napiVersion: v1\r\nkind: Pod\r\nmetadata: {name: a}\r\n---\r\n"
      "---\r\n# nothing\r\n---\r\napiVersion: v1\r\nkind: Pod\r\nmetadata:\r\n  name: b\r\n...\r\n";
  struct Row {
    std::string name, file, text;
  };
  const std::vector<Row> rows = {
      {"JSON Lines", "in.jsonl", a + "\r\n" + b + "\r\n"},
      {"concatenated, each with a byte-order mark", "in", "\xEF\xBB\xBF" + a + "\xEF\xBB\xBF" + b},
      {"an array", "in", " [" + a + ",\n" + b + "]"},
      {"kubectl's List", "in.json", R"({"items":[)" + a + "," + b + R"(],"kind":"List"})"},
      {"a typed list", "in.json", R"({"kind":"PodList","apiVersion":"v1",)" + bare + "}"},
      {"a list typed last", "in.json", "{" + bare + R"(,"kind":"PodList","apiVersion":"v1"})"},
      {"the same in YAML", "in.yaml", "{" + bare + R"(,"kind":"PodList","apiVersion":"v1"})"},
      {"a list in an array", "in.json", R"([{"kind":"PodList","apiVersion":"v1",)" + bare + "}]"},
      {"a list of null", "in.json", a + R"({"apiVersion":"v1","kind":"List","items":null})" + b},
      {"Helm's output with CRLF", "in", yaml},
      {"YAML with a byte-order mark", "in.yaml", "\xEF\xBB\xBF" + yaml},
      {"UTF-16 YAML", "in.yaml", Utf16(yaml)},
      {"UTF-16 JSON", "in.json", Utf16("[" + a + ",\r\n" + b + "]")},
      {"flow YAML without a file name", "in",
       "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n---\n" + b},
      {"an anchor from an earlier item", "in.yaml",
       "- &pod {apiVersion: v1, kind: Pod, metadata: {name: a}}\n"
       "- {<<: *pod, metadata: {name: b}}\n"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK(NamesIn(Text(row.text, row.file)) == "ab");
  }
}

TEST_CASE("YAML is typed and merged as Kubernetes does it", "[io]") {
  struct Row {
    std::string name, yaml, json;
  };
  const auto row = GENERATE(values<Row>({
      {"nulls", "[~, null, '', 'null']", R"([null,null,"","null"])"},
      {"booleans", "[true, no, On, 'yes', !!str true]", R"([true,false,true,"yes","true"])"},
      {"numbers", "[1, -2, 0.5, '3', 010, 1Gi, inf]", R"([1,-2,0.5,"3","010","1Gi","inf"])"},
      {"an alias is a copy", "{a: &x [1], b: *x}", R"({"a":[1],"b":[1]})"},
      {"own keys beat merged ones", "{<<: {a: 1, b: 1}, a: 2}", R"({"a":2,"b":1})"},
      {"the first merge wins", "{<<: [{a: 1}, {a: 2, b: 2}]}", R"({"a":1,"b":2})"},
      {"a quoted << is a key", "{'<<': 1}", R"({"<<":1})"},
  }));
  CAPTURE(row.name);
  CHECK(YamlAsJson(row.yaml) == row.json);
}

TEST_CASE("A fault in the text names its file and line", "[io]") {
  const std::string pod = R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}})";
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 10; ++i) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  const std::string deep = R"({"a":)" + std::string(5000, '[') + std::string(5000, ']') + "}";
  const std::string huge = R"({"a":")" + std::string(io::kMaxObjectBytes + 100'000, 'x') + "\"}";
  struct Row {
    std::string name, file, text, error;
  };
  const std::vector<Row> rows = {
      {"a missing comma", "a.json", pod + "\n{\n\"a\": 1\n\"b\": 2}", "a.json:4: invalid JSON"},
      {"a trailing comma", "a.json", "[" + pod + ",\n]", "a.json:2: invalid JSON: expected an obj"},
      {"a cut list", "a.json", "{\"items\":[\n" + pod, "a.json:2: invalid JSON: expected a comma"},
      {"a fault after the items", "a.json", "{\"items\":[\n],\nkind}", "a.json:3: invalid JSON"},
      {"bytes that are not UTF-8", "a.json", "{\"a\":\"\xFF\"}", "a.json:1: invalid JSON"},
      {"the same in YAML", "a.yaml", "a: \xFF", "a.yaml: not UTF-8 or UTF-16 text"},
      {"an unclosed quote", "a.yaml", "a: 1\nb: 'x\n", "a quoted scalar from line 2"},
      {"a tab", "a.yaml", "a:\n\tb: 1", "a.yaml:2: invalid YAML: a tab"},
      {"a template", "a.yaml", "a: 1\nb: {{ .Values.b }}", "a.yaml:2: a key must be plain text"},
      {"an alias of itself", "a.yaml", "a: &x [*x]", "a.yaml:1: the alias \"x\" has no anchor"},
      {"a forgotten ---", "a.yaml", "kind: Pod\nkind: Pod", "kind: is given twice"},
      {"plain text", "a.yaml", "hello", "a.yaml:1: expected an object, found the text \"hello\""},
      {"no kind", "a.yaml", "apiVersion: v1", "a.yaml:1: kind: is required"},
      {"a misspelt apiVersion", "a.yaml", "kind: Pod\napiversion: v1", "mean \"apiVersion\"?"},
      {"deep JSON", "a.json", deep, "a.json:1: nested more than 100 levels deep"},
      {"deep YAML", "a.yaml", deep, "a.yaml:1: nested more than 100 levels deep"},
      {"an alias bomb", "a.yaml", laughs, "aliases and merge keys expand to more than 16 MiB"},
      {"a huge JSON object", "a.json", huge, "a.json:1: the object that starts here is larger"},
      {"a huge YAML object", "a.yaml", huge, "a.yaml:1: an object is larger than 16 MiB"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK_THAT(NamesIn(Text(row.text, row.file)), ContainsSubstring(row.error));
  }
}

TEST_CASE("The first fault in input order is reported at any thread count", "[io]") {
  std::string text;
  for (int line = 1; line <= 3000; ++line) {
    text +=
        fmt::format(R"({{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"p{}"}},"spec":{}}})",
                    line == 700 ? 1 : line, line > 700 ? "7" : "{}");
    text += '\n';
  }
  const int threads = GENERATE(1, 2, 8);
  CHECK(ErrorOf(ReadRequests(Text(text + "]", "in.jsonl"), {.threads = threads})) ==
        "in.jsonl:700: Pod p1: is defined twice, also at in.jsonl:1; keep one");
}

TEST_CASE("A list that is typed last may be larger than what is held in memory", "[io]") {
  const std::string padding(100'000, 'x');
  std::string text = R"({"items":[)";
  std::string expected;
  for (int i = 0; i < 200; ++i) {
    text +=
        fmt::format(R"({}{{"metadata":{{"name":"{},"}},"x":"{}"}})", i > 0 ? "," : "", i, padding);
    expected += fmt::format("{},", i);
  }
  text += R"(],"apiVersion":"v1","kind":"PodList"})";
  CHECK(NamesIn(Text(text, GENERATE("in.json", "in.yaml"))) == expected);
}

TEST_CASE("A folder is read in name order, without hidden and other files", "[io]") {
  const TempFolder folder;
  for (const std::string name : {"d.ndjson", "b/c.yml", "a.json", ".e.yaml", ".git/f.json"}) {
    folder.Write(
        name,
        fmt::format(R"({{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"{} "}}}})", name));
  }
  folder.Write("README.md", "# Not: an: object");
  folder.Write("empty.yaml", "");
  CHECK(NamesIn({{.path = folder.path()}}) == "a.json b/c.yml d.ndjson ");
  CHECK(NamesIn({{.path = folder.path() + "/none"}}) ==
        folder.path() + "/none: cannot be read: No such file or directory");
}

}  // namespace
}  // namespace placement::testing
