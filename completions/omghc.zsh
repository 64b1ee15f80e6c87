#compdef omghc __ __omghc_ask
# Tab for `omghc` and `__`. It can be sourced, before or after compinit, or be saved as _omghc on fpath.

function __omghc_candidates {
    emulate -L zsh -o extended_glob
    local -a before=("${(@Q)words[1,CURRENT-1]}") lines values shown
    [[ $before[1] != noglob ]] || shift before
    lines=(${(f)"$(command omghc "--complete=$IPREFIX${PREFIX#\\}" "$before[@]" 2>/dev/null)"})
    (( $#lines )) || return 1
    lines=(${lines#$IPREFIX})
    values=(${lines%%$'\t'*})
    local line width=${#${(O)values//?/.}[1]}
    for line in $lines; do
        shown+=("${${:-${(r:width:)${line%%$'\t'*}}  ${line#*$'\t'}}[1,COLUMNS-2]}")
    done
    PREFIX=${PREFIX#\\}
    compadd -Q -l -d shown -- $values
}

function __omghc_complete {
    __omghc_candidates || _files
}

function __omghc_complete_word {
    __omghc_candidates && _omghc_completed=yes
}

# zsh expands `$deep-i` or completes it as a variable before it asks a command's completer, so keywords need
# the Tab key itself. So does everything else where compinit has not run.
function __omghc_wants_tab {
    emulate -L zsh -o extended_glob
    [[ ${LBUFFER##*[\;\|\&\(]} == \ #(__|omghc)\ * ]] || return 1
    [[ $LBUFFER == *\ \$[a-z0-9-]# || ${+functions[compdef]} == 0 ]]
}

function __omghc_tab {
    local _omghc_completed=
    __omghc_wants_tab && zle __omghc_complete_word
    [[ -n $_omghc_completed ]] || zle ${_omghc_next_tab[${${=$(bindkey -lL main)}[3]}]:-expand-or-complete}
}

# Plugins switch the keymap as late as the first prompt, so each keymap that takes text gets the key.
function __omghc_bind {
    emulate -L zsh
    local keymap widget
    for keymap in emacs viins; do
        widget=${"$(bindkey -M $keymap '^I')"##* }
        [[ $widget != __omghc_tab ]] || continue
        _omghc_next_tab[$keymap]=$widget
        bindkey -M $keymap '^I' __omghc_tab
    done
}

# Runs at the first prompt, when the rc file has set up its own completion and keys.
function __omghc_register {
    emulate -L zsh
    precmd_functions=(${precmd_functions:#__omghc_register})
    (( ! ${+functions[compdef]} )) || compdef __omghc_complete omghc __ __omghc_ask
    [[ -o zle ]] && (( ! ${+_omghc_next_tab} )) || return 0
    # Plain Tab needs this module, which zsh skips if the editor is loaded ahead of the first prompt.
    zmodload zsh/compctl
    typeset -gA _omghc_next_tab
    zle -C __omghc_complete_word complete-word __omghc_complete_word
    zle -N __omghc_tab
    __omghc_bind
}

if [[ ${funcstack[1]-} == _omghc ]]; then
    __omghc_register
    __omghc_complete
else
    precmd_functions+=(__omghc_register)
fi
