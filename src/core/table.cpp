#include "vestib/core/table.h"

#include <algorithm>

#include "vestib/core/errors.h"

namespace vestib {

TextColumn::TextColumn(std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) push_back(cell);
}

void TextColumn::push_back(std::string_view text) {
  if (!codes_.empty() && levels_[codes_.back()] == text) {
    codes_.push_back(codes_.back());
    return;
  }
  const auto [entry, is_new] =
      code_of_.try_emplace(std::string(text), static_cast<std::uint32_t>(levels_.size()));
  if (is_new) levels_.emplace_back(text);
  codes_.push_back(entry->second);
}

std::size_t Column::size() const {
  return std::visit([](const auto& cells) { return cells.size(); }, values);
}

Table& Table::add(std::string name, ColumnValues values) {
  Column column{std::move(name), std::move(values)};
  if (!columns_.empty() && column.size() != rows()) {
    throw InternalError("column " + column.name + " differs in length from the others");
  }
  columns_.push_back(std::move(column));
  return *this;
}

const Column& Table::column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  if (found == columns_.end()) throw InternalError("no column " + std::string(name));
  return *found;
}

}  // namespace vestib
