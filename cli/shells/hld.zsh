#compdef hld
# Completion for hld in zsh. The command offers the words, and exits with 3 where files fit too.

local -a before=("${(@Q)words[2,CURRENT-1]}") offers
local lines outcome
compset -P 1 '--[^=]#=' && before+=("${IPREFIX%=}")
lines=$(${~words[1]} --complete "${before[@]}" "$PREFIX" 2>/dev/null)
outcome=$?
offers=(${${${(f)lines}%$'\t'}/$'\t'/:})
_describe hld offers
((outcome == 3)) && _files
((compstate[nmatches] > 0))
