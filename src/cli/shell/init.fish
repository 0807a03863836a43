# The lab shell in fish, which has read the user's own configuration by now.
for labrun_name in (string split ' ' -- $LABRUN_NAMES)
    set -l value LABRUN_SET_$labrun_name
    set -gx $labrun_name $$value
end
set -e labrun_name
set -gx PATH (string split : -- $LABRUN_TOOLS) $PATH $LABRUN_BIN
builtin cd $LABRUN_WORKSPACE

functions --copy fish_prompt labrun_own_prompt
function labrun_return
    return $argv[1]
end
function fish_prompt
    set -l last $status
    printf '(%s) ' $LABRUN_LAB
    labrun_return $last
    labrun_own_prompt
end

source $LABRUN_SHELL/shell/completions.fish
command kubectl completion fish | source
