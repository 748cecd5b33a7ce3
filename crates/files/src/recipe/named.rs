//! The recipes that have names, read from `named.toml`.

use std::sync::LazyLock;

use super::Settings;

/// A recipe that `--recipe` knows by name.
#[derive(Debug, serde::Serialize)]
pub struct Named {
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub settings: Settings,
}

/// Every named recipe.
pub fn named() -> &'static [Named] {
    static ALL: LazyLock<Vec<Named>> = LazyLock::new(|| {
        #[derive(serde::Deserialize)]
        struct File {
            recipes: Vec<toml::Table>,
        }
        let file: File = toml::from_str(include_str!("named.toml")).expect("named.toml is TOML");
        file.recipes.iter().map(Named::from_table).collect()
    });
    &ALL
}

impl Named {
    fn from_table(table: &toml::Table) -> Self {
        let text = |field| table[field].as_str().expect("names and descriptions are text").into();
        let settings = Settings::from_table(table).expect("named.toml holds valid recipes");
        Self { name: text("name"), description: text("description"), settings }
    }
}
