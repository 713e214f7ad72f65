// Scalar calls in CUDA kernels. tests/toolchains reads their PTX, and knows each kind by its name.
#include "support/tour.hpp"

// With input from memory, a kernel must compute a result and store it, and may trap only by refusing.
#define OPEN(name, call)                                                  \
  extern "C" __global__ void open_##name(const double* in, double* out) { \
    const double one = *in;                                               \
    *out = (call);                                                        \
  }

// With known input the compiler works through the device code itself. Good input must leave only the mark of
// a right answer, and bad input only a refusal.
#define KNOWN(name, call, expected, tolerance)                      \
  OPEN(name, call)                                                  \
  extern "C" __global__ void good_##name(int* out) {                \
    double one = 1;                                                 \
    *out = fabs((call) / (expected)-1) < (tolerance) ? 1234567 : 0; \
  }                                                                 \
  extern "C" __global__ void bad_##name(double* out) {              \
    double one = -1;                                                \
    *out = (call);                                                  \
  }

// A kernel cannot refer to the host's constants, but it can copy them.
#define COPY(constant)              \
  [] {                              \
    constexpr auto copy = constant; \
    return copy;                    \
  }()
#define LOSS(law) dw::loss(COPY(law), dw::Run{6.34e9 * one, 25e9, 242e9})

KNOWN(effective, dw::effective_tokens(10e9 * one, 20e9), 19.68223966099682e9, 1e-14)
KNOWN(in_float, dw::effective_tokens(static_cast<float>(10e9 * one), 20e9F), 19.68223966099682e9, 1e-6)
KNOWN(marginal, dw::marginal_value(10e9 * one, 164e9), 0.36787944117144233, 1e-14)
KNOWN(decay, LOSS(dw::presets::muennighoff), 2.2256440889984477, 1e-14)
KNOWN(own, LOSS(epoch_power), 2.158387310836, 1e-12)
OPEN(chinchilla, LOSS(dw::presets::hoffmann))
OPEN(overfit, LOSS(dw::presets::lovelace_c4))
OPEN(bounded, LOSS(dw::presets::bounded_c4))
OPEN(inverse, dw::tokens_for_effective(10e9, 20e9 * one).value_or(0))
OPEN(plan, dw::plan(COPY(dw::presets::muennighoff), dw::Budget{1e22 * one, 25e9}).loss)
OPEN(search, dw::plan(COPY(dw::presets::bounded_c4), dw::Budget{1e22 * one, 25e9}).loss)

extern "C" __global__ void open_by_argument(dw::DecayLaw law, const dw::Run* runs, double* out) {
  out[threadIdx.x] = dw::loss(law, runs[threadIdx.x]);
}
