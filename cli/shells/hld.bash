# Completion for hld in bash. The command offers the words, and exits with 3 where files fit too.

_hld() {
    local word offers words=()
    # bash makes three words of --name=value.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    offers=$("${1/#\~\//$HOME/}" --complete "${words[@]}" "${2#=}" 2>/dev/null)
    if (($? == 3)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -f -- "${2#=}")
    fi
    while IFS=$'\t' read -r word _; do
        [[ -z $word ]] || COMPREPLY+=("$word")
    done <<<"$offers"
}

complete -F _hld hld
