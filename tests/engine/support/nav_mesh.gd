extends RefCounted
## Godot's own navigation mesh of a level, with VoxNav's default height, step and slope.

## A path that ends this near its target has reached it.
const NEAR := 0.1

var map := NavigationServer3D.map_create()
var bake_usec: int

var _region := NavigationServer3D.region_create()
var _mesh := NavigationMesh.new()
var _triangles := []
var _areas := PackedFloat32Array()


## The radius must be a whole number of cells.
func _init(faces, radius, cell_size):
	_mesh.cell_size = cell_size
	_mesh.cell_height = 0.0499999
	_mesh.agent_radius = radius
	_mesh.agent_height = 1.79999
	_mesh.agent_max_climb = 0.4
	var source = NavigationMeshSourceGeometryData3D.new()
	source.add_faces(faces, Transform3D.IDENTITY)
	var began = Time.get_ticks_usec()
	NavigationServer3D.bake_from_source_geometry_data(_mesh, source)
	bake_usec = Time.get_ticks_usec() - began
	NavigationServer3D.map_set_cell_size(map, cell_size)
	NavigationServer3D.map_set_cell_height(map, _mesh.cell_height)
	NavigationServer3D.map_set_use_edge_connections(map, false)
	NavigationServer3D.map_set_active(map, true)
	NavigationServer3D.region_set_map(_region, map)
	NavigationServer3D.region_set_navigation_mesh(_region, _mesh)
	var vertices = _mesh.get_vertices()
	for index in _mesh.get_polygon_count():
		var corners = Array(_mesh.get_polygon(index)).map(func(at): return vertices[at])
		for last in range(2, corners.size()):
			_triangles.append([corners[0], corners[last - 1], corners[last]])
			var sides = [corners[last - 1] - corners[0], corners[last] - corners[0]]
			_areas.append(sides[0].cross(sides[1]).length())


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		NavigationServer3D.free_rid(_region)
		NavigationServer3D.free_rid(map)


## The server takes the mesh in on a thread of its own.
func become_ready(tree):
	while (
		NavigationServer3D.map_get_iteration_id(map) == 0
		or NavigationServer3D.map_get_closest_point_owner(map, Vector3.ZERO) != _region
	):
		await tree.physics_frame


## Pairs of points, spread evenly over the mesh.
func pairs(count):
	var random = RandomNumberGenerator.new()
	random.seed = 5
	return range(count).map(func(_index): return [_point(random), _point(random)])


func path(from, to):
	return NavigationServer3D.map_get_path(map, from, to, true)


## The routes that a mapper finds too, those that it doesn't, and its mean ratio of lengths.
func compare(mapper, settings, all_pairs):
	var figures = {only_mesh = [], ratio = 0.0, compared = 0}
	for pair in all_pairs:
		var theirs = path(pair[0], pair[1])
		var is_reached = not theirs.is_empty() and theirs[-1].distance_to(pair[1]) < NEAR
		var ours = mapper.find_path(pair[0], pair[1], settings)
		if is_reached and ours.code != NavPathResult.FOUND:
			figures.only_mesh.append(pair)
		elif is_reached:
			figures.compared += 1
			figures.ratio += ours.length / length(theirs)
	figures.ratio /= figures.compared
	return figures


static func length(points):
	var sum = 0.0
	for index in points.size() - 1:
		sum += points[index].distance_to(points[index + 1])
	return sum


func _point(random):
	var corners = _triangles[random.rand_weighted(_areas)]
	return corners[0].lerp(corners[1].lerp(corners[2], random.randf()), sqrt(random.randf()))
