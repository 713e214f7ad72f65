// The inputs for which a formula's vector form needs no special cases. The scalar path takes the others.
#pragma once

#include "jobs.hpp"

DATAWALL_BEGIN_DETAIL

/// Vector counts are from 2^lowest_octave to 2^highest_octave, unless the law narrows that.
inline constexpr double lowest_octave = -16;
template <class T>
inline constexpr double highest_octave = Layout<T>::wide ? 160 : 100;
/// The largest coefficient or decay, and the reciprocal of the smallest. A count times a decay must have a
/// normal reciprocal, because that is how -ffast-math divides floats.
template <class T>
inline constexpr double largest_constant = Layout<T>::wide ? 0x1p80 : 0x1p25;

template <class T>
constexpr auto bits_of_octave(double octave) {
  return Layout<T>::unit * static_cast<typename Layout<T>::Bits>(static_cast<int>(octave + Layout<T>::bias));
}

template <class T>
constexpr Window<T> between_octaves(double low, double high) {
  return window_of<T>(bits_of_octave<T>(low), bits_of_octave<T>(high));
}

/// Up to infinity, as unique tokens may be.
template <class T>
constexpr Window<T> above_octave(double low) {
  return window_of<T>(bits_of_octave<T>(low) + 1, Layout<T>::infinity + 1);
}

constexpr bool contains(const Window<double>& window, double x) {
  return static_cast<std::int64_t>(bits_of(x) + window.shift) >> 48 <=
         static_cast<std::int64_t>(window.limit) >> 48;
}

template <class T>
constexpr bool is_moderate(double constant) {
  return is_within(constant, 1 / largest_constant<T>, largest_constant<T>);
}

template <class T>
constexpr Exponent<T> in_precision(const Exponent<double>& x) {
  return {static_cast<T>(x.value), static_cast<T>(x.head), static_cast<T>(x.tail)};
}

template <class T>
constexpr Log2<T> in_precision(const Log2<double>& x) {
  const double whole = exponent(x.whole + x.part).head;
  return {static_cast<T>(whole), static_cast<T>(scalar::rounded(x.whole - whole) + x.part)};
}

// Each `prepare` fills in a sweep's constants and windows. It is false if the vector form cannot serve.

template <class T>
bool prepare(Curve<T>& to, const Curve<double>& from) {
  to = {conversion::saturated<T>(from.decay), from.decays};
  return is_moderate<T>(from.decay);
}

template <template <class> class Form, class T>
bool prepare(Sweep<Form<T>, T>& job, const Form<double>& form) {
  job.windows.unique = above_octave<T>(lowest_octave);
  job.windows.tokens = window_of<T>(0, bits_of_octave<T>(highest_octave<T>));
  return prepare(job.form.curve, form.curve);
}

/// `low` is the octave of the fewest tokens allowed.
template <class Form, class T>
bool prepare_base(Sweep<Form, T>& job, ChinchillaForm<T>& to, const ChinchillaForm<double>& from,
                  double low = lowest_octave) {
  const double steepest = -lesser(from.minus_alpha.value, from.minus_beta.value);
  // A steep power of a float must stay above 2^-100, and past 2^64 its entry in a RatioTable would underflow.
  const double high = !Layout<T>::wide && steepest > 1 ? lesser(64, 100 / steepest) : highest_octave<T>;
  if (steepest > 2 || low > high - 2 || from.E > largest_constant<T>) return false;
  if (!is_moderate<T>(from.A) || !is_moderate<T>(from.B)) return false;
  to = {static_cast<T>(from.E), static_cast<T>(from.A), static_cast<T>(from.B),
        in_precision<T>(from.minus_alpha), in_precision<T>(from.minus_beta)};
  job.base = &from;
  job.windows = {between_octaves<T>(lowest_octave, high), above_octave<T>(low),
                 between_octaves<T>(low, high)};
  return true;
}

template <class T>
bool prepare(Sweep<ChinchillaForm<T>, T>& job, const ChinchillaForm<double>& form) {
  return prepare_base(job, job.form, form);
}

template <class T>
bool prepare(Sweep<DecayForm<T>, T>& job, const DecayForm<double>& form) {
  const Support<double>& support = form.support;
  const double log_scale = support.proportional ? scalar::exponent_of(support.scale)
                                                : support.log_scale.whole + support.log_scale.part;
  const double most_log_scale = support.proportional ? Layout<T>::bias - 2 : 2000;
  if (form.params.decays) {
    if (support.power.value > 16 || magnitude(log_scale) > most_log_scale) return false;
    job.form.support = {support.proportional, static_cast<T>(support.scale),
                        in_precision<T>(support.log_scale), in_precision<T>(support.power)};
  }
  constexpr double least_size = Layout<T>::wide ? -80 : -48;  // of U_N, in octaves
  const double low = form.params.decays
                         ? greater((least_size - log_scale) / support.power.value + 1, lowest_octave)
                         : lowest_octave;
  return prepare(job.form.data, form.data) && prepare(job.form.params, form.params) &&
         prepare_base(job, job.form.base, form.base, low);
}

template <class T>
bool prepare(Sweep<OverfitForm<T>, T>& job, const OverfitForm<double>& form) {
  const double steepest = greater(greater(form.delta.value, form.kappa.value), -form.minus_kappa_gamma.value);
  if (steepest > 16 || (form.P > 0 && !is_within(form.P, 0x1p-100, largest_constant<T>))) return false;
  job.form = {{},
              form.linear,
              static_cast<T>(form.P),
              in_precision<T>(form.log_P),
              in_precision<T>(form.delta),
              in_precision<T>(form.kappa),
              in_precision<T>(form.minus_kappa_gamma)};
  job.results = window_of<T>(0, bits_of_octave<T>(Layout<T>::wide ? 330 : 123));
  return prepare_base(job, job.form.base, form.base);
}

DATAWALL_END_DETAIL
