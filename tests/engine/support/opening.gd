extends Node3D
## A wall across the whole volume of a mapper of its own, with one opening of a known width.
##
## This node is the opening's frame: the wall is the plane x = 0, and the width is along z.
## The mapper is its sibling, so the voxels don't turn with it.

const World := preload("res://support/world.gd")
const SHAPES := [
	"door", "window", "hatch", "pipe", "duct", "pillars", "two_obstacles", "crate", "carved"
]
## The room to spare with which a body must get through, and with which it must not.
const FITS := 0.1
const TOO_NARROW := -0.02
## How far walls extend from the opening: past the corners of the volume.
const REACH := 8.0
## Between the openings of one test, so that no wall enters another's volume.
const SPACING := 18.0
const PIPE_SIDES := 24

var shape: String
var radius: float
var width: float
var mapper: NavigationMapper3D
## Global points on either side, where the body fits, away from the opening's axis.
var from: Vector3
var to: Vector3
## The centre line in global points: outside, the middle or the bend, and outside again.
var axis: PackedVector3Array
## The hole in the wall, in this node's frame.
var hole: AABB

var _thickness: float
var _height: float
var _uncarved: Node3D


## Builds the opening at a random turn and offset. Each `slot` is a place of its own in the world.
## With `is_level` it turns only about the vertical, as in a building.
func _init(parent, slot, rng, a_shape, a_radius, spare, is_level := false):
	shape = a_shape
	radius = a_radius
	width = 2 * radius + spare
	_thickness = rng.randf_range(0.1, 0.2)
	_height = maxf(2.0, width + 0.6)
	var centre = (Vector3(slot % 3, slot / 3 % 3, slot / 9) - Vector3.ONE) * SPACING
	position = centre + (Vector3(rng.randf(), rng.randf(), rng.randf()) - Vector3.ONE / 2) * 0.25
	basis = Basis(Vector3.UP, rng.randf() * TAU) if is_level else _any_turn(rng)
	if shape == "hatch":
		basis *= Basis(Vector3.BACK, PI / 2)
	parent.add_child(self)

	var line = call("_build_" + shape, rng)
	axis = transform * PackedVector3Array(line)
	from = transform * (line[0] + _aside(rng, Vector3.BACK))
	to = transform * (line[2] + _aside(rng, Vector3.UP if shape == "duct" else Vector3.BACK))
	var extent = maxf(from.distance_to(centre), to.distance_to(centre)) + radius + 0.3
	mapper = World.mapper(parent, Vector3.ONE * ceilf(2 * extent))
	mapper.position = centre


## Bakes them all, and returns in a physics frame in which maps and physics see everything.
static func bake_all(test, openings):
	await test.physics_frames(1)
	for opening in openings:
		test.check_eq(opening.mapper.bake(false), OK, opening.describe())
	while openings.any(func(opening): return opening.mapper.is_baking()):
		await test.physics_frames(1)
	for opening in openings:
		opening.open_carved_wall()
	await test.physics_frames(3)


## The map keeps the whole wall that it was baked from. Physics gets one with the true hole.
func open_carved_wall():
	if _uncarved:
		_uncarved.queue_free()
		_wall(width, width)


func is_straight() -> bool:
	return shape != "duct"


## How far a global point is from the hole in the wall.
func distance_to_hole(point) -> float:
	var local = to_local(point)
	return local.distance_to(local.clamp(hole.position, hole.end))


func describe() -> String:
	var values = [shape, width, radius, position, rotation_degrees.round()]
	return "%s of %.3f m for radius %.3f at %s, turned %s" % values


func _build_door(_rng):
	_floor()
	_wall(width, _height)
	return _straight(_thickness)


func _build_window(_rng):
	_wall(width, width)
	return _straight(_thickness)


func _build_hatch(_rng):
	_thickness += 0.15
	_wall(width, width + 0.2)
	return _straight(_thickness)


## A mesh with no thickness, whose flat sides are `width` apart. A flange seals it to the wall.
func _build_pipe(_rng):
	var corner = width / 2 / cos(PI / PIPE_SIDES)
	var faces = PackedVector3Array()
	for side in PIPE_SIDES:
		var a = Vector3.UP.rotated(Vector3.RIGHT, TAU * side / PIPE_SIDES) * corner
		var b = a.rotated(Vector3.RIGHT, TAU / PIPE_SIDES)
		var half = Vector3.RIGHT
		faces.append_array([a - half, a + half, b + half, a - half, b + half, b - half])
		faces.append_array([a, a * 2, b * 2, a, b * 2, b])
	var mesh = ConcavePolygonShape3D.new()
	mesh.set_faces(faces)
	mesh.backface_collision = true
	World.body(self, mesh)
	_wall(2 * corner + 0.02, 2 * corner + 0.02)
	return _straight(2.0)


