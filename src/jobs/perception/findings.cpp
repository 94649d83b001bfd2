#include <fmt/format.h>

#include <algorithm>

#include "jobs/perception/outcome.h"
#include "vestib/core/text.h"

namespace vestib {
namespace {

double rounded(double value) { return std::round(value * 1e6) / 1e6; }
Json or_null(const std::optional<double>& value) { return value ? Json(rounded(*value)) : Json(); }

double recorded_s(const Motion& motion) {
  double total_s = 0.0;
  for (const IndexRange stretch : unbroken_stretches(motion.size(), motion.restarts)) {
    total_s += motion.time_s[stretch.end - 1] - motion.time_s[stretch.begin];
  }
  return total_s;
}

/// Episodes of tilt and of rotation may overlap.
double misperceived_s(const std::vector<Episode>& episodes) {
  double total_s = 0.0, covered_to_s = 0.0;
  for (const Episode& episode : episodes) {
    total_s += std::max(0.0, episode.end_s - std::max(episode.start_s, covered_to_s));
    covered_to_s = std::max(covered_to_s, episode.end_s);
  }
  return total_s;
}

std::string misperception_in_words(const Setup& setup, const Outcome& outcome) {
  const Motion& motion = setup.loaded.motion;
  const EpisodeParameters& limits = setup.parameters.episodes;
  const std::string duration = duration_in_words(recorded_s(motion));
  if (outcome.episodes.empty()) {
    const std::string_view judged = !motion.truth               ? "rotation"
                                    : setup.loaded.has_rotation ? "tilt or rotation"
                                                                : "tilt";
    if (motion.truth || setup.loaded.has_rotation)
      return fmt::format("In {} of motion there is no lasting misperception of {}.", duration, judged);
    const auto [roll_low, roll_high] = std::ranges::minmax(outcome.percept.roll_deg);
    const auto [pitch_low, pitch_high] = std::ranges::minmax(outcome.percept.pitch_deg);
    return fmt::format(
        "Over {}, felt roll runs from {:.0f}° to {:.0f}° and felt pitch from {:.0f}° to {:.0f}°.", duration,
        roll_low, roll_high, pitch_low, pitch_high);
  }
  const auto severity = [&](const Episode& episode) {
    return episode.size / (is_tilt(episode.kind) ? limits.tilt_deg : limits.rate_deg_s) *
           std::sqrt(episode.end_s - episode.start_s);
  };
  const Episode& worst = *std::ranges::max_element(outcome.episodes, {}, severity);
  return fmt::format("{} wrong for {} of {}; at the worst, {:.1f} s in, the person {} ({}).",
                     motion.truth ? "The percept is" : "Felt rotation is",
                     duration_in_words(misperceived_s(outcome.episodes)), duration, worst.peak_s,
                     describe(worst), in_words(worst.kind));
}

std::string adaptation_in_words(const Outcome& outcome) {
  const std::vector<float>& estimate_g = outcome.percept.gravity_estimate_g;
  if (estimate_g.empty()) return "";
  if (outcome.transitions.empty()) {
    const auto [low_g, high_g] = std::ranges::minmax(estimate_g);
    if (high_g - low_g < 0.01)
      return fmt::format(" The estimate of gravity stays at {:.2f} g.", estimate_g.back());
    return fmt::format(" The estimate of gravity moves between {:.2f} and {:.2f} g, and ends at {:.2f} g.",
                       low_g, high_g, estimate_g.back());
  }
  const Transition& last = outcome.transitions.back();
  const std::string opening = fmt::format(" Arriving in {:.3g} g and expecting {:.2f} g, the brain ",
                                          last.gravity_g, last.believed_g);
  if (last.nine_tenths_s)
    return opening +
           fmt::format("takes {} to adapt nine tenths of the way.", duration_in_words(*last.nine_tenths_s));
  if (last.half_s)
    return opening + fmt::format("is half way there after {}, and ends at {:.2f} g.",
                                 duration_in_words(*last.half_s), last.final_estimate_g);
  return opening + fmt::format("has not adapted by the end of its stay, when it believes in {:.2f} g.",
                               last.final_estimate_g);
}

void note_the_input(const Setup& setup, std::vector<std::string>& notes) {
  const LoadedMotion& loaded = setup.loaded;
  if (loaded.kind == "scenario")
    notes.push_back(std::string(trimmed("A simulated scenario. " + setup.description)));
  if (!loaded.motion.truth)
    notes.emplace_back("The file has no true attitude, so felt tilt is shown but cannot be judged.");
  if (!loaded.has_rotation)
    notes.emplace_back(
        "There is no gyro, so the head is taken not to turn; any real tilt is then felt late.");
  notes.insert(notes.end(), loaded.notes.begin(), loaded.notes.end());
  if (const std::vector<std::size_t>& restarts = loaded.motion.restarts; !restarts.empty()) {
    notes.push_back(
        fmt::format("The observer restarts after {} in the data, the first from {:.1f} to {:.1f} s.",
                    counted(restarts.size(), "gap"), loaded.motion.time_s[restarts[0] - 1],
                    loaded.motion.time_s[restarts[0]]));
  }
  for (const Clipping& clip : loaded.clipping) {
    notes.push_back(fmt::format(
        "Column {} is clipped at {} on {}, from row {}; the motion there was stronger than recorded.",
        in_quotes(clip.column), clip.value, counted(clip.rows, "row"), clip.first_row));
  }
}

/// Whether the estimate ends on an edge of the grid with the force still beyond it.
bool ends_outside_grid(const Setup& setup, const Percept& percept) {
  const std::vector<double>& grid_g = percept.posterior.gravity_g;
  const double margin_g = 0.25 * (grid_g[1] - grid_g[0]);
  const double estimate_g = percept.gravity_estimate_g.back();
  const double force_g = norm(setup.loaded.motion.force_g.back());
  return (estimate_g < grid_g.front() + margin_g && force_g < grid_g.front() - margin_g) ||
         (estimate_g > grid_g.back() - margin_g && force_g > grid_g.back() + margin_g);
}

void add_adaptation(const Setup& setup, const Outcome& outcome, Result& result) {
  const std::vector<float>& estimate_g = outcome.percept.gravity_estimate_g;
  const PerceptionParameters& parameters = setup.parameters.perception;
  const auto [low_g, high_g] = std::ranges::minmax(estimate_g);
  const bool outside = ends_outside_grid(setup, outcome.percept);
  Json& summary = result.summary["adaptation"] = {{"initial_g", rounded(estimate_g.front())},
                                                  {"final_g", rounded(estimate_g.back())},
                                                  {"lowest_g", rounded(low_g)},
                                                  {"highest_g", rounded(high_g)},
                                                  {"outside_grid", outside},
                                                  {"transitions", Json::array()}};
  for (const Transition& t : outcome.transitions) {
    summary["transitions"].push_back({{"start_s", rounded(t.start_s)},
                                      {"believed_g", rounded(t.believed_g)},
                                      {"gravity_g", t.gravity_g},
                                      {"tenth_s", or_null(t.tenth_s)},
                                      {"half_s", or_null(t.half_s)},
                                      {"nine_tenths_s", or_null(t.nine_tenths_s)},
                                      {"final_estimate_g", rounded(t.final_estimate_g)}});
  }
  std::vector<std::string>& notes = result.report.notes;
  if (high_g - low_g >= 0.01 || !outcome.transitions.empty()) {
    notes.push_back(
        fmt::format("How fast people adapt is not known: these times scale with 1 / "
                    "adaptation.evidence_rate_hz, here {} Hz.",
                    parameters.adaptation.evidence_rate_hz));
  }
  if (outside) {
    notes.emplace_back(
        "Gravity is outside the grid: the estimate ends on its edge. Widen adaptation.grid_low_g or "
        "adaptation.grid_high_g.");
  }
  const double believed_g = parameters.observer.gravity_g;
  if (believed_g < parameters.adaptation.grid_low_g || believed_g > parameters.adaptation.grid_high_g) {
    notes.push_back(fmt::format(
        "The starting belief of {} g is outside the grid, so it starts on the nearest hypothesis, {:.3g} g.",
        believed_g, estimate_g.front()));
  }
}

void add_input(const LoadedMotion& loaded, Json& summary) {
  const Motion& motion = loaded.motion;
  summary["input"] = {{"kind", loaded.kind},
                      {"device", loaded.device.empty() ? Json() : Json(loaded.device)},
                      {"axes", loaded.axes},
                      {"samples", motion.size()},
                      {"duration_s", motion.time_s.back()},
                      {"has_true_attitude", motion.truth.has_value()},
                      {"columns", Json::array()}};
  for (const UsedColumn& used : loaded.columns) {
    summary["input"]["columns"].push_back({{"role", used.role},
                                           {"file", used.file},
                                           {"column", used.column},
                                           {"interpolated", used.interpolated}});
  }
  summary["gaps"] = summary["clipping"] = Json::array();
  for (const std::size_t restart : motion.restarts)
    summary["gaps"].push_back({{"start_s", motion.time_s[restart - 1]}, {"end_s", motion.time_s[restart]}});
  for (const Clipping& clip : loaded.clipping) {
    summary["clipping"].push_back({{"file", clip.file},
                                   {"column", clip.column},
                                   {"value", clip.value},
                                   {"rows", clip.rows},
                                   {"first_row", clip.first_row}});
  }
}

}  // namespace

void add_findings(const Setup& setup, const Outcome& outcome, Result& result) {
  const Percept& percept = outcome.percept;
  Report& report = result.report;
  report.title = setup.title;
  report.finding = misperception_in_words(setup, outcome) + adaptation_in_words(outcome);
  note_the_input(setup, report.notes);

  Json& summary = result.summary;
  summary["preset"] = preset_names()[static_cast<std::size_t>(setup.preset)];
  summary["episodes"] = outcome.episodes.size();
  summary["misperceived_s"] = rounded(misperceived_s(outcome.episodes));
  if (setup.loaded.motion.truth)
    summary["largest_tilt_error_deg"] = rounded(std::ranges::max(percept.tilt_error_deg));
  if (!percept.gravity_estimate_g.empty()) add_adaptation(setup, outcome, result);

  summary["extrapolated"] = Json::array();
  double extrapolated_s = 0.0;
  for (const Overload& overload : outcome.extrapolated) {
    summary["extrapolated"].push_back(
        {{"start_s", overload.start_s}, {"end_s", overload.end_s}, {"peak_g", rounded(overload.peak_g)}});
    extrapolated_s += overload.end_s - overload.start_s;
  }
  if (!outcome.extrapolated.empty()) {
    report.notes.push_back(
        fmt::format("Extrapolated for {}, first at {:.1f} s: the force is over twice the believed gravity, "
                    "beyond the human data behind clark2015.",
                    duration_in_words(extrapolated_s), outcome.extrapolated.front().start_s));
  }
  add_input(setup.loaded, summary);
}

}  // namespace vestib
