// The names that bad_input.inc uses.
#pragma once

#include <datawall/configure.hpp>
#include <datawall/mix.hpp>
#include <datawall/plan.hpp>
#include <datawall/presets.hpp>
#include <limits>

namespace dw = datawall;

namespace bad_input {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr dw::DecayLaw paper = dw::presets::muennighoff;
inline constexpr dw::Chinchilla base = paper.chinchilla;
inline constexpr dw::Run run{1e9, 1e10, 4e10};
inline constexpr dw::Budget budget{1e22, 25e9};
inline constexpr std::array two{dw::Source{10}, dw::Source{20}};

}  // namespace bad_input

using namespace bad_input;  // As globals, they would be shadowed inside the library.
