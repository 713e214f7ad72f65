// Any text as a gnuplot string, and a script as SVG.
#pragma once

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "utf8.hpp"

namespace gnuplot {

/// One line of at most `most` characters that a `noenhanced` SVG terminal shows as they are.
inline std::string readable(std::string_view text, std::size_t most) {
  std::string line;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == most) return line + "...";
    const std::size_t size = support::character_size(text);
    if (size == 0) {
      line += "\xEF\xBF\xBD";
    } else if (text.substr(0, 3) == "&#x" || text.substr(0, 3) == "]]>") {  // which gnuplot leaves as XML
      line += text.front() == '&' ? "&#x26;" : "&#x5D;";
    } else {
      line += static_cast<unsigned char>(text.front()) < ' ' ? " " : text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return line;
}

/// All but letters and spaces are in octal, which gnuplot decodes after it has looked for backquotes and
/// macros. Digits are too, or they would join the code before them.
inline std::string quoted(std::string_view text, std::size_t most = 120) {
  std::string constant = "\"";
  for (const char c : readable(text, most)) {
    if (c == ' ' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      constant += c;
    } else {
      constant += '\\';
      for (const int shift : {6, 3, 0}) constant += "01234567"[static_cast<unsigned char>(c) >> shift & 7];
    }
  }
  return constant + '"';
}

/// What the gnuplot on the PATH prints for a script.
inline std::string drawn([[maybe_unused]] const std::string& script) {
#ifdef _WIN32
  throw std::runtime_error("gnuplot is not started on Windows: give it the script yourself");
#else
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fputs(script.c_str(), file.get()) < 0)
    throw std::runtime_error("cannot write a temporary file");
  std::rewind(file.get());
  std::FILE* gnuplot = popen(("gnuplot /dev/fd/" + std::to_string(fileno(file.get()))).c_str(), "r");
  std::string svg;
  for (int byte = 0; gnuplot != nullptr && (byte = std::fgetc(gnuplot)) != EOF;)
    svg += static_cast<char>(byte);
  if (gnuplot == nullptr || pclose(gnuplot) != 0)
    throw std::runtime_error("gnuplot failed; is it installed?");
  return svg;
#endif
}

}  // namespace gnuplot
