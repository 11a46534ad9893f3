# shellcheck shell=bash
# The build puts two functions before this. _gpurun_commands lists the commands, and
# `_gpurun_table COMMAND options|operands|--NAME` says what fits there: words, /files or /folders.

_gpurun() {
    local line=${COMP_LINE:0:COMP_POINT} command=${COMP_WORDS[1]} typed=$2 offer
    # Read from the line, because bash's words are split at "=".
    local option_and_value=' (--[a-z0-9-]+)(=| +)(([^ \]|\\.)*|["'\''][^"'\'']*)$'

    if ((COMP_CWORD == 1)); then
        offer="$(_gpurun_commands) help --help --version"
    elif [[ $command == help ]]; then
        ((COMP_CWORD > 2)) || offer=$(_gpurun_commands)
    elif [[ $line =~ $option_and_value ]] &&
        offer=$(_gpurun_table "$command" "${BASH_REMATCH[1]}"); then
        typed=${BASH_REMATCH[3]}
    elif [[ $typed == -* ]]; then
        offer=$(_gpurun_table "$command" options)
    else
        offer=$(_gpurun_table "$command" operands)
    fi

    COMPREPLY=()
    case ${offer-} in
    /files) compopt -o default ;;
    /folders) compopt -o dirnames ;;
    *) mapfile -t COMPREPLY < <(compgen -P "${2%"$typed"}" -W "${offer-}" -- "$typed") ;;
    esac
    [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace
}

complete -F _gpurun gpurun
