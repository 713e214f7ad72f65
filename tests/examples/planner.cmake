# What the planner and the guard must print.

datawall_output(planner "^Train 7B parameters.*Data is the limit.*7.03B parameters, 237B tokens, 9.5 epochs[^\n]*\n[^\n]*\n$" planner 1e22 25B)
datawall_output(planner_scarce "^Train 112M parameters.*The recipes disagree" planner 1e19 100M)
datawall_output(planner_plenty "Compute is the limit.*No public run" planner 1e25 100T)
datawall_output(planner_swapped "looks swapped" planner 25B 1e22)
datawall_output(planner_json "^{.plan.: {.params.: 699[0-9.]+, .tokens.: .*e\\+21}}\n$" planner --json 1e22 25B)
datawall_output(planner_bad_count "\"25G\" is not a count" planner 1e22 25G)
datawall_output(guarded_config "2.51B parameters" guarded_config)
