#include "io/motion/roles.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/motion/headers.h"
#include "vestib/core/text.h"

namespace vestib {
namespace {

constexpr std::string_view kNoColumn = "none";

/// Binds `role` to the columns in `references`, such as "GX:-GY:GZ", in the one file that has them.
void bind_named(std::span<MotionFile> files, Role role, const std::string& references) {
  std::vector<std::string> names = spec(role).width == 1 ? std::vector{references} : split(references, ':');
  if (names.size() != spec(role).width) {
    throw InputError(fmt::format("--columns: {} takes {} columns, as in {}={}", spec(role).name,
                                 spec(role).width, spec(role).name,
                                 role == Role::quaternion ? "W:X:Y:Z" : "X:Y:Z"));
  }
  std::vector<double> signs;
  for (std::string& name : names) {
    signs.push_back(name.starts_with('-') && role != Role::time ? -1.0 : 1.0);
    if (signs.back() < 0.0) name.erase(0, 1);
  }
  std::vector<MotionFile*> holders;
  for (MotionFile& file : files) {
    const auto is_there = [&](const std::string& name) {
      return find_column(*file.source, name).has_value();
    };
    if (std::ranges::all_of(names, is_there)) holders.push_back(&file);
  }
  if (holders.empty()) holders.push_back(&files.front());
  if (holders.size() > 1 && role != Role::time) {
    std::erase_if(holders, [&](const MotionFile* file) { return sensor_of(*file->source) != role; });
    if (holders.size() != 1) {
      throw InputError(fmt::format(
          "--columns {}={} fits more than one file; put 'gyro' in the name of the gyroscope's file and "
          "'acc' in the accelerometer's",
          spec(role).name, references));
    }
  }
  for (MotionFile* file : holders) {
    std::vector<std::size_t> indices(names.size());
    std::ranges::transform(names, indices.begin(),
                           [&](const std::string& name) { return require_column(*file->source, name); });
    file->bind(role, indices, true);
    for (std::size_t i = 0; i < signs.size(); ++i)
      file->columns[file->columns.size() - signs.size() + i].sign = signs[i];
  }
}

}  // namespace

std::optional<std::size_t> MotionFile::find(Role role) const {
  const auto found = std::ranges::find(columns, role, &BoundColumn::role);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::string MotionFile::labels(Role role) const {
  std::string text;
  for (const BoundColumn& bound : columns) {
    if (bound.role == role) text += (text.empty() ? "" : ":") + source->label(bound.column);
  }
  return text;
}

void MotionFile::bind(Role role, std::span<const std::size_t> indices, bool named_by_user) {
  for (const std::size_t index : indices) {
    const std::optional<Unit> unit = unit_in_header(source->headers()[index]);
    std::optional<double> to_model;
    if (!spec(role).quantity) to_model = 1.0;
    if (unit && unit->quantity == spec(role).quantity) to_model = unit->to_model;
    columns.push_back({role, index, to_model, 1.0, named_by_user});
  }
}

void MotionFile::unbind(Role role) {
  for (std::size_t i = columns.size(); i-- > 0;) {
    if (columns[i].role != role) continue;
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(i));
    if (!rows.columns.empty()) rows.columns.erase(rows.columns.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void MotionFile::read(Progress& progress) {
  std::vector<ColumnRequest> requests;
  requests.reserve(columns.size());
  for (const BoundColumn& bound : columns) {
    requests.push_back({bound.column, bound.role == Role::time    ? CellType::time
                                      : bound.role == Role::light ? CellType::flag
                                                                  : CellType::number});
  }
  rows = source->read(requests, progress);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (rows.columns[i].holds_stamps) columns[i].to_model = 1.0;
  }
}

bool any_has(std::span<const MotionFile> files, Role role) {
  return std::ranges::any_of(files, [role](const MotionFile& file) { return file.has(role); });
}

ColumnChoices motion_choices(std::string_view columns, std::string_view units) {
  std::vector<std::string> names;
  std::vector<ColumnChoices::UnitRole> unit_roles = {{"angle", Quantity::angle}};
  for (const RoleSpec& role : kRoleSpecs) {
    names.emplace_back(role.name);
    if (role.quantity) unit_roles.push_back({std::string(role.name), *role.quantity});
  }
  return {columns, names, units, unit_roles};
}

void bind_by_name(std::span<MotionFile> files, const ColumnChoices& choices) {
  std::vector<Role> unnamed;
  for (std::size_t i = 0; i < kRoleSpecs.size(); ++i) {
    const auto role = static_cast<Role>(i);
    const std::optional<std::string> references = choices.column(std::string(spec(role).name));
    if (references && *references != kNoColumn) bind_named(files, role, *references);
    if (!references || (role == Role::time && *references != kNoColumn)) unnamed.push_back(role);
  }
  for (const Role role : unnamed) {
    for (MotionFile& file : files) {
      if (file.has(role)) continue;
      const std::vector<std::size_t> found = columns_headed_as(role, file, files.size() > 1);
      // Each file has its own time; for all else, a second file with the same columns is the wrong file.
      if (!found.empty() && (role == Role::gyro || role == Role::accel) && any_has(files, role)) {
        throw InputError(
            {file.source->name()},
            fmt::format("two of the files hold {} columns; give one file for each sensor", spec(role).name));
      }
      if (role == Role::time || !any_has(files, role)) file.bind(role, found);
    }
  }
}

void apply_unit_choices(std::span<MotionFile> files, const ColumnChoices& choices) {
  for (MotionFile& file : files) {
    for (BoundColumn& bound : file.columns) {
      std::optional<double> chosen = choices.unit_scale(std::string(spec(bound.role).name));
      if (!chosen && is_angle(bound.role)) chosen = choices.unit_scale("angle");
      if (!chosen && bound.role == Role::gravity_vector) chosen = choices.unit_scale("accel");
      if (chosen) bound.to_model = chosen;
    }
  }
}

}  // namespace vestib
