# The library's side is built as a user would: plain -O2, from the preset. Each peer gets its best flags.
find_package(benchmark REQUIRED)
find_package(Ceres REQUIRED)
datawall_headers(xsimd xsimd/xsimd.hpp xsimd=14)

add_executable(ratios ratios.cpp batch_bench.cpp scalar_bench.cpp call_bench.cpp plan_bench.cpp fit_bench.cpp
                      own_bench.cpp mix_bench.cpp)
target_link_libraries(ratios PRIVATE datawall_runs datawall_boost benchmark::benchmark)
target_include_directories(ratios PRIVATE ../tests)

# Adds `source` to the benchmark as peers::<name>, built with the flags that follow.
function(datawall_peer name source)
  add_library(peer_${name} OBJECT peers/${source}.cpp)
  target_link_libraries(peer_${name} PRIVATE datawall::datawall datawall_xsimd datawall_boost)
  target_include_directories(peer_${name} PRIVATE ../tests)
  target_compile_definitions(peer_${name} PRIVATE PEER=${name})
  target_compile_options(peer_${name} PRIVATE -O3 ${ARGN})
  # g++ 12 warns about its own AVX-512 intrinsics.
  target_compile_options(peer_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
  target_link_libraries(ratios PRIVATE peer_${name})
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(use_libmvec -fveclib=libmvec)
endif()
datawall_peer(brent brent -march=native)
datawall_peer(ceres ceres -march=native -DNDEBUG)
target_link_libraries(peer_ceres PRIVATE Ceres::ceres)
datawall_peer(libm loops -march=native)
datawall_peer(libmvec loops -march=native -ffast-math ${use_libmvec} -DPEER_VECTORISED)
datawall_peer(xsimd_native blocked -march=native)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  datawall_peer(xsimd_avx2 blocked -march=x86-64-v3 -mtune=native)
  datawall_peer(xsimd_sse2 blocked -march=x86-64 -mtune=native)
endif()
