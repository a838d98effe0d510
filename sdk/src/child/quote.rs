//! Quotes a child's log in a message.

/// How many of a child's last lines a message quotes.
const QUOTED_LINES: usize = 12;
/// How many characters of each it quotes.
const QUOTED_WIDTH: usize = 400;

/// `message`, and under it the last lines of `log`, made safe for a terminal.
pub(super) fn with_log(mut message: String, log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    if !lines.is_empty() {
        message.push_str("; it last printed:");
    }
    for line in &lines[lines.len().saturating_sub(QUOTED_LINES)..] {
        message.push_str("\n  | ");
        message.extend(
            line.chars()
                .take(QUOTED_WIDTH)
                .map(|letter| if letter.is_control() { ' ' } else { letter }),
        );
        message.extend(line.chars().nth(QUOTED_WIDTH).map(|_| '…'));
    }
    message
}
