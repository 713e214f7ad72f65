# What the planner and the guard must print. jobs.py checks the planner's numbers.

datawall_output(planner "^Train [0-9.]+B parameters.*Data is the limit.*7.03B parameters, 237B tokens, 9.5 epochs" planner 1e22 25B)
datawall_output(planner_scarce "The rest is left.*The laws disagree.*weight decay" planner 1e20 100M)
datawall_output(planner_plenty "the whole budget.*Compute is the limit" planner 1e25 100T)
datawall_output(planner_swapped "looks swapped" planner 25B 1e22)
datawall_output(planner_bad_count "\"25G\" is not a count" planner 1e22 25G)
set(cluster --devices 512 --accelerator h100 --days 21)
datawall_output(planner_cluster "Model .* 8 kv heads.*Steps +[0-9]+ steps of 4194304.*3.68e23.*device-days" planner 2T ${cluster})
datawall_output(planner_config_json ".epochs.: 4, .*.tied.: true.*.steps.: 10000, .tokens_per_step.: 4000000, .*device_days"
                planner 10B ${cluster} --max-epochs=4 --family gpt2 --tokens-per-step 4M --law muennighoff --tolerance 0 --json)
datawall_output(planner_help "^usage: planner.*--tokens-per-step" planner --help)
datawall_output(planner_half_a_cluster "a cluster needs" planner 2T --devices 512)
datawall_output(planner_uneven_cluster "--devices must be a whole multiple" planner 2T ${cluster} --pipeline-stages 3)
datawall_output(planner_bad_shape "heads must divide width" planner 1e22 25B --width 4100)
datawall_output(planner_unknown_option "--epochs is not an option" planner 1e22 25B --epochs 4)
datawall_output(guarded_config "3.21B parameters.*wastes 0%" guarded_config)
datawall_output(planner_between_sizes "takes one between them.*below the measured runs" planner 1e18 1M)
