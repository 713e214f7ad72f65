// Files of runs as trackers, trainers and spreadsheets export them.
#include <sstream>

#include "support/checks.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

support::Runs read(const std::string& text, const support::Columns& columns = {}) {
  std::istringstream stream(text);
  return support::read_runs(stream, columns);
}

}  // namespace

TEST_CASE("titles are read as trackers, trainers and people write them") {
  for (const char* text : {
           // W&B's table of runs, with what the Hugging Face trainer logs
           "Name,State,_step,model/num_parameters,num_train_epochs,eval_steps,pad_token_id,eval/loss,eval/"
           "runtime,"
           "train/epoch,train/global_step,train/loss,train/num_input_tokens_seen,train_loss\n"
           "a,finished,9,1e8,4,50,2,3,7,4,900,2,4e9,2.5",
           // The Hugging Face trainer's log_history
           "params,epoch,step,loss,eval_loss,eval_samples_per_second,num_input_tokens_seen\n1e8,4,9,2,3,70,"
           "4e9",
           // MLflow's search_runs, and its download
           "run_id,experiment_id,status,metrics.tokens,metrics.val_loss,metrics.epoch,params.lr,params.num_"
           "params,"
           "tags.mlflow.runName\nf3,1,FINISHED,4e9,3,4,0.1,1e8,a",
           "Start Time,Run ID,Name,Source "
           "Name,Status,n_params,epochs,tokens,val_loss\n,f3,a,t.py,FINISHED,1e8,4,4e9,3",
           // Megatron
           "params,params-norm,epochs,consumed_train_tokens,loss-scale,lm loss,lm loss validation,"
           "lm loss validation ppl,lm loss validation vs samples\n1e8,900,4,4e9,1,2,3,20,3.1",
           // OLMo-core
           "num_params,epochs,throughput/total tokens,train/CE loss,train/Z "
           "loss,eval/lm/c4_en-validation/PPL,"
           "eval/lm/c4_en-validation/CE loss,eval/downstream/boolq (BPB)\n1e8,4,4e9,2,0.1,20,3,1",
           // torchtitan
           "params,unique_tokens,n_tokens_seen,loss_metrics/global_avg_loss,loss_metrics/global_max_loss,"
           "validation_metrics/loss,validation_metrics/throughput(tps)\n1e8,1e9,4e9,2,2.5,3,5000",
           "params,unique_tokens,n_tokens_seen,loss_metrics/global_max_loss,loss_metrics/"
           "global_avg_loss\n1e8,1e9,4e9,4,3",
           ",Model size,Unique tokens,Training tokens,Final loss\n0,100M,1B,4B,3",
           "Params (M),unique_tokens_B,Tokens [billions],loss\n100,1,4B,3",
           "NUMPARAMS,uniqueTokens,tokensseen,valloss\n1e8,1e9,4e9,3",
           "N,U,D,loss\n1e8,1e9,4e9,3",
           "D/N,N,U,D,loss\n40,1e8,1e9,4e9,3",
           "tokens/params,n_params,epochs,tokens,loss\n40,1e8,4,4e9,3",
           "# params epochs tokens loss\n# from NumPy's savetxt\n1.0e+08 4.0e+00 4.0e+09 3.0e+00",
           "# Params,Epochs run,Tokens,Train loss,Validation loss (nats/token)\n100 M,4,4 B,2,3",
           "job_status,params,epochs,tokens,val_loss/token\nTIMEOUT,1e8,4,4e9,9\nCOMPLETED,1e8,4,4e9,3",
       }) {
    CAPTURE(text);
    const support::Runs runs = read(text);
    CHECK(runs.params == Numbers{1e8});
    CHECK(runs.unique_tokens == Numbers{1e9});
    CHECK(runs.tokens == Numbers{4e9});
    CHECK(runs.loss == Numbers{3});
    CHECK_THAT(runs.notes, !ContainsSubstring("Check"));
  }
}

