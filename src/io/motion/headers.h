#pragma once

#include "io/motion/roles.h"

namespace vestib {

/// The unit that a header gives, also by being called "seconds".
std::optional<Unit> unit_in_header(std::string_view header);

/// Which sensor a file holds, by its columns' units or else by its name.
std::optional<Role> sensor_of(const TableSource& source);

/// The unbound columns whose headers say that they have `role`; none if there are none. Throws `InputError`
/// if several sets do.
std::vector<std::size_t> columns_headed_as(Role role, const MotionFile& file, bool one_of_several_files);

/// Whether the columns in `role` are called `prefix` + x, y, z + `suffix`, but for case and spacing.
bool is_headed(const MotionFile& file, Role role, std::string_view prefix, std::string_view suffix);

}  // namespace vestib
