#include "vestib/jobs/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vestib/core/text.h"

namespace vestib {

std::optional<std::string> Options::text(const std::string& name) const {
  const auto found = named.find(name);
  return found == named.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Options::number(const std::string& name, double low, double high) const {
  if (!has(name)) return std::nullopt;
  const std::optional<double> value = parse_number(named.at(name));
  if (!value || *value < low || *value > high) {
    throw InputError(
        fmt::format("--{} takes a number from {} to {}, not {}", name, low, high, in_quotes(named.at(name))));
  }
  return value;
}

std::optional<int> Options::whole_number(const std::string& name, int low, int high) const {
  const std::optional<double> value = number(name, low, high);
  if (!value) return std::nullopt;
  if (*value != std::round(*value))
    throw InputError(fmt::format("--{} takes a whole number, not {}", name, *value));
  return static_cast<int>(*value);
}

std::optional<std::size_t> Options::choice(const std::string& name,
                                           const std::vector<std::string>& choices) const {
  if (!has(name)) return std::nullopt;
  const std::string& given = named.at(name);
  const auto found = std::ranges::find(choices, lower_case(given), lower_case);
  if (found == choices.end()) {
    throw InputError(
        fmt::format("--{} cannot be {}; {}", name, in_quotes(given), suggestion(given, choices)));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace vestib