TEST_CASE("files that releases 0.1.0 and 0.2.0 documented open whole") {
  const auto opens = [](const std::string& text, double unique_tokens) {
    CAPTURE(text);
    const support::Runs runs = read(text);
    CHECK((runs.params == Numbers{1e8} && runs.tokens == Numbers{4e9} && runs.loss == Numbers{3}));
    CHECK(runs.unique_tokens == Numbers{unique_tokens});
  };
  for (const std::string group : {"", "train/", "params.", "my/"}) {
    for (const char* title :
         {"params", "Parameters", "n_params", "num_parameters", "total_params", "model_size", "N"})
      opens(group + title + ",tokens,loss\n1e8,4e9,3", 4e9);
    for (const char* title :
         {"TOKENS", "num_input_tokens_seen", "tokens_seen", "total_tokens", "train_tokens", "D"})
      opens(group + title + ",params,loss\n4e9,1e8,3", 4e9);
    for (const char* title : {"eval_loss", "eval/c4/loss", "test_loss", "loss", "final_loss", "train_loss"})
      opens(group + title + ",params,tokens\n3,1e8,4e9", 4e9);
    for (const char* title : {"unique_tokens", "dataset_tokens", "corpus_tokens"})
      opens(group + title + ",params,tokens,loss\n1e9,1e8,4e9,3", 1e9);
  }
  for (const std::string title : {"epochs", "epoch", "num_epochs", "num_train_epochs", "train/epoch"})
    opens(title + ",params,tokens,loss\n4,1e8,4e9,3", 1e9);
  opens("N,D,epochs,steps/epoch,Loss/train,Loss/val\n1e8,4e9,4,500,2,3", 1e9);
  opens("params,n_params,total_params,tokens,total_tokens,loss\n1e8,7,8,4e9,9,3", 4e9);
  opens("n_params,total_params,total_tokens,train_tokens,loss\n1e8,8e8,4e9,3e9,3", 4e9);
  opens("params,tokens,loss,eval_loss,max_epochs,notes\n1e8,4e9,3,,-1,good", 4e9);
  opens("params,tokens,val_c4_loss,val_code_loss,loss\n1e8,4e9,3,2,1", 4e9);

  // The layout of each release's own examples, with a comment on top.
  CHECK(
      read("# Simulated\nrun,params,unique_tokens,tokens,loss\nr1,1e8,1e9,1e9,4\nr2,1e8,1e9,2e9,3.6").loss ==
      Numbers{4, 3.6});
  CHECK(read("run,params,unique_tokens,tokens,share,loss\nr1,1e8,1e7,2e9,0,4\nr2,1e8,1e7,2e9,0.1,3").share ==
        Numbers{0, 0.1});
  for (const std::string title : {"share", "source_share", "target_share", "mix_share"})
    CHECK(read(title + ",params,tokens,loss\n0.25,1e8,4e9,3").share == Numbers{0.25});
  for (const std::string title : {"run", "run_name", "name", "run_id"})
    CHECK(read(title + ",params,tokens,loss\na,1e8,4e9,3").labels == Words{"line 2 (a)"});

  // Separate runs under one label stay separate.
  for (const std::string title : {"model", "experiment", "name"})
    CHECK(read(title + ",params,tokens,loss\na,1e8,1e9,4\na,1e8,2e9,3.5\na,1e8,3e9,3.3").loss.size() == 3);
}

TEST_CASE("the files of public runs open whole", "[backtest]") {
  for (const auto& [file, rows] : {std::pair{"c4_all.csv", 294U},
                                   {"c4_paper_fit.csv", 182U},
                                   {"chinchilla.csv", 240U},
                                   {"dolma.csv", 164U},
                                   {"mix_code.csv", 102U},
                                   {"mix_wikipedia.csv", 54U}}) {
    CAPTURE(file);
    const support::Runs runs = testing::public_runs(file);
    CHECK(runs.loss.size() == rows);
    CHECK_THAT(runs.notes, !ContainsSubstring("Check"));
  }
}

