# Completion of sonde's command lines, for bash 4 or later. Where it offers nothing, bash completes
# file names.

# Completes the program that starts at word $1, and its arguments.
_sonde_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[COMP_CWORD]}")
    fi
}

_sonde() {
    # 'COMMAND' has its options, and 'COMMAND OPTION' the choices of an option that takes a value.
    # 'COMMAND starts' marks one whose operands are a command line.
    local -A known=(
        @WORDS@
    )
    local current=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} option='' word i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "${known[sonde]}" -- "$current")
        [[ $current == -* ]] || mapfile -t COMPREPLY < <(compgen -W "${COMPREPLY[*]}" -X '-*')
        return 0
    fi
    [[ $command && ${known[$command]+set} ]] || return 0

    # bash makes a word of each = and :, also within an option's value.
    for ((i = 2; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            option=${option:-rest}
        elif [[ $option ]]; then
            ((i == COMP_CWORD)) || option=
        elif [[ $word == -* ]]; then
            ((i == COMP_CWORD)) || [[ ! ${known[$command $word]+set} ]] || option=$word
        elif [[ ${known[$command starts]+set} ]]; then
            _sonde_program $i
            return 0
        fi
    done

    if [[ $option ]]; then
        [[ $current != = ]] || current=
        local last=${current##*,}
        mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "${known[$command $option]-}" -- "$last")
    elif [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${known[$command]}" -- "$current")
    fi
    return 0
}

complete -o default -F _sonde sonde
