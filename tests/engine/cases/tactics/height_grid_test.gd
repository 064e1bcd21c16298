extends "res://support/tactics_case.gd"
## A height grid has patrols and areas, but no places.

const NO_PHYSICS_THREAD := "the grid is made from an image"
const Land := preload("res://support/land.gd")


func test_a_flyer_patrols_round_a_closed_area_and_finds_no_place():
	var values = {size = Vector2(32, 32), samples_per_dimension = 16, height_image = Land.image(17)}
	await Land.baked(self, values.merged({position = Vector3(-16, 0, -16)}))
	area("fire", Vector3(2, 100, 4), Vector3.ZERO, {travel_cost = INF})
	var ends = [Vector3(3, 6, 0), Vector3(-3, 6, 0)]
	var one = agent(false, ends[1])
	one.navigator.patrol_points = ends.map(func(it): return marker(it).get_path())
	for end in ends:
		var trail = await trace(one, func(): return one.body.global_position.distance_to(end) < 0.6)
		check(trail.all(func(at): return absf(at.x) > 1 or absf(at.z) > 2), str(trail))
	one.navigator.place_query = NavPlaceQuery.new()
	one.navigator.target_position = ends[0]
	var failures = World.record(one.navigator.path_failed)
	if await until(func(): return not failures.is_empty(), 2):
		check("a height grid has no places" in failures[0].description, failures[0].description)
