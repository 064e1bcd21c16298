extends RefCounted
## Compares a bake with one physics query for each voxel. Use it inside the physics step.

## How far, in metres, the bake may differ from the physics engine, either way.
const HAIR := 0.01
## How far beyond the border geometry counts, in metres.
const BORDER := 0.75

## Takes a voxel's centre, and tells whether it is in a solid that is hollow to the engine.
var is_inside := func(_centre: Vector3) -> bool: return false
## Takes a box's transform and side, and tells whether anything enters it.
var hits := _engine_hits
## GodotPhysics finds a capsule or cylinder in boxes that it only passes near. With this set, a hit
## on a free voxel counts only if rays through the box confirm it.
var doubts_hits := false
## The voxels that had to be blocked, and were.
var confirmed := 0

var _mapper: NavigationMapper3D
var _boxes: Dictionary[float, PhysicsShapeQueryParameters3D] = {}


func _init(mapper: NavigationMapper3D) -> void:
	_mapper = mapper


## Describes the first few voxels that are wrong, or gives "".
func differences() -> String:
	var data := _mapper.data
	var probe := data.probe_size if data.probe_size > 0.0 else data.voxel_size
	var size := data.get_dimensions()
	var axes := _mapper.global_basis.orthonormalized()
	var first := _mapper.voxel_to_world(Vector3i.ZERO)
	var step := data.voxel_size
	var wrong: Array[String] = []
	for index in size.x * size.y * size.z:
		@warning_ignore("integer_division")
		var voxel := Vector3i(index % size.x, index / size.x % size.y, index / size.x / size.y)
		var place := Transform3D(axes, first + axes * Vector3(voxel) * step)
		var must: bool = hits.call(place, probe - 2.0 * HAIR) or is_inside.call(place.origin)
		if _mapper.get_blocking(voxel) == 0.0:
			if must and not (doubts_hits and _rays_miss(place, probe - HAIR / 2.0)):
				wrong.append("%s was missed" % voxel)
		elif must:
			confirmed += 1
		elif not hits.call(place, probe + 2.0 * HAIR) and not _is_beyond(voxel, place, probe):
			wrong.append("%s is blocked, with nothing near" % voxel)
	return "" if wrong.is_empty() else "%d wrong: %s" % [wrong.size(), wrong.slice(0, 3)]


## Whether a voxel is on the border, with something within BORDER beyond it.
func _is_beyond(voxel: Vector3i, place: Transform3D, probe: float) -> bool:
	var step := _mapper.data.voxel_size
	var last := _mapper.data.get_dimensions() - Vector3i.ONE
	for axis in 3:
		var side := int(voxel[axis] == last[axis]) - int(voxel[axis] == 0)
		for half_steps in range(1, 2 * ceili(BORDER / step) + 1) if side else []:
			var beyond := place.translated(place.basis[axis] * side * half_steps * step / 2.0)
			if hits.call(beyond, maxf(probe, step) + 2.0 * HAIR) or is_inside.call(beyond.origin):
				return true
	return false


func _rays_miss(place: Transform3D, side: float) -> bool:
	var space := _mapper.get_world_3d().direct_space_state
	var ray := PhysicsRayQueryParameters3D.new()
	ray.hit_from_inside = true
	var gaps := ceili(side / (HAIR / 2.0))
	for row in gaps + 1:
		for column in gaps + 1:
			var start := (Vector3(0, row, column) / gaps - Vector3.ONE / 2.0) * side
			ray.from = place * start
			ray.to = place * (start + Vector3.RIGHT * side)
			if not space.intersect_ray(ray).is_empty():
				return false
	return true


func _engine_hits(place: Transform3D, side: float) -> bool:
	if side not in _boxes:
		var shape := BoxShape3D.new()
		shape.size = Vector3.ONE * side
		# Jolt rounds a box's edges by its margin.
		shape.margin = 0.0
		# Reading the shape waits until a physics thread has taken it in.
		PhysicsServer3D.shape_get_data(shape.get_rid())
		_boxes[side] = PhysicsShapeQueryParameters3D.new()
		_boxes[side].shape = shape
	_boxes[side].transform = place
	var space := _mapper.get_world_3d().direct_space_state
	return not space.intersect_shape(_boxes[side], 1).is_empty()
