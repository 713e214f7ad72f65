# Whole jobs with the two commands, as jobs.py does them.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(job CheckARun PlanAMix FromPilotsToAConfig FromAScript TheManual Explanations)
  add_test(NAME job_${job} COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/jobs.py $<TARGET_FILE:planner>
                                   $<TARGET_FILE:fit_runs> ${job})
endforeach()
