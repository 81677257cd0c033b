//! A file that a directory has given properties.

use crate::Properties;

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub properties: Properties,
}
