# shellcheck shell=bash disable=SC2016
# `__` for bash. Locals start with _om_ so that they never hide a variable that a prompt names.

# Fills _om_args with the arguments as they were meant, by walking the typed text ($_om_typed) beside them.
__omghc_restore() {
    local _om_word _om_name _om_suffix _om_before='' _om_prose='' _om_fields
    local _om_end='([[:space:]]+|$)'
    local _om_variable='^(\$([A-Za-z_][A-Za-z0-9_]*)([-/.:,][-[:alnum:]_/.:,]*)?)'$_om_end
    local _om_glob='^([-[:alnum:]_/.:,=]*[*?[][][[:alnum:]_/.:,=*?-]*)'$_om_end
    local _om_bare="[^[:space:]\"'\\\$\`*?[{<>()]|\\\\."
    local _om_double='"([^"\\`$]|\\.|\$[[:alnum:]_ ?]|\$\{[[:alnum:]_]+\})*"'
    local _om_one_argument="^(($_om_bare|'[^']*'|$_om_double)+)$_om_end"
    local _om_quoted_name='^"\$([a-z][a-z0-9_]*)' _om_later_name=' \$([a-z][a-z0-9_]*)'

    while [[ -n $_om_typed ]]; do
        if [[ $_om_typed =~ $_om_variable ]]; then
            _om_word=${BASH_REMATCH[1]} _om_name=${BASH_REMATCH[2]} _om_suffix=${BASH_REMATCH[3]}
            # shellcheck disable=SC2206 # split as the shell split it
            _om_fields=(${!_om_name-}$_om_suffix)
            if [[ -z ${!_om_name+set} && $_om_name == *[[:lower:]]* ]]; then
                _om_args+=("$_om_word")
            else
                _om_args+=("${@:1:${#_om_fields[@]}}")
                case $_om_prose$_om_before in
                yes* | -[smf] | --session | --model | --file | --role | --skill) ;;
                *) _om_flags+=("--shadowed=$_om_word") ;;
                esac
            fi
            shift ${#_om_fields[@]}
        elif [[ $_om_typed =~ $_om_glob ]]; then
            _om_word=${BASH_REMATCH[1]}
            # shellcheck disable=SC2206 # counts the files that it matched
            _om_fields=($_om_word)
            _om_args+=("$_om_word")
            shift ${#_om_fields[@]}
        elif [[ $# -gt 0 && $_om_typed =~ $_om_one_argument ]]; then
            _om_word=${BASH_REMATCH[1]} _om_name=''
            [[ $_om_word =~ $_om_quoted_name ]] && _om_name=${BASH_REMATCH[1]}
            if [[ -n $_om_name && -z ${!_om_name+set} ]]; then
                _om_args+=("\$$_om_name$1") # "$ralph fix it" arrived as " fix it"
            else
                _om_args+=("$1")
            fi
            shift
        else
            # Nobody can say how many arguments this word became.
            if [[ -z $_om_prose && $_om_typed =~ $_om_later_name ]]; then
                _om_name=${BASH_REMATCH[1]}
                [[ -n ${!_om_name+set} ]] || echo "warning: bash dropped \$$_om_name: put it in single quotes" >&2
            fi
            break
        fi
        # A keyword can follow flags, their values, a model and other keywords, but not prose.
        [[ $_om_word == [-\$]* || $_om_word == *-*[0-9]* || $_om_before == -* ]] || _om_prose=yes
        _om_before=$_om_word
        _om_typed=${_om_typed:${#_om_word}}
        _om_typed=${_om_typed#"${_om_typed%%[![:space:]]*}"}
    done
    _om_args+=("$@")
}

# Adds the words from a `#` on, which bash took for a comment. Only the history has them.
__omghc_restore_comment() {
    local _om_rest _om_start='' _om_words
    [[ $- == *i* ]] || return 0
    _om_rest=$(HISTTIMEFORMAT='' builtin history 1)
    while [[ $_om_rest == *[[:blank:]]\#* ]]; do
        _om_start+=${_om_rest%%[[:blank:]]\#*}
        _om_rest=\#${_om_rest#*[[:blank:]]\#}
        # bash has changed the spaces of the command that it ran.
        if [[ ${_om_start//[[:space:]]/} == *"__${1//[[:space:]]/}" ]]; then
            IFS=$' \t' read -ra _om_words <<<"$_om_rest"
            _om_args+=("${_om_words[@]}")
            return 0
        fi
    done
}

# For `$why`: the start of this line if `__` follows a command there, else the line before.
__omghc_recall() {
    local _om_line _om_same_line='^ *[0-9]+\*? +(.*[^ ;&|]) *(;|&&|\|\||\|) *__ '
    _om_line=$(HISTTIMEFORMAT='' builtin history 1)
    if [[ $_om_line =~ $_om_same_line ]]; then
        OMGHC_LAST_COMMAND=${BASH_REMATCH[1]}
        [[ ${BASH_REMATCH[2]} == '|' ]] || OMGHC_LAST_STATUS=$_om_status
    else
        _om_line=$(builtin fc -ln -1 2>/dev/null) || return 0
        OMGHC_LAST_COMMAND=${_om_line#"${_om_line%%[![:space:]]*}"} OMGHC_LAST_STATUS=$_om_status
    fi
}

__omghc_ask() {
    local _om_status=$? _om_typed='' _om_args=() _om_flags=(--shell=bash) _om_offer='' _om_word
    [[ $1 != *'"$BASH_COMMAND" '* ]] || _om_typed=${1#*'"$BASH_COMMAND" '}
    shift
    local _om_whole=$_om_typed
    __omghc_restore "$@"
    __omghc_restore_comment "$_om_whole"

    for _om_word in ${_om_args[@]+"${_om_args[@]}"}; do
        case ${_om_word%%[ :,]*} in
        \$why)
            local -x OMGHC_LAST_COMMAND OMGHC_LAST_STATUS
            __omghc_recall
            ;;
        \$cmd) [[ $- != *i* || ! -t 1 || $BASH_SUBSHELL != 0 || -n $_om_offer ]] || _om_offer=$(mktemp) ;;
        esac
    done
    [[ -z $_om_offer ]] || _om_flags+=("--offer-file=$_om_offer")

    _om_status=0
    command omghc ask "${_om_flags[@]}" ${_om_args[@]+"${_om_args[@]}"} || _om_status=$?
    if [[ -s $_om_offer ]]; then
        builtin history -s -- "$(<"$_om_offer")"
        echo "Press Up to edit or run it." >&2
    fi
    [[ -z $_om_offer ]] || command rm -f -- "$_om_offer"
    return "$_om_status"
}

# $BASH_COMMAND is the command before `$ralph` expanded to nothing. Only an alias can read it at the call.
unset -f __
alias __='__omghc_ask "$BASH_COMMAND"'

# Turns the words on the command line into a command, and runs nothing.
__omghc_suggest() {
    local _om_command
    [[ $READLINE_LINE == *[![:space:]]* ]] || return 0
    _om_command=$(command omghc ask --shell=bash --once --no-stdin '$cmd' "$READLINE_LINE") || return 0
    READLINE_LINE=$_om_command
    READLINE_POINT=${#_om_command}
}

# In vi's mode, Alt-K would take Escape followed by k.
if [[ $- == *i* && -o emacs && $(bind -p -s -X 2>/dev/null) != *'"\ek'* ]]; then
    bind -m emacs -x '"\ek": __omghc_suggest' 2>/dev/null
fi
