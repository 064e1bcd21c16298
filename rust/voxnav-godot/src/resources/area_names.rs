//! Reads the names of areas in a NavPathSettings, and remembers them until they have been checked.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use voxnav_core::area::AreaFilter;

/// The names that searches have used since [`take_used`] was last called.
static USED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
/// More names than this are not remembered.
const MOST_USED: usize = 256;

pub fn note_used(names: Vec<String>) {
    let mut used = USED.lock().unwrap_or_else(PoisonError::into_inner);
    let room = MOST_USED.saturating_sub(used.len());
    used.extend(names.into_iter().take(room));
}

pub fn take_used() -> BTreeSet<String> {
    std::mem::take(&mut USED.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn name_of(value: &Variant, property: &str) -> Result<String, String> {
    match value.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => Ok(value.to_string()),
        _ => Err(format!(
            "{property} can't have the name {value}: use the area_name of a NavArea3D"
        )),
    }
}

/// The filter for some `area_costs` and `confine_to_areas`, or what is wrong with them.
pub fn filter_of(
    costs: &VarDictionary,
    confines: &Array<StringName>,
) -> Result<AreaFilter, String> {
    let mut filter = AreaFilter::default();
    if !costs.is_empty() {
        for (name, cost) in costs.iter_shared() {
            let name = name_of(&name, "area_costs")?;
            let number =
                (cost.try_to::<f64>().ok()).or_else(|| Some(cost.try_to::<i64>().ok()? as f64));
            let number = number.filter(|it| (0.0..=1e6).contains(it) || *it == f64::INFINITY).ok_or_else(|| {
                format!("area_costs can't give \"{name}\" a cost of {cost}: use a number from 0 to 1000000, or INF")
            })?;
            filter = filter
                .with_cost(&name, number as f32)
                .map_err(|it| it.to_string())?;
        }
    }
    // The inspector adds an entry with no name before it is given one.
    for name in confines.iter_shared().filter(|it| !it.is_empty()) {
        filter = filter
            .confined_to(&name.to_string())
            .map_err(|it| it.to_string())?;
    }
    Ok(filter)
}
