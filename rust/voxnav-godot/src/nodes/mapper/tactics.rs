//! NavigationMapper3D's queries for a game's AI: many targets, places, sight and surfaces.

use godot::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::places::SurfacePoint;
use voxnav_core::voxel::WorldPoint;

use super::NavigationMapper3D;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::NavPathSettings;
use crate::resources::place_query::NavPlaceQuery;
use crate::server;
use crate::support::convert::{self, world_point};
use crate::support::log::log_error;
use crate::support::optional::Optional;

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Finds a path to the position in [param targets] that costs least to reach. [member NavPathResult.target_index]
    /// tells you which target was chosen. If no target can be reached, returns the result of [method find_path] for the
    /// target that is nearest in a straight line.
    #[func(gd_self)]
    fn find_path_to_nearest(
        this: Gd<Self>,
        from: Vector3,
        targets: PackedVector3Array,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> Gd<NavPathResult> {
        server::answer_now(
            this,
            Self::map_and_options(from, settings),
            |nav_map, settings| {
                nav_map.path_to_nearest_across(
                    world_point(from),
                    &world_points(&targets),
                    &settings,
                )
            },
        )
    }

    /// Returns the cost of a path to each position in [param targets], or [constant @GDScript.INF] for a target that
    /// can't be reached. The costs are usually within a few percent of the costs from [method find_path].
    #[func(gd_self)]
    fn get_path_costs(
        this: Gd<Self>,
        from: Vector3,
        targets: PackedVector3Array,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> PackedFloat32Array {
        let ask = |nav_map: &NavMap, settings| {
            nav_map.path_costs_across(world_point(from), &world_points(&targets), &settings)
        };
        let costs = Self::ask_across(this, "get_path_costs", from, settings, ask);
        costs
            .unwrap_or_else(|| vec![f32::INFINITY; targets.len()])
            .into()
    }

    /// Returns the places that match [param query] and that an agent at [param from] can reach, with the best place
    /// first. The array is empty if there is no such place. Sight is tested from [param subject], so pass the position
    /// of the subject's eyes. To spread the search over several frames, use [method NavPathSolver.solve_places].
    #[func(gd_self)]
    fn find_places(
        this: Gd<Self>,
        query: Option<Gd<NavPlaceQuery>>,
        from: Vector3,
        subject: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> PackedVector3Array {
        let Some(query) = query else {
            log_error!(
                "NavigationMapper3D: find_places() needs a NavPlaceQuery as its first argument."
            );
            return PackedVector3Array::new();
        };
        let ask = |nav_map: &NavMap, settings| {
            let request = query.bind().request(from, subject, settings);
            request.answer_now(nav_map)
        };
        let places = Self::ask(this, "find_places", from, settings, ask)
            .into_iter()
            .flatten();
        places.map(|it| convert::vector(it.0)).collect()
    }

    /// Returns [code]true[/code] if a thin ray between two global positions hits no baked geometry and no solid
    /// obstacle. Either position may lie on a surface. Agents and areas don't block the ray. To test whether an agent's
    /// body fits along the line, use [method has_line_of_sight].
    ///
    /// Without arguments, this method returns [member Node3D.visible], as for any other node.
    #[func(gd_self)]
    fn is_visible(
        this: Gd<Self>,
        #[opt(default = Vector3::INF)] from: Vector3,
        #[opt(default = Vector3::INF)] to: Vector3,
    ) -> bool {
        // This hides Node3D's method, which the editor calls by name.
        if [from, to] == [Vector3::INF; 2] {
            return this.upcast::<Node3D>().is_visible();
        }
        let ask = |nav_map: &NavMap| nav_map.is_visible(world_point(from), world_point(to));
        Self::ask_map(this, "is_visible", from, ask).unwrap_or(false)
    }

    /// Casts a ray between two global positions, and returns the first hit on the map. If [param radius] is above 0,
    /// casts a sphere with that radius instead. The dictionary is empty if nothing is hit. Otherwise, it has the
    /// [code]position[/code] and the [code]normal[/code] of the surface, and the [code]distance[/code] that the ray or
    /// the sphere's centre travelled.
    #[func(gd_self)]
    fn cast(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = 0.0)] radius: f32,
    ) -> VarDictionary {
        let ask = |nav_map: &NavMap| nav_map.cast(world_point(from), world_point(to), radius);
        describe(Self::ask_map(this, "cast", from, ask).flatten())
    }

    /// Returns the nearest surface within [param max_distance] metres of [param position]. The dictionary has the same
    /// keys as the result of [method cast], or is empty if there is no such surface.
    #[func(gd_self)]
    fn get_closest_surface(
        this: Gd<Self>,
        position: Vector3,
        #[opt(default = 10.0)] max_distance: f32,
    ) -> VarDictionary {
        let ask = |nav_map: &NavMap| nav_map.closest_surface(world_point(position), max_distance);
        describe(Self::ask_map(this, "get_closest_surface", position, ask).flatten())
    }
}

fn world_points(points: &PackedVector3Array) -> Vec<WorldPoint> {
    points.as_slice().iter().copied().map(world_point).collect()
}

fn describe(hit: Option<SurfacePoint>) -> VarDictionary {
    hit.map_or_else(VarDictionary::new, |hit| {
        vdict! {
            "position" => convert::vector(hit.position.0),
            "normal" => convert::vector(hit.normal),
            "distance" => hit.distance,
        }
    })
}
