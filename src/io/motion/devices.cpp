#include "io/motion/devices.h"

#include <algorithm>

#include "vestib/core/text.h"

namespace vestib {
namespace {

constexpr std::string_view kXsensMt = "Xsens MT Manager";
constexpr std::string_view kXsensDot = "Xsens DOT";
constexpr std::string_view kSensorLogger = "Sensor Logger";

std::optional<std::size_t> column_headed(const TableSource& source, std::string_view header) {
  const auto found = std::ranges::find(source.headers(), header, lower_case);
  return found == source.headers().end() ? std::nullopt
                                         : std::optional<std::size_t>(found - source.headers().begin());
}

/// What follows `key` in the lines above the header.
std::optional<std::string> preamble_after(const TableSource& source, std::string_view key) {
  for (const std::string& line : source.preamble()) {
    const std::size_t at = lower_case(line).find(key);
    if (at != std::string::npos) return line.substr(at + key.size());
  }
  return std::nullopt;
}

/// From a line such as "// Update Rate: 100.0Hz".
std::optional<double> xsens_rate_hz(const TableSource& source) {
  for (const std::string_view key : {"sample rate:", "update rate:"}) {
    const std::string text = preamble_after(source, key).value_or("");
    std::string number = text.substr(0, lower_case(text).find("hz"));
    std::ranges::replace(number, ',', '.');
    if (parse_number(number) > 0.0) return parse_number(number);
  }
  return std::nullopt;
}

void default_unit(MotionFile& file, Role role, std::string_view unit) {
  for (BoundColumn& bound : file.columns) {
    if (bound.role == role && !bound.to_model) bound.to_model = find_unit(unit).value_or(Unit{}).to_model;
  }
}

/// Counters show the packets that were lost, which a plain rate would not.
void use_xsens_clock(MotionFile& file, double fine_tick_s) {
  const TableSource& source = *file.source;
  const std::optional<double> rate_hz = xsens_rate_hz(source);
  const auto use = [&](std::string_view header, double tick_s, double wraps) {
    const std::optional<std::size_t> column = column_headed(source, header);
    if (!column || !source.holds_numbers(*column)) return;
    if (!file.has(Role::time)) file.bind(Role::time, std::array{*column});
    for (BoundColumn& bound : file.columns) {
      if (bound.role != Role::time || bound.column != *column) continue;
      bound.to_model = tick_s;
      file.clock_wraps = wraps;
    }
  };
  use("sampletimefine", fine_tick_s, 0x1p32);
  if (!rate_hz) return;
  use("packetcounter", 1.0 / *rate_hz, 0x1p16);
  use("counter", 1.0 / *rate_hz, 0x1p16);
  if (!file.has(Role::time)) file.rate_hz = rate_hz;
}

}  // namespace

std::string recognise_device(const TableSource& source) {
  const auto has = [&](std::string_view header) { return column_headed(source, header).has_value(); };
  if (has("acc_x") || has("gyr_x")) {
    // Both kinds have the same headers, and different units.
    if (preamble_after(source, "devicetag:") || preamble_after(source, "outputrate:"))
      return std::string(kXsensDot);
    const bool has_mt_comments = std::ranges::any_of(
        source.preamble(), [](const std::string& line) { return line.starts_with("//"); });
    const bool has_counter = has("counter") || has("packetcounter") || has("sampletimefine");
    if (has_mt_comments && (has_counter || xsens_rate_hz(source))) return std::string(kXsensMt);
  }
  if (has("seconds_elapsed") && has("x") && has("y") && has("z")) return std::string(kSensorLogger);
  if (has("timestamp [ns]") && has("gyro x [deg/s]")) return "Pupil Labs";
  if (has("gyroscope x (deg/s)") && has("accelerometer x (g)")) return "x-io";
  if (has("time (s)") &&
      (has("x (m/s^2)") || has("x (rad/s)") || has("acceleration x (m/s^2)") || has("gyroscope x (rad/s)"))) {
    return "phyphox";
  }
  return "";
}

void apply_device_format(MotionFile& file) {
  if (file.device == kXsensMt || file.device == kXsensDot) {
    default_unit(file, Role::accel, "m/s2");
    default_unit(file, Role::gyro, file.device == kXsensMt ? "rad/s" : "deg/s");
    for (const Role angle : {Role::roll, Role::pitch, Role::yaw}) default_unit(file, angle, "deg");
    use_xsens_clock(file, file.device == kXsensMt ? 1e-4 : 1e-6);
  }
  if (file.device == kSensorLogger) {
    default_unit(file, Role::time, "ns");
    default_unit(file, Role::gyro, "rad/s");
    // The uncalibrated accelerometer and the gravity vector get no unit: theirs, or its sign, depends on the
    // phone and on a setting of the app, and nothing in the file says which.
    const bool depends_on_phone = lower_case(file.source->name()).find("uncalibrated") != std::string::npos;
    if (!depends_on_phone) default_unit(file, Role::accel, "m/s2");
  }
}

}  // namespace vestib
