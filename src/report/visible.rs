//! Spelling out the characters that would steer a terminal, break XML or reorder a line.

use crate::check::Report;

pub fn is_hidden(c: char) -> bool {
    let steers_layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let unseen = matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    c.is_control() || steers_layout || unseen
}

pub(super) fn spell_out(text: &mut String, keep: &[char]) {
    let spelled = |c: char| is_hidden(c) && !keep.contains(&c);
    if text.contains(spelled) {
        *text = text.chars().map(|c| if spelled(c) { c.escape_default().to_string() } else { c.to_string() }).collect();
    }
}

/// `text` as one line in which every character can be seen.
pub fn line(text: &str) -> String {
    let mut text = text.to_owned();
    spell_out(&mut text, &[]);
    text
}

/// Makes every name one visible line, and leaves no control character but newline and tab in any other text.
pub fn throughout(report: &mut Report) {
    let line = |text: &mut String| spell_out(text, &[]);
    let block = |text: &mut String| spell_out(text, &['\n', '\t']);
    line(&mut report.lab);
    for submission in &mut report.submissions {
        line(&mut submission.name);
        submission.seed.iter_mut().chain(&mut submission.folder).chain(&mut submission.notes).for_each(line);
        submission.overridden.iter_mut().for_each(|overridden| line(&mut overridden.reason));
        submission.lms_id.iter_mut().for_each(line);
        submission.error.iter_mut().for_each(|error| block(&mut error.message));
        for step in &mut submission.steps {
            [&mut step.id, &mut step.title].into_iter().chain(&mut step.domain).for_each(line);
            step.overridden.iter_mut().for_each(|overridden| line(&mut overridden.reason));
            for check in &mut step.checks {
                check.file.iter_mut().chain([&mut check.title]).for_each(line);
                [&mut check.found, &mut check.expected, &mut check.look].into_iter().flatten().for_each(block);
                block(&mut check.message);
                for detail in &mut check.details {
                    line(&mut detail.label);
                    block(&mut detail.text);
                }
            }
        }
    }
}
