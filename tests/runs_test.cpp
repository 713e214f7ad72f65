#include <sstream>

#include "support/checks.hpp"
#include "support/parse_count.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

support::Runs read(const std::string& text) {
  std::istringstream stream(text);
  return support::read_runs(stream);
}

}  // namespace

TEST_CASE("files as people save them read like a clean one") {
  for (const char* text : {
           "params,unique_tokens,tokens,loss\n1000000,2e9,4e9,3.125",
           "\xEF\xBB\xBFLoss,Tokens,note,Unique Tokens,PARAMS\r\n3.125,4E+09,\"a, \"\"b\"\"\r\nc\",2B,1M\r\n",
           "Our runs\n\nparams;unique_tokens;tokens;loss\n;;;\n1.000.000;2,00E+09;4 000 000 000;3,125\n\n",
           "sep=,\nparams,unique_tokens,tokens,loss,\n\"1,000,000\", 2e9 ,4_000_000_000,3.125,\n",
           "# 3.5\" of notes\nparams\tunique_tokens\ttokens\teval/loss\r1e6\t2e9\t4e9\t3.125\r",
           "run,params,unique_tokens,tokens,loss\na,1e6,2e9,4e9,3.125\nTotal,1e6,2e9,4e9,3.125\n",
           "model size,training tokens,final loss\n\nparams,unique_tokens,tokens,loss\n1e6,2e9,4e9,3.125\n",
           "\xEF\xBB\xBF\"a, b\",params,unique_tokens,tokens,loss\ncaf\xE9,1e6,2e9,4e9,3.125\n",
           "params  unique_tokens  tokens  loss\n1e6     2e9            4e9     3.125\n",
       }) {
    CAPTURE(text);
    const support::Runs runs = read(text);
    CHECK(runs.params == std::vector{1e6});
    CHECK(runs.unique_tokens == std::vector{2e9});
    CHECK(runs.tokens == std::vector{4e9});
    CHECK(runs.loss == std::vector{3.125});
  }
}

TEST_CASE("a file without unique tokens is of single epochs") {
  const support::Runs runs = read("params,tokens,loss\n1e6,4e9,3\n");
  CHECK(!runs.has_unique_tokens);
  CHECK(runs.unique_tokens == std::vector{4e9});
}

TEST_CASE("a file that cannot be read names the line and the cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "no line is a header"},
      {"params,tokens,loss\n", "no runs"},
      {"params,tokens,score\n1,2,3", "line 1: the header has no column named loss"},
      {"params,tokens,val_loss,eval/loss\n1,2,3,4", R"(line 1: both "val_loss" and "eval/loss")"},

      {"params,unique_tokens,tokens,loss\n1,,3,4", "line 1: \"unique_tokens\" has no numbers"},
      {"params,tokens,loss\n1,2,3\n,2,3", "line 3: params is empty"},
      {"params,tokens,loss\n0.125,2,3", "line 2: params is \"0.125\", which is less than one"},
      {"params,tokens,loss\n1,2,-3", "line 2: loss is \"-3\", which is not finite and above 0"},
      {"params,tokens,loss\n1,2,3\n1,2,３．５", "line 3: loss is \"３．５\", which is not a number"},
      {"params,tokens,epochs,loss\n1,2,-1,3", "line 2: epochs is \"-1\""},
      {"params,tokens,epochs,loss\n1,2,3,3", "line 2: epochs is \"3\", which is more than its tokens"},
      {"params,uniq_docs,tokens,loss\n1,2,3,4", "line 1: \"uniq_docs\" may be the unique tokens"},
      {"params,tokens,loss\n\n1,2,\n", "no runs left"},
      {"params,tokens,loss\n1,2,NaN\n", "Skipped line 2: its loss is \"NaN\""},
      {"params,tokens,loss\n1,-2,3\n", "line 2: tokens is \"-2\", which is not finite and above 0"},
      {"params,tokens,loss\n1,2,3,125\n", "line 2: it has 4 cells"},
      {"params;tokens;loss\n1;2;3,125\n", "line 2: loss is \"3,125\", which is ambiguous"},
      {"params,tokens,loss\n1,\"2,3\n", R"(line 2: tokens is ""2", which is not a number)"},
  };
  for (const auto& [text, cause] : cases) CHECK_THROWS_WITH(read(text), ContainsSubstring(cause));
}

TEST_CASE("digits are grouped only as people group them") {
  for (const char* cell : {"12,34,567", "1,234,567.0", "1'234'567", "+1 234 567"})
    CHECK(read(std::string("loss|tokens|params\n3.5|1e9|") + cell).params == std::vector{1234567.0});
  for (const char* cell : {"1,2345,678", "1234,567", "0,234,567", "1,234,56", "1,234.5,6", "1,234e5"})
    CHECK_THROWS_WITH(read(std::string("loss|tokens|params\n3.5|1e9|") + cell),
                      ContainsSubstring("not a number"));
}

TEST_CASE("a file past a limit is refused") {
  // A stream without an end, so that the reader must stop by itself.
  struct Endless : std::streambuf {
    std::string block = std::string(65536, 'x');
    int_type underflow() override {
      setg(block.data(), block.data(), block.data() + block.size());
      return 'x';
    }
  } endless;
  std::istream stream(&endless);
  CHECK_THROWS_WITH(support::read_runs(stream), ContainsSubstring("larger than 100 MB"));

  const std::string run = "params,tokens,loss\n1e8,2e9,3\n";
  CHECK_THROWS_WITH(read(run + std::string(999'999, '\n')), ContainsSubstring("more than 1,000,000 lines"));
  CHECK(read(std::string(1000, '\n') + run).labels[0] == "line 1002");
  CHECK_THROWS_WITH(read(std::string(1001, '\n') + run), ContainsSubstring("no line is a header"));
  std::string wide;
  for (int i = 0; i < 50'000; ++i) wide += ",x";
  CHECK_THROWS_WITH(read("params,tokens,loss" + wide + "\n1e8,2e9,3"), ContainsSubstring("50,000 columns"));
  CHECK_THROWS_WITH(support::read_runs("."), ContainsSubstring("cannot"));
}

TEST_CASE("counts take a suffix") {
  for (const char* text : {"25e9", "25B", "25b", "25000M", "0.025T", "25000000k"})
    CHECK(support::parse_count(text) == 25e9);
  for (const char* text : {"", "B", "25 B", "25G", "1e3B", "nan", "inf", "0x10", "2,5B"})
    CHECK(!support::parse_count(text));
}
