option(DATAWALL_TEST_OTHER_BUILDS "Also test compile errors, and builds under other flags" ON)
set(DATAWALL_TEST_SPEC "~[.]" CACHE STRING "Which Catch2 tests to run")
option(DATAWALL_TEST_FIT_EXAMPLES "Also run the examples that fit many laws" ON)

include(catch2.cmake)
find_package(Threads REQUIRED)

add_library(datawall_oracle STATIC support/oracle.cpp)
target_include_directories(datawall_oracle PUBLIC .)
target_link_libraries(datawall_oracle PUBLIC datawall::datawall)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)

# Replaces the sources whose names match with one file. Tests that need the same parts of the library belong together.
macro(datawall_group output pattern)
  set(group ${sources})
  list(FILTER group INCLUDE REGEX "(${pattern})[^/]*_test.cpp$")
  list(REMOVE_ITEM sources ${group})
  datawall_together(${output} ${group})
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${output})
endmacro()

if(DATAWALL_BUILD_TOGETHER)
  list(FILTER sources EXCLUDE REGEX "/bad_input_test") # it has names that others use too
  datawall_group(fitting.cpp "fit|pilot|calibrat|back|resample|share|export|runs|file")
  datawall_group(planning.cpp "plan|mix|config|near_best|bounded|transformer|print")
  datawall_group(losses.cpp "[a-z]")
  list(APPEND sources bad_input_test.cpp)
endif()
add_executable(unit_tests ${sources})
target_compile_definitions(unit_tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
target_link_libraries(unit_tests PRIVATE datawall_oracle datawall_runs datawall_models datawall_boost Catch2::Catch2WithMain)
catch_discover_tests(unit_tests TEST_SPEC "${DATAWALL_TEST_SPEC}" PROPERTIES SKIP_RETURN_CODE 4)

# A test of programs/<source>.cpp, built with the flags that follow.
function(datawall_program name source)
  add_executable(${name} programs/${source}.cpp)
  target_link_libraries(${name} PRIVATE datawall_oracle Threads::Threads)
  target_compile_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# A test that an example's output matches a regular expression.
function(datawall_output name expected)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

# The same, where an argument runs/NAME is a file of public runs. Without their folder, the test is skipped.
function(datawall_output_on_runs name expected program)
  datawall_output(${name} "${expected}" ${PROJECT_SOURCE_DIR}/tests/tools/with_runs $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

datawall_program(accuracy accuracy)
datawall_program(threads threads)

if(DATAWALL_BUILD_EXAMPLES)
  file(GLOB outputs CONFIGURE_DEPENDS examples/*.cmake)
  foreach(output ${outputs})
    include(${output})
  endforeach()
endif()
if(DATAWALL_TEST_OTHER_BUILDS AND NOT MSVC)
  include(other_builds.cmake)
endif()
