# shellcheck shell=bash
# Tab for `omghc` and `__`. With no candidates, bash completes file names.

__omghc_complete() {
    # COMP_WORDS is also cut at `:` and `=`, which would take `3:executor` and `--role=critic` apart.
    local line=${COMP_LINE:0:COMP_POINT} words current kept candidate
    current=${line##*[[:space:]]}
    IFS=$' \t\n' read -ra words <<<"${line%"$current"}"
    # Bash replaces only its own idea of the word, which is $2.
    kept=${current%"$2"}
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        COMPREPLY+=("${candidate#"${kept#[\"\']}"}")
    done < <(command omghc "--complete=${current#[\"\']}" "${words[@]}" 2>/dev/null)
}
complete -o bashdefault -o default -F __omghc_complete omghc __
