#include "vestib/io/reports_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vestib/core/text.h"
#include "vestib/io/column_choices.h"

namespace vestib {
namespace {

// Reports further outside the motion than this are on another clock.
constexpr double kClockSlack_s = 1.0;
constexpr std::array<double, kReportedNames.size()> kLargestReport = {360, 180, 900, 900, 900};

struct ReportColumn {
  Reported quantity;
  std::size_t column;
};

Quantity dimension_of(Reported quantity) {
  return is_angle(quantity) ? Quantity::angle : Quantity::angular_rate;
}

ColumnChoices parse_choices(const std::string& columns, const std::string& units) {
  std::vector<std::string> roles = {"time"};
  std::vector<ColumnChoices::UnitRole> unit_roles = {{"time", Quantity::time}};
  for (std::size_t i = 0; i < kReportedNames.size(); ++i)
    unit_roles.push_back({roles.emplace_back(kReportedNames[i]), dimension_of(static_cast<Reported>(i))});
  return {columns, roles, units, unit_roles};
}

std::optional<std::size_t> column_with_stem(const TableSource& source, std::string_view stem,
                                            std::string_view role) {
  const std::vector<std::size_t> found = columns_with_stem(source, std::array{stem});
  if (found.size() > 1) {
    throw InputError({source.name()},
                     fmt::format("columns {0} and {1} both hold {2}; choose with --report-columns {2}={0}",
                                 found[0] + 1, found[1] + 1, role));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::size_t time_column(const TableSource& source, const ColumnChoices& choices) {
  if (const auto chosen = choices.column("time")) return require_column(source, *chosen);
  if (const auto found = column_with_stem(source, "time", "time")) return *found;
  throw InputError({source.name()},
                   "the reports have no column time_s; name it with --report-columns time=COLUMN");
}

/// Those that the user named, or else the felt ones, or else the plain ones: beside `felt_roll_deg`,
/// `roll_deg` is the truth.
std::vector<ReportColumn> report_columns(const TableSource& source, const ColumnChoices& choices) {
  std::vector<ReportColumn> found;
  for (std::size_t i = 0; i < kReportedNames.size(); ++i) {
    if (const auto chosen = choices.column(std::string(kReportedNames[i])))
      found.push_back({static_cast<Reported>(i), require_column(source, *chosen)});
  }
  for (const char* prefix : {"felt_", ""}) {
    if (!found.empty()) break;
    for (std::size_t i = 0; i < kReportedNames.size(); ++i) {
      if (const auto column =
              column_with_stem(source, prefix + std::string(kReportedNames[i]), kReportedNames[i]))
        found.push_back({static_cast<Reported>(i), *column});
    }
  }
  if (!found.empty()) return found;
  throw InputError(
      {source.name()},
      "the reports, which are the last file, need roll_deg, pitch_deg or rate_x_deg_s (or y, z); name "
      "another column as in --report-columns roll=COLUMN");
}

/// Into the models' unit.
double unit_scale(const TableSource& source, const ColumnChoices& choices, std::size_t column,
                  const std::string& role, Quantity dimension) {
  if (const std::optional<double> scale = choices.unit_scale(role)) return *scale;
  const std::optional<Unit> unit = parse_column_name(source.headers()[column]).unit;
  if (unit && unit->quantity == dimension) return unit->to_model;
  throw InputError(
      source.location(0, column),
      fmt::format("give the unit with --report-units {}=UNIT, one of {}", role, unit_names(dimension)));
}

/// Why no percept goes with a report at this time; empty if one does.
std::string_view fault_of_time(const Motion& motion, double time_s) {
  if (std::isnan(time_s)) return "a report without a time";
  if (time_s < motion.time_s.front() - 1e-6 || time_s > motion.time_s.back() + 1e-6)
    return "outside the motion";
  const auto is_in_gap_before = [&](std::size_t restart) {
    return time_s > motion.time_s[restart - 1] + 1e-6 && time_s < motion.time_s[restart];
  };
  return std::ranges::any_of(motion.restarts, is_in_gap_before) ? "in a gap of the motion" : "";
}

/// The rows that hold a report during the motion, in order of time.
std::vector<std::size_t> usable_rows(const TableSource& source, const Rows& rows, std::size_t clock,
                                     const Motion& motion, std::vector<DroppedRow>& dropped) {
  const std::vector<double>& time_s = rows.columns.front().numbers;
  std::vector<std::size_t> usable;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto is_blank = [&](const ReadColumn& column) { return std::isnan(column.numbers[row]); };
    if (std::all_of(rows.columns.begin() + 1, rows.columns.end(), is_blank)) continue;
    if (time_s[row] < motion.time_s.front() - kClockSlack_s ||
        time_s[row] > motion.time_s.back() + kClockSlack_s) {
      throw InputError(
          source.location(rows.row_in_file[row], clock),
          fmt::format("{:.10g} s is outside the motion, which lasts {:.6g} s; count time from the motion's "
                      "first row, and leave out later reports",
                      time_s[row], motion.time_s.back()));
    }
    const std::string_view fault = fault_of_time(motion, time_s[row]);
    if (fault.empty()) {
      usable.push_back(row);
    } else {
      dropped.push_back({source.name(), rows.row_in_file[row], std::string(fault)});
    }
  }
  std::ranges::stable_sort(usable, {}, [&](std::size_t row) { return time_s[row]; });
  return usable;
}

}  // namespace

ReportsFile read_reports(const TableSource& source, const std::string& columns, const std::string& units,
                         const Motion& motion, Progress& progress) {
  const ColumnChoices choices = parse_choices(columns, units);
  const std::vector<ReportColumn> reported = report_columns(source, choices);
  const std::size_t clock = time_column(source, choices);
  std::vector<ColumnRequest> requests = {{clock, CellType::time}};
  for (const ReportColumn& one : reported) {
    if (std::ranges::find(requests, one.column, &ColumnRequest::column) != requests.end())
      throw InputError(source.location(0, one.column),
                       "this column has two roles; give it one in --report-columns");
    requests.push_back({one.column});
  }
  Rows rows = source.read(requests, progress);
  if (rows.columns.front().holds_stamps)
    throw InputError(source.location(0, clock),
                     "give the time in seconds from the motion's first row, not as a date");
  std::vector<double>& time_s = rows.columns.front().numbers;
  const double to_seconds = unit_scale(source, choices, clock, "time", Quantity::time);
  for (double& time : time_s) time *= to_seconds;

  ReportsFile file{.dropped = rows.dropped};
  const std::vector<std::size_t> usable = usable_rows(source, rows, clock, motion, file.dropped);
  for (std::size_t i = 0; i < reported.size(); ++i) {
    const auto [quantity, column] = reported[i];
    const double scale =
        degrees(unit_scale(source, choices, column, std::string(name_of(quantity)), dimension_of(quantity)));
    ReportedSeries series{quantity};
    for (const std::size_t row : usable) {
      const double value = scale * rows.columns[i + 1].numbers[row];
      if (std::isnan(value)) continue;
      if (std::abs(value) > kLargestReport[static_cast<std::size_t>(quantity)]) {
        throw InputError(
            source.location(rows.row_in_file[row], column),
            fmt::format("{:.6g} {} is too large for a report; check the unit, and leave a missing one blank",
                        value, is_angle(quantity) ? "deg" : "deg/s"));
      }
      series.time_s.push_back(time_s[row]);
      series.values.push_back(value);
    }
    if (series.values.empty()) continue;
    file.series.push_back(std::move(series));
    file.columns.push_back(source.label(column));
  }
  if (file.series.empty()) throw InputError({source.name()}, "it has no report during the motion");
  return file;
}

}  // namespace vestib
