//! Reads just enough of C#, Rust and WGSL to tell strings and comments from the rest.

use crate::files::block_comment_length;

/// The placeholder, within a string, for a part that is known only when the code runs.
pub(super) const UNKNOWN: char = '\0';
/// The most levels of brackets that are tracked, which bounds the scanner's recursion.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    CSharp,
    Rust,
}

/// Finds each string literal, and each string that is built from literals by `+`, interpolation, a
/// format's `{}` or `Path.Combine`.
pub(super) fn strings(text: &str, language: Language) -> Vec<String> {
    let (found, conditions) = Default::default();
    let mut scanner = Scanner { rest: text, language, found, conditions };
    while !scanner.rest.is_empty() {
        scanner.code(0, false);
    }
    scanner.found.retain(|string| string.chars().any(|letter| letter != UNKNOWN));
    scanner.found.sort();
    scanner.found.dedup();
    scanner.found
}

/// Removes the comments from WGSL. Lines keep their numbers, for the compiler's messages.
pub(super) fn without_comments(mut wgsl: &str) -> String {
    let mut kept = String::new();
    while let Some(letter) = wgsl.chars().next() {
        match comment_length(wgsl, true) {
            0 => {
                kept.push(letter);
                wgsl = &wgsl[letter.len_utf8()..];
            }
            length => {
                kept.push(' ');
                kept.extend(wgsl[..length].matches('\n'));
                wgsl = &wgsl[length..];
            }
        }
    }
    kept
}

/// The length of the comment that `text` starts with, or 0.
fn comment_length(text: &str, may_nest: bool) -> usize {
    if text.starts_with("//") {
        return text.find(['\r', '\n']).unwrap_or(text.len());
    }
    block_comment_length(text.as_bytes(), may_nest)
}

struct Scanner<'a> {
    rest: &'a str,
    language: Language,
    found: Vec<String>,
    conditions: Conditions<'a>,
}

/// Follows C#'s `#if`s. Code under a condition that is more than one symbol is taken to be compiled.
#[derive(Default)]
struct Conditions<'a> {
    /// For each open `#if`: whether the current branch is left out, and whether all later branches
    /// are.
    open: Vec<(bool, bool)>,
    /// The symbols that the file itself defines or undefines.
    own: Vec<&'a str>,
}

impl<'a> Conditions<'a> {
    fn is_left_out(&self) -> bool {
        self.open.last().is_some_and(|&(is_left_out, _)| is_left_out)
    }

    fn value(&self, condition: &str) -> Option<bool> {
        let symbol = condition.trim_start_matches('!');
        let is_negated = (condition.len() - symbol.len()) % 2 == 1;
        // The script compiler defines only FILBERT.
        (symbol.chars().all(is_in_word) && !self.own.contains(&symbol))
            .then_some(matches!(symbol, "true" | "FILBERT") != is_negated)
    }

    /// Reads a directive, without its `#`.
    fn read(&mut self, line: &'a str) {
        let line = line.split("//").next().unwrap_or_default().trim();
        let (word, rest) = line.split_at(line.find(|it| !is_in_word(it)).unwrap_or(line.len()));
        let value = if word == "else" { Some(true) } else { self.value(rest.trim()) };
        let is_settled = match word {
            "if" => self.is_left_out(),
            "elif" | "else" => self.open.pop().is_some_and(|(_, is_settled)| is_settled),
            "endif" => return self.open.truncate(self.open.len().saturating_sub(1)),
            "define" | "undef" => return self.own.push(rest.trim()),
            _ => return,
        };
        self.open.push((is_settled || value == Some(false), is_settled || value == Some(true)));
    }
}

