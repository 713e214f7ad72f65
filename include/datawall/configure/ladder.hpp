// The models that look like a family and can be launched: a ladder of widths, each with a band of depths.
#pragma once

#include <numeric>

#include "../transformer.hpp"

DATAWALL_BEGIN_DETAIL

/// A model with its counts. With 0 FLOPs it stands for none.
struct Member : Counts {
  Transformer model;
};

/// 0 for equal numbers, and 1 if either is twice the other.
constexpr double mismatch(double a, double b) { return greater(a / b, b / a) - 1; }

/// Rung r has the width that r heads have in the family, and r heads if that many can be launched.
class Ladder {
 public:
  constexpr Ladder(const Transformer& family, const Launch& launch)
      : family_(family), launch_(launch), groups_(kv_heads_of(family) < family.heads ? family.kv_heads : 0) {
    checked_counts(family);
    require(
        is_within(real(launch.tensor_parallel), 1, 1e6) && is_within(real(launch.pipeline_stages), 1, 1e6),
        "tensor_parallel and pipeline_stages must be from 1 to 1e6, not {} and {}",
        real(launch.tensor_parallel), real(launch.pipeline_stages));
    require(groups_ % launch.tensor_parallel == 0,
            "tensor_parallel must divide kv_heads, but {} does not divide {}", real(launch.tensor_parallel),
            real(groups_));
  }

  /// Two members: the one whose N is nearest below `size` but at least `low`, and the nearest from `size` up.
  /// An unusual shape counts as further away, by `strictness`. `fits` must favour smaller models.
  template <class Fits>
  constexpr std::array<Member, 2> around(double low, double size, double strictness, Fits fits) const {
    Member nearest[2] = {{}, {}};
    double misses[2] = {unlimited, unlimited};
    const std::int64_t stages = launch_.pipeline_stages;
    const auto allowed = [&](const Member& member) { return member.total <= most_whole && fits(member); };
    // Returns whether a wider rung could be nearer.
    const auto try_rung = [&](std::int64_t rung) {
      Transformer model = model_on(rung);
      const auto with_stages_of = [&](std::int64_t layers) {
        model.layers = layers * stages;
        return Member{counts_of(model), model};
      };
      const double usual = usual_depth(model.width);
      // Layers a stage. At 0.76 of its depth, Llama 3's width is under 170 times its layers.
      const auto least = static_cast<std::int64_t>(
          rounded_up(greater(0.76 * usual, lesser(real(family_.layers), 4)) / real(stages)));
      const auto most = static_cast<std::int64_t>(1.5 * usual / real(stages));
      const Member shallowest = with_stages_of(least);
      if (!allowed(shallowest) || shallowest.for_laws / size - 1 > misses[1]) return false;
      const bool is_proportional = model.heads == rung;
      if (!is_proportional && (!family_.gated || model.heads > 2 * rung)) return true;
      // Bisect for the deepest member that is allowed and under `size`.
      std::int64_t under = least - 1;
      for (std::int64_t over = most + 1, tried = most; over - under > 1; tried = (under + over) / 2) {
        const Member member = with_stages_of(tried);
        (member.for_laws < size && allowed(member) ? under : over) = tried;
      }
      for (int side = under < least ? 1 : 0; side < 2 && under + side <= most; ++side) {
        const Member member = with_stages_of(under + side);
        const double unlike = mismatch(real(member.model.layers), usual) + (is_proportional ? 0 : 1);
        const double miss = mismatch(member.for_laws, size) + strictness * unlike;
        if (miss < misses[side] && member.for_laws >= low && allowed(member))
          misses[side] = miss, nearest[side] = member;
      }
      return true;
    };
    try_rung(family_.heads);
    // The rungs are 1 to 8, 10, 12, 14, 16, 20 and so on, times any odd factor that the heads must have.
    std::int64_t gap = groups_ > 0 ? groups_ : launch_.tensor_parallel;
    while (gap % 2 == 0) gap /= 2;
    for (std::int64_t rung = gap; try_rung(rung); rung += gap) gap *= rung == 8 * gap ? 2 : 1;
    return {nearest[0], nearest[1]};
  }

 private:
  /// In proportion to the width, until that gets shallower than small models are, 12 layers at width 1024, or
  /// deeper than large ones: 96 layers, and past GPT-3's width one for each 128 of it.
  constexpr double usual_depth(std::int64_t width) const {
    const double layers = real(family_.layers), most = greater(greater(layers, 96), real(width) / 128);
    return clamped(layers * real(width) / real(family_.width),
                   lesser(layers, 0.375 * Estimate::power(real(width), 0.5).value), most);
  }

  /// The heads must be a multiple of the kv heads, and of the devices. If the rung is not, that multiple is
  /// doubled until it is near the rung.
  constexpr std::int64_t heads_on(std::int64_t rung) const {
    std::int64_t heads = groups_ > 0 && rung > groups_ ? groups_ : launch_.tensor_parallel;
    if (rung % heads == 0) return rung;
    while (3 * heads <= 2 * rung) heads *= 2;
    return heads;
  }

  constexpr Transformer model_on(std::int64_t rung) const {
    const auto scaled = [&](std::int64_t own, std::int64_t grain) {
      return grain * static_cast<std::int64_t>(clamped(
                         real(own) / real(grain) * real(rung) / real(family_.heads) + 0.5, 1, most_whole));
    };
    const std::int64_t head = head_size_of(family_), devices = launch_.tensor_parallel;
    const bool has_even_share =
        family_.width == head * family_.heads || family_.width % (16 * family_.heads) == 0;
    Transformer model = family_;
    model.width =
        scaled(family_.width, has_even_share ? family_.width / family_.heads : std::gcd(family_.width, 64));
    model.heads = heads_on(rung);
    model.kv_heads = groups_ > 0 && model.heads > groups_ ? groups_ : model.heads;
    if (model.heads != rung) model.head_size = head;
    if (rung != family_.heads || devices > 1)
      model.feed_forward =
          scaled(family_.feed_forward, std::lcm(64 * devices, std::gcd(family_.feed_forward, 128)));
    return model;
  }

  Transformer family_;
  Launch launch_;
  std::int64_t groups_;  ///< the family's kv heads, or 0 if each head has its own
};

DATAWALL_END_DETAIL
