if(TARGET datawall_csv)
  add_library(datawall_runs STATIC support/runs.cpp)
  target_include_directories(datawall_runs PUBLIC .)
  target_link_libraries(datawall_runs PUBLIC datawall::datawall PRIVATE datawall_csv)
endif()

# The reader of a Hugging Face config.json. Without nlohmann_json, the commands refuse --model.
find_path(DATAWALL_JSON_INCLUDE nlohmann/json.hpp)
if(DATAWALL_JSON_INCLUDE)
  # A copy, since a compiler with a C library of its own must not search the rest of /usr/include.
  file(COPY ${DATAWALL_JSON_INCLUDE}/nlohmann DESTINATION ${PROJECT_BINARY_DIR}/json)
  add_library(datawall_models STATIC commands/model_file.cpp)
  target_include_directories(datawall_models PUBLIC .)
  target_include_directories(datawall_models SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/json)
  target_compile_definitions(datawall_models INTERFACE DATAWALL_READS_MODELS)
  target_link_libraries(datawall_models PUBLIC datawall::datawall)
elseif(DATAWALL_BUILD_TESTS)
  message(FATAL_ERROR "nlohmann_json is missing. Install it: on Debian, it is nlohmann-json3-dev.")
endif()

if(NOT DATAWALL_BUILD_EXAMPLES)
  return()
endif()

# What planner and fit_runs share.
add_library(datawall_commands STATIC commands/advice.cpp commands/question.cpp)
target_compile_definitions(datawall_commands INTERFACE DATAWALL_COMMANDS_LIBRARY)
target_link_libraries(datawall_commands PUBLIC datawall::datawall $<TARGET_NAME_IF_EXISTS:datawall_models>)

add_executable(planner planner.cpp)
target_link_libraries(planner PRIVATE datawall_commands)

if(TARGET datawall_runs)
  # The slowest file is a target of its own, so that it need not wait for the libraries.
  add_library(datawall_fit_runs OBJECT fit_runs.cpp)
  target_link_libraries(datawall_fit_runs PRIVATE datawall::datawall)
  add_executable(fit_runs $<TARGET_OBJECTS:datawall_fit_runs>)
  target_link_libraries(fit_runs PRIVATE datawall_commands datawall_runs)
endif()

# The commands answer in a moment anyway, and build in half the time. Only the fitter needs some optimising.
if(NOT MSVC)
  foreach(target planner datawall_commands datawall_models datawall_fit_runs)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE $<IF:$<STREQUAL:${target},datawall_fit_runs>,-Og,-O0>)
    endif()
  endforeach()
endif()

file(GLOB programs CONFIGURE_DEPENDS *.cpp)
list(FILTER programs EXCLUDE REGEX "/(planner|fit_runs)\\.cpp$")
foreach(program ${programs})
  get_filename_component(example ${program} NAME_WE)
  file(STRINGS ${example}.cpp reads_files REGEX "support/runs\\.hpp")
  set(library datawall::datawall)
  if(reads_files)
    set(library datawall_runs)
  endif()
  if(TARGET ${library})
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE ${library})
  endif()
endforeach()
