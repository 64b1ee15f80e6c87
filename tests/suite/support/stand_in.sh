# shellcheck shell=sh disable=SC2034
# The start of every stand-in Copilot.
case $1 in
--version) echo "GitHub Copilot CLI 1.0.102."; exit ;;
--help | help) exit ;;
esac
sent=$(cat)
# Nearly every test reads stdout through a pipe, which `__` tells the model.
prompt=${sent%%??<omghc-output>*}
[ "$prompt" = "$sent" ] || prompt=$prompt${sent#*</omghc-output>}

# answer TEXT, where TEXT is already escaped for JSON
answer() {
    printf '{"type":"assistant.message","data":{"content":"%s"}}\n{"type":"result","exitCode":0}\n' "$1"
}

# The judge's reviewer approves, unless the test has a script for it.
case $prompt in 'You are the last reviewer'*)
    printf '%s\n\n' "$prompt" >>~/reviews
    # shellcheck disable=SC1090
    [ ! -e ~/reviewer ] || . ~/reviewer
    answer "Looked at it.\\n<verdict>${VERDICT:-APPROVE}</verdict>"
    exit
    ;;
esac
