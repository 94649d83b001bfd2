#include "io/toml_file.h"

#include <fmt/format.h>

#include "io/file_bytes.h"
#include "vestib/io/config_file.h"

namespace vestib {
namespace {

void flatten(const toml::table& table, const std::string& prefix, const std::string& file,
             std::vector<Setting>& settings) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const toml::table* group = node.as_table()) {
      flatten(*group, name + ".", file, settings);
    } else if (node.is_string()) {
      settings.push_back({name, node.as_string()->get()});
    } else if (node.is_boolean()) {
      settings.push_back({name, fmt::to_string(node.as_boolean()->get())});
    } else if (const std::optional<double> number = node.value<double>()) {
      settings.push_back({name, fmt::to_string(*number)});
    } else {
      throw InputError({file, node.source().begin.line},
                       name + " must be a number, a word in quotes, true or false");
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError({file, error.source().begin.line},
                     "not valid TOML: " + std::string(error.description()));
  }
}

std::vector<Setting> settings_from_toml(const toml::table& table, const std::string& file) {
  std::vector<Setting> settings;
  flatten(table, "", file, settings);
  return settings;
}

Config read_config(const std::string& path) {
  const FileBytes file(path);
  return {settings_from_toml(parse_toml(file.bytes(), file.name()), file.name()), file.record()};
}

}  // namespace vestib