impl<'a> Scanner<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !is_taken(letter)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn letter(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|letter| _ = self.take(letter.len_utf8()))
    }

    /// Scans code up to a closing bracket. If `is_path` is set, commas join the parts of a path, as
    /// in `Path.Combine`.
    fn code(&mut self, depth: usize, is_path: bool) {
        // The concatenation that is being read, whether a `+` awaits its next term, and the last
        // identifier.
        let (mut concatenation, mut awaits_term, mut name) = (String::new(), false, "");
        loop {
            self.take_while(char::is_whitespace);
            let comment = comment_length(self.rest, self.language == Language::Rust);
            let term = if comment > 0 {
                self.take(comment);
                continue;
            } else if let Some(string) = self.string(depth) {
                self.found.push(string.clone());
                with_unknown_arguments(&string)
            } else if let word = self.take_while(is_in_word)
                && !word.is_empty()
            {
                name = word;
                UNKNOWN.into()
            } else {
                match self.letter() {
                    None | Some(')' | ']' | '}') => return self.found.push(concatenation),
                    Some('(' | '[' | '{') if depth < MAX_DEPTH => {
                        self.code(depth + 1, std::mem::take(&mut name) == "Combine");
                        concatenation.extend(std::mem::take(&mut awaits_term).then_some(UNKNOWN));
                    }
                    Some('.') => name = self.take_while(is_in_word),
                    Some('+') => awaits_term = true,
                    Some(',') if is_path => {
                        (concatenation, awaits_term) = (concatenation + "/", true)
                    }
                    Some('#') if self.language == Language::CSharp => self.directive(),
                    Some('\'') => self.character(),
                    Some(_) => awaits_term = false,
                }
                continue;
            };
            if !std::mem::take(&mut awaits_term) {
                self.found.push(std::mem::take(&mut concatenation));
            }
            concatenation += &term;
        }
    }

    /// Reads the rest of a C# directive, and skips the lines that it leaves out.
    fn directive(&mut self) {
        let mut is_directive = true;
        loop {
            let line = self.take_while(|letter| !"\r\n".contains(letter));
            if is_directive {
                self.conditions.read(line);
            }
            self.take_while(char::is_whitespace);
            if self.rest.is_empty() || !self.conditions.is_left_out() {
                return;
            }
            is_directive = self.eat("#");
        }
    }

    /// Skips the rest of a character literal. A Rust lifetime has no closing quote.
    fn character(&mut self) {
        if self.eat("\\") {
            self.letter();
            self.take_while(|letter| !"'\n".contains(letter));
            self.eat("'");
        } else if self.rest.chars().nth(1) == Some('\'') {
            self.letter();
            self.letter();
        }
    }

    /// Reads a string literal, if one begins here.
    fn string(&mut self, depth: usize) -> Option<String> {
        let marks = if self.language == Language::Rust { "brc#" } else { "$@" };
        let length = self.rest.find(|letter| !marks.contains(letter))?;
        let prefix = self.rest[length..].starts_with('"').then(|| self.take(length))?;
        let is_block = self.language == Language::CSharp
            && !prefix.contains('@')
            && self.rest.starts_with(r#"""""#);
        let quotes = if is_block { self.take_while(|letter| letter == '"') } else { self.take(1) };
        let end = format!("{quotes}{}", "#".repeat(prefix.matches('#').count()));
        let has_escapes = !is_block && !prefix.contains(['@', 'r']);
        let hole = "{".repeat(prefix.matches('$').count());

        let mut string = String::new();
        loop {
            if prefix.contains('@') && self.eat(r#""""#) {
                string.push('"');
            } else if self.eat(&end) {
                break;
            } else if hole == "{" && self.eat("{{") {
                string.push('{');
            } else if !hole.is_empty() && depth < MAX_DEPTH && self.eat(&hole) {
                self.code(depth + 1, false);
                self.eat(&"}".repeat(hole.len() - 1));
                string.push(UNKNOWN);
            } else {
                match self.letter() {
                    Some('\\') if has_escapes => string.extend(self.escape()),
                    Some(letter) => string.push(letter),
                    None => break,
                }
            }
        }
        Some(if is_block { string.trim().to_owned() } else { string })
    }

    /// Reads what follows a backslash. Every control character becomes a newline, since all that
    /// matters is that no path has one.
    fn escape(&mut self) -> Option<char> {
        match self.letter()? {
            'u' => {
                let digits = match self.eat("{") {
                    true => self.take_while(|letter| letter.is_ascii_hexdigit()),
                    false => self.take(self.rest.floor_char_boundary(4)),
                };
                _ = self.language == Language::Rust && self.eat("}");
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)
            }
            letter => Some(if letter.is_alphanumeric() { '\n' } else { letter }),
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Treats a string as a format, such as `level{0}.csv`, and marks its arguments as unknown.
fn with_unknown_arguments(mut format: &str) -> String {
    let mut string = String::new();
    while let Some((before, rest)) = format.split_once('{')
        && let Some((_, after)) = rest.split_once('}')
    {
        string.extend(before.chars().chain([UNKNOWN]));
        format = after;
    }
    string + format
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comment_ends_at_any_kind_of_line_ending() {
        for end in ["\n", "\r\n", "\r"] {
            let code = without_comments(&format!("// secret{end}fn paint() {{}}"));
            assert_eq!(code.trim(), "fn paint() {}", "{end:?}");
        }
    }
}
