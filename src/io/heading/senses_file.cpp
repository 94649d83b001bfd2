#include <fmt/format.h>

#include <algorithm>

#include "vestib/core/text.h"
#include "vestib/heading/circular.h"
#include "vestib/io/column_choices.h"
#include "vestib/io/heading_files.h"

namespace vestib::heading {
namespace {

/// A participant's rows, by the names of their conditions.
struct NamedSenses {
  double beta0_rad = 0.0;
  double lapse = 0.0;
  PerCue<std::map<std::string, CueParameters>> cues;
};

class SensesRows {
 public:
  SensesRows(const TableSource& source, Progress& progress) : source_(source) {
    const auto request = [&](const std::string& name, CellType type, bool required) {
      const auto column = required ? require_column(source, name) : find_column(source, name);
      if (!column) return;
      slots_[name] = requests_.size();
      requests_.push_back({*column, type});
    };
    request("cue", CellType::text, true);
    for (const char* name : {"beta0_deg", "beta1", "gamma0", "gamma1"}) request(name, CellType::number, true);
    for (const char* name : {"participant", "condition"}) request(name, CellType::text, false);
    request("lapse", CellType::number, false);
    rows_ = source.read(requests_, progress);
  }

  std::map<std::string, NamedSenses> by_participant() const {
    std::map<std::string, NamedSenses> people;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const NamedSenses shared = {radians(number("beta0_deg", row, -360.0, 360.0)),
                                  slots_.contains("lapse") ? number("lapse", row, 0.0, kMostLapse) : 0.0};
      NamedSenses& person = people.try_emplace(text("participant", row), shared).first->second;
      if (person.beta0_rad != shared.beta0_rad || person.lapse != shared.lapse)
        refuse("beta0_deg", row, "beta0_deg, and any lapse, must be the same in all of a participant's rows");
      const auto* cue =
          std::ranges::find(kCues, lower_case(text("cue", row)), [](Cue each) { return name_of(each); });
      if (cue == kCues.end())
        refuse("cue", row, in_quotes(text("cue", row)) + " is not a cue; use visual or inertial");
      const double gamma0 = number("gamma0", row, 0.0, 2.0 * kMostKappa);
      const CueParameters parameters = {number("beta1", row, 0.5 * kLeastBeta1, 2.0 * kMostBeta1), gamma0,
                                        number("gamma1", row, -2.0 * kMostKappa, gamma0)};
      if (!person.cues[*cue].emplace(text("condition", row), parameters).second)
        refuse("cue", row, "an earlier row has the same participant, cue and condition; keep one");
    }
    return people;
  }

 private:
  [[noreturn]] void refuse(const std::string& name, std::size_t row, const std::string& reason) const {
    throw InputError(source_.location(rows_.row_in_file[row], requests_[slots_.at(name)].column), reason);
  }

  std::string text(const std::string& name, std::size_t row) const {
    const std::string cell = slots_.contains(name) ? rows_.columns[slots_.at(name)].text[row] : "";
    return cell.empty() ? std::string(kUnnamed) : cell;
  }

  double number(const std::string& name, std::size_t row, double low, double high) const {
    const double value = rows_.columns[slots_.at(name)].numbers[row];
    if (!(value >= low && value <= high))
      refuse(name, row, fmt::format("give a number from {} to {}", low, high));
    return value;
  }

  const TableSource& source_;
  std::vector<ColumnRequest> requests_;
  std::map<std::string, std::size_t> slots_;
  Rows rows_;
};

/// The entry of that name, or else the one for all.
template <class Value>
const Value* own_or_shared(const std::map<std::string, Value>& entries, const std::string& name) {
  const auto found = entries.find(entries.contains(name) ? name : std::string(kUnnamed));
  return found == entries.end() ? nullptr : &found->second;
}

}  // namespace

SuppliedSenses read_senses(const TableSource& source, const Study& study, Progress& progress) {
  const std::map<std::string, NamedSenses> people = SensesRows(source, progress).by_participant();
  SuppliedSenses supplied;
  for (const Participant& participant : study.participants) {
    const NamedSenses* named = own_or_shared(people, participant.name);
    if (participant.name == kUnnamed && people.size() == 1) named = &people.begin()->second;
    if (named == nullptr) continue;
    Senses& senses = supplied[participant.name] = {named->beta0_rad, named->lapse};
    for (const Trial& trial : participant.trials) {
      for (const Cue cue : kCues) {
        if (!trial.heading_rad[cue] || senses.cues[cue].contains(trial.condition)) continue;
        const std::string& condition = study.conditions[trial.condition];
        const CueParameters* parameters = own_or_shared(named->cues[cue], condition);
        if (parameters == nullptr) {
          throw InputError(
              {source.name()},
              fmt::format("participant {} has no {} row for condition {}; add one, or one for 'all'",
                          in_quotes(participant.name), name_of(cue), in_quotes(condition)));
        }
        senses.cues[cue][trial.condition] = *parameters;
      }
    }
  }
  return supplied;
}

Table senses_table(const Study& study, std::span<const std::optional<Senses>> senses) {
  TextColumn participants, cues, conditions;
  std::vector<double> beta0_deg, beta1, gamma0, gamma1, lapse;
  for (std::size_t i = 0; i < senses.size(); ++i) {
    if (!senses[i]) continue;
    for (const Cue cue : kCues) {
      for (const auto& [condition, parameters] : senses[i]->cues[cue]) {
        participants.push_back(study.participants[i].name);
        cues.push_back(name_of(cue));
        conditions.push_back(study.conditions[condition]);
        beta0_deg.push_back(degrees(senses[i]->beta0_rad));
        beta1.push_back(parameters.beta1);
        gamma0.push_back(parameters.gamma0);
        gamma1.push_back(parameters.gamma1);
        lapse.push_back(senses[i]->lapse);
      }
    }
  }
  Table table;
  table.add("participant", participants).add("cue", cues).add("condition", conditions);
  table.add("beta0_deg", beta0_deg).add("beta1", beta1).add("gamma0", gamma0).add("gamma1", gamma1);
  if (std::ranges::any_of(lapse, [](double rate) { return rate > 0.0; })) table.add("lapse", lapse);
  return table;
}

}  // namespace vestib::heading
