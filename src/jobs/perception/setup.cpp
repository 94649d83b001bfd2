#include "jobs/perception/setup.h"

#include <fmt/format.h>

#include <filesystem>

#include "vestib/core/text.h"
#include "vestib/io/scenario_file.h"

namespace vestib {
namespace {

const std::vector<std::string> kAdaptations = {"none", "grid"};

Vec3 parse_offset(const std::string& text) {
  const std::vector<std::string> parts = split(text, text.find(':') == std::string::npos ? ',' : ':');
  Vec3 offset_m;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::optional<double> value = parts.size() == 3 ? parse_number(parts[axis]) : std::nullopt;
    if (!value || std::abs(*value) > 1e4)
      throw InputError("--head-offset takes X,Y,Z in metres, as in 2.5,0,0.8, not " + in_quotes(text));
    offset_m[axis] = *value;
  }
  return offset_m;
}

std::optional<ScenarioFile> scenario_of(const Options& options) {
  if (const std::optional<std::string> example = options.text("example")) {
    if (!options.inputs.empty()) throw InputError("give either a file or --example, not both");
    return read_example(*example);
  }
  if (options.inputs.empty()) {
    throw InputError(
        "give a recording, a trajectory or a scenario, or try --example mars-landing; `vestib examples` "
        "lists more");
  }
  for (const Input& input : options.inputs) {
    if (input.table || !lower_case(input.name).ends_with(".toml")) continue;
    if (options.inputs.size() > 1)
      throw InputError({input.name}, "a scenario stands alone; for a file of parameters use --config");
    return read_scenario(input.name);
  }
  return std::nullopt;
}

void simulate_into(Setup& setup, const ScenarioFile& file, const Options& options, Progress& progress) {
  for (const char* name :
       {"axes", "rate", "no-gyro", "weightless", "head-offset", "columns", "units", "encoding", "sheet"}) {
    if (options.has(name))
      throw InputError(fmt::format("--{} is for tables, and does not apply to a scenario", name));
  }
  setup.loaded = {.kind = "scenario", .axes = "flu", .inputs = {file.record}};
  try {
    setup.loaded.motion = simulate(file.scenario, progress);
  } catch (const InputError& error) {
    throw InputError({file.record.name}, error.what());
  }
  setup.title = file.title;
  setup.description = file.description;
  double start_s = 0.0;
  for (const Segment& segment : file.scenario.segments) {
    if (!segment.label.empty()) setup.phases.push_back({start_s, segment.label});
    start_s += segment.duration_s;
  }
}

void read_into(Setup& setup, const Options& options, Progress& progress) {
  const MotionOptions motion_options{
      .read = options.read_options(),
      .columns = options.text("columns").value_or(""),
      .units = options.text("units").value_or(""),
      .axes = options.text("axes"),
      .rate_hz = options.number("rate", 1e-3, 1e7),
      .no_gyro = options.has("no-gyro"),
      .weightless = options.has("weightless"),
      .head_offset_m = parse_offset(options.text("head-offset").value_or("0,0,0")),
      .parameters = setup.parameters.input};
  setup.loaded = read_motion(options.inputs, motion_options, progress);
  const std::string& name = setup.loaded.inputs.front().name;
  setup.title = "What a person would feel: " +
                (name == "-" ? "standard input" : std::filesystem::path(name).filename().string());
}

}  // namespace

void declare(ParameterSet& set, PerceiveParameters& parameters) {
  declare(set, parameters.perception);
  declare(set, parameters.input);
  declare(set, parameters.episodes);
}

std::vector<OptionSpec> with_motion_options(std::vector<OptionSpec> own) {
  own.insert(
      own.end(),
      {{"example", "NAME", "A built-in scenario; `vestib examples` lists them"},
       {"adapt", "HOW", "Learn the strength of gravity; --adapt=none overrules a scenario", "grid"},
       {"preset", "NAME", "The observer's gains: clark2015 (default), newman2009 or merfeld2002"},
       {"axes", "XYZ", "Where the file's x, y and z point, from f/b, l/r and u/d; frd for aircraft"},
       {"rate", "HZ", "The sampling rate of a file without a time column"},
       {"no-gyro", "", "The file has an accelerometer alone; take the head not to turn"},
       {"weightless", "", "A force near zero throughout is real"},
       {"head-offset", "X,Y,Z", "From the recorded point to the head, in metres along the file's axes"}});
  return with_table_options(
      std::move(own),
      "time, gyro, accel, roll, pitch, yaw, quaternion, position, velocity, acceleration, gravity, "
      "gravity_vector, light; vectors as gyro=GX:GY:GZ",
      "time=ms,gyro=rad/s,accel=m/s2");
}

Setup load_setup(const Options& options, Progress& progress) {
  const std::optional<ScenarioFile> scenario = scenario_of(options);
  Options choices{.named = options.named};
  std::vector<Setting> settings = options.settings;
  if (scenario) {
    if (scenario->preset) choices.named.try_emplace("preset", *scenario->preset);
    if (scenario->adapt) choices.named.try_emplace("adapt", *scenario->adapt);
    settings.insert(settings.begin(), scenario->settings.begin(), scenario->settings.end());
  }
  Setup setup;
  setup.preset = static_cast<Preset>(choices.choice("preset", preset_names()).value_or(0));
  setup.preset_was_named = choices.has("preset");
  setup.parameters = with_settings(PerceiveParameters{{.observer = observer_preset(setup.preset)}}, settings);
  setup.run = {.adaptation = static_cast<Adaptation>(choices.choice("adapt", kAdaptations).value_or(0)),
               .seed = options.seed};
  if (scenario) {
    simulate_into(setup, *scenario, options, progress);
  } else {
    read_into(setup, options, progress);
  }
  return setup;
}

}  // namespace vestib
