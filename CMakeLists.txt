cmake_minimum_required(VERSION 3.25)
project(vestib VERSION 0.1.0 DESCRIPTION "Models of human spatial orientation" LANGUAGES C CXX)

option(VESTIB_TESTS "Build the tests" OFF)
option(VESTIB_BENCHMARKS "Build the benchmarks" OFF)
option(VESTIB_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition
                    $<$<BOOL:${VESTIB_WERROR}>:-Werror>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # misfires on std::string (GCC bug 105329)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(src)
if(VESTIB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(VESTIB_BENCHMARKS)
  add_subdirectory(bench)
endif()
