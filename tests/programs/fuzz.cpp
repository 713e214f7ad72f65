// A libFuzzer target: every call meets its contract or is refused with a cause. The checks are in fuzz/.
// With DATAWALL_FUZZ set to the name of a subject, only that one runs.
#include "fuzz/configs.hpp"
#include "fuzz/files.hpp"
#include "fuzz/fits.hpp"
#include "fuzz/losses.hpp"
#include "fuzz/mixes.hpp"
#include "fuzz/own_laws.hpp"
#include "fuzz/plans.hpp"
#include "fuzz/shares.hpp"

namespace {

using namespace fuzz;

#define UNDER_ANY_LAW(check) [](Input& in) { in.with_law([&](const auto& law) { check(in, law); }); }

struct Subject {
  std::string_view name;
  void (*check)(Input&);
  std::size_t one_in;  ///< of its turns: the slow ones skip most
};

const Subject subjects[] = {{"curve", fuzz_curve, 1},
                            {"loss", UNDER_ANY_LAW(fuzz_loss), 1},
                            {"doubles", UNDER_ANY_LAW(fuzz_batch<double>), 1},
                            {"floats", UNDER_ANY_LAW(fuzz_batch<float>), 1},
                            {"wild_law", fuzz_wild_law, 4},
                            {"formula", fuzz_formula, 1},
                            {"plan", UNDER_ANY_LAW(fuzz_plan), 1},
                            {"efficient_plan", fuzz_efficient_plan, 8},
                            {"safe_plan", fuzz_safe_plan, 32},
                            {"config", fuzz_config, 16},
                            {"mix", fuzz_mix, 1},
                            {"mix_plan", fuzz_mix_plan, 64},
                            {"r_squared", fuzz_r_squared, 8},
                            {"fit", UNDER_ANY_LAW(fuzz_fit), 64},
                            {"calibration", fuzz_calibration, 128},
                            {"share", fuzz_share, 128},
                            {"any_file", fuzz_any_file, 2},
                            {"written_file", fuzz_written_file, 2}};

/// By a hash of all the bytes, which the fuzzer cannot steer towards the slow subjects.
bool has_turn(const Subject& subject, std::string_view bytes) {
  std::uint32_t hash = 2166136261;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619;
  return (hash >> 8) % subject.one_in == 0;
}

const Subject* named(const char* name) {
  if (name == nullptr) return nullptr;
  for (const Subject& subject : subjects) {
    if (subject.name == name) return &subject;
  }
  fail("DATAWALL_FUZZ names a subject in tests/programs/fuzz.cpp");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Subject* const only = named(std::getenv("DATAWALL_FUZZ"));
  static const dw::InstructionSet widest = dw::batch::instruction_set();
  dw::batch::use(widest);  // so that no input depends on the one before
  Input in(data, size);
  const Subject& subject = only != nullptr ? *only : subjects[in.size(0, std::size(subjects) - 1)];
  try {
    if (only != nullptr || has_turn(subject, {reinterpret_cast<const char*>(data), size})) subject.check(in);
  } catch (const std::domain_error& error) {
    const std::string cause = error.what();
    EXPECT(cause.rfind("datawall: ", 0) == 0 && cause.find("report this") == std::string::npos);
  }
  return 0;
}
