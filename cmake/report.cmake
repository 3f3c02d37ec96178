# The styles and the script of the report, which the served page uses too.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
set(VIEW_FILES text.css report.css view.js)
list(TRANSFORM VIEW_FILES PREPEND ${PROJECT_SOURCE_DIR}/src/report/view/)
embed_files(objects ${VIEW_FILES})
