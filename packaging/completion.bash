# Bash completion for thicket and thicketd. All that it offers is read from their --help.

_thicket() {
    local program=${1/#\~\//$HOME/} word=$2 option=$3 command=() help value choices
    # Bash splits --option=value at the sign.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $program == *thicket && $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} != help ]]; then
        command=("${COMP_WORDS[1]}")
    fi
    help=$("$program" "${command[@]}" --help 2>/dev/null) || return

    [[ $option =~ ^--[a-z-]+$ && $help =~ $'\n'"  $option "([A-Z]+) ]] && value=${BASH_REMATCH[1]}
    if [[ ${value-} ]]; then
        [[ $value == FILE ]] && compopt -o default
        [[ $value == DIR ]] && compopt -o dirnames
    elif [[ $word == -* || $program == *thicketd ]]; then
        choices=$(grep -oE '^  --[a-z0-9-]+(, --[a-z0-9-]+)*' <<<"$help" | tr , ' ')
    elif [[ ${help%%$'\n'*} == *FILE* ]]; then
        compopt -o default
    else
        # A list of commands or of games.
        choices=$(grep -oE '^  [a-z][a-z0-9_-]*' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -F _thicket thicket thicketd
