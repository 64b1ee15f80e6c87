//! `__` as a user of PowerShell on Windows has it.

use crate::machine::Machine;

#[test]
fn text_is_utf_8_both_ways_and_the_console_is_put_back() {
    let machine = Machine::new().with_copilot();
    let script = "\u{feff}omghc init pwsh | Out-String | Invoke-Expression
        [Console]::OutputEncoding = [Text.Encoding]::GetEncoding(437)
        $answer = 'ü 語' | __ say it back 'é 日本'
        $page = [Console]::OutputEncoding.CodePage
        [IO.File]::WriteAllText(\"$PWD/answer.txt\", \"$answer page $page\")";
    machine.write("../ask.ps1", script);
    machine.run("pwsh", &["-NoProfile", "-ExecutionPolicy", "Bypass", "-File", "../ask.ps1"]);
    let answer = machine.read("answer.txt");
    assert!(["é 日本", "ü 語", "page 437"].iter().all(|part| answer.contains(part)), "{answer}");
}
