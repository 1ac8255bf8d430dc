cmake_minimum_required(VERSION 3.20)
project(scenekeep_tests LANGUAGES C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_subdirectory(../../../host-native/c/example example)
find_package(Threads REQUIRED)

add_executable(library main.c arguments.c protocol.c scenes.c resources.c)
target_link_libraries(library PRIVATE scenekeep::shared Threads::Threads)

add_executable(cook cook.cpp)
target_link_libraries(cook PRIVATE scenekeep::static)
