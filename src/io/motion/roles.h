#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vestib/io/column_choices.h"

namespace vestib {

/// What a column of a motion's file can mean.
enum class Role {
  time,
  gyro,
  accel,
  gravity_vector,
  roll,
  pitch,
  yaw,
  quaternion,
  position,
  velocity,
  acceleration,
  gravity,
  light
};

struct RoleSpec {
  std::string_view name;
  std::size_t width;
  std::optional<Quantity> quantity;
  double largest;  ///< in the models' unit; beyond any real motion
};

inline constexpr std::array<RoleSpec, 13> kRoleSpecs = {{
    {"time", 1, Quantity::time, 1e300},
    {"gyro", 3, Quantity::angular_rate, radians(1e4)},
    {"accel", 3, Quantity::acceleration, 1e3},
    {"gravity_vector", 3, Quantity::acceleration, 1e3},
    {"roll", 1, Quantity::angle, 1e9},
    {"pitch", 1, Quantity::angle, 1e9},
    {"yaw", 1, Quantity::angle, 1e9},
    {"quaternion", 4, std::nullopt, 1.1},
    {"position", 3, Quantity::length, 1e13},
    {"velocity", 3, Quantity::speed, 1e6},
    {"acceleration", 3, Quantity::acceleration, 1e3},
    {"gravity", 1, Quantity::acceleration, 100},
    {"light", 1, std::nullopt, 1},
}};

inline const RoleSpec& spec(Role role) { return kRoleSpecs.at(static_cast<std::size_t>(role)); }

inline bool is_angle(Role role) { return spec(role).quantity == Quantity::angle; }

/// A column in a role.
struct BoundColumn {
  Role role = Role::time;
  std::size_t column = 0;
  std::optional<double> to_model;  ///< empty while its unit is unknown
  double sign = 1.0;
  bool named_by_user = false;
};

/// One of a motion's files, and what its columns mean. A vector's columns follow one another.
struct MotionFile {
  std::unique_ptr<TableSource> source;
  std::vector<BoundColumn> columns;
  std::string device;
  std::optional<double> rate_hz;      ///< stands in for a time column
  std::optional<double> clock_wraps;  ///< the count at which the time column starts again
  Rows rows;                          ///< once read, one for each of `columns`

  std::optional<std::size_t> find(Role role) const;
  bool has(Role role) const { return find(role).has_value(); }

  /// "a_x:a_y:a_z", as --columns takes it.
  std::string labels(Role role) const;

  void bind(Role role, std::span<const std::size_t> indices, bool named_by_user = false);
  void unbind(Role role);
  void read(Progress& progress);
};

bool any_has(std::span<const MotionFile> files, Role role);

/// Parses --columns and --units for a motion.
ColumnChoices motion_choices(std::string_view columns, std::string_view units);

/// Binds the roles that the user named, and then others by their headers.
void bind_by_name(std::span<MotionFile> files, const ColumnChoices& choices);

/// Units that the user named win over those of headers and devices.
void apply_unit_choices(std::span<MotionFile> files, const ColumnChoices& choices);

}  // namespace vestib
