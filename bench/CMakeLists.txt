# Each bench_NAME.cpp times vestib's side for the bench_NAME.py beside it.
add_custom_target(vestib_benchmarks)
file(GLOB sources CONFIGURE_DEPENDS bench_*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE vestib::jobs benchmark::benchmark fmt::fmt)
  add_dependencies(vestib_benchmarks ${name})
endforeach()
