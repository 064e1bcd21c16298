//! NavigationMapper3D's members for walkers and links.

use godot::prelude::*;
use voxnav_core::bake::LinkKind;
use voxnav_core::navmap::NavMap;
use voxnav_core::pick::Pick;
use voxnav_core::voxel::WorldPoint;

use super::NavigationMapper3D;
use crate::nodes::roof;
use crate::resources::path_settings::NavPathSettings;
use crate::server;
use crate::support::optional::Optional;
use crate::support::{convert, threads};
use voxnav_core::links;

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Returns the place to stand that a player most likely meant with a click. Pass the camera's ray, and the position
    /// of the walker's feet as [param feet].
    ///
    /// The dictionary has the place's [code]position[/code] and the floor's [code]normal[/code]. The key
    /// [code]roof[/code] is the [NavRoof3D] that the feet are under, or [code]null[/code]. The dictionary is empty if
    /// the ray hits no floor.
    ///
    /// The ray passes through walls. If the walker is outside, a click on a building reaches the ground behind the
    /// building. If the walker is under a roof, the click prefers the walker's own storey. If the world has no
    /// [NavRoof3D], the map's ceilings count as roofs.
    #[func(gd_self)]
    fn pick(
        this: Gd<Self>,
        ray_origin: Vector3,
        ray_direction: Vector3,
        feet: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> VarDictionary {
        if !threads::require_main("NavigationMapper3D.pick()") {
            return VarDictionary::new();
        }
        let (roofs, max_below_feet) = (
            roof::all_in(convert::scene_of(&this)),
            this.bind().pick_max_below_feet as f32,
        );
        let (origin, direction, feet) = (
            convert::world_point(ray_origin),
            convert::vec3(ray_direction),
            convert::world_point(feet),
        );
        let ask = |nav_map: &NavMap, settings| {
            Pick {
                origin,
                direction,
                feet,
                roofs: &roofs,
                max_below_feet,
                settings,
            }
            .answer(nav_map)
        };
        let Some(picked) =
            Self::ask(this, "pick", convert::vector(feet.0), settings, ask).flatten()
        else {
            return VarDictionary::new();
        };
        vdict! {
            "position" => convert::vector(picked.position.0),
            "normal" => convert::vector(picked.normal),
            "roof" => &convert::owner_variant(picked.roof),
        }
    }

    /// Returns the links of this map. These are the drops and jumps, including those onto and off obstacles, and each
    /// enabled [NavLink3D] whose ends are in the map.
    ///
    /// Each dictionary has the global [code]start[/code] and [code]end[/code], the [code]type[/code] (a
    /// [code]LINK_[/code] constant of [NavLink3D]), and [code]bidirectional[/code]. The key [code]owner[/code] is the
    /// link's node, or [code]null[/code] for a drop or a jump.
    #[func]
    fn get_links(&mut self) -> Array<VarDictionary> {
        if !threads::require_access(self, "NavigationMapper3D.get_links()") {
            return Array::new();
        }
        let Some((map, placement)) = self.refreshed_nav_map().snapshot() else {
            return Array::new();
        };
        let describe = |kind: LinkKind, [start, end]: [WorldPoint; 2], is_two_way: bool, owner| {
            vdict! {
                "start" => convert::vector(start.0),
                "end" => convert::vector(end.0),
                "type" => kind as i64,
                "bidirectional" => is_two_way,
                "owner" => &convert::owner_variant(owner),
            }
        };
        let on_platforms = links::on_platforms(&map);
        let generated = (map.baked().links().list.iter().chain(&on_platforms)).map(|link| {
            describe(
                link.kind,
                [link.start, link.end].map(|end| placement.to_world(end)),
                link.is_two_way,
                None,
            )
        });
        let manual =
            server::with(|state| state.world.maps().links_in(convert::scene_of(&self.base())));
        let here = manual
            .iter()
            .filter(|link| link.is_on(&placement, map.dimensions()));
        generated
            .chain(here.map(|link| {
                describe(
                    LinkKind::Manual,
                    [link.start, link.end],
                    link.is_two_way,
                    Some(link.owner),
                )
            }))
            .collect()
    }
}