TEST_CASE("any held-out loss beats any other, whatever its words") {
  const auto check = [](const std::string& worse, const std::string& better) {
    CAPTURE(worse, better);
    const std::string used = "loss = \"" + better + '"';
    CHECK_THAT(read("params,tokens," + worse + ',' + better + "\n1e8,2e9,2,3").notes,
               ContainsSubstring(used));
    CHECK_THAT(read("params,tokens," + better + ',' + worse + "\n1e8,2e9,3,2").notes,
               ContainsSubstring(used));
  };
  for (const std::string split : {"val", "Eval", "held-out", "test", "dev", "train/eval"}) {
    for (const char* measure : {"loss", "CE", "ppl", "bits per byte", "cross_entropy"}) {
      for (const char* training : {"loss", "train/loss", "lm-loss-training/lm loss"}) {
        const std::string titles[] = {split + '_' + measure + "_pile", split + "/books/" + measure + ".max",
                                      split + ' ' + measure + " [per token/v1.5]",
                                      "c4_" + split + "2_" + measure, measure + (" (" + split + ") final")};
        for (const std::string& title : titles) check(training, title);
      }
    }
  }
  for (const auto& [worse, better] : {std::pair{"train_loss", "loss"},
                                      {"test_loss", "Validation Loss"},
                                      {"best_val_loss", "val_loss"},
                                      {"eval/c4/loss__MAX", "eval/c4/loss"},
                                      {"loss", "eval/c4loss"},
                                      {"loss", "c4val_loss2"},
                                      {"val_nll", "val_loss"},
                                      {"val_avg_loss", "val_loss"},
                                      {"val_loss_per_byte", "val_ppl"},
                                      {"val_ppl", "val_loss"},
                                      {"val_bpb", "val_ppl"},
                                      {"eval/train/loss", "eval/c4/loss"},
                                      {"eval/z_loss", "loss"},
                                      {"val_loss_std", "loss"},
                                      {"target_val_loss", "loss"}})
    check(worse, better);
}

TEST_CASE("a training loss never stands in for a held-out one unseen") {
  CHECK(read("params,tokens,eval_loss,loss\n1e8,2e9,,2\n1e8,2e9,3,2").loss == Numbers{3});
  CHECK_THROWS_WITH(read("params,tokens,val_ppl,train_loss\n1e8,2e9,NaN,2"),
                    ContainsSubstring("\"val_ppl\" has no numbers"));
  CHECK_THROWS_WITH(read("params,tokens,val_loss_a,val_loss_b,train_loss\n1e8,2e9,3,4,2"),
                    ContainsSubstring(R"(both "val_loss_a" and "val_loss_b")"));
  for (const std::string title :
       {"val_loss_after_training", "eval/pretraining_mix/loss", "val_ppl_time_machine"}) {
    const std::string rest = ',' + title + "\n1e8,2e9,2,3";
    CHECK_THROWS_WITH(read("params,tokens,train/loss" + rest), ContainsSubstring(title));
    CHECK_THAT(read("params,tokens,loss" + rest).notes, ContainsSubstring(title));
    CHECK_THAT(read("params,tokens,loss" + rest, {{"loss", title}}).notes, !ContainsSubstring("Check"));
  }
  for (const auto& [text, note] : {std::pair{"eval_loss,loss\n1e8,2e9,,3", "\"eval_loss\" has no numbers"},
                                   {"train_loss\n1e8,2e9,3", "is a training loss"},
                                   {"c4_loss,loss\n1e8,2e9,4,3", "is in \"c4_loss\""},
                                   {"val_score,loss\n1e8,2e9,4,3", "is in \"val_score\""},
                                   {"val_a_loss,val_b_loss,loss\n1e8,2e9,4,3,2", "\"val_a_loss\" is used"},
                                   {"eval/loss.min\n1e8,2e9,3", "each run's best loss"},
                                   {"val_bpb\n1e8,2e9,1.1", "is not in nats"}})
    CHECK_THAT(read(std::string("params,tokens,") + text).notes, ContainsSubstring(note));
}

TEST_CASE("what a run did beats what it was set to do") {
  for (const std::string titles : {"epochs,train/epoch", "max_epochs,epochs_completed",
                                   "num_train_epochs,epoch", "params.epochs,metrics.epochs"}) {
    CAPTURE(titles);
    const support::Runs runs = read("params,tokens,loss," + titles + "\n1e8,8e9,3,10,4\n2e8,8e9,3,2,");
    CHECK(runs.unique_tokens == Numbers{2e9, 4e9});
  }
  for (const std::string titles :
       {"tokens,tokens_seen", "max_tokens,tokens", "train.tokens,train/tokens",
        "params.tokens,metrics.tokens", "eval/tokens,D", "input_tokens,total_tokens", "avg_tokens,D"})
    CHECK(read("params,loss," + titles + "\n1e8,3,8e9,5e9").tokens == Numbers{5e9});
  CHECK(read("params,loss,params.tokens,params.d\n1e8,3,8e9,4096").tokens == Numbers{8e9});
  CHECK(read("params,loss,tokens,train/tokens\n1e8,3,8e9,524288").tokens == Numbers{8e9});  // of one step
  CHECK(read("params,loss,tokens,num_input_tokens_seen\n1e8,3,8e9,0").tokens == Numbers{8e9});

  const support::Runs from_zero =
      read("params,tokens,loss,max_epochs,epoch\n1e8,8e9,3,4,3\n1e8,8e9,3,1,0\n1e8,8e9,3,8,1");
  CHECK(from_zero.unique_tokens == Numbers{2e9, 8e9, 4e9});
  CHECK_THAT(from_zero.notes, ContainsSubstring("count from 0"));
}

