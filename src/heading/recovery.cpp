#include "vestib/heading/recovery.h"

#include "vestib/core/errors.h"
#include "vestib/core/parallel.h"
#include "vestib/core/units.h"
#include "vestib/heading/simulation.h"

namespace vestib::heading {
namespace {

/// A parameter that conditions share is held against the truth in each of them.
void add_one_cue(const OneCueEstimate& found, const Senses& truth,
                 std::vector<RecoveredParameter>& parameters) {
  const std::string name(name_of(found.term));
  if (found.term == Term::beta0) {
    parameters.push_back({name, {}, {}, degrees(truth.beta0_rad), found.estimate});
  } else if (!found.cue) {
    parameters.push_back({name, {}, {}, truth.lapse, found.estimate});
  } else {
    for (const auto& [condition, actual] : truth.cues[*found.cue]) {
      if (found.condition.value_or(condition) == condition)
        parameters.push_back({name, found.cue, condition, value_of(found.term, actual), found.estimate});
    }
  }
}

RecoveredPerson recover_person(const RecoveryPlan& plan, FitSettings settings, Model model,
                               std::size_t person, const RandomStream& random, Progress& progress) {
  const auto drawn = [&](std::uint64_t i) {
    return std::lerp(kDrawnRange.low, kDrawnRange.high, random.uniform(i));
  };
  const Strategy truth = {model, plan.p_common.value_or(drawn(0)), plan.xi.value_or(drawn(1))};
  const Observer observer = {plan.senses(person), std::vector(plan.conditions, truth)};
  const Participant participant = {
      "", respond(plan.trials(person, random.branch(0)), observer, random.branch(1))};
  settings.intervals_only_for = model;
  const ParticipantFit fit = fit_participant(participant, std::nullopt, settings, random.branch(2), progress);
  if (fit.two_cue.empty()) {
    throw InputError("the design has too few trials: " +
                     (fit.skipped.empty() ? "none has both cues" : "a participant is left " + fit.skipped));
  }
  RecoveredPerson recovered{model, fit.best()->model};
  const StrategyEstimate& found = fit.find(model, false)->estimates.front();
  if (found.p_common) recovered.parameters.push_back({"p_common", {}, {}, truth.p_common, *found.p_common});
  if (found.xi) recovered.parameters.push_back({"xi", {}, {}, truth.xi, *found.xi});
  for (const OneCueEstimate& estimate : fit.one_cue->estimates)
    add_one_cue(estimate, observer.senses, recovered.parameters);
  return recovered;
}

}  // namespace

std::vector<RecoveredPerson> recover(const RecoveryPlan& plan, FitSettings settings,
                                     const RandomStream& random, Progress& progress) {
  validate(settings);
  settings.per_condition = false;
  std::vector<RecoveredPerson> people(settings.models.size() * plan.people);
  progress.begin("Simulating and fitting", people.size());
  parallel_for(people.size(), [&](std::size_t i) {
    const Model model = settings.models[i / plan.people];
    const std::size_t person = i % plan.people;
    people[i] = recover_person(plan, settings, model, person, random.branch(index_of(model)).branch(person),
                               progress);
    progress.advance();
  });
  return people;
}

}  // namespace vestib::heading
