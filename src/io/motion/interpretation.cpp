#include "io/motion/interpretation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/motion/advice.h"
#include "io/motion/devices.h"
#include "io/motion/headers.h"
#include "vestib/core/text.h"

namespace vestib {
namespace {

constexpr std::array kAngles = {Role::roll, Role::pitch, Role::yaw};

class Interpretation {
 public:
  Interpretation(std::span<MotionFile> files, const MotionOptions& options, LoadedMotion& loaded)
      : files_(files),
        options_(options),
        choices_(motion_choices(options.columns, options.units)),
        loaded_(loaded) {}

  void settle(Progress& progress) {
    for (MotionFile& file : files_) file.device = recognise_device(*file.source);
    bind_by_name(files_, choices_);
    for (MotionFile& file : files_) apply_device_format(file);
    if (options_.rate_hz) use_rate();
    if (options_.no_gyro) unbind(Role::gyro);
    tell_acceleration_from_accelerometer();
    const std::vector<Role> guessed = guess_what_is_missing(progress);
    apply_unit_choices(files_, choices_);
    choose_kind();
    for (MotionFile& file : files_) {
      refuse_if_unusable(file);
      file.read(progress);
      drop_empty_columns(file);
    }
    const bool has_own_names = loaded_.kind == "recording" && headed(Role::accel, "accel_", "_g") &&
                               (options_.no_gyro || headed(Role::gyro, "gyro_", "_deg_s"));
    refuse_if_unknown(files_, guessed, options_.axes || has_own_names);
    loaded_.axes = lower_case(options_.axes.value_or("flu"));
  }

 private:
  bool has(Role role) const { return any_has(files_, role); }
  bool named(Role role) const { return choices_.column(std::string(spec(role).name)).has_value(); }
  bool has_or_waived(Role role) const { return has(role) || named(role); }
  bool has_attitude() const {
    return has(Role::quaternion) ||
           std::ranges::all_of(kAngles, [&](Role angle) { return has_or_waived(angle); });
  }
  bool has_any_angle() const {
    return std::ranges::any_of(kAngles, [&](Role angle) { return has(angle); });
  }
  bool headed(Role role, std::string_view prefix, std::string_view suffix) const {
    return std::ranges::any_of(files_,
                               [&](const MotionFile& file) { return is_headed(file, role, prefix, suffix); });
  }
  void unbind(Role role) {
    for (MotionFile& file : files_) file.unbind(role);
  }
  void unbind_unless_named(Role role) {
    if (!named(role)) unbind(role);
  }
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError({files_.front().source->name()}, reason);
  }

  void use_rate() {
    if (named(Role::time) && has(Role::time))
      throw InputError("give either --rate or --columns time=..., not both");
    unbind(Role::time);
    for (MotionFile& file : files_) file.rate_hz = options_.rate_hz;
  }

  /// Beside an attitude and no gyro, "ax" may be a load factor or a path's acceleration, and the two differ
  /// by gravity.
  void tell_acceleration_from_accelerometer() {
    if (!has(Role::accel) || named(Role::accel) || has(Role::gyro) || !has_attitude() || options_.no_gyro)
      return;
    MotionFile& file = *std::ranges::find_if(files_, [](const MotionFile& f) { return f.has(Role::accel); });
    if (is_headed(file, Role::accel, "a", "_m_s2") && !has(Role::acceleration)) {
      for (BoundColumn& bound : file.columns)
        bound.role = bound.role == Role::accel ? Role::acceleration : bound.role;
      return;
    }
    const std::string labels = file.labels(Role::accel);
    const std::vector<std::string> words = parse_column_name(split(labels, ':')[0]).words;
    const auto is_either = [](const std::string& word) {
      return word == "a" || word == "ax" || word == "acceleration";
    };
    if (std::ranges::none_of(words, is_either)) return;
    refuse(fmt::format(
        "{0} may be an accelerometer on the body, or the acceleration of a path through the world.\n"
        "Say which: --columns 'accel={0}' or --columns 'acceleration={0}'",
        labels));
  }

  std::vector<Role> guess_what_is_missing(Progress& progress) {
    MotionFile& file = files_.front();
    std::vector<Role> wanted;
    if (!file.has(Role::time) && !file.rate_hz) wanted.push_back(Role::time);
    if (files_.size() == 1 && !has_attitude() && (has(Role::gyro) || !has_any_angle())) {
      if (!has(Role::accel) && !file.labels(Role::position).ends_with("_m")) {
        unbind_unless_named(Role::position);
        wanted.push_back(Role::accel);
      }
      if (!has(Role::gyro) && !options_.no_gyro) wanted.push_back(Role::gyro);
    }
    return wanted.empty() ? wanted : bind_by_values(file, wanted, progress);
  }

