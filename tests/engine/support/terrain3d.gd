extends Node3D
## Stands in for Terrain3D 1.0: it has the methods that VoxNav calls, and no collider.

const SIDE := 64
const HOLE := 1 << 2

var collision_layer := 1
var vertex_spacing := 1.0
var _data := Data.new()


class Region:
	var maps := [0, 1].map(func(_type): return Image.create(SIDE, SIDE, false, Image.FORMAT_RF))

	func get_map(type):
		return maps[type]


class Data:
	signal height_maps_changed
	signal control_maps_changed
	signal region_map_changed

	var regions := {}

	func get_region_locations() -> Array[Vector2i]:
		return Array(regions.keys(), TYPE_VECTOR2I, "", null)

	func get_region(location):
		return regions.get(location)


func get_data():
	return _data


func get_region_size():
	return SIDE


func get_vertex_spacing():
	return vertex_spacing


## `height_at` takes the x and z of a vertex in the world, and gives NAN for a hole.
func sculpt(location: Vector2i, height_at: Callable):
	var heights = PackedFloat32Array()
	var control = PackedInt32Array()
	for index in SIDE * SIDE:
		var at = Vector2(location * SIDE + Vector2i(index % SIDE, index / SIDE)) * vertex_spacing
		var height = height_at.call(at.x, at.y)
		heights.append(0.0 if is_nan(height) else height)
		control.append(HOLE if is_nan(height) else 0)
	var region = Region.new()
	region.maps[0].set_data(SIDE, SIDE, false, Image.FORMAT_RF, heights.to_byte_array())
	region.maps[1].set_data(SIDE, SIDE, false, Image.FORMAT_RF, control.to_byte_array())
	_data.regions[location] = region
	_data.height_maps_changed.emit()
