#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/table/layout.h"
#include "vestib/io/table_source.h"

namespace vestib {

/// Whole lines of a file's body, to be parsed on one thread.
struct Chunk {
  std::string_view text;
  std::size_t first_row_in_file = 0;
  std::size_t first_slot = 0;  ///< where its rows go in the shared columns, which have room for every line

  // What parsing finds. Numbers go straight to the shared columns.
  std::size_t rows = 0;
  std::vector<ReadColumn> columns;
  std::vector<DroppedRow> dropped;
};

void read_chunk(const TableSource& source, const Layout& layout, std::span<const ColumnRequest> requests,
                Chunk& chunk, Rows& shared, Progress& progress);

}  // namespace vestib
