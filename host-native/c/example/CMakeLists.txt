cmake_minimum_required(VERSION 3.20)
project(scenekeep_example LANGUAGES C)

add_subdirectory(.. scenekeep)

add_executable(editor editor.c)
target_link_libraries(editor PRIVATE scenekeep::shared)

add_executable(editor_static editor.c)
target_link_libraries(editor_static PRIVATE scenekeep::static)
