#pragma once

#include <functional>
#include <string_view>

#include "vestib/core/progress.h"
#include "vestib/core/table.h"

namespace vestib {

/// Hands `sink` the table as CSV, piece by piece, and advances `progress` by each row. Text that a
/// spreadsheet would run as a formula gets a leading apostrophe.
void write_csv(const Table& table, const std::function<void(std::string_view)>& sink, Progress& progress);

}  // namespace vestib
