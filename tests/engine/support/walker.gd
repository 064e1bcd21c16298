extends RefCounted
## A capsule on its feet, with a navigator and a follower.

const World := preload("res://support/world.gd")

var body: Node3D
var navigator := Navigator3D.new()
var follower := NavFollower3D.new()
var links: Array
## Where it has touched anything that is higher than a step, if `watch` was called.
var walls := []
## The most that it has risen or sunk in a tick.
var jolt := 0.0

var _height := NAN


## Walkers pass through each other.
func _init(parent, from, to, kind := "CharacterBody3D", radius := 0.4, height := 1.8):
	body = ClassDB.instantiate(kind)
	body.position = from
	if body is CollisionObject3D:
		var capsule = CapsuleShape3D.new()
		capsule.radius = radius
		capsule.height = height
		World.add_shape(body, capsule, Vector3.UP * height / 2)
		body.collision_layer = 0
	navigator.settings = World.walker({agent_radius = radius, agent_height = height})
	navigator.target_desired_distance = 0.5
	links = World.record(navigator.link_reached)
	body.add_child(navigator)
	body.add_child(follower)
	parent.add_child(body)
	navigator.target_position = to


## Waits until all are at their targets, and checks that they got there in time.
static func arrive(test, walkers, seconds):
	for _tick in int(seconds * Engine.physics_ticks_per_second):
		await test.physics_frames(1)
		for walker in walkers.filter(func(it): return it.has_method("watch")):
			walker.watch()
		if walkers.all(func(walker): return walker.navigator.is_target_reached()):
			break
	for walker in walkers:
		test.check(walker.navigator.is_target_reached(), walker.describe())


## Call it in each tick.
func watch():
	if not is_nan(_height):
		jolt = maxf(jolt, absf(body.position.y - _height))
	_height = body.position.y
	for index in body.get_slide_collision_count() if body is CharacterBody3D else 0:
		var contact = body.get_slide_collision(index)
		if contact.get_normal().y < 0.7 and _is_wall(contact.get_position(), contact.get_normal()):
			walls.append(contact.get_position())


## Whether what was touched reaches higher than a step over the floor at its own foot.
func _is_wall(point, normal) -> bool:
	var outward = normal.slide(Vector3.UP).normalized() * 0.03
	var foot = _cast(point + outward, point + outward + Vector3.DOWN * 0.45)
	if foot.is_empty():
		return point.y > body.position.y + 0.45
	var over_a_step = foot.position + Vector3.UP * 0.45
	return not _cast(over_a_step, over_a_step - 2 * outward).is_empty()


func _cast(from, to) -> Dictionary:
	var ray = PhysicsRayQueryParameters3D.create(from, to)
	return body.get_world_3d().direct_space_state.intersect_ray(ray)


func describe() -> String:
	var next = navigator.get_next_path_position()
	var values = [body.get_class(), body.position, next, navigator.target_position]
	return "%s at %s, heading for %s, bound for %s" % values