TEST_CASE("a column that looks like epochs or unique tokens is used or named") {
  for (const std::string title :
       {"max_epochs", "n_passes", "data_epochs", "repeats", "time/epoch", "best_epoch", "tokens_per_epoch",
        "dataset_size", "dataset/tokens", "distinct_tokens", "u"}) {
    CHECK_THAT(read("params,tokens,loss," + title + "\n1e8,8e9,3,500000").notes,
               ContainsSubstring('"' + title + '"'));
  }
  CHECK_THAT(read("params,tokens,loss,warmup_epochs,steps_per_epoch,batch_size\n1e8,8e9,3,1,90,8").notes,
             !ContainsSubstring("Check"));
}

TEST_CASE("sizes that cannot be real are resolved or refused") {
  for (const std::string titles : {"trainable_params,all_params", "lora_params,model_size",
                                   "n_trainable_params,N", "embedding_params,num_params"})
    CHECK(read("tokens,loss," + titles + "\n2e9,3,4e5,1e8").params == Numbers{1e8});
  CHECK_THAT(read("tokens,loss,trainable_params\n2e9,3,4e5").notes, ContainsSubstring("only an adapter"));

  for (const auto& [row, cause] : {std::pair{"125,1e9,2e9", "params is \"125\", which is too few"},
                                   {"1300,1e9,26e9", "params is \"1300\", which is too few"},
                                   {"1e9,1e9,20000", "tokens is \"20000\", which is too few"},
                                   {"1e8,2000,8e9", "unique_tokens is \"2000\", which is too few"},
                                   {"1e14,1e9,8e9", "params is \"1e14\", which is too many"}})
    CHECK_THROWS_WITH(read(std::string("loss,params,unique_tokens,tokens\n3,") + row),
                      ContainsSubstring(cause));
  CHECK(read("params,tokens,loss\n5000,1e6,3").params == Numbers{5000});
  const support::Runs named = read("params,tokens,loss\n768,2e9,3", {{"params", "params"}});
  CHECK(named.params == Numbers{768});
  CHECK_THAT(named.notes, ContainsSubstring("too few"));
}

TEST_CASE("a run counts only if its state says that it finished") {
  const auto counts = [](const std::string& state) {
    return read("status,params,tokens,loss\nfinished,1e8,2e9,3\n" + state + ",2e8,4e9,2.8").loss.size() == 2;
  };
  for (const char* state : {"FINISHED", "Completed", "done", "succeeded", "completed successfully"})
    CHECK(counts(state));
  for (const char* state : {"preempting", "SCHEDULED", "not finished", "NODE_FAIL", "paused", ""})
    CHECK(!counts(state));
  CHECK(read("status,params,tokens,loss\n,1e8,2e9,3\noom,2e8,4e9,9").loss == Numbers{3});

  const char* foreign = "status,params,tokens,loss\nfertig,1e8,2e9,3";
  CHECK_THROWS_WITH(read(foreign), ContainsSubstring("--column state="));
  CHECK(read(foreign, {{"state", ""}}).loss == Numbers{3});
}

