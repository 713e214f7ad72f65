# Tests of what the compiler says, and of builds under other people's flags.

add_test(NAME compile_errors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD})
add_test(NAME headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers ${CMAKE_CXX_COMPILER})
set_tests_properties(headers compile_errors PROPERTIES COST 100) # the longest tests start first

datawall_program(accuracy_unoptimised accuracy -O0)
datawall_program(accuracy_fast_math accuracy -O2 -ffast-math)
target_link_options(accuracy_fast_math PRIVATE -ffast-math) # which also flushes subnormals to zero
datawall_program(fast_math fast_math -O2 -ffast-math)
target_link_options(fast_math PRIVATE -ffast-math)

datawall_program(hostile hostile -O0 -fno-exceptions -fno-rtti)
datawall_output(abort_names_the_cause "^datawall: unique_tokens must be above 0, not -2\n$" hostile bad)
