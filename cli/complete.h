/* `hld --complete WORD...`, which the scripts in cli/shells call when a user presses Tab. */
#ifndef HLD_CLI_COMPLETE_H
#define HLD_CLI_COMPLETE_H

/* `words` are those after "hld", with a flag and its value apart; the last is unfinished. Prints
 * each way to finish it on a line, then a tab and any description. True if a file's name fits too.
 */
bool print_completions(char **words);

#endif