TEST_CASE("checkpoints of one run count as one") {
  const char* history =
      "run,params,tokens,val_loss\na,1e8,0,10.8\nb,2e8,4e9,3.1\na,1e8,1e9,4\nb,2e8,1e9,3.9\na,1e8,2e9,3.5\n"
      "a,1e8,2.1e9,\nc,4e8,1e9,3.8\nc,4e8,2e9,NaN";
  const support::Runs runs = read(history);
  CHECK(runs.labels == Words{"line 3 (b)", "line 6 (a)"});
  CHECK_THAT(runs.notes,
             ContainsSubstring("Skipped 2 rows from line 2 to line 4: only the last checkpoint of \"a\""));
  CHECK_THAT(runs.notes, ContainsSubstring("Skipped line 9 (c): its loss is \"NaN\""));

  // Without names, steps at a fixed interval give checkpoints away.
  const auto at_steps = [](std::initializer_list<int> steps) {
    std::string text = "step,params,tokens,loss\n";
    for (const int step : steps) text += std::to_string(step) + ",1e8," + std::to_string(step) + "M,3\n";
    return text;
  };
  CHECK(read(at_steps({100, 200, 300, 400, 500, 530})).tokens == Numbers{530e6});
  CHECK(read(at_steps({100, 200, 300, 400, 500, 530}), {{"step", ""}}).tokens.size() == 6);
  const support::Runs ladder = read(at_steps({100, 200, 400, 800, 1600}));
  CHECK(ladder.tokens.size() == 5);
  CHECK_THAT(ladder.notes, ContainsSubstring("Check lines 2 to 6: they are read as separate runs"));

  for (const char* separate : {
           "run,params,tokens,loss\na,1e8,2e9,3\na,1e8,2e9,3.1\na,1e8,2e9,3.02",
           "run_name,params,tokens,loss\nout,1e8,1e9,4\nout,1e8,2e9,3\nout,2e8,2e9,3",
           "Name,ID,_step,params,tokens,loss\na,x,1,1e8,1e9,4\na,y,2,1e8,2e9,3\na,z,3,1e8,4e9,2.8",
       })
    CHECK(read(separate).loss.size() == 3);
}

TEST_CASE("an option names any column") {
  Words arguments{"runs.csv", "--column", "loss=my/metric", "1e22", "--column=params=a=c"};
  const support::Columns columns = support::take_column_options(arguments);
  CHECK(arguments == Words{"runs.csv", "1e22"});
  const support::Runs runs = read("a=c,params,tokens,eval_loss,my/metric\n1e8,5,2e9,2,3", columns);
  CHECK(runs.params == Numbers{1e8});
  CHECK(runs.loss == Numbers{3});

  CHECK(read("规模,数据,损失\n1e8,2e9,3", {{"params", "规模"}, {"tokens", "数据"}, {"loss", "损失"}}).loss ==
        Numbers{3});
  CHECK(!read("params,tokens,epoch,loss\n1e8,2e9,4,3", {{"epochs", ""}}).has_unique_tokens);
  CHECK(!read("params,tokens,unique_id,loss\n1e8,2e9,4,3", {{"unique_tokens", ""}}).has_unique_tokens);
  CHECK_THROWS_WITH(read("params,tokens,loss\n1M,2B,3", {{"loss", "x"}}),
                    ContainsSubstring("no column named \"x\""));
  CHECK_THROWS_WITH(read("params,tokens,loss\n1M,2B,3", {{"epochs", "x"}}),
                    ContainsSubstring("no column named \"x\""));
  for (Words bad :
       {Words{"--column"}, Words{"--column", "loss"}, Words{"--column", "loss="}, Words{"--column=los=x"}})
    CHECK_THROWS_AS(support::take_column_options(bad), std::invalid_argument);
}

TEST_CASE("epochs give the unique tokens, unless a column counts them") {
  const support::Runs runs = read("params,epochs,tokens,loss\n1M,4,8B,3\n1M,0.5,8B,3\n1M,,8B,3\n1M,0,8B,3");
  CHECK(runs.unique_tokens == Numbers{2e9, 16e9, 8e9, 8e9});
  CHECK_THAT(runs.notes, ContainsSubstring("Check line 4: it gives no epochs"));

  const char* both = "params,epochs,unique_tokens,tokens,loss\n1M,4,3B,8B,3";
  CHECK(read(both).unique_tokens == Numbers{3e9});
  CHECK_THAT(read(both).notes, ContainsSubstring(R"(line 2: "epochs" disagrees with "unique_tokens")"));
  CHECK(read(both, {{"epochs", "epochs"}}).unique_tokens == Numbers{2e9});
}

