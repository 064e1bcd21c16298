extends RefCounted
## A capsule on its feet, with a navigator and a follower.

const World := preload("res://support/world.gd")

var body: Node3D
var navigator := Navigator3D.new()
var follower := NavFollower3D.new()
var links: Array


## Walkers pass through each other.
func _init(parent, from, to, kind := "CharacterBody3D", radius := 0.4):
	body = ClassDB.instantiate(kind)
	body.position = from
	if body is CollisionObject3D:
		var capsule = CapsuleShape3D.new()
		capsule.radius = radius
		capsule.height = 1.8
		World.add_shape(body, capsule, Vector3.UP * 0.9)
		body.collision_layer = 0
	navigator.settings = World.walker({agent_radius = radius})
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
		if walkers.all(func(walker): return walker.navigator.is_target_reached()):
			break
	for walker in walkers:
		test.check(walker.navigator.is_target_reached(), walker.describe())


func describe() -> String:
	var next = navigator.get_next_path_position()
	var values = [body.get_class(), body.position, next, navigator.target_position]
	return "%s at %s, heading for %s, bound for %s" % values
