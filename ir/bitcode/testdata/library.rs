// Closures, trait objects, enums, formatting and unwinding, for the IR that rustc makes of them.
use std::collections::BTreeMap;
use std::fmt::Debug;

#[derive(Debug)]
pub enum Token {
    Number(u128),
    Word(String),
    End,
}

pub fn count(text: &str) -> BTreeMap<usize, Box<dyn Debug>> {
    let token = |word: &str| word.parse().map_or_else(|_| Token::Word(word.into()), Token::Number);
    let tokens = text.split(' ').map(token).chain([Token::End]);
    tokens.enumerate().map(|(i, t)| (i, Box::new(t) as Box<dyn Debug>)).collect()
}