TEST_CASE("rows that crashed or have no loss are skipped and named") {
  const support::Runs runs = read(
      "run,State,params,tokens,loss\n"
      "a,finished,1e8,2e9,3.4\n"
      "b,crashed,,,9.7\n"
      "\"c\nd\",FAILED,1e8,2e9,5\n"
      "e,finished,1e8,2e9,NaN\n"
      "f,finished,1e8,2e9\n"
      "g,finished,1e8,2e9,#DIV/0!\n"
      ",Done,2e8,4e9,3.2\n");
  CHECK(runs.loss == Numbers{3.4, 3.2});
  CHECK(runs.labels == Words{"line 2 (a)", "line 9"});
  CHECK_THAT(runs.notes, Catch::Matchers::EndsWith("Skipped line 3 (b): its state is \"crashed\".\n"
                                                   "Skipped line 4 (c d): its state is \"FAILED\".\n"
                                                   "Skipped line 6 (e): its loss is \"NaN\".\n"
                                                   "Skipped line 7 (f): it has no loss.\n"
                                                   "Skipped line 8 (g): its loss is \"#DIV/0!\".\n"));
}

TEST_CASE("a stray quotation mark loses no row") {
  for (const std::string cell : {R"(13")", R"("open)", R"("big" run)", R"(betas="0.9,0.95")",
                                 R"("a \"b\", c")", R"("{"a": "x", "b": 2}")", "\"a \\\"b\\\"\nc\""}) {
    CAPTURE(cell);
    const auto rows = [&](const std::string& before, const std::string& after) {
      std::string text;
      for (const char* run : {"1e8,2e9,3.4", "2e8,4e9,3.2", "4e8,8e9,3"})
        text.append(before).append(run).append(after) += '\n';
      return text;
    };
    CHECK(read("run,params,tokens,loss\n" + rows(cell + ',', "")).loss == Numbers{3.4, 3.2, 3});
    CHECK(read("params,tokens,loss,note\n" + rows("", ',' + cell)).loss == Numbers{3.4, 3.2, 3});
    CHECK(read("a,params,tokens,loss,b\n" + rows(cell + ',', ',' + cell)).loss == Numbers{3.4, 3.2, 3});
  }
  CHECK(read("params,tokens,loss,note\n1M,2B,3,\"a \\\"b\\\", c, d\ne, f, g, h, i\"").loss == Numbers{3});
  // These two marks make a valid cell, so all that can be done is to say so.
  CHECK_THAT(read("run,params,tokens,loss\n\"a,1e8,2e9,3.4\nb 13\",2e8,4e9,3.2").notes,
             ContainsSubstring("Check line 2: a quoted cell runs on to line 3"));
}

TEST_CASE("totals are found by their sums, in any language") {
  const std::string header = "run;params;tokens;loss\n";
  const std::string rows = "a;1e8;2e9;3,4\nb;2e8;4e9;3,2\nc;3e8;6e9;3,15\n";  // c's counts are sums too
  for (const std::string label : {"Summe", "合計", "Итого", ""}) {
    const std::string total = label + ";6e8;12e9;9,75\n";
    const auto joined = [&](const Words& parts) {
      std::string text = header;
      for (const std::string& part : parts) text += part;
      return read(text);
    };
    CHECK(joined({rows, total}).loss == Numbers{3.4, 3.2, 3.15});
    CHECK_THAT(joined({rows, total}).notes, ContainsSubstring("Skipped line 5"));
    CHECK(joined({total, rows}).loss.size() == 3);
    CHECK(joined({rows, total, rows, total, label, ";12e8;24e9;19,5"}).loss.size() == 6);
  }
  for (const char* average : {"Moyenne;2e8;4e9;3,25", "Gesamt;6e8;12e9;3,25", "Average;2e8;4e9;3"})
    CHECK_THROWS_WITH(read(header + rows + average), ContainsSubstring("line 5: "));
  CHECK(read("params,tokens,loss\n1M,2B,3.1\n1M,2B,3.2\n1M,2B,3.3\n1M,2B,3.2").loss.size() == 4);
}

