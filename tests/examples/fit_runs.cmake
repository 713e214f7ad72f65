# What fit_runs must print.

if(DATAWALL_TEST_FIT_EXAMPLES)
  set(fit_simulated fit_runs ${PROJECT_SOURCE_DIR}/examples/simulated_runs.csv 1e20 5B)
  datawall_output(fit_runs_plan "\nTrain .*Forecast loss: .*your runs.*Next pilots.*--fits[^\n]*\n$" ${fit_simulated})
  datawall_output(fit_runs_json "{.plan.: {.params.: .*.runs_used.: 60, .*}\n" ${fit_simulated} --json)
  datawall_output(fit_runs_bad_option "unknown option --fit\n" ${fit_simulated} --fit)
  datawall_output(fit_simulated_runs "== Overfit law, for 1e20 FLOPs.*  epochs  " ${fit_simulated} --fits)
endif()
