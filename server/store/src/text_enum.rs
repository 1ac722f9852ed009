//! Lets one of the model's plain enums be a text column, spelt as it is in JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgTypeInfo, PgValueRef};
use sqlx::{Decode, Postgres, Type};
use vivarium_model::text::named;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct TextEnum<T>(pub T);

impl<T> Type<Postgres> for TextEnum<T> {
    fn type_info() -> PgTypeInfo {
        <str as Type<Postgres>>::type_info()
    }
}

impl<T: DeserializeOwned> Decode<'_, Postgres> for TextEnum<T> {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self(named(value.as_str()?)?))
    }
}
