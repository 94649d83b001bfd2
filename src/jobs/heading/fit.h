// The parts of `heading fit`, which `reproduce heading` shares.
#pragma once

#include "vestib/heading/analysis.h"
#include "vestib/jobs/command.h"
#include "vestib/report/report.h"

namespace vestib::heading {

inline constexpr const char* kTrialRoles = "participant, condition, modality, visual, inertial, response";

/// A study, and what was found in it.
struct Fitted {
  Study study;
  FitSettings settings;
  Analysis analysis;
};

/// Throws `InputError`, naming the option, if there is none of that name.
Model model_named(const std::string& option, const std::string& name);

/// From --models; all five without it.
std::vector<Model> chosen_models(const Options& options);

/// Each of these records its file, and anything dropped from it, in `result`.
Study load_study(const Options& options, bool with_responses, Result& result, Progress& progress);
std::optional<SuppliedSenses> load_senses(const Options& options, const Study& study, Result& result,
                                          Progress& progress);

/// Those of `heading fit`, but for the options of every table.
std::vector<OptionSpec> fit_options();

/// Analyses the study, and adds the tables, summary, notes, finding and figures to `result`.
Fitted fit_study(Study study, const Options& options, Result& result, Progress& progress);

void add_tables(const Fitted& fitted, Result& result);
void add_findings(const Fitted& fitted, Result& result);

/// The tables for reading.
std::vector<TextTable> comparison_tables(const Fitted& fitted);
std::vector<TextTable> one_cue_tables(const Fitted& fitted);

std::string_view name_of(Measure measure);

}  // namespace vestib::heading
