//! Derives a command's argument parser, keywords and help from its declaration.
//!
//! A field is a keyword, spelled as its name in capitals, unless an attribute says otherwise:
//!
//! | Attribute | The field takes |
//! |---|---|
//! | `#[positional]` | the next leading argument: `Value` needs one, `Option<Value>` and `Vec<Value>` end at a keyword |
//! | `#[keyword("A", "B")]` | what follows any of these keywords |
//! | `#[keywords]` | what follows the keywords that its type declares |
//! | `#[unparsed]` | arguments that nothing else takes; without such a field they are an error |
//! | `#[missing]` | the keywords that came without a value; without such a field they are ignored |
//!
//! On the struct, `#[arguments(too_few = "…", unknown = "… {} …", missing = "… {} …")]` words the errors.
//! The kinds of field are the implementations of `interpreter::arguments::Field`.

#![warn(clippy::unwrap_used, clippy::expect_used)]

use proc_macro::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Expr, ExprLit, Lit, LitStr, Meta, Token, parse_macro_input};

#[proc_macro_derive(Arguments, attributes(arguments, positional, keyword, keywords, unparsed, missing))]
pub fn derive_arguments(input: TokenStream) -> TokenStream {
    expand(&parse_macro_input!(input as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

fn documentation(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
        let Meta::NameValue(pair) = &attribute.meta else { return None };
        let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value else { return None };
        Some(line.value().trim().to_owned())
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn expand(input: &DeriveInput) -> syn::Result<proc_macro2::TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new_spanned(input, "arguments are declared as a struct"));
    };
    let mut wording = Vec::new();
    if let Some(attribute) = find(&input.attrs, "arguments") {
        attribute.parse_nested_meta(|meta| {
            let (name, text) = (&meta.path, meta.value()?.parse::<LitStr>()?);
            wording.push(quote!(#name: #text,));
            Ok(())
        })?;
    }
    let (mut slots, mut arms, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (index, field) in data.fields.iter().enumerate() {
        let Some(name) = &field.ident else { return Err(syn::Error::new_spanned(field, "a field needs a name")) };
        let kind = &field.ty;
        let has = |attribute: &str| find(&field.attrs, attribute).is_some();
        let slot = if has("positional") {
            quote!(Positional)
        } else if has("unparsed") {
            quote!(Unparsed)
        } else if has("missing") {
            quote!(Missing)
        } else if has("keywords") {
            quote!(Keywords(<#kind as ::interpreter::arguments::Keywords>::KEYWORDS))
        } else if let Some(attribute) = find(&field.attrs, "keyword") {
            let words = attribute.parse_args_with(Punctuated::<LitStr, Token![,]>::parse_terminated)?;
            quote!(Keywords(&[#words]))
        } else {
            let word = name.to_string().trim_start_matches("r#").to_uppercase();
            quote!(Keywords(&[#word]))
        };
        slots.push(quote!(::interpreter::arguments::Slot::#slot));
        arms.push(quote!(#index => &mut self.#name));
        names.push(name);
    }
    let (name, help) = (&input.ident, documentation(&input.attrs));
    Ok(quote! {
        impl ::interpreter::arguments::Arguments for #name {
            const HELP: &'static str = #help;
            const SLOTS: &'static [::interpreter::arguments::Slot] = &[#(#slots),*];
            #[allow(clippy::needless_update)]
            const WORDING: ::interpreter::arguments::Wording =
                ::interpreter::arguments::Wording { #(#wording)* ..::interpreter::arguments::Wording::USUAL };

            fn blank() -> Self {
                #name { #(#names: Default::default()),* }
            }

            #[inline]
            fn field(&mut self, index: usize) -> &mut dyn ::interpreter::arguments::Field {
                match index {
                    #(#arms,)*
                    _ => unreachable!("every slot has a field"),
                }
            }
        }
    })
}
