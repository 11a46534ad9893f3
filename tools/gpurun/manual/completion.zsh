# The build puts two arrays before this: the commands' summaries, and the specs of the one typed.

# A file, also after the NAME= of --arg=NAME=FILE.
_gpurun_files() {
    compset -P '[[:IDENT:]]##='
    _files "$@"
}

if ((CURRENT == 2)); then
    _arguments '--help[list the commands]' '--version[show the version]' \
        '1:command:{_describe command summaries}'
elif [[ $words[2] == help ]]; then
    ((CURRENT == 3)) && _describe command summaries
else
    shift words
    ((CURRENT--))
    _arguments -S : $specs
fi
