#pragma once

#include <array>
#include <string_view>

namespace vestib::heading {

/// How two cues become one response: integration, segregation, and the three kinds of causal inference
/// (model averaging, model selection and probability matching).
enum class Model { mi, ss, ma, ms, pm };
inline constexpr std::array kModels = {Model::mi, Model::ss, Model::ma, Model::ms, Model::pm};

constexpr std::size_t index_of(Model model) { return static_cast<std::size_t>(model); }

constexpr std::string_view name_of(Model model) {
  return std::array<std::string_view, kModels.size()>{"MI", "SS", "MA", "MS", "PM"}[index_of(model)];
}

constexpr std::string_view in_words(Model model) {
  return std::array<std::string_view, kModels.size()>{"forced integration", "segregation", "model averaging",
                                                      "model selection",
                                                      "probability matching"}[index_of(model)];
}

constexpr bool infers_cause(Model model) { return model != Model::mi && model != Model::ss; }
constexpr bool uses_xi(Model model) { return model != Model::mi; }

struct Strategy {
  Model model = Model::ma;
  double p_common = 0.5;  ///< the prior probability of one cause
  double xi = 0.5;        ///< the probability that the lone estimate is the visual one
};

}  // namespace vestib::heading
