#include <fmt/format.h>

#include <algorithm>

#include "vestib/core/text.h"
#include "vestib/io/column_choices.h"
#include "vestib/io/heading_files.h"

namespace vestib::heading {
namespace {

// The cues come first, so that a `Cue` is its role.
enum Role : std::size_t { kResponse = 2, kParticipant, kCondition, kModality, kCorrupted, kRoles };
constexpr std::size_t kAngles = 3;

struct RoleSpec {
  std::string name;
  std::vector<std::string_view> stems;  ///< the first that a file has is taken
  CellType type = CellType::number;
};

const std::array<RoleSpec, kRoles>& role_specs() {
  static const std::array<RoleSpec, kRoles> specs = {{
      {"visual", {"visual", "visual_heading", "vis_theta"}},
      {"inertial", {"inertial", "inertial_heading", "ine_theta", "vestibular", "vestibular_heading"}},
      {"response", {"response", "response_heading"}},
      {"participant", {"participant", "participant_id", "subject", "subject_id", "subj"}, CellType::text},
      {"condition", {"condition", "cond", "stim_type"}, CellType::text},
      {"modality", {"modality"}, CellType::text},
      {"corrupted", {"corrupted"}, CellType::flag},
  }};
  return specs;
}

/// Which cues a modality cell says were shown.
std::optional<PerCue<bool>> parse_modality(const std::string& text) {
  const std::string word = " " + parse_column_name(text).stem() + " ";
  const auto is = [&](double code, std::string_view words) {
    return parse_number(text) == code || words.find(word) != std::string_view::npos;
  };
  if (is(1, " v vis visual visual_only ")) return {{true, false}};
  if (is(2, " i ine inertial inertial_only vest vestibular vestibular_only ")) return {{false, true}};
  if (is(3, " vi both combined bimodal multisensory visual_inertial visual_vestibular "))
    return {{true, true}};
  return std::nullopt;
}

class TrialsReader {
 public:
  TrialsReader(const TableSource& source, const TrialsRequest& request, Progress& progress)
      : source_(source) {
    std::vector<std::string> roles;
    for (const RoleSpec& spec : role_specs()) roles.push_back(spec.name);
    const ColumnChoices::UnitRole angle = {"angle", Quantity::angle};
    const ColumnChoices choices(request.columns, roles, request.units, {&angle, 1});
    std::vector<ColumnRequest> requests;
    for (std::size_t role = 0; role < kRoles; ++role) {
      if (role != kResponse || request.with_responses) columns_[role] = find(role_specs()[role], choices);
      slots_[role] = requests.size();
      if (columns_[role]) requests.push_back({*columns_[role], role_specs()[role].type});
    }
    check_columns(request.with_responses);
    rows_ = source.read(requests, progress);
    choose_units(choices.unit_scale("angle"));
    if (!columns_[kModality]) refuse_ambiguous_zeros();
  }

  TrialsFile read() {
    file_.dropped = rows_.dropped;
    for (std::size_t row = 0; row < rows_.size(); ++row) read_row(row);
    if (file_.study.participants.empty()) {
      throw InputError({source_.name()},
                       fmt::format("no row is a usable trial; the last has {}", file_.dropped.back().reason));
    }
    order_conditions();
    return std::move(file_);
  }

 private:
  std::optional<std::size_t> find(const RoleSpec& role, const ColumnChoices& choices) const {
    if (const std::optional<std::string> chosen = choices.column(role.name))
      return require_column(source_, *chosen);
    for (const std::string_view& stem : role.stems) {
      std::vector<std::size_t> found = columns_with_stem(source_, {&stem, 1});
      std::erase_if(found, [&](std::size_t column) {  // "response_ms" is a reaction time
        const std::optional<Unit> unit = named_unit(column);
        return unit && unit->quantity != Quantity::angle && role.type == CellType::number;
      });
      if (found.size() > 1) {
        throw InputError(
            {source_.name()},
            fmt::format("columns {0} and {1} could both be the {2}; choose with --columns {2}={0}",
                        found[0] + 1, found[1] + 1, role.name));
      }
      if (!found.empty()) return found.front();
    }
    return std::nullopt;
  }

  void check_columns(bool with_responses) const {
    const bool has_cue = columns_[kVisual] || columns_[kInertial];
    if (!has_cue || (with_responses && !columns_[kResponse])) {
      throw InputError(
          {source_.name()},
          fmt::format("found no {} column; name the columns, or say which is which with\n--columns "
                      "visual=COLUMN,inertial=COLUMN{}",
                      has_cue ? "response_deg" : "visual_deg or inertial_deg",
                      with_responses ? ",response=COLUMN" : ""));
    }
    for (std::size_t role = 0; role < kRoles; ++role) {
      for (std::size_t other = 0; other < role; ++other) {
        if (!columns_[role] || columns_[role] != columns_[other]) continue;
        throw InputError({source_.name()},
                         fmt::format("column {} cannot be both the {} and the {}; check --columns",
                                     in_quotes(source_.label(*columns_[role])), role_specs()[other].name,
                                     role_specs()[role].name));
      }
    }
  }

