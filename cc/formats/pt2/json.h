// JSON that is read where it lies. Most of a program's text is never asked for, so parsing only
// finds where each value starts and ends. Faults are invalid arguments, for BlameFile to place.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mrt::pt2 {

class JsonDocument;

// A value of a document, which must outlive it. Each accessor checks the kind.
class Json {
 public:
  struct Member;
  using Index = std::map<std::string_view, Json>;

  bool is_string() const { return first() == '"'; }
  bool is_array() const { return first() == '['; }
  bool is_object() const { return first() == '{'; }
  uint32_t offset() const;  // In the document's text.

  bool Bool() const;
  int64_t Int() const;
  double Float() const;  // Also of Infinity, -Infinity and NaN, in quotes or not.
  std::string Text() const;
  std::string_view Name() const;  // A string as it is written, with its escapes.

  std::vector<Json> Items() const;
  std::vector<Member> Members() const;
  Member Choice() const;  // The one member of a union.

  // These two search, and take null for absent. An object of any size needs an Index.
  std::optional<Json> Find(std::string_view key) const;
  Json operator[](std::string_view key) const;
  Index Indexed() const;

 private:
  friend class JsonDocument;

  Json(const JsonDocument* document, uint32_t token) : document_(document), token_(token) {}

  char first() const;
  std::string_view Word() const;
  Json At(uint32_t token) const { return {document_, token}; }
  uint32_t Next() const;  // The token after all of this value's.
  void Expect(bool holds, const char* what) const;

  const JsonDocument* document_;
  uint32_t token_;
};

struct Json::Member {
  Json key;
  Json value;
};

// Throws if the key is absent.
Json Lookup(const Json::Index& index, std::string_view key);

class JsonDocument {
 public:
  // Parses the first value of `text`, which must outlive the document.
  explicit JsonDocument(std::string_view text);
  JsonDocument(const JsonDocument&) = delete;

  Json root() const { return {this, 0}; }

 private:
  friend class Json;

  struct Token {
    uint32_t begin;
    uint32_t end;  // For an array or an object, the index of the token after it.
  };

  void ParseValue(int depth);
  void SkipString();
  char Peek();
  bool Accept(char wanted);
  void Require(bool holds) const;

  std::string_view text_;
  uint32_t at_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace mrt::pt2
