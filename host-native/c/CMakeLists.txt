# Builds the library with Cargo. After add_subdirectory, link scenekeep::shared or scenekeep::static.
cmake_minimum_required(VERSION 3.20)
project(scenekeep LANGUAGES C)

set(SCENEKEEP_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(SCENEKEEP_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(SCENEKEEP_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
find_package(Threads REQUIRED)

string(REGEX REPLACE "^dev$" debug folder "${SCENEKEEP_PROFILE}")
set(folder "${SCENEKEEP_TARGET_DIR}/${folder}")
set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}scenekeep_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
  set(shared "${folder}/scenekeep_c.dll")
  set(import "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}scenekeep_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(system advapi32 bcrypt dbghelp ntdll userenv ws2_32)
else()
  set(shared "${folder}/libscenekeep_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(system Threads::Threads m ${CMAKE_DL_LIBS} "$<$<PLATFORM_ID:Darwin>:-framework CoreServices>")
endif()

# Cargo knows what is out of date, so it always runs.
add_custom_target(scenekeep_cargo
  COMMAND "${SCENEKEEP_CARGO}" build --locked --package scenekeep-c
          --profile "${SCENEKEEP_PROFILE}" --target-dir "${SCENEKEEP_TARGET_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${static}" "${shared}" ${import}
  USES_TERMINAL VERBATIM)

add_library(scenekeep::shared SHARED IMPORTED GLOBAL)
set_target_properties(scenekeep::shared PROPERTIES
  IMPORTED_LOCATION "${shared}" IMPORTED_IMPLIB "${import}" IMPORTED_NO_SONAME TRUE)

add_library(scenekeep::static STATIC IMPORTED GLOBAL)
set_target_properties(scenekeep::static PROPERTIES IMPORTED_LOCATION "${static}")
target_link_libraries(scenekeep::static INTERFACE ${system})

foreach(library scenekeep::shared scenekeep::static)
  target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(${library} scenekeep_cargo)
endforeach()
