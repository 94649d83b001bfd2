#pragma once

#include <optional>

#include "vestib/core/parameters.h"

// Dean and Porrill (1998) give the structure of this model and the mean starting weight of -0.5. Every other
// default is vestib's reconstruction.
namespace vestib::eye {

/// The right eye's horizontal recti. The medial one pulls toward positive positions, which are leftward.
enum class Muscle { medial, lateral };

enum class Spacing { geometric, linear };

/// The order of the starting inhibitory weights along the units, from the weakest to the strongest.
enum class Start { random, ordered, reversed };

enum class NoiseForm {
  proportional,  ///< scales each rate, and that unit's weight change with it
  hidden,        ///< scales each rate, unknown to the learning rule
  additive,      ///< is added to each rate, unknown to the learning rule
};

enum class Learns { inhibitory, excitatory, both };

/// Additive noise is this rate times `LearningParameters::noise`.
inline constexpr double kAdditiveNoiseScale_hz = 100.0;

inline constexpr double kMostTrials = 1e9;

struct LearningParameters {
  int units = 100;
  double strength_spread = 10.0;
  Spacing strength_spacing = Spacing::geometric;
  double capacity = 0.96;
  double gain_hz = 500.0;
  double full_drive_deg = 80.0;

  Start start = Start::random;
  double start_least_inhibition = 0.0;
  double start_most_inhibition = 1.0;
  double start_excitation = 1.0;

  double noise = 0.2;
  NoiseForm noise_form = NoiseForm::proportional;
  Learns learns = Learns::inhibitory;
  double training_range_deg = 50.0;
  std::optional<double> learning_rate_per_deg;
  std::optional<double> trials;
};

enum class Removed { random, strongest, weakest };

/// Damage to one muscle part-way through training.
struct Injury {
  double weaken = 0.0;
  double remove = 0.0;
  Removed removed = Removed::random;
  Muscle muscle = Muscle::lateral;
  double at = 0.5;

  bool happens() const { return weaken > 0.0 || remove > 0.0; }
};

void declare(ParameterSet& set, LearningParameters& parameters);
void declare(ParameterSet& set, Injury& injury);

/// The same parameters, checked, with the learning rate and the number of trials filled in.
LearningParameters resolved(LearningParameters parameters, const Injury& injury = {});

}  // namespace vestib::eye
