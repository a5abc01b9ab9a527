//! How messages name items.

use crate::base::text;
use crate::facts::code::tokens::Token;
use crate::facts::code::{ItemRef, Role};

/// "function `Cart.total`".
pub fn describe(item: ItemRef) -> String {
    let noun = match item.role {
        Role::File => return "file".to_owned(),
        Role::Namespace => "module",
        Role::Type => "type",
        Role::Function => "function",
        Role::Suite => "suite",
        Role::Test => "test",
        Role::Route => "route",
        Role::Command => "command",
    };
    let is_titled = item.anchor().is_some_and(Token::is_string);
    format!("{noun} `{}`", text::excerpt(&if is_titled { item.name.clone() } else { item.full_name() }, 100))
}

pub fn list_names(items: &[ItemRef]) -> String {
    text::list_some(
        &items.iter().map(|item| format!("`{}`", text::excerpt(item.name(), 60))).collect::<Vec<_>>(),
        4,
    )
}

/// "the function `Cart.total` in src/cart.py".
pub fn locate(item: ItemRef) -> String {
    if item.role == Role::File {
        item.path().to_owned()
    } else {
        format!("the {} in {}", describe(item), item.path())
    }
}