  std::optional<Unit> named_unit(std::size_t column) const {
    return parse_column_name(source_.headers()[column]).unit;
  }

  double number(std::size_t role, std::size_t row) const {
    return columns_[role] ? rows_.columns[slots_[role]].numbers[row] : NAN;
  }

  std::string text(Role role, std::size_t row) const {
    return columns_[role] ? rows_.columns[slots_[role]].text[row] : std::string(kUnnamed);
  }

  Location location(std::size_t role, std::size_t row) const {
    return source_.location(rows_.row_in_file[row], columns_[role].value_or(0));
  }

  /// --units speaks for the columns whose names give no unit, or for all of them if each name gives one.
  void choose_units(std::optional<double> given) {
    std::vector<std::size_t> unnamed;
    double largest = 0.0;
    for (std::size_t role = 0; role < kAngles; ++role) {
      if (!columns_[role]) continue;
      const std::optional<Unit> unit = named_unit(*columns_[role]);
      scales_[role] = unit ? unit->to_model : NAN;
      if (!unit || unit->quantity != Quantity::angle) unnamed.push_back(role);
      for (std::size_t row = 0; row < rows_.size(); ++row)
        largest = std::fmax(largest, std::abs(number(role, row)));
    }
    const bool is_authors_layout = find_column(source_, "vis_theta") && find_column(source_, "ine_theta") &&
                                   find_column(source_, "stim_type");
    if (!given && is_authors_layout && !unnamed.empty()) given = 1.0;
    const bool look_like_radians = largest < 2.5 * kPi;
    if (!given && !unnamed.empty()) {
      throw InputError(
          {source_.name()},
          fmt::format("column {} gives no unit; the values suggest\n--units angle={}",
                      in_quotes(source_.label(*columns_[unnamed[0]])), look_like_radians ? "rad" : "deg"));
    }
    if (given && unnamed.empty()) scales_.fill(*given);
    for (const std::size_t role : unnamed) scales_[role] = given.value_or(NAN);
    if (look_like_radians && largest > 0.0 &&
        std::ranges::any_of(scales_, [](double s) { return s == radians(1.0); }))
      file_.notes.push_back(
          fmt::format("No angle is beyond {:.2g}°. If they are radians, add --units angle=rad.", largest));
  }

  void refuse_ambiguous_zeros() const {
    PerCue<std::size_t> zeros{};
    std::size_t lone_zeros = 0, blanks = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (const Cue cue : kCues) zeros[cue] += number(cue, row) == 0.0 ? 1 : 0;
      lone_zeros += (number(kVisual, row) == 0.0) != (number(kInertial, row) == 0.0) ? 1 : 0;
      blanks += std::isnan(number(kVisual, row) + number(kInertial, row)) ? 1 : 0;
    }
    // Where each cue is absent on a third of the rows, it takes both to make most. A design of three headings
    // by three has one cue at 0 on 44% of its rows.
    const Cue cue = zeros[kVisual] >= zeros[kInertial] ? kVisual : kInertial;
    const bool by_one_cue = 2 * zeros[cue] > rows_.size();
    if (!by_one_cue && (10 * blanks > rows_.size() || 100 * lone_zeros <= 45 * rows_.size())) return;
    throw InputError(
        {source_.name()},
        fmt::format("{} is exactly 0 on {} of {} rows, which may mean straight ahead or an absent cue.\n"
                    "Leave an absent cue's cell empty, or add a modality column (visual, inertial or both)",
                    by_one_cue ? in_quotes(source_.label(columns_[cue].value_or(0))) : "a cue",
                    by_one_cue ? zeros[cue] : lone_zeros, rows_.size()));
  }

  std::optional<double> angle_rad(std::size_t role, std::size_t row) const {
    const double value = number(role, row);
    if (std::isnan(value)) return std::nullopt;
    if (std::abs(value * scales_[role]) <= 4.0 * kPi) return value * scales_[role];
    throw InputError(
        location(role, row),
        fmt::format("{} {} is more than two turns; leave a missing value's cell empty, and check --units",
                    value, std::abs(scales_[role]) == 1.0 ? "rad" : "deg"));
  }

