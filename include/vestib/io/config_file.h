#pragma once

#include <string>
#include <vector>

#include "vestib/core/parameters.h"
#include "vestib/io/table_source.h"

namespace vestib {

struct Config {
  std::vector<Setting> settings;
  InputRecord record;
};

/// A TOML file of parameters: `name = value` under `[group]`.
Config read_config(const std::string& path);

}  // namespace vestib
