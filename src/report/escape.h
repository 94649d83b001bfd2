#pragma once

#include <string>
#include <string_view>

namespace vestib {

/// Text that stays text inside an HTML element, or in a Plotly label, which takes some HTML.
inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text)
    safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return safe;
}

}  // namespace vestib
