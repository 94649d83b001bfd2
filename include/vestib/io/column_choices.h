#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vestib/core/units.h"
#include "vestib/io/table_source.h"

namespace vestib {

/// A header taken apart: "Gyroscope X (deg/s)" and "gyroscopeX_deg_s" are both {"gyroscope", "x"} in deg/s.
struct ColumnName {
  std::vector<std::string> words;  ///< in lower case, without the unit
  std::optional<Unit> unit;

  /// The words joined by underscores.
  std::string stem() const;
};

ColumnName parse_column_name(std::string_view header);

/// The columns whose stem is one of `stems`, whatever their case, spacing or unit.
std::vector<std::size_t> columns_with_stem(const TableSource& source,
                                           std::span<const std::string_view> stems);

/// The column that a user means by `reference`: a name, or a number from 1.
std::optional<std::size_t> find_column(const TableSource& source, std::string_view reference);

/// As `find_column`, but a miss is an `InputError` that suggests the nearest name.
std::size_t require_column(const TableSource& source, std::string_view reference);

/// What the user said with `--columns` and `--units`.
class ColumnChoices {
 public:
  struct UnitRole {
    std::string name;
    Quantity quantity;
  };

  ColumnChoices() = default;

  /// Parses both options' `ROLE=VALUE,...`, refusing roles and units that the command does not know.
  ColumnChoices(std::string_view columns, std::span<const std::string> column_roles, std::string_view units,
                std::span<const UnitRole> unit_roles);

  /// As typed; a vector's is "X:Y:Z".
  std::optional<std::string> column(const std::string& role) const;

  /// The factor into the models' unit; negative for a unit such as `-g`.
  std::optional<double> unit_scale(const std::string& role) const;

 private:
  std::map<std::string, std::string> columns_;
  std::map<std::string, double> unit_scales_;
};

}  // namespace vestib
