# Runs before anything can fail. pip shows a build's output only if it does.
file(READ ${CMAKE_CURRENT_LIST_DIR}/../Makefile makefile)
string(REGEX REPLACE " *\\\\\n *" " " makefile "${makefile}")
string(REGEX MATCH "\nBUILD_PACKAGES = ([^\n]*)" found "${makefile}")
message(NOTICE "\nhld is built with GCC 16 and system libraries. If one is missing below, on Debian run:\n\n"
               "    sudo apt-get install python3-dev ${CMAKE_MATCH_1}\n")
