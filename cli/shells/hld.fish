# Completion for hld in fish. The command offers the words, and exits with 3 where files fit too.

function __hld_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l flag ''
    if set -l parts (string match --regex -- '^(--[^=]+)=(.*)' "$typed")
        set --append words $parts[2]
        set flag $parts[2]=
        set typed $parts[3]
    end
    set -l offers (command $words[1] --complete $words[2..] "$typed" 2>/dev/null)
    test $status -eq 3; and set --append offers (__fish_complete_path "$typed")
    string join \n -- $flag$offers
end

complete --command hld --no-files --arguments '(__hld_complete)'
