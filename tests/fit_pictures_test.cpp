// The pictures of a calibration: their scripts, and what gnuplot makes of them.
#include "fit_pictures.hpp"

#include <cstdlib>

#include "support/checks.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

pictures::Measured pilots(std::size_t sizes = 3) {
  pictures::Measured measured;
  for (const double params : pictures::geometric(3e7, 3e8, sizes)) {
    for (const double epochs : {1, 4, 16}) {
      const dw::Run run{params, 2e9, epochs * 2e9};
      measured.runs.push_back({run, dw::loss(dw::presets::bounded_c4, run)});
    }
  }
  return measured;
}

std::string both(const pictures::Measured& measured) {
  const auto known = dw::calibrate(measured.runs);
  return pictures::loss_by_epochs(known, measured) +
         pictures::loss_by_compute(known, measured, {1e21, 2e9}, {1e9, 2e9, 2e10});
}

std::vector<std::pair<double, double>> loss_ranges(const std::string& script) {
  std::vector<std::pair<double, double>> ranges;
  for (std::size_t at = 0; (at = script.find("yrange [", at + 1)) != std::string::npos;)
    ranges.emplace_back(std::stod(script.substr(at + 8)), std::stod(script.substr(script.find(':', at) + 1)));
  return ranges;
}

void need_gnuplot() {
  if (std::system("gnuplot -e exit") != 0) SKIP("gnuplot is missing");
}

}  // namespace

TEST_CASE("a wild loss does not stretch a picture") {
  const auto before = loss_ranges(both(pilots()));
  REQUIRE(before.size() == 4);
  for (const double wild : {11.0, 1e6}) {
    CAPTURE(wild);
    pictures::Measured measured = pilots();
    measured.runs[4].loss = wild;
    const std::string script = both(measured);
    CHECK_THAT(script, ContainsSubstring("A red triangle is a run beyond the scale"));
    const auto after = loss_ranges(script);
    REQUIRE(after.size() == 4);
    for (std::size_t i = 0; i < after.size(); ++i) {
      CHECK_NEAR(after[i].first, before[i].first, 0.2);
      CHECK_NEAR(after[i].second, before[i].second, 0.2);
    }
  }
}

TEST_CASE("nor does the wide band after a loss that is far too low, which calibrate keeps") {
  pictures::Measured measured = pilots();
  measured.runs[4].loss = 1e-3;
  for (const auto& range : loss_ranges(both(measured))) {  // the other runs are from 3 to 4.5
    CHECK(range.first > 1.5);
    CHECK(range.second < 7);
  }
}

TEST_CASE("a picture has at most twenty panels, and needs the runs that were calibrated") {
  pictures::Measured measured = pilots(25);
  const auto known = dw::calibrate(measured.runs);
  CHECK(loss_ranges(pictures::loss_by_epochs(known, measured)).size() == 20);
  CHECK_THROWS_WITH(pictures::loss_by_epochs(known, pilots()), ContainsSubstring("that were calibrated"));
  measured.names = {"one"};
  CHECK_THROWS_WITH(pictures::loss_by_epochs(known, measured), ContainsSubstring("a name for each run"));
}

TEST_CASE("gnuplot shows any name as text") {
  need_gnuplot();
  const std::string unknown = "\xEF\xBF\xBD";
  // Each with its text in the SVG, where that differs.
  const std::pair<std::string, std::string> names[] = {
      {"`echo ran` @macro $1 #2 100%s", ""},
      {R"('' "; print 1; " '; print 2 \)", ""},
      {R"(lr_3e-4^2 {/:Bold x} ~a{.8-} \n \101 \U+221E)", ""},
      {"caf\xC3\xA9 \xE6\x97\xA5 \xF0\x9F\x99\x82", ""},
      {"a\nEND\r\tb", "a END  b"},
      {"</text><b>&amp;", "&lt;/text>&lt;b>&amp;amp;"},
      {"&#x3C; &#x ]]>", "&#x26;#x3C; &#x26;#x &#x5D;]>"},
      {"\xE9 \xC0\x80 \xC3", unknown + ' ' + unknown + unknown + ' ' + unknown},
      {"\xED\xA0\x80", unknown + unknown + unknown},
      {"\xEF\xBF\xBF", unknown + unknown + unknown},
      {std::string(5000, 'x'), std::string(120, 'x') + "..."}};
  std::ostringstream script = pictures::script("600,400");
  script << "set encoding utf8\n";
  for (const auto& name : names) script << "set label " << gnuplot::quoted(name.first) << " at 0,0\n";
  const std::string svg = gnuplot::drawn(script.str() + "plot x\n");
  for (const auto& [name, shown] : names)
    CHECK_THAT(svg, ContainsSubstring('>' + (shown.empty() ? name : shown) + "</t"));
}

TEST_CASE("both pictures label their axes, the file and a diverged run") {
  need_gnuplot();
  pictures::Measured measured = pilots();
  measured.runs[4].loss = 11;
  measured.names.assign(measured.runs.size(), "healthy");
  measured.names[4] = "it's `echo lr_1`";
  measured.title = "\"my\" `echo runs`.csv";
  const auto known = dw::calibrate(measured.runs);
  const std::string epochs = gnuplot::drawn(pictures::loss_by_epochs(known, measured));
  const std::string compute =
      gnuplot::drawn(pictures::loss_by_compute(known, measured, {1e21, 2e9}, {1e9, 2e9, 2e10}));
  for (const std::string& text : {measured.title, "loss 11: " + measured.names[4], std::string(">Loss<")}) {
    CHECK_THAT(epochs, ContainsSubstring(text));
    CHECK_THAT(compute, ContainsSubstring(text));
  }
  CHECK_THAT(epochs, ContainsSubstring(">Epochs<") && ContainsSubstring("300M parameters"));
  CHECK_THAT(compute,
             ContainsSubstring("The plan: 1B parameters, 20B tokens, 10 epochs, for 1.2e20 of 1e21"));
}
