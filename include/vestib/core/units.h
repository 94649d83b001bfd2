#pragma once

#include <numbers>
#include <optional>
#include <string>
#include <string_view>

namespace vestib {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kStandardGravity_m_s2 = 9.80665;

constexpr double radians(double angle_deg) { return angle_deg * (kPi / 180.0); }
constexpr double degrees(double angle_rad) { return angle_rad * (180.0 / kPi); }

/// The models see one unit of each quantity: s, rad, rad/s, m, m/s and g.
enum class Quantity { time, angle, angular_rate, length, speed, acceleration };

struct Unit {
  Quantity quantity;
  double to_model;        ///< multiplies a value in this unit into the models' unit
  std::string_view name;  ///< the usual spelling
};

/// The unit spelled `text`, in any common way: "m/s^2", "m_s2", "°/s", "dps".
std::optional<Unit> find_unit(std::string_view text);

/// The usual spellings of a quantity's units, for a message.
std::string unit_names(Quantity quantity);

}  // namespace vestib