## It passes through the wall along x, and then turns toward +z.
func _build_duct(_rng):
	var inner = width / 2
	var outer = inner + 0.05
	var start = -0.6
	var bend = inner + 0.5
	var end = inner + 0.7
	for y in [-outer, inner]:
		_span(Vector3(start, y, -outer), Vector3(bend + outer, y + 0.05, outer))
		_span(Vector3(bend - outer, y, outer), Vector3(bend + outer, y + 0.05, end))
	_span(Vector3(start, -outer, -outer), Vector3(bend + outer, outer, -inner))
	_span(Vector3(start, -outer, inner), Vector3(bend - inner, outer, outer))
	_span(Vector3(bend + inner, -outer, -outer), Vector3(bend + outer, outer, end))
	_span(Vector3(bend - outer, -outer, inner), Vector3(bend - inner, outer, end))
	_wall(width, width)
	var clear = radius + 0.5
	return [Vector3(start - clear, 0, 0), Vector3(bend, 0, 0), Vector3(bend, 0, end + clear)]


## The wall ends in the pillars' axes, so the gap is between their round sides.
func _build_pillars(rng):
	var pillar = CylinderShape3D.new()
	pillar.radius = rng.randf_range(0.15, 0.4)
	pillar.height = _height
	for side in [-1, 1]:
		World.body(self, pillar, Vector3.BACK * side * (width / 2 + pillar.radius))
	_floor()
	_wall(width + 2 * pillar.radius, _height)
	return _straight(2 * pillar.radius)


## Only the floor and a lintel are baked. The lintel ends the gap inside the volume: at the
## border, a map doesn't see the obstacle that is just outside it.
func _build_two_obstacles(_rng):
	_floor()
	_span(Vector3(-_thickness / 2, _height / 2, -width), Vector3(_thickness / 2, REACH, width))
	for side in [-1, 1]:
		var at = Vector3.BACK * side * (width + REACH) / 2
		World.box(self, Vector3(_thickness, 2 * REACH, REACH), at).add_child(NavObstacle3D.new())
	return _straight(_thickness)


## An obstacle fills 0.8 m of a wider doorway. The gap is between it and the baked jamb.
func _build_crate(_rng):
	_floor()
	_wall(width + 0.8, _height, 0.4)
	var crate = World.box(self, Vector3(0.6, _height, 0.8), Vector3.BACK * (width / 2 + 0.4))
	crate.add_child(NavObstacle3D.new())
	return _straight(0.6)


func _build_carved(_rng):
	_uncarved = World.box(self, Vector3(_thickness, 2 * REACH, 2 * REACH))
	var carver = NavObstacle3D.new()
	carver.size = Vector3(1, width, width)
	carver.carve = true
	carver.blocking_value = 0
	add_child(carver)
	return _straight(_thickness)


func _straight(depth):
	var end = Vector3.RIGHT * (depth / 2.0 + radius + 0.5)
	return [-end, Vector3.ZERO, end]


## Four boxes round a hole, whose middle is at z = `shift`.
func _wall(across, up, shift := 0.0):
	var size = Vector3(_thickness, up, across)
	hole = AABB(Vector3.BACK * shift - size / 2, size)
	var low = hole.position
	var high = hole.end
	_span(Vector3(low.x, -REACH, -REACH), Vector3(high.x, REACH, low.z))
	_span(Vector3(low.x, -REACH, high.z), Vector3(high.x, REACH, REACH))
	_span(Vector3(low.x, -REACH, low.z), Vector3(high.x, low.y, high.z))
	_span(Vector3(low.x, high.y, low.z), Vector3(high.x, REACH, high.z))


func _floor():
	World.slab(self, Vector3(2 * REACH, 0.2, 2 * REACH), Vector3.DOWN * _height / 2)


func _span(low, high):
	World.box(self, high - low, (low + high) / 2)


## A step past the opening's edge, to either side.
func _aside(rng, direction):
	return direction * (width / 2 + rng.randf_range(0.1, 0.5)) * (1 if rng.randf() < 0.5 else -1)


## Uniform over all rotations.
static func _any_turn(rng):
	return Basis(Quaternion(rng.randfn(), rng.randfn(), rng.randfn(), rng.randfn()).normalized())