TEST_CASE("ordinary rows that happen to add up are runs") {
  for (const char* text : {
           "params,tokens,loss\n1e8,2e9,3.4\n2e8,4e9,3.2\n3e8,6e9,6.6",
           "run,params,tokens,loss\nsmall,1e8,2e9,3.4\nmedium,2e8,4e9,3.2\nlarge,3e8,6e9,6.6",
           "params,tokens,loss\n1e7,4e9,7\n1e8,2e9,3.6\n2e8,2e9,3.4",
       })
    CHECK(read(text).loss.size() == 3);
  CHECK(
      read("run,params,tokens,loss\na,1e7,6e9,9.6\nb,1e8,2e9,3.4\nc,2e8,2e9,3.2\nd,4e8,2e9,3").loss.size() ==
      4);
  CHECK(read("params,tokens,loss\n1e8,2e9,3.4\n2e8,4e9,3.2\nSumme,6e9,6.6").loss.size() == 2);
}

TEST_CASE("shares are read as fractions or as percentages") {
  for (const char* text : {
           "params,tokens,loss,share\n1M,2B,3,0\n1M,2B,4,0.125\n1M,2B,5,1",
           "params,tokens,loss,Share\n1M,2B,3,0\n1M,2B,4,12.5\n1M,2B,5,100",
           "params,tokens,loss,share\n1M,2B,3,0%\n1M,2B,4,12.5 %\n1M,2B,5,1",
           "params;tokens;loss;mix/share\n1M;2B;3;0\n1M;2B;4;12,5%\n1M;2B;5;100%",
           "params,tokens,loss,share\n1M,2B,3,0\n1M,2B,4,0.125\n1M,2B,5,1\n1M,2B,NaN,50",
       }) {
    CAPTURE(text);
    CHECK(read(text).share == Numbers{0, 0.125, 1});
  }
  CHECK(read("params,tokens,loss,Share (%)\n1M,2B,3,1").share == Numbers{0.01});
  CHECK(read("params,tokens,loss,w\n1M,2B,3,0.5", {{"share", "w"}}).share_observations()[0].share == 0.5);
  CHECK(read("params,tokens,loss,epochs,share\n1M,80B,3,4,0.5").unique_tokens == Numbers{10e9});
  CHECK_THAT(read("params,tokens,loss,share\n1M,2B,3,30").notes, ContainsSubstring("as percentages"));
  for (const char* cell : {"1", "100%", "public"})
    CHECK(read(std::string("params,tokens,loss,share\n1M,2B,3,") + cell).share.empty());
  CHECK(read("params,tokens,loss,share\n1M,2B,3,500", {{"share", ""}}).share.empty());
  for (const char* cell : {"", "-0.1", "101", "1.2", "half"}) {
    CHECK_THROWS_WITH(read(std::string("params,tokens,loss,share\n1M,2B,3,0.5\n1M,2B,4,") + cell),
                      ContainsSubstring("line 3: share is"));
  }
}

TEST_CASE("perplexities are pointed out, and one diverged run is not") {
  const support::Runs high = read("params,tokens,loss\n4M,8B,12.7\n2M,4B,17.3\n1M,2B,30");
  CHECK(high.loss == Numbers{12.7, 17.3, 30});
  CHECK(high.like_perplexities);
  CHECK_THAT(high.notes, ContainsSubstring("look like perplexities"));
  for (const std::string title : {"eval/ppl", "lm loss validation ppl", "Perplexity"})
    CHECK(std::abs(read("params,tokens," + title + "\n4M,8B,20.0855369").loss[0] - 3) < 1e-8);
  CHECK(read("params,tokens,val_log_ppl\n4M,8B,3").loss == Numbers{3});
  CHECK_THROWS_WITH(read("params,tokens,val_ppl\n4M,8B,0.9"), ContainsSubstring("too low for a perplexity"));
  CHECK(!read("params,tokens,loss\n4M,8B,3\n2M,4B,250").like_perplexities);
  CHECK(!read("params,tokens,loss\n4M,8B,300\n2M,4B,350", {{"loss", "loss"}}).like_perplexities);
}

TEST_CASE("a long file with a mark that is never closed is read whole", "[large]") {
  std::string text = "run,params,tokens,loss\n\"a,1e8,2e9,3\n";
  for (int i = 0; i < 100000; ++i) text += "b\"\",1e8,2e9,3\n";
  const support::Runs runs = read(text);
  CHECK(runs.loss.size() == 100001);
  CHECK(runs.labels.back() == "line 100002 (b)");
}
