#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <cmath>
#include <pugixml.hpp>

#include "io/table/layout.h"
#include "io/table/sources.h"
#include "vestib/core/text.h"

namespace vestib {
namespace {

constexpr std::size_t kMostSheetRows = 1048576;

// Some writers put a namespace prefix on every name.
bool is_named(const char* name, std::string_view local_name) {
  const std::string_view full(name);
  return full.substr(full.find(':') + 1) == local_name;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return is_named(node.name(), name); });
}

/// A string's runs of text, without phonetic guides.
std::string text_of(pugi::xml_node item) {
  std::string text = child(item, "t").child_value();
  for (const pugi::xml_node run : item.children()) {
    if (is_named(run.name(), "r")) text += child(run, "t").child_value();
  }
  return text;
}

/// Whether a number format shows a date or a time: a built-in one (ECMA-376, 18.8.30), or one with such codes
/// outside its quotes and brackets.
bool shows_a_date(unsigned id, std::string_view code) {
  if (code.empty()) return (id >= 14 && id <= 22) || (id >= 45 && id <= 47);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] == '"' || code[i] == '[') {
      i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else if (std::string_view("ymdhsYMDHS").find(code[i]) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

class Workbook {
 public:
  explicit Workbook(const FileBytes& file) : name_(file.name()), archive_(nullptr, zip_discard) {
    zip_source_t* source = zip_source_buffer_create(file.bytes().data(), file.bytes().size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!archive_) {
      zip_source_free(source);
      damaged();
    }
    book_ = load("xl/workbook.xml");
    if (!book_.document_element())
      throw InputError({name_}, "this is a zip file but no .xlsx workbook; unpack it first");
    links_ = load("xl/_rels/workbook.xml.rels");
    const pugi::xml_document strings = load("xl/sharedStrings.xml");
    for (const pugi::xml_node item : strings.document_element().children()) strings_.push_back(text_of(item));
    const pugi::xml_document styles = load("xl/styles.xml");
    const pugi::xml_node formats = child(styles.document_element(), "numFmts");
    for (const pugi::xml_node style : child(styles.document_element(), "cellXfs").children()) {
      const pugi::xml_attribute id = style.attribute("numFmtId");
      const char* code =
          formats.find_child_by_attribute("numFmtId", id.value()).attribute("formatCode").value();
      style_is_date_.push_back(shows_a_date(id.as_uint(), code));
    }
  }

  /// Unless one is named, the only visible sheet that has several columns.
  std::string sheet_as_text(const std::optional<std::string>& wanted) const {
    std::vector<std::string> names;
    std::vector<pugi::xml_node> sheets;
    for (const pugi::xml_node sheet : child(book_.document_element(), "sheets").children()) {
      if (!wanted && std::string_view(sheet.attribute("state").as_string("visible")) != "visible") continue;
      names.emplace_back(sheet.attribute("name").value());
      sheets.push_back(sheet);
    }
    if (wanted || names.size() == 1) return render(sheets[choose_part(names, wanted, "sheet", name_)]);
    std::vector<std::string> table_names, texts;
    for (std::size_t i = 0; i < sheets.size(); ++i) {
      std::string text = render(sheets[i]);
      if (trimmed(text).find('\t') == std::string_view::npos) continue;
      table_names.push_back(names[i]);
      if (texts.empty()) texts.push_back(std::move(text));
    }
    return std::move(texts[choose_part(table_names, wanted, "sheet", name_)]);
  }

 private:
  [[noreturn]] void damaged() const {
    throw InputError({name_}, "the workbook is damaged or cut short; save it again");
  }
  [[noreturn]] void too_large() const {
    throw InputError({name_}, "a sheet may unpack to 1 GiB; save it as CSV");
  }

  /// An empty document if the part is absent.
  pugi::xml_document load(const std::string& part) const {
    pugi::xml_document document;
    zip_stat_t status{};
    if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &status) != 0) return document;
    if (status.size > kLargestUnpackedBytes) too_large();
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
        zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
    // libzip checks the CRC only on reading past the end.
    std::string xml(status.size, '\0');
    char beyond = 0;
    if (!entry || zip_fread(entry.get(), xml.data(), status.size) != static_cast<zip_int64_t>(status.size) ||
        zip_fread(entry.get(), &beyond, 1) != 0 || !document.load_buffer(xml.data(), status.size)) {
      damaged();
    }
    return document;
  }

  std::string render(pugi::xml_node sheet) const {
    const char* link =
        sheet.find_attribute([](pugi::xml_attribute a) { return is_named(a.name(), "id"); }).value();
    const std::string target =
        links_.document_element().find_child_by_attribute("Id", link).attribute("Target").value();
    const pugi::xml_document document = load(target.starts_with('/') ? target.substr(1) : "xl/" + target);
    const pugi::xml_node data = child(document.document_element(), "sheetData");

    std::size_t width = 0;
    for (const pugi::xml_node row : data.children()) {
      for_each_cell(row, [&](std::size_t column, pugi::xml_node cell) {
        if (cell.first_child()) width = std::max(width, column + 1);
      });
    }
    std::string text;
    std::size_t rows_written = 0;
    for (const pugi::xml_node row : data.children()) {
      const std::size_t number = row.attribute("r").as_ullong(rows_written + 1);
      if (number <= rows_written || number > kMostSheetRows) damaged();
      text.append(number - 1 - rows_written, '\n');
      rows_written = number;
      std::size_t tabs = 0;
      for_each_cell(row, [&](std::size_t column, pugi::xml_node cell) {
        if (column >= width) return;
        text.append(column - tabs, '\t').append(cell_text(cell));
        tabs = column;
      });
      text.append(width > tabs ? width - 1 - tabs : 0, '\t').push_back('\n');
      if (text.size() > kLargestUnpackedBytes) too_large();
    }
    return text;
  }

  template <class Use>
  void for_each_cell(pugi::xml_node row, Use use) const {
    std::size_t next = 0;
    for (const pugi::xml_node cell : row.children()) {
      if (!is_named(cell.name(), "c")) continue;
      std::size_t number = 0;
      for (const char* c = cell.attribute("r").value(); *c >= 'A' && *c <= 'Z' && number <= kMostColumns;
           ++c) {
        number = 26 * number + static_cast<std::size_t>(*c - 'A' + 1);
      }
      const std::size_t column = number == 0 ? next : number - 1;
      if (column < next || column >= kMostColumns) damaged();
      use(column, cell);
      next = column + 1;
    }
  }

  std::string cell_text(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_node value = child(cell, "v");
    if (child(cell, "f") && *value.child_value() == '\0' && type != "str")
      return "=formula without a saved value";
    if (type == "n") {
      const std::size_t style = cell.attribute("s").as_ullong();
      const bool is_date = style < style_is_date_.size() && style_is_date_[style];
      const std::optional<double> days = is_date ? parse_number(value.child_value()) : std::nullopt;
      return days && std::abs(*days) < 3e6 ? stamp(*days) : value.child_value();
    }
    std::string text = type == "inlineStr" ? text_of(child(cell, "is")) : value.child_value();
    if (type == "s") {
      if (value.text().as_ullong() >= strings_.size()) damaged();
      text = strings_[value.text().as_ullong()];
    }
    std::ranges::replace_if(
        text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
    if (text.find('"') == std::string::npos) return text;
    return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
  }

  std::string stamp(double serial_days) const {
    using namespace std::chrono;
    const bool from_1904 = child(book_.document_element(), "workbookPr").attribute("date1904").as_bool();
    const sys_days origin = from_1904 ? sys_days(1904y / 1 / 1) : sys_days(1899y / 12 / 30);
    // A serial date holds about a microsecond, so the last digit would be noise.
    const auto time = origin + microseconds(10 * std::llround(serial_days * 86400e5));
    const year_month_day date(floor<days>(time));
    const hh_mm_ss clock(time - floor<days>(time));
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                       clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                       clock.subseconds().count());
  }

  std::string name_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_;
  pugi::xml_document book_;
  pugi::xml_document links_;
  std::vector<std::string> strings_;
  std::vector<bool> style_is_date_;
};

}  // namespace

std::string xlsx_as_text(const FileBytes& file, const std::optional<std::string>& sheet) {
  return Workbook(file).sheet_as_text(sheet);
}

}  // namespace vestib
