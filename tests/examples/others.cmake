# What the smaller examples must print.

datawall_output(worked_example "16 +105.9B +66% +0.38\n.*limit +164.0B +0% +0.00" worked_example)
datawall_output(small_model "4 epochs" small_model)
datawall_output(llama_blend "Wikipedia +4.5% +63B +2.45" llama_blend)
datawall_output(scarce_language "Code +7.8% .*Language +14.1% +92.7B +2.44" scarce_language)
datawall_output(annealing_set "for 1.9 epochs.*Curated +0.05% +0.95%.*4 +0.007 +0.016 +0.601" annealing_set)
datawall_output(around_the_cap "300B more tokens.*worth 1.12.*12B unique.*3.3 to 5.8 years" around_the_cap)
datawall_output(score_simulated_runs "60 runs" score_runs ${PROJECT_SOURCE_DIR}/examples/simulated_runs.csv)
datawall_output(score_names_columns "Columns: params = " score_runs ${PROJECT_SOURCE_DIR}/examples/simulated_runs.csv)
datawall_output(score_refuses_mixes "only fit_runs takes" score_runs ${PROJECT_SOURCE_DIR}/examples/simulated_mixes.csv)
datawall_output(uncertainty "200 resamples\nEpochs to train for" uncertainty)
datawall_output_on_runs(score_public_runs "R² 0\\.7722046" score_runs runs/c4_paper_fit.csv)

if(DATAWALL_TEST_FIT_EXAMPLES)
  datawall_output(own_law "48 runs.*Held out: error 0\\.0.*Plan: .*constexpr Kaplan<double> law" own_law)
  datawall_output_on_runs(compare_public_runs "lovelace_c4 . 0.036 . 0.168" compare_laws runs/c4_all.csv)
  datawall_output_on_runs(make_preset "harm +0.428153.*600M parameters" make_preset runs/dolma.csv)
endif()
