# What fit_runs must print.

if(DATAWALL_TEST_FIT_EXAMPLES)
  set(fit_simulated fit_runs ${PROJECT_SOURCE_DIR}/examples/simulated_runs.csv 1e20 5B)
  datawall_output(fit_runs_plan "^Train .*Forecast loss: .*your runs.*Next pilots" ${fit_simulated})
  datawall_output(fit_runs_json "{.plan.: {.params.: .*.runs_used.: 60, .*}\n" ${fit_simulated} --json)
  datawall_output(fit_runs_bad_option "--fit is not an option" ${fit_simulated} --fit)
  set(fit_mixes fit_runs ${PROJECT_SOURCE_DIR}/examples/simulated_mixes.csv 1.2e20 500M)
  datawall_output(fit_runs_share "^Best share: .*\nTrain 1B parameters, 20B tokens.*Next pilots" ${fit_mixes} --tokens 20B)
  datawall_output(fit_runs_share_json "{.share.: 0\\.[0-9]+, .*.runs_used.: 10, .*}\n" ${fit_mixes} --json)
  set(perplexities ${CMAKE_CURRENT_BINARY_DIR}/perplexities.csv)
  file(WRITE ${perplexities} "params,tokens,loss\n1e8,2e9,33\n3e8,6e9,21\n1e9,2e10,14\n")
  datawall_output(fit_runs_perplexities "Forecast loss: 2\\..*look like perplexities" fit_runs ${perplexities} 1e21 1T)
endif()
