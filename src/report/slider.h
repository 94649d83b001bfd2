#pragma once

#include <string_view>

#include "vestib/report/figure.h"

namespace vestib {

/// Puts a slider and its play and pause buttons under a Plotly figure, which then shows the last of `frames`.
/// Those are Plotly's frames, each with a "label" as well.
void add_slider(Json& plot, std::string_view label, Json frames);

}  // namespace vestib
