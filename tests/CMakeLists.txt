if(NOT WIN32)
  find_package(GTest REQUIRED)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)

add_library(warplens_test_support STATIC support.cpp window_driver.cpp)
target_include_directories(warplens_test_support PUBLIC .)
target_link_libraries(warplens_test_support PUBLIC warplens_cli warplens_worker Qt6::Test)

set(WARPLENS_TEST_FOLDERS "*" CACHE STRING "The folders of tests/ that are built.")
list(TRANSFORM WARPLENS_TEST_FOLDERS APPEND "/*_test.cpp" OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
if(WIN32)
  # These build whole programs, or drive Warplens with shell scripts, signals and a pseudo-terminal.
  set(for_linux "runtime/.*" "link/.*" "fetch/.*" platform/process platform/file_output platform/toolkit worker/worker
                cli/long_work cli/outputs cli/install backend/gpu_choice gui/monkey gui/project)
  list(JOIN for_linux "|" for_linux)
  list(FILTER sources EXCLUDE REGEX "/tests/(${for_linux})_test")
else()
  list(FILTER sources EXCLUDE REGEX "/windows_test")
  target_sources(warplens_test_support PRIVATE command_driver.cpp)
endif()
warplens_program(warplens-tests main.cpp emulator/instruction_forms.cpp ${sources})
target_link_libraries(warplens-tests PRIVATE warplens_test_support GTest::gmock ${RAPIDCHECK_LIBRARY})
target_compile_options(warplens-tests PRIVATE -O1)
add_dependencies(warplens-tests warplens)

# It lies in a folder of its own, where only a test that names that folder finds it.
add_library(stand_in_driver MODULE worker/stand_in_driver.cpp)
target_link_libraries(stand_in_driver PRIVATE warplens_context)
set_target_properties(stand_in_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/stand_in_driver")
if(WIN32)
  set_target_properties(stand_in_driver PROPERTIES PREFIX "" OUTPUT_NAME nvcuda)
  target_link_options(stand_in_driver PRIVATE -Wl,--export-all-symbols)
else()
  set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
endif()
add_dependencies(warplens-tests stand_in_driver)

if(CMAKE_CROSSCOMPILING)
  # The scripts in cross/ run the tests.
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS "bench/*.cpp")
add_executable(warplens-bench ${sources})
target_link_libraries(warplens-bench PRIVATE warplens_test_support)
add_dependencies(warplens-bench warplens)

# Only the benchmarks need the peers, and OpenCL with them.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(opencl-peer bench/peers/opencl_peer.cpp)
  target_link_libraries(opencl-peer PRIVATE OpenCL::OpenCL)
endif()

# The tests run in the source folder, where they find their data. Shards let ctest use every core.
foreach(shard RANGE 3)
  add_test(NAME shard_${shard} COMMAND warplens-tests --gtest_brief=1 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(shard_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
foreach(isa baseline avx2)
  add_test(NAME with_${isa} COMMAND warplens-tests --gtest_brief=1 --gtest_filter=Instructions.*:Checks.*:*Kernels.*/emulator
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(with_${isa} PROPERTIES ENVIRONMENT WARPLENS_ISA=${isa})
endforeach()
