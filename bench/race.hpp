// A race is one row of the table: the library and its peers, on the same input.
#pragma once

#include <functional>
#include <string>

namespace bench {

/// Does the work once. The timed loop calls it.
using Work = std::function<void()>;

/// Enters a contender, named "datawall" or after a peer, in a race named "table: row" or "table: row /
/// column". `prepare` runs untimed; its work covers `items` items.
void enter(const std::string& race, const std::string& contender, std::size_t items,
           std::function<Work()> prepare);

void enter_batch_races();
void enter_scalar_races();
void enter_call_races();
void enter_plan_races();
void enter_mix_races();
void enter_fit_races();
void enter_own_races();

}  // namespace bench
