cmake_minimum_required(VERSION 3.25)
project(Warplens VERSION 0.1.0 LANGUAGES CXX)

option(WARPLENS_WINDOW "Build the warplens program. Without it only the worker is built, and Qt is not needed." ON)
option(WARPLENS_TESTS "Build the tests and benchmarks." ON)
set(WARPLENS_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread.")

include(cmake/Compiler.cmake)
include(cmake/Toolkit.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(app)
add_subdirectory(kernels)
include(cmake/Install.cmake)
if(WARPLENS_WINDOW AND WARPLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
