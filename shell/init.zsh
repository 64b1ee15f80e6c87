# `__` for zsh. Locals start with _om_ so that they never hide a variable that a prompt names.
#
# For one command line, an unset `$name` typed after `__` is lent its own name as its value.

typeset -ga _omghc_calls _omghc_lent
typeset -g _omghc_line _omghc_line_before

# Notes each call on the line, up to its first word of prose, and lends the names.
function __omghc_preexec {
    emulate -L zsh -o extended_glob
    __omghc_precmd
    _omghc_line_before=$_omghc_line _omghc_line=$1
    [[ $3 == *__omghc_ask* ]] || return 0
    local _om_word _om_before _om_place=outside match mbegin mend
    for _om_word in ${(z)3}; do
        if [[ $_om_word == __omghc_ask ]]; then
            _om_place=start
            _omghc_calls+=('')
        elif [[ $_om_word == ([0-9]#[\<\>]*|[\;\|\&\(\)]*) ]]; then
            _om_place=outside
        elif [[ $_om_place != outside ]]; then
            if [[ $_om_word == (#b)\"#\$([a-z][a-z0-9_]#)([-\ \":,.]*|) ]] && (( ! ${+parameters[$match[1]]} )); then
                typeset -g $match[1]=\$$match[1]
                _omghc_lent+=($match[1])
            fi
            [[ $_om_place == prose ]] || _omghc_calls[-1]+=" $_om_word"
            # A keyword can follow flags, their values, a model and other keywords, but not prose.
            [[ $_om_word == ([-\$]*|*-*[0-9]*) || $_om_before == -* ]] || _om_place=prose
        fi
        _om_before=$_om_word
    done
}

function __omghc_precmd {
    emulate -L zsh
    local _om_name
    for _om_name in $_omghc_lent; do
        [[ ${(P)_om_name} != \$$_om_name ]] || unset $_om_name
    done
    _omghc_calls=() _omghc_lent=()
}

# Succeeds if the typed call $1 is the one that gave _om_args, and then names the user's own variables in it.
function __omghc_match {
    emulate -L zsh -o extended_glob
    local _om_word _om_before _om_value _om_at=1 match mbegin mend
    local -a _om_meant=("$_om_args[@]") _om_shadowed
    for _om_word in ${(z)1}; do
        if [[ $_om_word == '$status' ]]; then
            # Always set in zsh, but nobody starts a prompt with it for its value.
            [[ $_om_meant[_om_at] == $_om_status ]] || return 1
            _om_meant[_om_at]=$_om_word
        elif [[ $_om_word == (#b)\$([a-z][a-z0-9_]#)([-:,.][a-z0-9:,.-]#|) ]]; then
            _om_value=${(P)match[1]}$match[2]
            if [[ $_om_value != $_om_word && $_om_before != (-[smf]|--(session|model|file|role|skill)) ]]; then
                _om_shadowed+=(--shadowed=$_om_word)
            fi
            [[ -n $_om_value ]] || continue
            [[ $_om_value == "$_om_meant[_om_at]"* ]] || return 1
        elif [[ $_om_word != *[\$\`~{=]* ]]; then
            [[ $_om_meant[_om_at] == ${(Q)_om_word} ]] || return 1
        fi
        _om_before=$_om_word
        (( _om_at++ ))
    done
    _om_args=("$_om_meant[@]")
    _om_flags+=($_om_shadowed)
}

# Adds the words from a `#` on, which zsh took for a comment.
function __omghc_restore_comment {
    emulate -L zsh
    local -a _om_words=(${(Z+cn+)_omghc_line})
    [[ $_om_words[-1] == \#* ]] || return 0
    local _om_call=${_om_words[(I)__]} _om_joint=${_om_words[(I)[\;\|\&]*]}
    (( _om_call > _om_joint )) || return 0
    # Of several calls on the line, only the last one has the comment.
    (( ${#_omghc_calls} == 1 )) || [[ $_om_args[-1] == ${(Q)_om_words[-2]} ]] || return 0
    _om_args+=(${=_om_words[-1]})
}

# For `$why`: the start of this line if `__` follows a command there, else the line before.
function __omghc_recall {
    emulate -L zsh -o extended_glob
    local match mbegin mend
    OMGHC_LAST_COMMAND=$_omghc_line_before OMGHC_LAST_STATUS=$_om_status
    if [[ $_omghc_line == (#b)(*[^\ \;\&\|])\ #(\;|\&\&|\|\||\|)\ #__\ * ]]; then
        OMGHC_LAST_COMMAND=$match[1]
        [[ $match[2] != '|' ]] || OMGHC_LAST_STATUS=
    fi
}

function __omghc_ask {
    local _om_status=$? _om_has_comments=
    [[ ! -o interactive_comments ]] || _om_has_comments=yes
    emulate -L zsh
    local -a _om_args=("$@") _om_flags=(--shell=zsh)
    local _om_call _om_offer
    for _om_call in $_omghc_calls; do
        __omghc_match $_om_call && break
    done
    [[ -z $_om_has_comments ]] || __omghc_restore_comment
    if (( $_om_args[(I)\$why([ :,]*|)] )); then
        local -x OMGHC_LAST_COMMAND OMGHC_LAST_STATUS
        __omghc_recall
    fi
    if (( $_om_args[(I)\$cmd([ :,]*|)] && ! ZSH_SUBSHELL )) && [[ -o zle && -t 1 ]]; then
        _om_offer=$(mktemp) && _om_flags+=(--offer-file=$_om_offer)
    fi

    command omghc ask $_om_flags "$_om_args[@]"
    _om_status=$?
    [[ ! -s $_om_offer ]] || print -rz -- "$(<$_om_offer)"
    [[ -z $_om_offer ]] || command rm -f -- $_om_offer
    return $_om_status
}

# Turns the words on the command line into a command, and runs nothing.
function __omghc_suggest {
    emulate -L zsh
    local _om_command
    [[ $BUFFER == *[^[:space:]]* ]] || return 0
    zle -I
    _om_command=$(command omghc ask --shell=zsh --once --no-stdin '$cmd' "$BUFFER") || return 0
    BUFFER=$_om_command
    CURSOR=$#BUFFER
}

# At the first prompt, the rc file has bound its own keys. In vi's mode, Alt-K would take Escape followed by k.
function __omghc_bind_suggest {
    emulate -L zsh
    precmd_functions=(${precmd_functions:#__omghc_bind_suggest})
    [[ -o zle ]] || return 0
    zle -N __omghc_suggest
    [[ $(bindkey -M emacs '\ek') != *' undefined-key' ]] || bindkey -M emacs '\ek' __omghc_suggest
}

(( ! ${+functions[__]} )) || unfunction __
alias __='noglob __omghc_ask'
typeset -gaU preexec_functions precmd_functions
preexec_functions+=(__omghc_preexec)
precmd_functions+=(__omghc_precmd __omghc_bind_suggest)
