//! Language standards: the flags that select them and the features that they bring.

use model::{Value, cat};

use crate::rows::{Seeder, at_least};

/// From a version of the compiler on, a level is selected by `-std=c<spelling>` or `-std=gnu<spelling>`.
pub struct Standard {
    pub level: &'static str,
    pub since: &'static str,
    pub spelling: &'static str,
}

pub const fn standard(level: &'static str, since: &'static str, spelling: &'static str) -> Standard {
    Standard { level, since, spelling }
}

/// The features of one level beside `<lang>_std_<level>`.
const FEATURES: &[(&str, &str, &str)] = &[
    ("C", "90", "c_function_prototypes"),
    ("C", "99", "c_restrict;c_variadic_macros"),
    ("C", "11", "c_static_assert"),
    ("CXX", "98", "cxx_template_template_parameters"),
    (
        "CXX",
        "11",
        "cxx_alias_templates;cxx_alignas;cxx_alignof;cxx_attributes;cxx_auto_type;cxx_constexpr;cxx_decltype;\
         cxx_decltype_incomplete_return_types;cxx_default_function_template_args;cxx_defaulted_functions;\
         cxx_defaulted_move_initializers;cxx_delegating_constructors;cxx_deleted_functions;\
         cxx_enum_forward_declarations;cxx_explicit_conversions;cxx_extended_friend_declarations;cxx_extern_templates;\
         cxx_final;cxx_func_identifier;cxx_generalized_initializers;cxx_inheriting_constructors;cxx_inline_namespaces;\
         cxx_lambdas;cxx_local_type_template_args;cxx_long_long_type;cxx_noexcept;cxx_nonstatic_member_init;\
         cxx_nullptr;cxx_override;cxx_range_for;cxx_raw_string_literals;cxx_reference_qualified_functions;\
         cxx_right_angle_brackets;cxx_rvalue_references;cxx_sizeof_member;cxx_static_assert;cxx_strong_enums;\
         cxx_thread_local;cxx_trailing_return_types;cxx_unicode_literals;cxx_uniform_initialization;\
         cxx_unrestricted_unions;cxx_user_literals;cxx_variadic_macros;cxx_variadic_templates",
    ),
    (
        "CXX",
        "14",
        "cxx_aggregate_default_initializers;cxx_attribute_deprecated;cxx_binary_literals;cxx_contextual_conversions;\
         cxx_decltype_auto;cxx_digit_separators;cxx_generic_lambdas;cxx_lambda_init_captures;cxx_relaxed_constexpr;\
         cxx_return_type_deduction;cxx_variable_templates",
    ),
];

/// A language's levels, oldest first, each with the least value of `__STDC_VERSION__` or `__cplusplus` that means it.
fn levels(language: &str) -> &'static [(&'static str, u64)] {
    const CXX: [(&str, u64); 7] =
        [("98", 0), ("11", 201103), ("14", 201104), ("17", 201403), ("20", 201704), ("23", 202003), ("26", 202303)];
    const CUDA: [(&str, u64); 7] = [("03", 0), CXX[1], CXX[2], CXX[3], CXX[4], CXX[5], CXX[6]];
    match language {
        "C" => &[("90", 0), ("99", 199901), ("11", 201000), ("17", 201710), ("23", 201711)],
        "CXX" | "HIP" => &CXX,
        "CUDA" => &CUDA,
        _ => &[],
    }
}

/// The level that a value of `__STDC_VERSION__` or `__cplusplus` stands for.
pub(crate) fn level_of(language: &str, date: u64) -> Option<&'static str> {
    levels(language).iter().rfind(|(_, first)| date >= *first).map(|(level, _)| *level)
}

/// The features that one level of a language brings.
pub fn features_of(language: &str, level: &str) -> Value {
    let mut features = cat!(language.to_ascii_lowercase(), "_std_", level);
    FEATURES.iter().filter(|row| (row.0, row.1) == (language, level)).for_each(|row| features.push_element(row.2));
    features
}

/// Sets the flag and the features of each level that the compiler has. Later rows replace earlier ones.
pub(crate) fn seed(seeder: &mut Seeder, standards: &[Standard], extension_prefix: &str) {
    let (version, language) = (seeder.version(), seeder.language);
    let mut features = Value::EMPTY;
    for (level, _) in levels(language) {
        let mut own = Value::EMPTY;
        let known = |standard: &&Standard| standard.level == *level && at_least(&version, standard.since);
        if let Some(Standard { spelling, .. }) = standards.iter().rfind(known) {
            seeder.set(&format!("CMAKE_{language}{level}_STANDARD_COMPILE_OPTION"), cat!("-std=c", spelling));
            let with_extensions = cat!("-std=", extension_prefix, spelling);
            seeder.set(&format!("CMAKE_{language}{level}_EXTENSION_COMPILE_OPTION"), with_extensions);
            seeder.set("CMAKE_{L}_STANDARD_LATEST", *level);
            own = features_of(language, level);
            if own.contains(&b';') {
                seeder.set(&format!("CMAKE_{language}{level}_STANDARD__HAS_FULL_SUPPORT"), "ON");
            }
            features.push_element(&own);
        }
        seeder.set(&format!("CMAKE_{language}{level}_COMPILE_FEATURES"), own);
    }
    if !features.is_empty() {
        seeder.set("CMAKE_{L}_COMPILE_FEATURES", features);
        seeder.set("CMAKE_{L}_STANDARD_DEFAULT", seeder.value("CMAKE_{L}_STANDARD_COMPUTED_DEFAULT"));
        seeder.set("CMAKE_{L}_EXTENSIONS_DEFAULT", seeder.value("CMAKE_{L}_EXTENSIONS_COMPUTED_DEFAULT"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_date_means_the_next_standard() {
        let found = [199711, 201103, 201402, 201703, 201709, 202002, 202100, 202400].map(|date| level_of("CXX", date));
        assert_eq!(found.map(Option::unwrap), ["98", "11", "14", "17", "20", "20", "23", "26"]);
        assert_eq!([0, 201112, 201710, 202000].map(|date| level_of("C", date).unwrap()), ["90", "11", "17", "23"]);
    }
}
