#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "vestib/core/parameters.h"

namespace vestib {

/// Throws `InputError` with the line of a syntax error.
toml::table parse_toml(std::string_view text, const std::string& file);

/// Nested tables flattened to `GROUP.NAME=VALUE`.
std::vector<Setting> settings_from_toml(const toml::table& table, const std::string& file);

}  // namespace vestib