  PerCue<bool> shown_cues(std::size_t row) {
    if (!columns_[kModality] || text(kModality, row).empty()) {
      if (!columns_[kModality] || (number(kVisual, row) != 0.0 && number(kInertial, row) != 0.0))
        return {!std::isnan(number(kVisual, row)), !std::isnan(number(kInertial, row))};
    }
    const auto [known, is_new] = modalities_.try_emplace(text(kModality, row));
    if (is_new) known->second = parse_modality(known->first);
    if (known->second) return *known->second;
    throw InputError(location(kModality, row),
                     fmt::format("{} is not a modality; use visual, inertial or both, or 1, 2 or 3",
                                 in_quotes(known->first)));
  }

  void read_row(std::size_t row) {
    const auto drop = [&](const std::string& reason) {
      file_.dropped.push_back({source_.name(), rows_.row_in_file[row], reason});
    };
    if (std::abs(number(kCorrupted, row)) > 0.0) return drop("a mark that it is corrupted");
    if (columns_[kResponse] && std::isnan(number(kResponse, row))) return drop("no response");
    Trial trial{.response_rad = angle_rad(kResponse, row).value_or(0.0), .row = rows_.row_in_file[row]};
    const PerCue<bool> shown = shown_cues(row);
    for (const Cue cue : kCues) {
      if (!shown[cue]) continue;
      trial.heading_rad[cue] = angle_rad(cue, row);
      if (!trial.heading_rad[cue])
        return drop(fmt::format("no {} heading, though its modality needs one", name_of(cue)));
    }
    if (!shown[kVisual] && !shown[kInertial]) return drop("no cue");
    const std::string participant = text(kParticipant, row), condition = text(kCondition, row);
    if (participant.empty()) return drop("no participant");
    Study& study = file_.study;
    const auto [person, is_new] = participant_index_.try_emplace(participant, study.participants.size());
    if (is_new) study.participants.push_back({participant});
    trial.condition = condition_index(condition.empty() ? "none" : condition, row);
    study.participants[person->second].trials.push_back(trial);
  }

  std::size_t condition_index(const std::string& name, std::size_t row) {
    std::vector<std::string>& names = file_.study.conditions;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == kMostConditions) {
      throw InputError(
          location(kCondition, row),
          fmt::format("there are more than {} conditions; if this column holds something else, rename it "
                      "or choose another with --columns condition=COLUMN",
                      kMostConditions));
    }
    if (index == names.size()) names.push_back(name);
    return index;
  }

  void order_conditions() {
    Study& study = file_.study;
    const std::vector<double> levels = condition_levels(study.conditions);
    if (levels.empty()) return;
    std::vector<std::size_t> rank;
    const std::vector<std::string> names = study.conditions;
    for (std::size_t i = 0; i < names.size(); ++i) {
      rank.push_back(std::ranges::count_if(levels, [&](double level) { return level < levels[i]; }));
      study.conditions[rank[i]] = names[i];
    }
    for (Participant& participant : study.participants) {
      for (Trial& trial : participant.trials) trial.condition = rank[trial.condition];
    }
  }

  const TableSource& source_;
  std::array<std::optional<std::size_t>, kRoles> columns_;
  std::array<std::size_t, kRoles> slots_{};  ///< each role's place in `rows_`
  std::array<double, kAngles> scales_{};
  Rows rows_;
  std::map<std::string, std::optional<PerCue<bool>>> modalities_;
  std::map<std::string, std::size_t> participant_index_;
  TrialsFile file_;
};

}  // namespace

TrialsFile read_trials(const TableSource& source, const TrialsRequest& request, Progress& progress) {
  return TrialsReader(source, request, progress).read();
}

Table trials_table(const Study& study) {
  TextColumn participants, conditions;
  std::array<std::vector<double>, kAngles> angles_deg;
  // To a billionth of a degree, so that what was typed in degrees comes back as typed.
  const auto shown = [](double angle_rad) { return std::round(degrees(angle_rad) * 1e9) / 1e9; };
  for (const Participant& participant : study.participants) {
    for (const Trial& trial : participant.trials) {
      participants.push_back(participant.name);
      conditions.push_back(study.conditions[trial.condition]);
      for (const Cue cue : kCues) angles_deg[cue].push_back(shown(trial.heading_rad[cue].value_or(NAN)));
      angles_deg[kResponse].push_back(shown(trial.response_rad));
    }
  }
  Table table;
  table.add("participant", std::move(participants)).add("condition", std::move(conditions));
  for (std::size_t role = 0; role < kAngles; ++role)
    table.add(role_specs()[role].name + "_deg", std::move(angles_deg[role]));
  return table;
}

}  // namespace vestib::heading
