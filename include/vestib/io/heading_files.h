#pragma once

#include <string_view>

#include "vestib/core/table.h"
#include "vestib/heading/analysis.h"
#include "vestib/io/table_source.h"

namespace vestib::heading {

/// The name of the participant, and of the condition, in a file without that column.
inline constexpr std::string_view kUnnamed = "all";

inline constexpr std::size_t kMostConditions = 50;

struct TrialsRequest {
  std::string columns;  ///< as typed after --columns
  std::string units;
  bool with_responses = true;  ///< false reads a design
};

struct TrialsFile {
  Study study;  ///< conditions in order of their numbers if they have any, or else as first met
  std::vector<DroppedRow> dropped;
  std::vector<std::string> notes;
};

TrialsFile read_trials(const TableSource& source, const TrialsRequest& request, Progress& progress);

/// As `read_trials` reads it.
Table trials_table(const Study& study);

/// One-cue parameters for the study's conditions. The condition "all" stands for any without a row of its
/// own. A participant in the file must have parameters for all of their trials.
SuppliedSenses read_senses(const TableSource& source, const Study& study, Progress& progress);

/// As `read_senses` reads it; `senses` is by participant.
Table senses_table(const Study& study, std::span<const std::optional<Senses>> senses);

}  // namespace vestib::heading
