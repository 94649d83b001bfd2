#include "io/table/record.h"

#include <csv.h>

#include <algorithm>
#include <optional>

#include "vestib/core/text.h"

namespace vestib {
namespace {

class CsvParser {
 public:
  CsvParser(char delimiter, bool honour_quotes) : delimiter_(delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    // No UTF-8 text holds this byte.
    if (!honour_quotes) csv_set_quote(&parser_, 0xFF);
    if (delimiter == kBlanks) csv_set_space_func(&parser_, [](unsigned char) { return 0; });
    if (delimiter == '\t') csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  ~CsvParser() { csv_free(&parser_); }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;

  /// Nothing if the quotes are malformed or never close.
  std::optional<Record> parse(std::string_view text) {
    constexpr std::size_t kMostLinesInACell = 200;
    while (!ended_) {
      if (record_.lines == kMostLinesInACell || (record_.lines > 0 && record_.bytes == text.size()))
        return {};
      std::string line(first_line(text.substr(record_.bytes)));
      record_.bytes += line.size();
      ++record_.lines;
      while (!line.empty() && is_line_end(line.back())) line.pop_back();
      if (delimiter_ == kBlanks) std::ranges::replace(line, '\t', ' ');
      line += '\n';
      if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this) != line.size()) return {};
    }
    return std::move(record_);
  }

 private:
  static void on_cell(void* data, std::size_t size, void* self) {
    auto& parser = *static_cast<CsvParser*>(self);
    if (data == nullptr && parser.delimiter_ == kBlanks) return;
    parser.record_.cells.emplace_back(trimmed({static_cast<const char*>(data), size}));
  }
  static void on_end(int /*terminator*/, void* self) { static_cast<CsvParser*>(self)->ended_ = true; }

  csv_parser parser_{};
  char delimiter_;
  Record record_;
  bool ended_ = false;
};

}  // namespace

std::string_view first_line(std::string_view text) {
  const auto end = static_cast<std::size_t>(std::ranges::find_if(text, is_line_end) - text.begin());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

Record first_record(std::string_view text, char delimiter) {
  for (const bool honour_quotes : {true, false}) {
    if (std::optional<Record> record = CsvParser(delimiter, honour_quotes).parse(text))
      return std::move(*record);
  }
  const std::string_view line = first_line(text);
  return {{std::string(line)}, line.size(), 1};
}

std::size_t comment_mark_length(std::string_view line) {
  if (line.starts_with("//")) return 2;
  const bool is_spreadsheet_error =
      line.starts_with("#N/A") || line.substr(0, 8).find('!') != std::string_view::npos;
  return (line.starts_with('#') && !is_spreadsheet_error) || line.starts_with('%') ? 1 : 0;
}

}  // namespace vestib
