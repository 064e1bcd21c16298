extends RefCounted
## A flat floor with 24 pillars and 12 walls, for either side, and seeded trips across it.

const World := preload("res://support/world.gd")
const SIDE := 100.0
const HEIGHT := 3.0
## The distance between the places where agents start and end.
const SPACING := 1.25
const FAR := 50.0

var _boxes: Array[AABB] = [AABB(Vector3(-SIDE / 2, -1, -SIDE / 2), Vector3(SIDE, 1, SIDE))]
var _places: Array[Vector3] = []
var _random := RandomNumberGenerator.new()


func _init():
	_random.seed = 1
	for index in 36:
		var size = Vector3(2, HEIGHT, 2)
		if (index % 6 + floori(index / 6.0)) % 3 == 0:
			size = Vector3(10, HEIGHT, 0.5) if index % 2 == 0 else Vector3(0.5, HEIGHT, 10)
		var center = Vector3(index % 6 - 2.5, 0, floori(index / 6.0) - 2.5) * 15.0 + _jitter(2.0)
		_boxes.append(AABB(center - Vector3(size.x, 0, size.z) / 2, size))
	var obstacles = _boxes.slice(1).map(func(box): return box.grow(1.0))
	var half = floori((SIDE / 2 - 2.0) / SPACING)
	for x in range(-half, half + 1):
		for z in range(-half, half + 1):
			var place = Vector3(x, 0, z) * SPACING + _jitter(0.2)
			if not obstacles.any(func(box): return box.has_point(place)):
				_places.append(place)


## Bakes the colliders, and has the map prepare for `settings`, which is no part of any row.
func build_for_voxnav(parent, settings):
	_add_colliders(parent)
	var mapper = await World.baked(parent, Vector3(SIDE + 2, 10, SIDE + 2))
	var result = mapper.find_path(_places[0], _places[-1], settings)
	assert(result.code == NavPathResult.FOUND, "VoxNav finds no path across the level")


## The mesh's default radius, 0.5, is what 0.4 becomes in its cells of 0.25.
func build_for_godot(parent):
	_add_colliders(parent)
	var mesh = NavigationMesh.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var source = NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, source, parent)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	var region = NavigationRegion3D.new()
	region.navigation_mesh = mesh
	parent.add_child(region)
	var map = region.get_navigation_map()
	while (
		NavigationServer3D.map_get_iteration_id(map) == 0
		or NavigationServer3D.map_get_closest_point_owner(map, Vector3.ZERO) != region.get_rid()
	):
		await parent.get_tree().physics_frame


## Pairs of a start and a target. `kind` is "far", "near", or "crossing" for two opposing groups.
func trips(count, kind):
	_random.seed = 2
	var starts = _places.duplicate()
	if kind == "crossing":
		starts = starts.filter(func(place): return absf(place.x) > 2.0 and absf(place.x) < 18.0)
	var pairs = []
	for index in count:
		var start = starts.pop_at(_random.randi() % starts.size())
		var target = start
		while not _suits(kind, start, target):
			target = _places[_random.randi() % _places.size()]
		pairs.append([start, target])
	return pairs


func _suits(kind: String, start: Vector3, target: Vector3) -> bool:
	var distance := start.distance_to(target)
	match kind:
		"near":
			return distance > 1.5 and distance < 3.0
		"crossing":
			return target.x * signf(start.x) < -40.0 and absf(target.z - start.z) < 5.0
	return distance > FAR


func _add_colliders(parent):
	for box in _boxes:
		World.box(parent, box.size, box.get_center())


func _jitter(reach):
	return Vector3(_random.randf_range(-reach, reach), 0, _random.randf_range(-reach, reach))
