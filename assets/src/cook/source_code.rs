//! Reads just enough of C#, Rust and WGSL to tell strings and comments from the rest.

use std::collections::{BTreeMap, BTreeSet};

use crate::files::block_comment_length;

/// The placeholder, within a string, for a part that is known only when the code runs.
pub(super) const UNKNOWN: char = '\0';
/// The most levels of brackets that are tracked, which bounds the scanner's recursion.
const MAX_DEPTH: usize = 200;
/// How long a chain of constants is followed, and how many that share a name.
const MAX_CONSTANTS: usize = 6;

/// The values of the string constants that have each name.
type Constants = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    CSharp,
    Rust,
}

/// Finds each source's string literals, and each string that it builds from literals and any
/// source's constants by `+`, interpolation, a format's `{}` or `Path.Combine`.
pub(super) fn strings(sources: &[(String, Language)]) -> Vec<BTreeSet<String>> {
    let (mut all, mut known) = (vec![BTreeSet::new(); sources.len()], Constants::new());
    // Each round knows the constants that the one before it found.
    for _ in 0..MAX_CONSTANTS {
        let mut defined = known.clone();
        let choices = known.values().map(BTreeSet::len).max().unwrap_or(1).min(MAX_CONSTANTS);
        for choice in 0..choices {
            for (&(ref text, language), strings) in sources.iter().zip(&mut all) {
                let (found, conditions) = Default::default();
                let (known, defined) = (&known, &mut defined);
                let mut scanner =
                    Scanner { rest: text, language, found, conditions, known, choice, defined };
                while !scanner.rest.is_empty() {
                    scanner.code(0, false);
                }
                let has_text = |string: &String| string.chars().any(|letter| letter != UNKNOWN);
                strings.extend(scanner.found.into_iter().filter(has_text));
            }
        }
        if std::mem::replace(&mut known, defined) == known {
            break;
        }
    }
    all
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
    known: &'a Constants,
    /// Which value to take, of a name that several constants have.
    choice: usize,
    defined: &'a mut Constants,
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
        // Whether this statement declares constants, and the name of the one whose value is next.
        let (mut is_declaration, mut declared) = (false, None);
        loop {
            self.take_while(char::is_whitespace);
            let comment = comment_length(self.rest, self.language == Language::Rust);
            let term = if comment > 0 {
                self.take(comment);
                continue;
            } else if let Some(string) = self.string(depth) {
                self.found.push(string.clone());
                self.with_arguments(&string)
            } else if let Some((word, value)) = self.constant() {
                name = word;
                value
            } else if let word = self.take_while(is_in_word)
                && !word.is_empty()
            {
                name = word;
                is_declaration |= matches!(word, "const" | "readonly")
                    || (word == "static" && self.language == Language::Rust);
                UNKNOWN.into()
            } else {
                let letter = self.letter();
                match letter {
                    Some(':' | '=') if is_declaration => _ = declared.get_or_insert(name),
                    Some(',' | ';' | '{') => {
                        if let Some(name) = declared.take().filter(|_| is_known(&concatenation)) {
                            self.defined
                                .entry(name.into())
                                .or_default()
                                .insert(concatenation.clone());
                        }
                        is_declaration &= letter == Some(',');
                    }
                    _ => {}
                }
                match letter {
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

    /// Reads a constant such as `Paths.Levels`, if one begins here, and gives its name and value.
    fn constant(&mut self) -> Option<(&'a str, String)> {
        let separator = if self.language == Language::Rust { "::" } else { "." };
        let mut rest = self.rest;
        loop {
            let (name, after) =
                rest.split_at(rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()));
            match after.strip_prefix(separator).filter(|_| !name.is_empty()) {
                Some(next) => rest = next,
                None => {
                    let value = self.value_of(name)?;
                    self.rest = after;
                    return Some((name, value.into()));
                }
            }
        }
    }

    fn value_of(&self, constant: &str) -> Option<&'a str> {
        let values = self.known.get(constant)?;
        values.iter().nth(self.choice).or(values.last()).map(String::as_str)
    }

    /// Treats a string as a format, such as `level{0}.csv`. An argument is unknown unless it names
    /// a constant, as it can in Rust.
    fn with_arguments(&self, mut format: &str) -> String {
        let mut string = String::new();
        while let Some((before, rest)) = format.split_once('{')
            && let Some((argument, after)) = rest.split_once('}')
        {
            string += before;
            string += &self.value_of(argument).map_or(UNKNOWN.into(), str::to_owned);
            format = after;
        }
        string + format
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
                let constant = self.constant().filter(|_| self.rest.starts_with('}'));
                self.code(depth + 1, false);
                self.eat(&"}".repeat(hole.len() - 1));
                string += &constant.map_or(UNKNOWN.into(), |(_, value)| value);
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

/// Whether a string has no unknown part, and is short enough to be in a path.
fn is_known(string: &str) -> bool {
    (1..=256).contains(&string.len()) && !string.contains(UNKNOWN)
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
