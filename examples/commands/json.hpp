// JSON for writing only, so that the planner needs no library.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <vector>

#include "../support/utf8.hpp"

namespace commands {

/// A value, as the text that stands for it.
class Json {
 public:
  struct Member;

  Json(bool value) : text_(value ? "true" : "false") {}
  Json(double value) : text_(std::isfinite(value) ? exactly(value) : "null") {}
  Json(std::int64_t value) : text_(std::to_string(value)) {}
  Json(const std::string& value) : text_(quoted(value)) {}
  Json(const char*) = delete;  // it would be taken for a bool

  static Json object(std::initializer_list<Member> members = {});
  static Json array() { return {'[', ']'}; }

  /// Adds to an object.
  Json& set(const std::string& key, const Json& value) { return append(quoted(key) + ": " + value.text_); }
  /// Adds to an array.
  Json& push(const Json& value) { return append(value.text_); }

  const std::string& text() const { return text_; }

 private:
  Json(char open, char close) : text_{open, close} {}

  Json& append(const std::string& item) {
    text_.insert(text_.size() - 1, text_.size() > 2 ? ", " + item : item);
    return *this;
  }

  static std::string exactly(double value) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.15g", value);
    if (std::strtod(digits, nullptr) != value) std::snprintf(digits, sizeof digits, "%.17g", value);
    return digits;
  }

  /// A byte that is not UTF-8 becomes the replacement character.
  static std::string quoted(std::string_view value) {
    std::string text = "\"";
    while (!value.empty()) {
      const std::size_t size = support::character_size(value);
      const unsigned first = static_cast<unsigned char>(value.front());
      if (size == 0 || first < ' ') {
        char code[8];
        std::snprintf(code, sizeof code, "\\u%04x", size == 0 ? 0xFFFD : first);
        text += code;
      } else {
        if (first == '"' || first == '\\') text += '\\';
        text += value.substr(0, size);
      }
      value.remove_prefix(size == 0 ? 1 : size);
    }
    return text + '"';
  }

  std::string text_;
};

struct Json::Member {
  const char* key;
  Json value;
};

inline Json Json::object(std::initializer_list<Member> members) {
  Json json('{', '}');
  for (const Member& member : members) json.set(member.key, member.value);
  return json;
}

}  // namespace commands
