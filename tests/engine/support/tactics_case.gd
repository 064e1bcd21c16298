extends "res://support/scene_case.gd"
## The base of the cases for areas and tactics. Their level is turned off the map's grid.

const Flyer := preload("res://support/flyer.gd")
const RADIUS := 0.5
## A flyer's centre is this high over the floor.
const LIFT := Vector3(0, 1.5, 0)

var level := Node3D.new()
var mapper: NavigationMapper3D


func _ready():
	level.transform = Transform3D(Basis(Vector3.UP, 0.4), Vector3(0.13, 0.07, -0.21))
	add_child(level)


## Lays a floor, and bakes 6 m over it.
func bake(side := 26.0):
	ground(60.0, level)
	mapper = World.mapper(self, Vector3(side, 7, side))
	mapper.position.y = 2.5
	await rebake()


func rebake():
	mapper.bake(false)
	await mapper.bake_finished
	await physics_frames(2)


## A wall across the map at x = 0, with doors that are 3 m wide and high, at these z in order.
func wall_with_doors(doors):
	var begin = -30.0
	for z in doors + [31.5]:
		var end = z - 1.5
		World.box(level, Vector3(0.4, 20, end - begin), Vector3(0, 0, (begin + end) / 2))
		begin = z + 1.5
	World.box(level, Vector3(0.4, 10, 60), Vector3(0, 8, 0))


## The global point for a walker's feet or a flyer's centre at a place of the level's floor.
func at(x, z, walks := true) -> Vector3:
	return level.to_global(Vector3(x, 0, z) + (Vector3.ZERO if walks else LIFT))


func local(point) -> Vector3:
	return level.to_local(point)


func kind(walks) -> String:
	return "walker" if walks else "flyer"


func settings_for(walks, values := {}):
	values = values.merged({agent_radius = RADIUS})
	return World.walker(values) if walks else World.settings(values)


func assign(object, values):
	for key in values:
		assert(key in object, "%s has no %s" % [object.get_class(), key])
		object.set(key, values[key])
	return object


func area(area_name, size, centre, values := {}) -> NavArea3D:
	var node = assign(NavArea3D.new(), {area_name = area_name, size = size, position = centre})
	level.add_child(assign(node, values))
	return node


func marker(point) -> Marker3D:
	var node = Marker3D.new()
	level.add_child(node)
	node.global_position = point
	return node


## A Walker or a Flyer with a CharacterBody3D and no target. `values` are for its settings.
func agent(walks, from, values := {}):
	var result
	if walks:
		result = Walker.new(level, local(from), from, "CharacterBody3D", RADIUS)
		result.navigator.stop()
	else:
		result = Flyer.new(level, "CharacterBody3D", local(from))
		result.body.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	result.navigator.target_desired_distance = 0.5
	assign(result.navigator.settings, values)
	return result


## Sends an agent to a point, checks that it gets there, and returns where it was in each tick.
func travel(one, to, seconds := 15.0) -> Array:
	one.navigator.target_position = to
	return await trace(one, one.navigator.is_target_reached, seconds)


## Where an agent is in each tick until a condition holds. Checks that it comes to.
func trace(one, condition: Callable, seconds := 15.0) -> Array:
	var track = []
	for _tick in int(seconds * Engine.physics_ticks_per_second):
		await physics_frames(1)
		track.append(one.body.global_position)
		if condition.call():
			break
	check(condition.call(), "%s is at %s" % [one.describe(), local(track[-1])])
	return track


## How far a point is outside an area's box, or if negative, inside it.
func gap(box: NavArea3D, point) -> float:
	var beyond = box.to_local(point).abs() - box.size / 2
	return beyond.max(Vector3.ZERO).length() + minf(beyond[beyond.max_axis_index()], 0.0)


func least_gap(box, points) -> float:
	return Array(points).map(func(point): return gap(box, point)).min()


## Points along a path, at most 10 cm apart.
func along(path) -> Array:
	var points = [path[0]]
	for leg in path.size() - 1:
		var steps = ceili(path[leg].distance_to(path[leg + 1]) / 0.1)
		for step in steps:
			points.append(path[leg].lerp(path[leg + 1], (step + 1.0) / steps))
	return points


## What a physics ray hits among the level's colliders.
func ray(from, to) -> Dictionary:
	var query = PhysicsRayQueryParameters3D.create(from, to, 1)
	return get_world_3d().direct_space_state.intersect_ray(query)


func eyes(point, walks) -> Vector3:
	return point + Vector3.UP * (1.6 if walks else 0.0)