  void choose_kind() {
    if (has(Role::accel)) {
      for (const Role role : {Role::position, Role::velocity, Role::acceleration}) unbind(role);
      loaded_.kind = !has(Role::gyro) && has_attitude() ? "flight record" : "recording";
    } else {
      if (!has_attitude() || (has(Role::gyro) && !files_.front().device.empty()))
        refuse_for_lack_of_columns();
      // The nearer to an acceleration, the less noise there is to differentiate.
      if (has(Role::acceleration) || named(Role::position)) unbind_unless_named(Role::velocity);
      if (has(Role::acceleration) || has(Role::velocity)) unbind_unless_named(Role::position);
      loaded_.kind = "trajectory";
    }
    if (loaded_.kind == "recording") {
      choose_truth_of_recording();
    } else if (has(Role::quaternion) &&
               !std::ranges::any_of(kAngles, [&](Role angle) { return named(angle) && has(angle); })) {
      for (const Role angle : kAngles) unbind(angle);
    } else {
      unbind(Role::quaternion);
    }
  }

  /// A device's own attitude is an estimate in a convention of its own, so it is a truth only if the user
  /// says so.
  void choose_truth_of_recording() {
    if (!has(Role::gyro) && !options_.no_gyro) {
      refuse(has_any_angle() ? "there is no gyro, and rates cannot be derived without all of roll, pitch and "
                               "yaw; name them with --columns, or add --no-gyro"
                             : "there is no gyro; add the gyroscope's file, name its columns with --columns "
                               "gyro=X:Y:Z, or add --no-gyro");
    }
    loaded_.has_rotation = has(Role::gyro);
    unbind_unless_named(Role::quaternion);
    unbind(Role::yaw);
    for (MotionFile& file : files_) {
      for (const Role angle : {Role::roll, Role::pitch}) {
        const std::optional<std::size_t> index = file.find(angle);
        if (!index || named(angle) ||
            (file.device.empty() && file.columns[*index].to_model && !has(Role::quaternion)))
          continue;
        loaded_.notes.push_back(fmt::format("Column {} was not taken as the true {}; --columns can name it.",
                                            in_quotes(file.labels(angle)), spec(angle).name));
        file.unbind(angle);
      }
    }
    if (!has_or_waived(Role::roll) || !has_or_waived(Role::pitch)) {
      if (named(Role::roll) ? has(Role::roll) : named(Role::pitch) && has(Role::pitch))
        refuse("a true attitude needs both roll and pitch; say roll=none or pitch=none for one that was 0");
      unbind(Role::roll);
      unbind(Role::pitch);
    }
    if (!has_any_angle() && !has(Role::quaternion)) unbind(Role::gravity);
  }

  [[noreturn]] void refuse_for_lack_of_columns() const {
    if (has(Role::gyro))
      refuse("there is no accelerometer; add its file, or name its columns with --columns accel=X:Y:Z");
    if (has_any_angle() || has(Role::velocity) || headed(Role::position, "", "_m")) {
      std::vector<std::string> waivers;
      for (const Role angle : kAngles) {
        if (!has_or_waived(angle)) waivers.push_back(fmt::format("{}=none", spec(angle).name));
      }
      refuse(
          fmt::format("a trajectory needs roll, pitch and yaw, or a quaternion. Name the columns, or if the "
                      "rest stayed 0, add --columns {}",
                      fmt::join(waivers, ",")));
    }
    refuse(
        "no columns of an accelerometer or an attitude were found. A recording has time_s, gyro_x_deg_s, "
        "..., accel_x_g, ...;\n"
        "name others as in --columns time=1,gyro=2:3:4,accel=5:6:7");
  }

  static void refuse_if_unusable(const MotionFile& file) {
    const Location location{file.source->name()};
    if (!file.has(Role::time) && !file.rate_hz)
      throw InputError(location,
                       "there is no time column; name it with --columns time=COLUMN, or give --rate HZ");
    if (file.columns.size() == (file.has(Role::time) ? 1 : 0))
      throw InputError(location,
                       "none of its columns is of use beside the other file; give one file for each sensor");
  }

  void drop_empty_columns(MotionFile& file) const {
    for (std::size_t i = file.columns.size(); i-- > 0;) {
      if (!std::ranges::all_of(file.rows.columns[i].numbers, [](double value) { return std::isnan(value); }))
        continue;
      const BoundColumn bound = file.columns[i];
      if (bound.named_by_user || (bound.role != Role::light && bound.role != Role::gravity)) {
        throw InputError(file.source->location(0, bound.column),
                         fmt::format("it is empty; fill it in, or choose other columns for {} with --columns",
                                     spec(bound.role).name));
      }
      file.unbind(bound.role);
    }
  }

  std::span<MotionFile> files_;
  const MotionOptions& options_;
  ColumnChoices choices_;
  LoadedMotion& loaded_;
};

}  // namespace

void interpret(std::span<MotionFile> files, const MotionOptions& options, LoadedMotion& loaded,
               Progress& progress) {
  Interpretation(files, options, loaded).settle(progress);
}

}  // namespace vestib
