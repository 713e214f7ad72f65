# A user's project. tests/consumer/run copies it out of the checkout, with the planner example.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(ROUTE STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(datawall GIT_REPOSITORY "file://${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(datawall)
elseif(ROUTE STREQUAL "subdirectory")
  add_subdirectory("${FROM}" datawall)
else()
  find_package(datawall ${WANTED} REQUIRED PATHS "${FROM}" NO_DEFAULT_PATH)
endif()

add_executable(planner planner.cpp)
target_link_libraries(planner PRIVATE datawall::datawall)
